//! Instructions and the blocks that hold them.

use llvm_sys::LLVMAtomicOrdering;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMBasicBlockRef;

use super::{AtomicOp, Opcode, Predicate, Type, Value, linked_list};

/// A basic block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(pub(super) LLVMBasicBlockRef);

impl Block {
    /// Its instructions, in order.
    pub fn instructions(self) -> Vec<Value> {
        let first = ffi!(LLVMGetFirstInstruction(self.0));
        let all = linked_list(first, |one| ffi!(LLVMGetNextInstruction(one)));
        all.into_iter().map(Value).collect()
    }

    /// Its last instruction.
    pub fn terminator(self) -> Value {
        Value(ffi!(LLVMGetBasicBlockTerminator(self.0)))
    }

    /// The function that it is in.
    pub fn function(self) -> Value {
        Value(ffi!(LLVMGetBasicBlockParent(self.0)))
    }

    /// The block as an operand of a branch.
    pub fn as_value(self) -> Value {
        Value(ffi!(LLVMBasicBlockAsValue(self.0)))
    }
}

/// Methods for instructions.
impl Value {
    /// The block that this operand of a branch stands for, if any.
    pub fn as_block(self) -> Option<Block> {
        (ffi!(LLVMValueIsBasicBlock(self.0)) != 0)
            .then(|| Block(ffi!(LLVMValueAsBasicBlock(self.0))))
    }

    /// The block that it is in.
    pub fn block(self) -> Block {
        Block(ffi!(LLVMGetInstructionParent(self.0)))
    }

    /// The blocks that a terminator can go to; for a two-way branch, the one
    /// for true comes first.
    pub fn successors(self) -> Vec<Block> {
        let successor = |index| Block(ffi!(LLVMGetSuccessor(self.0, index)));
        (0..ffi!(LLVMGetNumSuccessors(self.0)))
            .map(successor)
            .collect()
    }

    /// What a branch or switch decides on, unless it has one way to go.
    pub fn condition(self) -> Option<Self> {
        (self.successors().len() > 1).then(|| self.operand(0))
    }

    /// The values of a phi, each with the block that it comes from.
    pub fn incoming(self) -> Vec<(Self, Block)> {
        let pair = |index| {
            let block = Block(ffi!(LLVMGetIncomingBlock(self.0, index)));
            (Self(ffi!(LLVMGetIncomingValue(self.0, index))), block)
        };
        (0..ffi!(LLVMCountIncoming(self.0))).map(pair).collect()
    }

    /// The function that this calls, if it is a direct call.
    pub fn callee(self) -> Option<Self> {
        self.is(Opcode::LLVMCall)
            .then(|| Self(ffi!(LLVMGetCalledValue(self.0))))
            .filter(|callee| callee.is_function())
    }

    /// Whether this is a call through a pointer.
    pub fn is_indirect_call(self) -> bool {
        self.is(Opcode::LLVMCall) && !Self(ffi!(LLVMGetCalledValue(self.0))).is_callable_constant()
    }

    fn is_callable_constant(self) -> bool {
        self.is_function() || !ffi!(LLVMIsAInlineAsm(self.0)).is_null()
    }

    /// Whether a load or store is neither atomic nor volatile.
    pub fn is_plain_access(self) -> bool {
        ffi!(LLVMGetVolatile(self.0)) == 0
            && ffi!(LLVMGetOrdering(self.0)) == LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic
    }

    /// The operation of an `atomicrmw`.
    pub fn atomic_operation(self) -> AtomicOp {
        ffi!(LLVMGetAtomicRMWBinOp(self.0))
    }

    /// The predicate of an `icmp`.
    pub fn predicate(self) -> Predicate {
        ffi!(LLVMGetICmpPredicate(self.0))
    }

    /// The values of a switch's cases.
    pub fn cases(self) -> Vec<Self> {
        let case = |index| Self(ffi!(LLVMGetSwitchCaseValue(self.0, index)));
        (1..ffi!(LLVMGetNumSuccessors(self.0))).map(case).collect()
    }

    /// The element type of an `alloca`.
    pub fn allocated_type(self) -> Type {
        Type(ffi!(LLVMGetAllocatedType(self.0)))
    }

    /// A copy with the same operands, in no block yet.
    pub fn duplicate(self) -> Self {
        Self(ffi!(LLVMInstructionClone(self.0)))
    }
}
