//! The System V ABI for x86-64.

use super::{Context, StackBody, Suspended};
use std::arch::{asm, naked_asm};

/// The control registers of the x87 (high half) and SSE as a process starts: round to nearest,
/// subnormals, no traps.
pub(crate) const DEFAULT_FLOAT_CONTROL: u64 = 0x037f << 32 | 0x1f80;

macro_rules! save {
    () => {
        "push rbp; push rbx; push r12; push r13; push r14; push r15; .cfi_adjust_cfa_offset 48"
    };
}

macro_rules! restore {
    () => {
        "mov rsp, rax; pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp"
    };
}

pub(crate) use {restore, save};

/// Defines a service that suspends its caller and resumes what `$choose` returns. That function
/// gets the service's three arguments, then the caller's stack.
macro_rules! switching_service {
    ($name:ident($($parameter:ident: $type:ty),*) => $choose:ident) => {
        #[unsafe(naked)]
        unsafe extern "C" fn $name($($parameter: $type),*) {
            std::arch::naked_asm!(
                ".cfi_startproc",
                $crate::execute::arch::save!(),
                "mov rcx, rsp",
                "push rax; .cfi_adjust_cfa_offset 8",
                "call {choose}",
                $crate::execute::arch::restore!(),
                // The next work-item waits at the barrier before this one, so a `ret` would be
                // mispredicted each time.
                "pop rcx; jmp rcx",
                ".cfi_endproc",
                choose = sym $choose,
            )
        }
    };
}

pub(crate) use switching_service;

/// Suspends the caller into `home`, and runs `body` on the stack that ends at `top`.
///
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
        "mov [rcx], rsp",
        "mov rsp, rsi; .cfi_undefined rip",
        "call rdx",
        restore!(),
        "ret",
        ".cfi_endproc",
    )
}

/// Abandons the current stack for a suspended one.
///
/// # Safety
/// `stack` is suspended, and no frame on the current one has anything to drop.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn resume(stack: Suspended) -> ! {
    naked_asm!("mov rax, rdi", restore!(), "ret")
}

#[unsafe(naked)]
unsafe extern "C" fn start_fiber() {
    naked_asm!(
        ".cfi_startproc; .cfi_undefined rip",
        "mov rdi, rbx",
        "call r12",
        restore!(),
        "pop rcx; jmp rcx",
        ".cfi_endproc",
    )
}

/// Makes a stack that runs `body` when it is resumed.
///
/// # Safety
/// `top` is the aligned end of an unused stack.
#[inline]
pub(crate) unsafe fn new_fiber(
    context: *mut Context,
    top: *mut usize,
    body: StackBody,
) -> Suspended {
    let start = start_fiber as *const () as usize;
    let frame = [0, 0, 0, body as usize, context as usize, 0, start];
    // SAFETY: the stack has room for the frame.
    unsafe {
        let stack = top.sub(frame.len());
        stack.cast::<[usize; 7]>().write(frame);
        stack
    }
}

/// Calls `function` with `count` integer arguments.
///
/// # Safety
/// `count` is even and at least 8, and the function accepts a leading part of `words`.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn call_with_words(function: usize, words: *const u64, count: usize) {
    naked_asm!(
        ".cfi_startproc",
        "push rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16",
        "mov rbp, rsp; .cfi_def_cfa_register rbp",
        "mov r11, rdi; mov r10, rsi",
        "2: push qword ptr [r10 + rdx * 8 - 8]",
        "dec rdx; cmp rdx, 6; ja 2b",
        "mov rdi, [r10]; mov rsi, [r10 + 8]; mov rdx, [r10 + 16]",
        "mov rcx, [r10 + 24]; mov r8, [r10 + 32]; mov r9, [r10 + 40]",
        "xor eax, eax",
        "call r11",
        "leave; ret",
        ".cfi_endproc",
    )
}

/// Where a signal interrupted its thread.
pub(crate) fn program_counter(machine: &libc::mcontext_t) -> usize {
    machine.gregs[libc::REG_RIP as usize] as usize
}

/// Makes a signal handler return into a suspended stack.
pub(crate) fn resume_after_signal(machine: &mut libc::mcontext_t, stack: Suspended) {
    machine.gregs[libc::REG_RIP as usize] = resume as *const () as i64;
    machine.gregs[libc::REG_RDI as usize] = stack as i64;
}

/// Sets the thread's floating-point control registers, and returns what they held.
///
/// # Safety
/// `control` is the default or a value that this function returned.
pub(crate) unsafe fn replace_float_control(control: u64) -> u64 {
    let (new, mut old) = (control as u32, 0_u32);
    // SAFETY: both operands are live words, and the caller vouches for the value.
    unsafe {
        asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut old, in(reg) &new, options(nostack))
    };
    let (new_x87, mut old_x87) = ((control >> 32) as u16, 0_u16);
    // SAFETY: as above.
    unsafe {
        asm!("fnstcw [{}]", in(reg) &mut old_x87, options(nostack));
        if new_x87 != old_x87 {
            // An exception that was masked when it arose would trap once it is not.
            asm!("fnclex", "fldcw [{}]", in(reg) &new_x87, options(nostack));
        }
    }
    u64::from(old_x87) << 32 | u64::from(old)
}

/// Goes back to the default mode, and drops what a kernel that was cut short left in the x87.
pub(crate) fn reset_float_state() {
    // SAFETY: the default mode is the one that compiled code assumes, and the x87's registers are
    // declared as clobbered.
    unsafe {
        asm!("fninit", clobber_abi("C"), options(nostack));
        replace_float_control(DEFAULT_FLOAT_CONTROL);
    }
}

/// Makes a client request of valgrind; without it, does nothing and returns 0.
pub(crate) fn valgrind_request(request: [usize; 6]) -> usize {
    let mut answer = 0;
    // SAFETY: the rotations add up to two full turns, so natively nothing changes.
    unsafe {
        asm!(
            "rol rdi, 3; rol rdi, 13; rol rdi, 61; rol rdi, 51; xchg rbx, rbx",
            in("rax") request.as_ptr(),
            inout("rdx") answer,
            options(nostack),
        );
    }
    answer
}

/// Starts to load the top of a suspended stack into the cache. `stack` may be null.
#[inline]
pub(crate) fn prefetch(stack: Suspended) {
    // SAFETY: a prefetch never faults and changes nothing.
    unsafe {
        asm!("prefetcht0 [{0}]; prefetcht0 [{0} + 64]", in(reg) stack.addr(), options(nostack, nomem, preserves_flags))
    };
}
