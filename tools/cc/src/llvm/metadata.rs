//! Metadata: attachments, and the parameter types in debug information.

use std::ptr::null_mut;

use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::ir_reader::LLVMParseIRInContext2;

use super::module::memory_buffer;
use super::{Value, context, take_message};

/// A parameter as the source declares it.
pub struct SourceParameter {
    /// Its `sizeof`; that of a pointer for a reference.
    pub size: u64,
    /// Whether it is a pointer or a reference.
    pub is_address: bool,
}

/// The nodes that `text` lists under `!nodes`. The C API has no other way to
/// make distinct ones.
pub fn parse_metadata(text: &str) -> Vec<Value> {
    let (buffer, name) = (memory_buffer(text.as_bytes()), c"nodes".as_ptr());
    let (mut module, mut message) = (null_mut(), null_mut());
    let failed = ffi!(LLVMParseIRInContext2(
        context(),
        buffer,
        &mut module,
        &mut message
    ));
    assert!(failed == 0, "{}", take_message(message));
    let mut nodes = vec![null_mut(); ffi!(LLVMGetNamedMetadataNumOperands(module, name)) as usize];
    ffi!(LLVMGetNamedMetadataOperands(
        module,
        name,
        nodes.as_mut_ptr()
    ));
    ffi!(LLVMDisposeMemoryBuffer(buffer));
    nodes.into_iter().map(Value).collect()
}

impl Value {
    /// Attaches a node to an instruction, or removes the one of that kind.
    pub fn set_metadata(self, kind: &str, node: Option<Self>) {
        let (start, length) = (kind.as_ptr().cast(), kind.len() as u32);
        let kind = ffi!(LLVMGetMDKindIDInContext(context(), start, length));
        ffi!(LLVMSetMetadata(
            self.0,
            kind,
            node.map_or(null_mut(), |node| node.0)
        ));
    }

    /// A function's parameters, if it has full debug information.
    pub fn source_parameters(self) -> Option<Vec<SourceParameter>> {
        const SUBPROGRAM_TYPE: usize = 4;
        let subprogram = ffi!(LLVMGetSubprogram(self.0));
        if subprogram.is_null() {
            return None;
        }
        let subprogram = Self(ffi!(LLVMMetadataAsValue(context(), subprogram)));
        let types = subprogram.child(SUBPROGRAM_TYPE)?.inner_type()?.children();
        // The first entry is the result.
        let parameters = types.iter().skip(1);
        parameters.map(|entry| (*entry)?.describe_type()).collect()
    }

    fn children(self) -> Vec<Option<Self>> {
        let mut all = vec![null_mut(); ffi!(LLVMGetMDNodeNumOperands(self.0)) as usize];
        ffi!(LLVMGetMDNodeOperands(self.0, all.as_mut_ptr()));
        all.into_iter().map(Self::present).collect()
    }

    fn child(self, index: usize) -> Option<Self> {
        *self.children().get(index)?
    }

    /// What a derived type is based on, or a subroutine type's list of types.
    fn inner_type(self) -> Option<Self> {
        const AFTER_COMMON_TYPE_FIELDS: usize = 5;
        self.child(AFTER_COMMON_TYPE_FIELDS)
    }

    fn describe_type(self) -> Option<SourceParameter> {
        // DWARF's tags for pointer, both references and `nullptr_t`.
        const ADDRESSES: [u16; 4] = [0x0f, 0x10, 0x42, 0x3b];
        // Those for typedef, const, volatile, restrict and `_Atomic`.
        const ALIASES: [u16; 5] = [0x16, 0x26, 0x35, 0x37, 0x47];
        let node = ffi!(LLVMValueAsMetadata(self.0));
        let tag = ffi!(LLVMGetDINodeTag(node));
        if ALIASES.contains(&tag) {
            return self.inner_type()?.describe_type();
        }
        let is_address = ADDRESSES.contains(&tag);
        let bits = if is_address {
            64
        } else {
            ffi!(LLVMDITypeGetSizeInBits(node))
        };
        Some(SourceParameter {
            size: bits.div_ceil(8),
            is_address,
        })
    }
}
