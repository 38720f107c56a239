//! Stack switching, for each architecture.
//!
//! A suspended stack is its stack pointer, with the callee-saved registers and the address to
//! resume at on top. Switches happen only in assembly: it suspends the caller, asks a Rust function
//! which stack comes next, and resumes that. So no Rust borrow is ever live across a switch.

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
compile_error!("the host device supports Linux on x86-64 and AArch64");

#[cfg(target_arch = "aarch64")]
mod aarch64;
#[cfg(target_arch = "x86_64")]
mod x86_64;

#[cfg(target_arch = "aarch64")]
pub(super) use aarch64::*;
#[cfg(target_arch = "x86_64")]
pub(super) use x86_64::*;

use super::context::Context;

/// The stack pointer of a suspended stack.
pub(super) type Suspended = *mut usize;
/// The first function on a stack. It returns the stack to resume, and its own is then free.
pub(super) type StackBody = unsafe extern "C" fn(*mut Context) -> Suspended;
