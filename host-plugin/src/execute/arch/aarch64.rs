//! The procedure call standard for AArch64. `x86_64.rs` has the same items.

use super::{Context, StackBody, Suspended};
use std::arch::{asm, naked_asm};

/// The control register as a process starts: round to nearest, subnormals, no traps.
pub(crate) const DEFAULT_FLOAT_CONTROL: u64 = 0;

macro_rules! save {
    () => {
        "stp x29, x30, [sp, #-160]!; .cfi_def_cfa_offset 160; .cfi_offset x30, -152
        stp x19, x20, [sp, #16]; stp x21, x22, [sp, #32]; stp x23, x24, [sp, #48]
        stp x25, x26, [sp, #64]; stp x27, x28, [sp, #80]
        stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]
        stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]"
    };
}

/// Resumes the stack in `x0`. Only `ret` may land where there is no branch target mark.
macro_rules! switch {
    () => {
        "mov sp, x0
        ldp x19, x20, [sp, #16]; ldp x21, x22, [sp, #32]; ldp x23, x24, [sp, #48]
        ldp x25, x26, [sp, #64]; ldp x27, x28, [sp, #80]
        ldp d8, d9, [sp, #96]; ldp d10, d11, [sp, #112]
        ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]
        ldp x29, x30, [sp], #160; ret"
    };
}

pub(crate) use {save, switch};

macro_rules! switching_service {
    ($name:ident($($parameter:ident: $type:ty),*) => $choose:ident) => {
        #[unsafe(naked)]
        unsafe extern "C" fn $name($($parameter: $type),*) {
            std::arch::naked_asm!(
                ".cfi_startproc",
                $crate::execute::arch::save!(),
                "mov x3, sp",
                "bl {choose}",
                $crate::execute::arch::switch!(),
                ".cfi_endproc",
                choose = sym $choose,
            )
        }
    };
}

pub(crate) use switching_service;

/// # Safety
/// `top` is the aligned end of an unused stack, and something resumes `home` exactly once.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn enter(
    context: *mut Context,
    top: *mut usize,
    body: StackBody,
    home: *mut Suspended,
) {
    naked_asm!(
        ".cfi_startproc",
        save!(),
        "mov x4, sp; str x4, [x3]",
        "mov sp, x1; .cfi_undefined x30",
        "blr x2",
        switch!(),
        ".cfi_endproc",
    )
}

/// # Safety
/// `stack` is suspended, and no frame on the current one has anything to drop.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn resume(stack: Suspended) -> ! {
    naked_asm!(switch!())
}

#[unsafe(naked)]
unsafe extern "C" fn start_fiber() {
    naked_asm!(
        ".cfi_startproc; .cfi_undefined x30",
        "mov x0, x19",
        "blr x20",
        switch!(),
        ".cfi_endproc",
    )
}

/// # Safety
/// `top` is the aligned end of an unused stack.
#[inline]
pub(crate) unsafe fn new_fiber(
    context: *mut Context,
    top: *mut usize,
    body: StackBody,
) -> Suspended {
    let start = start_fiber as *const () as usize;
    // SAFETY: the stack has room for the frame, whose other registers may hold anything.
    unsafe {
        let stack = top.sub(20);
        let frame = [0, start, context as usize, body as usize];
        stack.cast::<[usize; 4]>().write(frame);
        stack
    }
}

/// # Safety
/// `count` is even and at least 8, and the function accepts a leading part of `words`.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn call_with_words(function: usize, words: *const u64, count: usize) {
    naked_asm!(
        ".cfi_startproc",
        "stp x29, x30, [sp, #-16]!; mov x29, sp",
        ".cfi_def_cfa x29, 16; .cfi_offset x30, -8; .cfi_offset x29, -16",
        "mov x16, x0; mov x9, x1; add x10, x1, x2, lsl #3",
        "2: cmp x2, #8; b.ls 3f",
        "ldp x3, x4, [x10, #-16]!; stp x3, x4, [sp, #-16]!; sub x2, x2, #2; b 2b",
        "3: ldp x0, x1, [x9]; ldp x2, x3, [x9, #16]; ldp x4, x5, [x9, #32]; ldp x6, x7, [x9, #48]",
        "blr x16",
        "mov sp, x29; ldp x29, x30, [sp], #16; ret",
        ".cfi_endproc",
    )
}

pub(crate) fn program_counter(machine: &libc::mcontext_t) -> usize {
    machine.pc as usize
}

pub(crate) fn resume_after_signal(machine: &mut libc::mcontext_t, stack: Suspended) {
    machine.pc = resume as *const () as u64;
    machine.regs[0] = stack as u64;
}

/// # Safety
/// `control` is the default or a value that this function returned.
pub(crate) unsafe fn replace_float_control(control: u64) -> u64 {
    let old;
    // SAFETY: the caller vouches for the value.
    unsafe {
        asm!("mrs {}, fpcr", "msr fpcr, {}", out(reg) old, in(reg) control, options(nostack))
    };
    old
}

pub(crate) fn reset_float_state() {
    // SAFETY: it is the default.
    unsafe { replace_float_control(DEFAULT_FLOAT_CONTROL) };
}

pub(crate) fn valgrind_request(request: [usize; 6]) -> usize {
    let mut answer = 0;
    // SAFETY: the rotations add up to two full turns, so natively nothing changes.
    unsafe {
        asm!(
            "ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61",
            "orr x10, x10, x10",
            in("x4") request.as_ptr(),
            inout("x3") answer,
            options(nostack),
        );
    }
    answer
}

#[inline]
pub(crate) fn prefetch(stack: Suspended) {
    // SAFETY: a prefetch never faults and changes nothing.
    unsafe {
        asm!(
            "prfm pldl1keep, [{0}]; prfm pldl1keep, [{0}, #64]; prfm pldl1keep, [{0}, #128]",
            in(reg) stack.addr(),
            options(nostack, nomem, preserves_flags),
        );
    }
}
