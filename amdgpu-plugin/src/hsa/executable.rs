//! Code objects loaded on one agent.

use super::sys::*;
use super::{Agent, call, query};
use offload_plugin_sdk::{Error, ErrorCode, Result};
use std::ffi::CString;
use std::ptr::{null, null_mut};

/// Its owner keeps it until none of its kernels runs.
pub struct Executable {
    agent: Agent,
    raw: hsa_executable_t,
    reader: hsa_code_object_reader_t,
    /// The runtime, and debuggers through it, keep pointing into the file. Words, because the
    /// loader reads its tables in place.
    _file: Vec<u64>,
}

impl Executable {
    /// Loads a file that [`CodeObject::parse`](crate::code_object::CodeObject::parse) accepted;
    /// the runtime's loader checks very little itself.
    pub fn load(agent: &Agent, bytes: &[u8]) -> Result<Self> {
        let mut file = vec![0u64; bytes.len().div_ceil(8)];
        bytemuck::cast_slice_mut(&mut file)[..bytes.len()].copy_from_slice(bytes);
        let (hsa, data) = (&agent.hsa, file.as_ptr().cast());
        let profile = agent.info(HSA_AGENT_INFO_PROFILE)?;
        let rounding = HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT;
        let mut this = Self {
            agent: agent.clone(),
            raw: Default::default(),
            reader: Default::default(),
            _file: file,
        };
        // SAFETY: the file outlives the reader, and the outputs are writable.
        unsafe {
            call!(
                hsa,
                hsa_code_object_reader_create_from_memory(data, bytes.len(), &mut this.reader)
            )?;
            call!(
                hsa,
                hsa_executable_create_alt(profile, rounding, null(), &mut this.raw)
            )?;
            call!(
                hsa,
                hsa_executable_load_agent_code_object(
                    this.raw,
                    agent.raw,
                    this.reader,
                    null(),
                    null_mut()
                )
            )?;
            call!(hsa, hsa_executable_freeze(this.raw, null()))?;
        }
        Ok(this)
    }

    /// The device address of a kernel descriptor.
    pub fn kernel_object(&self, symbol: &str) -> Result<u64> {
        self.address(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT)
    }

    /// The device address of a variable.
    pub fn variable_address(&self, symbol: &str) -> Result<u64> {
        self.address(symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS)
    }

    fn address(&self, symbol: &str, attribute: hsa_executable_symbol_info_t) -> Result<u64> {
        let name = CString::new(symbol)
            .map_err(|error| Error::new(ErrorCode::InvalidBinary, error.to_string()))?;
        let (hsa, agent, mut symbol) = (&self.agent.hsa, &self.agent.raw, Default::default());
        // SAFETY: the executable is live, and the outputs have room.
        unsafe {
            call!(
                hsa,
                hsa_executable_get_symbol_by_name(self.raw, name.as_ptr(), agent, &mut symbol)
            )?;
            query(|value| {
                call!(
                    hsa,
                    hsa_executable_symbol_get_info(symbol, attribute, value)
                )
            })
        }
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        // SAFETY: a handle that is set is live, and is destroyed once.
        unsafe {
            if self.raw.handle != 0 {
                self.agent.hsa.hsa_executable_destroy(self.raw);
            }
            if self.reader.handle != 0 {
                self.agent.hsa.hsa_code_object_reader_destroy(self.reader);
            }
        }
    }
}
