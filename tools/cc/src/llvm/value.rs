//! What all values have, and what constants and globals add.

use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;
use llvm_sys::{LLVMValueKind as Kind, LLVMVisibility};

use super::{Linkage, Opcode, Type, copy_bytes, copy_text, linked_list};

/// An instruction, parameter, constant, global or block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(pub(super) LLVMValueRef);

impl Value {
    pub(super) fn present(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    fn kind(self) -> Kind {
        ffi!(LLVMGetValueKind(self.0))
    }

    /// Whether this is an instruction.
    pub fn is_instruction(self) -> bool {
        self.kind() == Kind::LLVMInstructionValueKind
    }

    /// Whether this is a function.
    pub fn is_function(self) -> bool {
        self.kind() == Kind::LLVMFunctionValueKind
    }

    /// Whether this is a global variable.
    pub fn is_variable(self) -> bool {
        self.kind() == Kind::LLVMGlobalVariableValueKind
    }

    /// Whether this is a constant of any kind; the address of a global is one.
    pub fn is_constant(self) -> bool {
        ffi!(LLVMIsConstant(self.0)) != 0
    }

    /// Whether this is a constant array or structure that lists its members.
    pub fn is_aggregate(self) -> bool {
        matches!(
            self.kind(),
            Kind::LLVMConstantArrayValueKind | Kind::LLVMConstantStructValueKind
        )
    }

    /// Whether this is a constant whose bits are all zero or undefined.
    pub fn is_blank(self) -> bool {
        ffi!(LLVMIsNull(self.0)) != 0 || self.is_undefined()
    }

    /// Whether this is a constant whose bits are all undefined.
    pub fn is_undefined(self) -> bool {
        ffi!(LLVMIsUndef(self.0)) != 0
    }

    /// The contents of a constant array of bytes.
    pub fn as_bytes(self) -> Option<Vec<u8>> {
        let is_data = self.kind() == Kind::LLVMConstantDataArrayValueKind;
        (is_data && ffi!(LLVMIsConstantString(self.0)) != 0).then(|| {
            let mut length = 0;
            let start = ffi!(LLVMGetAsString(self.0, &mut length));
            copy_bytes(start, length)
        })
    }

    /// The value of a constant integer of at most 64 bits.
    pub fn as_integer(self) -> Option<u64> {
        let is_integer = self.kind() == Kind::LLVMConstantIntValueKind;
        (is_integer && ffi!(LLVMGetIntTypeWidth(self.ty().0)) <= 64)
            .then(|| ffi!(LLVMConstIntGetZExtValue(self.0)))
    }

    /// The operation of an instruction or constant expression.
    pub fn opcode(self) -> Option<Opcode> {
        match self.kind() {
            Kind::LLVMInstructionValueKind => Some(ffi!(LLVMGetInstructionOpcode(self.0))),
            Kind::LLVMConstantExprValueKind => Some(ffi!(LLVMGetConstOpcode(self.0))),
            _ => None,
        }
    }

    /// Whether that is its operation.
    pub fn is(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    /// Its type.
    pub fn ty(self) -> Type {
        Type(ffi!(LLVMTypeOf(self.0)))
    }

    /// Its name, which may be empty.
    pub fn name(self) -> String {
        let mut length = 0;
        let start = ffi!(LLVMGetValueName2(self.0, &mut length));
        copy_text(start, length)
    }

    /// Renames it.
    pub fn set_name(self, name: &str) {
        ffi!(LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
    }

    /// The operands of an instruction or constant.
    pub fn operands(self) -> Vec<Self> {
        let count = ffi!(LLVMGetNumOperands(self.0)) as usize;
        (0..count).map(|index| self.operand(index)).collect()
    }

    /// One of the operands.
    pub fn operand(self, index: usize) -> Self {
        Self(ffi!(LLVMGetOperand(self.0, index as u32)))
    }

    /// Replaces one of an instruction's operands.
    pub fn set_operand(self, index: usize, value: Self) {
        ffi!(LLVMSetOperand(self.0, index as u32, value.0));
    }

    /// What has this as an operand, once for each use.
    pub fn users(self) -> Vec<Self> {
        let first = ffi!(LLVMGetFirstUse(self.0));
        let uses = linked_list(first, |one| ffi!(LLVMGetNextUse(one)));
        let user = |one| Self(ffi!(LLVMGetUser(one)));
        uses.into_iter().map(user).collect()
    }

    /// Makes all its users use `other` instead.
    pub fn replace_with(self, other: Self) {
        ffi!(LLVMReplaceAllUsesWith(self.0, other.0));
    }

    /// Deletes an unused instruction, function or variable.
    pub fn erase(self) {
        match self.kind() {
            Kind::LLVMFunctionValueKind => ffi!(LLVMDeleteFunction(self.0)),
            Kind::LLVMGlobalVariableValueKind => ffi!(LLVMDeleteGlobal(self.0)),
            _ => ffi!(LLVMInstructionEraseFromParent(self.0)),
        }
    }

    /// The pointer that this one is an offset or cast of.
    pub fn base_pointer(self) -> Self {
        match self.opcode() {
            Some(Opcode::LLVMGetElementPtr | Opcode::LLVMAddrSpaceCast) => {
                self.operand(0).base_pointer()
            }
            _ => self,
        }
    }

    /// Whether a global is defined elsewhere.
    pub fn is_declaration(self) -> bool {
        ffi!(LLVMIsDeclaration(self.0)) != 0
    }

    /// Whether a global has protected visibility.
    pub fn is_protected(self) -> bool {
        ffi!(LLVMGetVisibility(self.0)) == LLVMVisibility::LLVMProtectedVisibility
    }

    /// Whether a global is defined elsewhere, or may be missing.
    pub fn is_weak_declaration(self) -> bool {
        ffi!(LLVMGetLinkage(self.0)) == Linkage::LLVMExternalWeakLinkage
    }

    /// Sets a global's linkage.
    pub fn set_linkage(self, linkage: Linkage) {
        ffi!(LLVMSetLinkage(self.0, linkage));
    }

    /// The type of what a global holds.
    pub fn held_type(self) -> Type {
        Type(ffi!(LLVMGlobalGetValueType(self.0)))
    }

    /// A variable's first value, if it is defined here.
    pub fn initializer(self) -> Option<Self> {
        Self::present(ffi!(LLVMGetInitializer(self.0)))
    }

    /// The alignment of a global, stack slot or access; 0 if it states none.
    pub fn alignment(self) -> u64 {
        ffi!(LLVMGetAlignment(self.0)).into()
    }

    /// Sets that alignment.
    pub fn aligned(self, bytes: u64) -> Self {
        ffi!(LLVMSetAlignment(self.0, bytes as u32));
        self
    }
}
