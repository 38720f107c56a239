//! Modules: reading, linking, optimizing and writing them.

use std::ffi::CStr;
use std::ptr::null_mut;
use std::sync::Once;

use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyFunction, LLVMVerifyModule};
use llvm_sys::bit_reader::LLVMParseBitcodeInContext2;
use llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer;
use llvm_sys::core::*;
use llvm_sys::debuginfo::LLVMStripModuleDebugInfo;
use llvm_sys::error::{LLVMDisposeErrorMessage, LLVMGetErrorMessage};
use llvm_sys::ir_reader::LLVMParseIRInContext2;
use llvm_sys::linker::LLVMLinkModules2;
use llvm_sys::prelude::{LLVMMemoryBufferRef, LLVMModuleRef, LLVMValueRef};
use llvm_sys::support::LLVMParseCommandLineOptions;
use llvm_sys::target::*;
use llvm_sys::target_machine::*;
use llvm_sys::transforms::pass_builder::*;

use super::handle::retire_all;
use super::{Type, UNNAMED, Value, c_string, context, copy_bytes};
use super::{linked_list, take_diagnostics, take_message};

/// A unit of LLVM IR. Only [`Module::link`] frees one, and it takes that by value.
pub struct Module(pub(super) LLVMModuleRef);

/// Runs `read` on a buffer that holds `bytes`.
fn with_buffer<T>(bytes: &[u8], read: impl FnOnce(LLVMMemoryBufferRef) -> T) -> T {
    let (start, name) = (bytes.as_ptr().cast(), c"input".as_ptr());
    // SAFETY: LLVM copies just those bytes. Neither reader takes the buffer over.
    unsafe {
        let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(start, bytes.len(), name);
        let result = read(buffer);
        LLVMDisposeMemoryBuffer(buffer);
        result
    }
}

impl Module {
    /// Reads and verifies bitcode.
    pub fn parse(bitcode: &[u8]) -> Result<Self, String> {
        let mut module = null_mut();
        // SAFETY: the buffer exists, and the module is read from it in full.
        let read = |buffer| unsafe { LLVMParseBitcodeInContext2(context(), buffer, &mut module) };
        if with_buffer(bitcode, read) != 0 {
            return Err(take_diagnostics());
        }
        Self(module).verify().map(|()| Self(module))
    }

    /// Reads and verifies IR in its text form.
    pub fn parse_text(text: &str) -> Result<Self, String> {
        let (mut module, mut message) = (null_mut(), null_mut());
        // SAFETY: the buffer exists, and the message of a failure is ours to free.
        with_buffer(text.as_bytes(), |buffer| unsafe {
            match LLVMParseIRInContext2(context(), buffer, &mut module, &mut message) {
                0 => Ok(()),
                _ => Err(take_message(message)),
            }
        })?;
        Self(module).verify().map(|()| Self(module))
    }

    /// Checks that the IR is well formed.
    pub fn verify(&self) -> Result<(), String> {
        let action = LLVMVerifierFailureAction::LLVMReturnStatusAction;
        let mut message = null_mut();
        // SAFETY: the verifier takes any module, and its message is ours to free.
        let (failed, message) = unsafe {
            (
                LLVMVerifyModule(self.0, action, &mut message),
                take_message(message),
            )
        };
        if failed != 0 { Err(message) } else { Ok(()) }
    }

    pub(super) fn verify_own_work(&self) -> Result<(), String> {
        self.verify()
            .map_err(|problem| format!("internal error: {problem}"))
    }

    /// The module as bitcode. It must be well formed.
    pub fn bitcode(&self) -> Vec<u8> {
        self.verify()
            .unwrap_or_else(|problem| panic!("malformed IR: {problem}"));
        // SAFETY: the module is verified, and the buffer is freed after the copy.
        unsafe {
            let buffer = LLVMWriteBitcodeToMemoryBuffer(self.0);
            let bytes = copy_bytes(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
            LLVMDisposeMemoryBuffer(buffer);
            bytes
        }
    }

    /// The module in its text form.
    pub fn text(&self) -> String {
        // SAFETY: any module can be printed, and the text is ours to free.
        unsafe { take_message(LLVMPrintModuleToString(self.0)) }
    }

    /// Moves `other` into this module. All handles end.
    pub fn link(&self, other: Self) -> Result<(), String> {
        self.verify_own_work()?;
        other.verify_own_work()?;
        retire_all();
        // SAFETY: both are verified. LLVM frees `other`, which was ours, and may
        // delete values of either, to which no handle is left.
        match unsafe { LLVMLinkModules2(self.0, other.0) } {
            0 => Ok(()),
            _ => Err(take_diagnostics()),
        }
    }

    /// The target triple.
    pub fn triple(&self) -> String {
        // SAFETY: the module owns the terminated text, which is copied at once.
        unsafe {
            CStr::from_ptr(LLVMGetTarget(self.0))
                .to_string_lossy()
                .into_owned()
        }
    }

    /// Removes all debug information. All handles end.
    pub fn strip_debug_info(&self) {
        retire_all();
        // SAFETY: it may delete instructions, to which no handle is left.
        unsafe { LLVMStripModuleDebugInfo(self.0) };
    }

    /// Runs a pipeline, written as for `opt -passes`. Only x86 has a cost model here.
    /// All handles end.
    pub fn run_passes(&self, pipeline: &str) -> Result<(), String> {
        self.verify_own_work()?;
        self.optimize(None, pipeline)
    }

    /// The same for a pipeline of function passes and one of the module's functions.
    pub fn run_function_passes(&self, function: Value, pipeline: &str) -> Result<(), String> {
        let raw = function.raw_if(
            !function.is_declaration() && function.is_function(),
            "a definition",
        );
        // SAFETY: it is a checked function with a body.
        if unsafe { LLVMVerifyFunction(raw, LLVMVerifierFailureAction::LLVMReturnStatusAction) }
            != 0
        {
            return self.verify_own_work();
        }
        self.optimize(Some(raw), pipeline)
    }

    /// Runs passes on a verified function, or on the verified module.
    fn optimize(&self, function: Option<LLVMValueRef>, pipeline: &str) -> Result<(), String> {
        static REGISTER: Once = Once::new();
        // SAFETY: the registry and the options have no lock, so they are set once, before any use.
        // The words are terminated and static.
        REGISTER.call_once(|| unsafe {
            LLVMInitializeX86TargetInfo();
            LLVMInitializeX86Target();
            LLVMInitializeX86TargetMC();
            // Lets `infer-address-spaces` run with no machine.
            let words = [c"ol-cc", c"-assume-default-is-flat-addrspace"].map(CStr::as_ptr);
            LLVMParseCommandLineOptions(2, words.as_ptr(), UNNAMED);
        });
        retire_all();
        let (triple, pipeline) = (c_string(&self.triple()), c_string(pipeline));
        let (mut target, mut message) = (null_mut(), null_mut());
        let is_x86 = self.triple().starts_with("x86_64");
        // SAFETY: the triple is terminated, and the message of a failure is ours to free.
        unsafe {
            if is_x86 && LLVMGetTargetFromTriple(triple.as_ptr(), &mut target, &mut message) != 0 {
                return Err(take_message(message));
            }
        }
        // SAFETY: the IR is verified, and no handle is left to what passes delete.
        // The machine, if any, and the options are made here, and freed after their last use.
        let error = unsafe {
            let defaults = LLVMCreateTargetMachineOptions();
            let machine = match is_x86 {
                true => LLVMCreateTargetMachineWithOptions(target, triple.as_ptr(), defaults),
                false => null_mut(),
            };
            let options = LLVMCreatePassBuilderOptions();
            let error = match function {
                Some(function) => {
                    LLVMRunPassesOnFunction(function, pipeline.as_ptr(), machine, options)
                }
                None => LLVMRunPasses(self.0, pipeline.as_ptr(), machine, options),
            };
            LLVMDisposePassBuilderOptions(options);
            LLVMDisposeTargetMachine(machine);
            LLVMDisposeTargetMachineOptions(defaults);
            error
        };
        if error.is_null() {
            return Ok(());
        }
        // SAFETY: the error is ours; it becomes a terminated message, freed after the copy.
        unsafe {
            let message = LLVMGetErrorMessage(error);
            let text = CStr::from_ptr(message).to_string_lossy().into_owned();
            LLVMDisposeErrorMessage(message);
            Err(text)
        }
    }

    /// Every function, defined or only declared.
    pub fn functions(&self) -> Vec<Value> {
        // SAFETY: a module's functions are such a list.
        let all = unsafe { linked_list(LLVMGetFirstFunction(self.0), LLVMGetNextFunction) };
        all.into_iter().map(Value::new).collect()
    }

    /// Every global variable.
    pub fn variables(&self) -> Vec<Value> {
        // SAFETY: a module's variables are such a list.
        let all = unsafe { linked_list(LLVMGetFirstGlobal(self.0), LLVMGetNextGlobal) };
        all.into_iter().map(Value::new).collect()
    }

    /// The function of that name, if there is one.
    pub fn function(&self, name: &str) -> Option<Value> {
        let (start, length) = (name.as_ptr().cast(), name.len());
        // SAFETY: LLVM reads just those bytes.
        Value::present(unsafe { LLVMGetNamedFunctionWithLength(self.0, start, length) })
    }

    /// The function of that name, declared first if need be.
    pub fn declare(&self, name: &str, result: Type, parameters: &[Type]) -> Value {
        self.function(name)
            .unwrap_or_else(|| self.add_function(name, result, parameters))
    }

    /// A new function. LLVM changes a name that is taken.
    pub fn add_function(&self, name: &str, result: Type, parameters: &[Type]) -> Value {
        let (name, signature) = (c_string(name), Type::function(result, parameters));
        // SAFETY: the name is terminated, and the type is that of a function.
        Value::new(unsafe { LLVMAddFunction(self.0, name.as_ptr(), signature.0) })
    }

    /// Replaces `variable` with one in an address space, which its users cast.
    pub fn move_to_space(&self, variable: Value, space: u32) {
        let (held, name) = (variable.held_type().0, variable.name());
        // SAFETY: another variable already holds that type.
        let moved =
            Value::new(unsafe { LLVMAddGlobalInAddressSpace(self.0, held, UNNAMED, space) });
        moved.take_properties(variable);
        // SAFETY: it converts a checked global to a pointer type, if the two differ.
        let cast = Value::new(unsafe { LLVMConstPointerCast(moved.raw_global(), variable.ty().0) });
        variable.replace_with(cast);
        variable.erase();
        moved.set_name(&name);
    }

    fn layout_for(&self, of: Type) -> LLVMTargetDataRef {
        assert!(of.is_sized(), "{of:?} has no size");
        // SAFETY: every module owns a layout.
        unsafe { LLVMGetModuleDataLayout(self.0) }
    }

    /// Bytes from one element of an array of `of` to the next.
    pub fn size_of(&self, of: Type) -> u64 {
        // SAFETY: the type is checked to have a size.
        unsafe { LLVMABISizeOfType(self.layout_for(of), of.0) }
    }

    /// The alignment that `of` needs.
    pub fn align_of(&self, of: Type) -> u64 {
        // SAFETY: the type is checked to have a size.
        unsafe { LLVMABIAlignmentOfType(self.layout_for(of), of.0) }.into()
    }

    /// Bytes from the start of a structure to one of its fields.
    pub fn offset_of(&self, of: Type, field: u64) -> u64 {
        assert!(of.is_structure() && field < of.member_count());
        // SAFETY: the structure has a size and that field.
        unsafe { LLVMOffsetOfElement(self.layout_for(of), of.0, field as u32) }
    }
}
