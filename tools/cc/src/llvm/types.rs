//! Types, and constants of them.

use llvm_sys::LLVMTypeKind;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMTypeRef;

use super::{Value, context};

/// An IR type.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Type(pub(super) LLVMTypeRef);

impl Type {
    /// `void`.
    pub fn void() -> Self {
        Self(ffi!(LLVMVoidTypeInContext(context())))
    }

    /// An integer of that many bits.
    pub fn int(bits: u32) -> Self {
        Self(ffi!(LLVMIntTypeInContext(context(), bits)))
    }

    /// An ordinary pointer.
    pub fn pointer() -> Self {
        Self::pointer_in(0)
    }

    /// A pointer into an address space.
    pub fn pointer_in(address_space: u32) -> Self {
        Self(ffi!(LLVMPointerTypeInContext(context(), address_space)))
    }

    /// An array of bytes.
    pub fn bytes(count: u64) -> Self {
        Self(ffi!(LLVMArrayType2(Self::int(8).0, count)))
    }

    pub(super) fn function(result: Self, parameters: &[Self]) -> Self {
        let (start, count) = (parameters.as_ptr().cast_mut(), parameters.len() as u32);
        Self(ffi!(LLVMFunctionType(result.0, start.cast(), count, 0)))
    }

    /// The address space, if this is a pointer.
    pub fn address_space(self) -> Option<u32> {
        (ffi!(LLVMGetTypeKind(self.0)) == LLVMTypeKind::LLVMPointerTypeKind)
            .then(|| ffi!(LLVMGetPointerAddressSpace(self.0)))
    }

    /// Whether this is a structure.
    pub fn is_structure(self) -> bool {
        ffi!(LLVMGetTypeKind(self.0)) == LLVMTypeKind::LLVMStructTypeKind
    }

    /// A constant of this integer type.
    pub fn constant(self, value: u64) -> Value {
        Value(ffi!(LLVMConstInt(self.0, value, 0)))
    }

    /// The poison value of this type.
    pub fn poison(self) -> Value {
        Value(ffi!(LLVMGetPoison(self.0)))
    }
}
