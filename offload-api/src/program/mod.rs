//! Loaded programs and their symbols.

mod bitcode;
mod kernel;
mod select;

pub use kernel::Kernel;
pub(crate) use kernel::KernelRef;
pub(crate) use select::{check_image, may_accept};

use crate::device::DeviceState;
use crate::error::error;
use crate::locks::Lock;
use crate::plugin::{NativeKernel, NativeProgram};
use crate::{Device, Result, check_not_forked, process};
use std::collections::HashMap;
use std::ffi::CString;
use std::sync::Arc;

/// An image loaded on a device. It is unloaded, and its destructors run, once it and its symbols
/// are dropped and the device's queued work is done.
#[derive(Clone)]
pub struct Program {
    state: Arc<ProgramState>,
    device: Device,
}

/// What a name in a program stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    /// A kernel.
    Kernel,
    /// A global variable.
    Variable,
}

/// A global variable of a loaded program.
#[derive(Clone, Debug)]
pub struct Variable {
    name: String,
    address: usize,
    size: usize,
    program: Program,
}

pub(crate) struct ProgramState {
    /// `None` only while it is being dropped.
    native: Option<NativeProgram>,
    kernels: Lock<HashMap<CString, Arc<NativeKernel>>>,
    /// Addresses of the variables that the allocator was told of.
    variables: Lock<Vec<usize>>,
    device: Arc<DeviceState>,
}

fn symbol_name(name: &[u8]) -> Result<CString> {
    CString::new(name).map_err(|_| error!(NotFound, "no symbol has a NUL in its name"))
}

impl Program {
    pub(crate) fn load(device: &Device, image: &[u8]) -> Result<Self> {
        let state = ProgramState {
            native: Some(select::load(&device.state, image)?),
            kernels: Lock::default(),
            variables: Lock::default(),
            device: device.state.clone(),
        };
        Ok(Self {
            state: Arc::new(state),
            device: device.clone(),
        })
    }

    fn native(&self) -> Result<&NativeProgram> {
        check_not_forked()?;
        self.state
            .native
            .as_ref()
            .ok_or_else(|| error!(InvalidArgument, "the program is unloaded"))
    }

    /// The device that it is loaded on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Finds a kernel by its exact symbol name.
    pub fn kernel(&self, name: impl AsRef<[u8]>) -> Result<Kernel> {
        let (program, name) = (self.native()?, symbol_name(name.as_ref())?);
        let mut kernels = self.state.kernels.lock();
        let native = match kernels.get(&name) {
            Some(known) => known.clone(),
            None => {
                let found = Arc::new(program.kernel(&name)?);
                kernels.insert(name, found.clone());
                found
            }
        };
        Ok(Kernel::new(
            KernelRef {
                native,
                program: self.state.clone(),
            },
            self.device.clone(),
        ))
    }

    /// Finds a global variable by its exact symbol name.
    pub fn variable(&self, name: impl AsRef<[u8]>) -> Result<Variable> {
        let name = symbol_name(name.as_ref())?;
        let (address, size) = self.native()?.variable(&name)?;
        let device = &self.state.device;
        if device
            .services
            .allocator
            .add_variable(device, address, size)
        {
            self.state.variables.lock().push(address);
        }
        let name = name.to_string_lossy().into_owned();
        Ok(Variable {
            name,
            address,
            size,
            program: self.clone(),
        })
    }

    /// The names of its symbols of one kind.
    pub fn symbols(&self, kind: SymbolKind) -> Result<Vec<String>> {
        self.native()?.symbols(kind)
    }
}

impl Variable {
    /// Its symbol name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its device address, valid while it or its program exists.
    pub fn address(&self) -> *mut u8 {
        self.address as *mut u8
    }

    /// Its size in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The program that holds it.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Waits for its device's queued work, then copies its content out.
    pub fn read(&self) -> Result<Vec<u8>> {
        let (device, mut bytes) = (self.program.device(), vec![0u8; self.size]);
        device.wait()?;
        let (to, from) = (
            crate::Location::host(bytes.as_mut_ptr()),
            crate::Location::on(device, self.address()),
        );
        // SAFETY: both hold `size` bytes, and the copy ends within the call.
        unsafe { device.runtime().copy_raw(to, from, self.size) }?;
        Ok(bytes)
    }
}

impl Drop for ProgramState {
    fn drop(&mut self) {
        let native = self.native.take();
        if process::is_forked() {
            return std::mem::forget(native);
        }
        let (services, variables) = (&self.device.services, self.variables.take());
        services.allocator.end_variables(&variables);
        // Any device's queue may be copying one of its variables.
        let device = variables.is_empty().then_some(self.device.id);
        let shared = services.clone();
        services.release_after(services.tracker.fence(device), move || {
            let allocator = &shared.allocator;
            allocator.remove_variables(&variables, || drop(native));
        });
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Program on {}", self.device)
    }
}
