//! The built-in kernels, which mirror the conformance suite's `api.c`.

use std::sync::{Arc, Weak};

use offload_plugin_sdk::{ArgumentLayout, KernelInfo, Launch};

use crate::faults::Counted;
use crate::memory::Memory;
use crate::queue::Work;
use crate::require;

pub(crate) const TABLE_BYTES: usize = 64 * 4;

pub(crate) struct Program {
    memory: Arc<Memory>,
    /// Address of the variable `table`.
    pub table: usize,
    _counted: Counted,
}

impl Program {
    pub(crate) fn new(memory: &Arc<Memory>) -> Arc<Self> {
        let table = memory.add_variable(TABLE_BYTES);
        Arc::new(Self {
            memory: memory.clone(),
            table,
            _counted: Counted::new(),
        })
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.memory.remove(self.table);
    }
}

/// An element's new value, from its old one, its index, the kernel's value and `table`.
type Update = fn(u32, u32, u32, &[u32]) -> u32;

pub(crate) struct Kernel {
    program: Weak<Program>,
    update: Update,
}

impl Kernel {
    pub(crate) fn find(program: &Arc<Program>, name: &str) -> Option<(Self, KernelInfo)> {
        let update: Update = match name {
            "iota" => |_, index, first, _| first.wrapping_add(index),
            "add" => |old, _, value, _| old.wrapping_add(value),
            "add_table" => |_, index, value, table| table[index as usize % 64].wrapping_add(value),
            "churn" => |old, _, rounds, _| {
                (0..rounds).fold(old, |x, _| {
                    (x ^ (x >> 7)).wrapping_mul(69069).wrapping_add(1)
                })
            },
            _ => return None,
        };
        let arguments = vec![
            ArgumentLayout { offset: 0, size: 8 },
            ArgumentLayout { offset: 8, size: 4 },
        ];
        let info = KernelInfo {
            arguments: Some(arguments),
            ..KernelInfo::default()
        };
        Some((
            Self {
                program: Arc::downgrade(program),
                update,
            },
            info,
        ))
    }
}

/// Captures a launch as work for later.
pub(crate) fn work(launch: &Launch<Kernel>) -> Work {
    let (program, update) = (launch.kernel().program.clone(), launch.kernel().update);
    let arguments: Vec<_> = launch.arguments().collect();
    let address = usize::from_ne_bytes(arguments[0].try_into().unwrap());
    let value = u32::from_ne_bytes(arguments[1].try_into().unwrap());
    let count = launch.group_count()[0] as usize * launch.group_size()[0] as usize;
    Arc::new(move || {
        let program = program.upgrade();
        require(
            program.is_some(),
            format_args!("a program was unloaded before its launch ran"),
        );
        let program = program.unwrap();
        let data = program.memory.resolve(address, count * 4).cast::<u32>();
        // SAFETY: the variable is this program's own.
        let table = unsafe {
            program
                .memory
                .resolve(program.table, TABLE_BYTES)
                .cast::<[u32; 64]>()
                .read()
        };
        for index in 0..count {
            // SAFETY: the caller of the launch gave an element for each work-item.
            unsafe { *data.add(index) = update(*data.add(index), index as u32, value, &table) };
        }
    })
}
