//! Functions and their attributes.

use std::ptr::null_mut;

use llvm_sys::core::*;
use llvm_sys::debuginfo::{LLVMGetSubprogram, LLVMSetSubprogram};
use llvm_sys::prelude::LLVMAttributeRef;
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex, LLVMCallConv};

use super::{Block, Type, Value, context, copy_text, linked_list};

/// An attribute of a function, its result or a parameter.
#[derive(Clone, Copy)]
pub struct Attribute(LLVMAttributeRef);

/// Where on a function an attribute sits.
#[derive(Clone, Copy)]
pub enum Place {
    /// The function as a whole.
    Function,
    /// Its result.
    Result,
    /// A parameter, counted from 0.
    Parameter(usize),
}

impl Place {
    fn index(self) -> u32 {
        match self {
            Self::Function => LLVMAttributeFunctionIndex,
            Self::Result => LLVMAttributeReturnIndex,
            Self::Parameter(position) => position as u32 + 1,
        }
    }
}

fn kind(name: &str) -> u32 {
    ffi!(LLVMGetEnumAttributeKindForName(
        name.as_ptr().cast(),
        name.len()
    ))
}

impl Attribute {
    /// One of LLVM's own that has no value, such as `noalias`.
    pub fn flag(name: &str) -> Self {
        Self::number(name, 0)
    }

    /// One of LLVM's own that has a number, such as `align`.
    pub fn number(name: &str, value: u64) -> Self {
        Self(ffi!(LLVMCreateEnumAttribute(context(), kind(name), value)))
    }

    /// The values that a 32-bit integer can have.
    pub fn range(values: std::ops::Range<u64>) -> Self {
        let (range, low, high) = (kind("range"), &values.start, &values.end);
        Self(ffi!(LLVMCreateConstantRangeAttribute(
            context(),
            range,
            32,
            low,
            high
        )))
    }

    /// A key with a text.
    pub fn text(key: &str, value: &str) -> Self {
        Self(ffi!(LLVMCreateStringAttribute(
            context(),
            key.as_ptr().cast(),
            key.len() as u32,
            value.as_ptr().cast(),
            value.len() as u32,
        )))
    }
}

/// Methods for functions.
impl Value {
    /// Its parameters.
    pub fn parameters(self) -> Vec<Self> {
        let parameter = |index| Self(ffi!(LLVMGetParam(self.0, index)));
        (0..ffi!(LLVMCountParams(self.0))).map(parameter).collect()
    }

    /// The type that it returns.
    pub fn result_type(self) -> Type {
        Type(ffi!(LLVMGetReturnType(self.held_type().0)))
    }

    /// Whether it has the `ms_abi` calling convention.
    pub fn is_ms_abi(self) -> bool {
        ffi!(LLVMGetFunctionCallConv(self.0)) == LLVMCallConv::LLVMWin64CallConv as u32
    }

    /// Its blocks, the entry first.
    pub fn blocks(self) -> Vec<Block> {
        let first = ffi!(LLVMGetFirstBasicBlock(self.0));
        let all = linked_list(first, |block| ffi!(LLVMGetNextBasicBlock(block)));
        all.into_iter().map(Block).collect()
    }

    /// The instructions of all its blocks.
    pub fn instructions(self) -> Vec<Self> {
        self.blocks()
            .into_iter()
            .flat_map(Block::instructions)
            .collect()
    }

    /// The instructions that call it.
    pub fn calls(self) -> Vec<Self> {
        let mut users = self.users();
        users.retain(|user| user.callee() == Some(self));
        users
    }

    /// Adds an empty block at its end.
    pub fn add_block(self) -> Block {
        Block(ffi!(LLVMAppendBasicBlockInContext(
            context(),
            self.0,
            c"".as_ptr()
        )))
    }

    /// Moves all blocks of `other` to its end.
    pub fn take_blocks(self, other: Self) {
        for block in other.blocks() {
            ffi!(LLVMRemoveBasicBlockFromParent(block.0));
            ffi!(LLVMAppendExistingBasicBlock(self.0, block.0));
        }
    }

    /// Takes over the name, function attributes, debug information and users of
    /// `other`, and deletes that.
    pub fn supersede(self, other: Self) {
        let place = Place::Function.index();
        let count = ffi!(LLVMGetAttributeCountAtIndex(other.0, place));
        let mut attributes = vec![null_mut(); count as usize];
        ffi!(LLVMGetAttributesAtIndex(
            other.0,
            place,
            attributes.as_mut_ptr()
        ));
        for attribute in attributes {
            self.add_attribute(Place::Function, Attribute(attribute));
        }
        let subprogram = ffi!(LLVMGetSubprogram(other.0));
        ffi!(LLVMSetSubprogram(self.0, subprogram));
        let name = other.name();
        other.replace_with(self);
        other.erase();
        self.set_name(&name);
    }

    /// Adds an attribute, or replaces the one of its kind.
    pub fn add_attribute(self, place: Place, attribute: Attribute) {
        ffi!(LLVMAddAttributeAtIndex(self.0, place.index(), attribute.0));
    }

    /// Removes one of LLVM's own attributes, from its calls too.
    pub fn remove_attribute(self, place: Place, name: &str) {
        ffi!(LLVMRemoveEnumAttributeAtIndex(
            self.0,
            place.index(),
            kind(name)
        ));
        for call in self.calls() {
            ffi!(LLVMRemoveCallSiteEnumAttribute(
                call.0,
                place.index(),
                kind(name)
            ));
        }
    }

    /// Whether the function has that one of LLVM's own attributes.
    pub fn has_attribute(self, name: &str) -> bool {
        let place = Place::Function.index();
        !ffi!(LLVMGetEnumAttributeAtIndex(self.0, place, kind(name))).is_null()
    }

    /// The text that the function has under `key`.
    pub fn text_attribute(self, key: &str) -> Option<String> {
        let (place, start) = (Place::Function.index(), key.as_ptr().cast());
        let attribute = ffi!(LLVMGetStringAttributeAtIndex(
            self.0,
            place,
            start,
            key.len() as u32
        ));
        if attribute.is_null() {
            return None;
        }
        let mut length = 0;
        let text = ffi!(LLVMGetStringAttributeValue(attribute, &mut length));
        Some(copy_text(text, length as usize))
    }
}
