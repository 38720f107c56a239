//! Does as NVIDIA's GPUs do where C leaves arithmetic undefined, since programs count on it.

use crate::llvm::Opcode::*;
use crate::llvm::Predicate::LLVMIntEQ;
use crate::llvm::{Builder, Module, Value};

/// For the CPU. It runs after vectorizing, whose rules for uniform values the guards would defeat.
pub fn imitate(program: &Module) {
    let functions = program.functions().into_iter();
    for instruction in functions.flat_map(Value::instructions) {
        match instruction.opcode() {
            Some(LLVMSDiv | LLVMSRem) => guard_divisor(instruction, true),
            Some(LLVMUDiv | LLVMURem) => guard_divisor(instruction, false),
            Some(LLVMFPToSI) => saturate(instruction, true),
            Some(LLVMFPToUI) => saturate(instruction, false),
            _ => {}
        }
    }
}

/// For AMD's GPUs, whose instructions saturate but have results of 32 bits at most.
pub fn saturate_wide_casts(program: &Module) {
    let functions = program.functions().into_iter();
    for instruction in functions.flat_map(Value::instructions) {
        if let Some(opcode @ (LLVMFPToSI | LLVMFPToUI)) = instruction.opcode()
            && instruction.ty().scalar().int_bits() == Some(64)
        {
            saturate(instruction, opcode == LLVMFPToSI);
        }
    }
}

/// Divides by 1 where x86 would trap.
fn guard_divisor(division: Value, is_signed: bool) {
    let (dividend, divisor) = (division.operand(0), division.operand(1));
    if divisor.as_signed() > Some(0) {
        return;
    }
    let (builder, of) = (Builder::before(division), divisor.ty());
    let is_zero = |value| builder.compare(LLVMIntEQ, value, of.zero());
    let mut would_trap = is_zero(divisor);
    if is_signed {
        // The least value over -1. This also takes in 0 over -1, whose result stays.
        let overflows = builder.binary(
            LLVMAnd,
            is_zero(builder.binary(LLVMAdd, dividend, dividend)),
            is_zero(builder.binary(LLVMAdd, divisor, of.constant(1))),
        );
        would_trap = builder.binary(LLVMOr, would_trap, overflows);
    }
    division.set_operand(1, builder.select(would_trap, of.constant(1), divisor));
}

/// Gives the nearest integer for a number out of range, and 0 for NaN. LLVM has intrinsics for that,
/// but takes their vectors apart.
fn saturate(conversion: Value, is_signed: bool) {
    let (number, to) = (conversion.operand(0), conversion.ty());
    let Some(bits @ (32 | 64)) = to.scalar().int_bits() else {
        return;
    };
    let real = |value| {
        let one = number.ty().scalar().real(value);
        let length = number.ty().vector_length();
        length.map_or(one, |length| Value::vector(&vec![one; length]))
    };
    let magnitude_bits = bits - u32::from(is_signed);
    let (end, most) = (
        2f64.powi(magnitude_bits as i32),
        u64::MAX >> (64 - magnitude_bits),
    );
    let (start, least) = if is_signed { (-end, !most) } else { (0., 0) };
    let builder = Builder::before(conversion);
    let exceeds = |bound| builder.is_less(real(bound), number);
    let plain = builder.insert(conversion.duplicate());
    let below_end = builder.select(exceeds(start), plain, to.constant(least));
    let otherwise = builder.select(exceeds(0.), to.constant(most), to.zero());
    conversion.replace_with(builder.select(
        builder.is_less(number, real(end)),
        below_end,
        otherwise,
    ));
    conversion.erase();
}
