//! Modules: reading, linking, optimizing and writing them.

use std::ptr::null_mut;

use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use llvm_sys::bit_reader::LLVMParseBitcodeInContext2;
use llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer;
use llvm_sys::core::*;
use llvm_sys::debuginfo::LLVMStripModuleDebugInfo;
use llvm_sys::error::{LLVMDisposeErrorMessage, LLVMGetErrorMessage};
use llvm_sys::linker::LLVMLinkModules2;
use llvm_sys::prelude::{LLVMMemoryBufferRef, LLVMModuleRef};
use llvm_sys::target::*;
use llvm_sys::target_machine::*;
use llvm_sys::transforms::pass_builder::*;

use super::{Type, Value, c_string, context, copy_bytes, copy_c_string};
use super::{linked_list, take_diagnostics, take_message};

/// A unit of LLVM IR.
pub struct Module(pub(super) LLVMModuleRef);

pub(super) fn memory_buffer(bytes: &[u8]) -> LLVMMemoryBufferRef {
    let (start, name) = (bytes.as_ptr().cast(), c"input".as_ptr());
    ffi!(LLVMCreateMemoryBufferWithMemoryRangeCopy(
        start,
        bytes.len(),
        name
    ))
}

impl Module {
    /// Reads and verifies bitcode.
    pub fn parse(bitcode: &[u8]) -> Result<Self, String> {
        let (buffer, mut module) = (memory_buffer(bitcode), null_mut());
        let failed = ffi!(LLVMParseBitcodeInContext2(context(), buffer, &mut module));
        ffi!(LLVMDisposeMemoryBuffer(buffer));
        if failed != 0 {
            return Err(take_diagnostics());
        }
        let module = Self(module);
        module.verify()?;
        Ok(module)
    }

    /// Checks that the IR is well formed.
    pub fn verify(&self) -> Result<(), String> {
        let action = LLVMVerifierFailureAction::LLVMReturnStatusAction;
        let mut message = null_mut();
        let failed = ffi!(LLVMVerifyModule(self.0, action, &mut message));
        let message = take_message(message);
        if failed != 0 { Err(message) } else { Ok(()) }
    }

    /// The module as bitcode.
    pub fn bitcode(&self) -> Vec<u8> {
        let buffer = ffi!(LLVMWriteBitcodeToMemoryBuffer(self.0));
        let start = ffi!(LLVMGetBufferStart(buffer));
        let bytes = copy_bytes(start, ffi!(LLVMGetBufferSize(buffer)));
        ffi!(LLVMDisposeMemoryBuffer(buffer));
        bytes
    }

    /// Moves `other` into this module.
    pub fn link(&self, other: Self) -> Result<(), String> {
        match ffi!(LLVMLinkModules2(self.0, other.0)) {
            0 => Ok(()),
            _ => Err(take_diagnostics()),
        }
    }

    /// The target triple.
    pub fn triple(&self) -> String {
        copy_c_string(ffi!(LLVMGetTarget(self.0)))
    }

    /// Removes all debug information.
    pub fn strip_debug_info(&self) {
        ffi!(LLVMStripModuleDebugInfo(self.0));
    }

    /// Runs a pipeline, written as for `opt -passes`, with x86's cost model.
    pub fn run_passes(&self, pipeline: &str) -> Result<(), String> {
        ffi!(LLVMInitializeX86TargetInfo());
        ffi!(LLVMInitializeX86Target());
        ffi!(LLVMInitializeX86TargetMC());
        let triple = ffi!(LLVMGetTarget(self.0));
        let (mut target, mut message) = (null_mut(), null_mut());
        if ffi!(LLVMGetTargetFromTriple(triple, &mut target, &mut message)) != 0 {
            return Err(take_message(message));
        }
        let defaults = ffi!(LLVMCreateTargetMachineOptions());
        let machine = ffi!(LLVMCreateTargetMachineWithOptions(target, triple, defaults));
        let options = ffi!(LLVMCreatePassBuilderOptions());
        let pipeline = c_string(pipeline);
        let error = ffi!(LLVMRunPasses(self.0, pipeline.as_ptr(), machine, options));
        ffi!(LLVMDisposePassBuilderOptions(options));
        ffi!(LLVMDisposeTargetMachine(machine));
        ffi!(LLVMDisposeTargetMachineOptions(defaults));
        if error.is_null() {
            return Ok(());
        }
        let message = ffi!(LLVMGetErrorMessage(error));
        let text = copy_c_string(message);
        ffi!(LLVMDisposeErrorMessage(message));
        Err(text)
    }

    /// Every function, defined or only declared.
    pub fn functions(&self) -> Vec<Value> {
        let first = ffi!(LLVMGetFirstFunction(self.0));
        let all = linked_list(first, |function| ffi!(LLVMGetNextFunction(function)));
        all.into_iter().map(Value).collect()
    }

    /// Every global variable.
    pub fn variables(&self) -> Vec<Value> {
        let first = ffi!(LLVMGetFirstGlobal(self.0));
        let all = linked_list(first, |variable| ffi!(LLVMGetNextGlobal(variable)));
        all.into_iter().map(Value).collect()
    }

    /// The function of that name, if there is one.
    pub fn function(&self, name: &str) -> Option<Value> {
        let (start, length) = (name.as_ptr().cast(), name.len());
        Value::present(ffi!(LLVMGetNamedFunctionWithLength(self.0, start, length)))
    }

    /// The function of that name, declared first if need be.
    pub fn declare(&self, name: &str, result: Type, parameters: &[Type]) -> Value {
        self.function(name)
            .unwrap_or_else(|| self.add_function(name, result, parameters))
    }

    /// A new function. LLVM changes a name that is taken.
    pub fn add_function(&self, name: &str, result: Type, parameters: &[Type]) -> Value {
        let (name, signature) = (c_string(name), Type::function(result, parameters));
        Value(ffi!(LLVMAddFunction(self.0, name.as_ptr(), signature.0)))
    }

    /// Replaces `variable` with one in an address space, which its users cast.
    pub fn move_to_space(&self, variable: Value, space: u32) {
        let (held, name) = (variable.held_type().0, variable.name());
        let moved = ffi!(LLVMAddGlobalInAddressSpace(
            self.0,
            held,
            c"".as_ptr(),
            space
        ));
        ffi!(LLVMSetLinkage(moved, LLVMGetLinkage(variable.0)));
        ffi!(LLVMSetInitializer(moved, LLVMGetInitializer(variable.0)));
        variable.replace_with(Value(ffi!(LLVMConstAddrSpaceCast(moved, variable.ty().0))));
        let moved = Value(moved).aligned(variable.alignment());
        variable.erase();
        moved.set_name(&name);
    }

    /// Declares an intrinsic that is overloaded on one type.
    pub fn intrinsic(&self, name: &str, mut overload: Type) -> Value {
        let id = ffi!(LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()));
        Value(ffi!(LLVMGetIntrinsicDeclaration(
            self.0,
            id,
            &mut overload.0,
            1
        )))
    }

    /// Bytes from one element of an array of `of` to the next.
    pub fn size_of(&self, of: Type) -> u64 {
        let layout = ffi!(LLVMGetModuleDataLayout(self.0));
        ffi!(LLVMABISizeOfType(layout, of.0))
    }

    /// The alignment that `of` needs.
    pub fn align_of(&self, of: Type) -> u64 {
        let layout = ffi!(LLVMGetModuleDataLayout(self.0));
        ffi!(LLVMABIAlignmentOfType(layout, of.0)).into()
    }
}
