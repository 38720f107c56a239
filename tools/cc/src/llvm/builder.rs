//! Making instructions.

use std::ffi::c_char;

use llvm_sys::core::*;
use llvm_sys::prelude::LLVMBuilderRef;

use super::{Block, Opcode, Predicate, Type, Value, context};

const UNNAMED: *const c_char = c"".as_ptr();

/// Inserts instructions at one position.
pub struct Builder(LLVMBuilderRef);

impl Drop for Builder {
    fn drop(&mut self) {
        ffi!(LLVMDisposeBuilder(self.0));
    }
}

impl Builder {
    /// Starts at the end of `block`.
    pub fn at_end(block: Block) -> Self {
        let builder = Self(ffi!(LLVMCreateBuilderInContext(context())));
        builder.move_to(block);
        builder
    }

    /// Starts just before `instruction`.
    pub fn before(instruction: Value) -> Self {
        let builder = Self::at_end(instruction.block());
        ffi!(LLVMPositionBuilderBefore(builder.0, instruction.0));
        builder
    }

    /// Goes on at the end of `block`.
    pub fn move_to(&self, block: Block) {
        ffi!(LLVMPositionBuilderAtEnd(self.0, block.0));
    }

    /// The block that it inserts into.
    pub fn block(&self) -> Block {
        Block(ffi!(LLVMGetInsertBlock(self.0)))
    }

    /// An array or structure of those members.
    pub fn aggregate(&self, of: Type, members: &[Value]) -> Value {
        (0..)
            .zip(members)
            .fold(of.poison(), |whole, (index, member)| {
                Value(ffi!(LLVMBuildInsertValue(
                    self.0, whole.0, member.0, index, UNNAMED
                )))
            })
    }

    /// Inserts an instruction that is in no block.
    pub fn insert(&self, instruction: Value) -> Value {
        ffi!(LLVMInsertIntoBuilder(self.0, instruction.0));
        instruction
    }

    /// A stack slot.
    pub fn alloca(&self, of: Type) -> Value {
        Value(ffi!(LLVMBuildAlloca(self.0, of.0, UNNAMED)))
    }

    /// A load.
    pub fn load(&self, of: Type, address: Value) -> Value {
        Value(ffi!(LLVMBuildLoad2(self.0, of.0, address.0, UNNAMED)))
    }

    /// A store.
    pub fn store(&self, value: Value, address: Value) -> Value {
        Value(ffi!(LLVMBuildStore(self.0, value.0, address.0)))
    }

    /// Copies `size` bytes between places of no known alignment.
    pub fn copy(&self, to: Value, from: Value, size: u64) {
        let size = Type::int(64).constant(size);
        ffi!(LLVMBuildMemCpy(self.0, to.0, 1, from.0, 1, size.0));
    }

    /// The address of element `index` of an array of `of`.
    pub fn element(&self, of: Type, array: Value, mut index: Value) -> Value {
        Value(ffi!(LLVMBuildInBoundsGEP2(
            self.0,
            of.0,
            array.0,
            &mut index.0,
            1,
            UNNAMED
        )))
    }

    /// The address `bytes` past `base`.
    pub fn offset(&self, base: Value, bytes: u64) -> Value {
        self.element(Type::int(8), base, Type::int(64).constant(bytes))
    }

    /// An arithmetic or bitwise operation.
    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        Value(ffi!(LLVMBuildBinOp(
            self.0, opcode, left.0, right.0, UNNAMED
        )))
    }

    /// The sum of two small, non-negative integers, not both constant.
    pub fn add_small(&self, left: Value, right: Value) -> Value {
        let sum = ffi!(LLVMBuildNUWAdd(self.0, left.0, right.0, UNNAMED));
        ffi!(LLVMSetNSW(sum, 1));
        Value(sum)
    }

    /// A conversion.
    pub fn cast(&self, opcode: Opcode, value: Value, to: Type) -> Value {
        Value(ffi!(LLVMBuildCast(self.0, opcode, value.0, to.0, UNNAMED)))
    }

    /// Truncates or zero-extends an integer; any value that is a `to` stays.
    pub fn resize(&self, value: Value, to: Type) -> Value {
        if value.ty() == to {
            return value;
        }
        Value(ffi!(LLVMBuildIntCast2(self.0, value.0, to.0, 0, UNNAMED)))
    }

    /// An integer comparison.
    pub fn compare(&self, predicate: Predicate, left: Value, right: Value) -> Value {
        Value(ffi!(LLVMBuildICmp(
            self.0, predicate, left.0, right.0, UNNAMED
        )))
    }

    /// A direct call.
    pub fn call(&self, function: Value, arguments: &[Value]) -> Value {
        let (start, count) = (arguments.as_ptr().cast_mut(), arguments.len() as u32);
        let signature = function.held_type().0;
        Value(ffi!(LLVMBuildCall2(
            self.0,
            signature,
            function.0,
            start.cast(),
            count,
            UNNAMED
        )))
    }

    /// The instruction for a constant expression, on other operands. None for
    /// an operation that addresses never take part in.
    pub fn like_expression(&self, expression: Value, operands: &[Value]) -> Option<Value> {
        use Opcode::*;
        Some(match expression.opcode()? {
            LLVMGetElementPtr => {
                let of = ffi!(LLVMGetGEPSourceElementType(expression.0));
                let (base, indices) = (operands[0].0, &operands[1..]);
                let (start, count) = (indices.as_ptr().cast_mut(), indices.len() as u32);
                Value(ffi!(LLVMBuildGEP2(
                    self.0,
                    of,
                    base,
                    start.cast(),
                    count,
                    UNNAMED
                )))
            }
            opcode @ (LLVMAdd | LLVMSub | LLVMXor) => self.binary(opcode, operands[0], operands[1]),
            opcode
            @ (LLVMAddrSpaceCast | LLVMBitCast | LLVMPtrToInt | LLVMIntToPtr | LLVMTrunc) => {
                self.cast(opcode, operands[0], expression.ty())
            }
            _ => return None,
        })
    }

    /// Ends the block by going to `target`.
    pub fn jump(&self, target: Block) {
        ffi!(LLVMBuildBr(self.0, target.0));
    }

    /// Ends the block with a two-way branch.
    pub fn branch(&self, condition: Value, yes: Block, no: Block) -> Value {
        Value(ffi!(LLVMBuildCondBr(self.0, condition.0, yes.0, no.0)))
    }

    /// Ends the block with a switch.
    pub fn switch(&self, value: Value, cases: &[(Value, Block)], otherwise: Block) {
        let switch = ffi!(LLVMBuildSwitch(
            self.0,
            value.0,
            otherwise.0,
            cases.len() as u32
        ));
        for (case, target) in cases {
            ffi!(LLVMAddCase(switch, case.0, target.0));
        }
    }

    /// Ends the block by returning nothing.
    pub fn ret(&self) {
        ffi!(LLVMBuildRetVoid(self.0));
    }

    /// Ends a block whose end is never reached.
    pub fn unreachable(&self) {
        ffi!(LLVMBuildUnreachable(self.0));
    }
}
