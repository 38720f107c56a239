//! The compiler's edge to LLVM's C API.
//!
//! Handles are copyable pointers into one context that lives as long as the
//! process. Modules are never freed, so a handle only dies with
//! [`Value::erase`] or [`Module::run_passes`], and callers keep none across
//! those. As in LLVM itself, a method that is about one kind of value, such as
//! a phi, is only called on that kind.

/// Calls one function of the C API on live handles.
macro_rules! ffi {
    ($function:ident($($argument:expr),* $(,)?)) => {
        // SAFETY: handles are live and of the kind that the function takes (see
        // the module's documentation), LLVM is only used from one thread, and
        // each buffer outlives the call, which copies what it keeps.
        unsafe { $function($($argument),*) }
    };
}

mod builder;
mod function;
mod instruction;
mod metadata;
mod module;
mod types;
mod value;

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_void};

use llvm_sys::core::{
    LLVMContextCreate, LLVMContextSetDiagnosticHandler, LLVMDisposeMessage,
    LLVMGetDiagInfoDescription,
};
use llvm_sys::prelude::{LLVMContextRef, LLVMDiagnosticInfoRef};

pub use builder::Builder;
pub use function::{Attribute, Place};
pub use instruction::Block;
pub use llvm_sys::{LLVMAtomicRMWBinOp as AtomicOp, LLVMIntPredicate as Predicate};
pub use llvm_sys::{LLVMLinkage as Linkage, LLVMOpcode as Opcode};
pub use metadata::parse_metadata;
pub use module::Module;
pub use types::Type;
pub use value::Value;

thread_local! {
    static CONTEXT: LLVMContextRef = new_context();
    static DIAGNOSTICS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

fn context() -> LLVMContextRef {
    CONTEXT.with(|context| *context)
}

/// Without a handler of ours, LLVM exits the process on the first error.
fn new_context() -> LLVMContextRef {
    extern "C" fn record(info: LLVMDiagnosticInfoRef, _: *mut c_void) {
        let text = take_message(ffi!(LLVMGetDiagInfoDescription(info)));
        DIAGNOSTICS.with_borrow_mut(|all| all.push(text));
    }
    let (context, no_state) = (ffi!(LLVMContextCreate()), std::ptr::null_mut());
    ffi!(LLVMContextSetDiagnosticHandler(
        context,
        Some(record),
        no_state
    ));
    context
}

fn take_diagnostics() -> String {
    DIAGNOSTICS.take().join("; ")
}

/// Copies and frees a message that LLVM allocated.
fn take_message(message: *mut c_char) -> String {
    if message.is_null() {
        return String::new();
    }
    let text = copy_c_string(message);
    ffi!(LLVMDisposeMessage(message));
    text
}

fn copy_c_string(text: *const c_char) -> String {
    // SAFETY: every caller passes a terminated string that LLVM just returned.
    let text = unsafe { CStr::from_ptr(text) };
    text.to_string_lossy().into_owned()
}

fn copy_bytes(start: *const c_char, length: usize) -> Vec<u8> {
    if length == 0 {
        return Vec::new();
    }
    // SAFETY: every caller passes a pointer and length that LLVM just returned.
    unsafe { std::slice::from_raw_parts(start.cast(), length) }.to_vec()
}

fn copy_text(start: *const c_char, length: usize) -> String {
    String::from_utf8_lossy(&copy_bytes(start, length)).into_owned()
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("the compiler's own names hold no NUL")
}

/// Collects one of LLVM's linked lists, so that it can be changed meanwhile.
fn linked_list<T>(first: *mut T, next: impl Fn(*mut T) -> *mut T) -> Vec<*mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    std::iter::successors(present(first), |&item| present(next(item))).collect()
}
