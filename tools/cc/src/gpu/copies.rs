//! Spells out copies and fills of a known size, for NVIDIA's GPUs.
//!
//! An assignment of a `float4` or any other structure is such a copy. LLVM would move eight bytes
//! at most, wait for each load before the next, and from 128 bytes on loop over single bytes.

use crate::llvm::{Builder, Module, Opcode, Type, Value};

/// The bytes of a GPU's widest access.
const WIDEST: u64 = 16;
/// Loads that are under way together. Each takes up to four registers.
const IN_FLIGHT: usize = 8;
/// A longer one keeps LLVM's loop.
const MOST_ACCESSES: u64 = 256;

/// Replaces them with the widest loads and stores that their alignment allows.
pub fn widen(program: &Module) {
    let functions = program.functions().into_iter();
    for instruction in functions.flat_map(Value::instructions) {
        if instruction.is(Opcode::LLVMAlloca) {
            align_local(program, instruction);
        } else if spell_out(instruction).is_some() {
            instruction.erase();
        }
    }
}

/// Also lets LLVM join neighbouring accesses to an array that could not stay in registers.
fn align_local(program: &Module, local: Value) {
    if program.size_of(local.allocated_type()) >= WIDEST {
        local.aligned(local.alignment().max(WIDEST));
    }
}

fn spell_out(call: Value) -> Option<()> {
    let name = call.callee()?.name();
    let operation = name.strip_prefix("llvm.mem")?.split('.').next()?;
    let [to, from, size, is_volatile] = call.arguments()[..] else {
        return None;
    };
    let size = (size.as_integer()).filter(|_| is_volatile.as_integer() == Some(0))?;
    let alignment = match operation {
        "set" => alignment(call, 0),
        "cpy" | "move" => alignment(call, 0).min(alignment(call, 1)),
        _ => return None,
    };
    // What may overlap must be read whole before any of it is written.
    let pieces =
        pieces(size, alignment).filter(|all| operation != "move" || all.len() <= IN_FLIGHT)?;
    let fill = match operation {
        "set" => Some(from.as_integer()?),
        _ => None,
    };
    let builder = Builder::before(call);
    builder.locate_as(call);
    let read = |&(offset, width): &(u64, u64)| match fill {
        Some(byte) => repeated(byte, width),
        None => (builder.load(word_of(width), builder.offset(from, offset))).aligned(width),
    };
    for round in pieces.chunks(IN_FLIGHT) {
        let values: Vec<Value> = round.iter().map(read).collect();
        for (value, &(offset, width)) in values.into_iter().zip(round) {
            builder
                .store(value, builder.offset(to, offset))
                .aligned(width);
        }
    }
    Some(())
}

fn alignment(call: Value, position: usize) -> u64 {
    let pointer = call.arguments()[position];
    match pointer.is(Opcode::LLVMAlloca) {
        true => pointer.alignment(),
        false => call.argument_alignment(position),
    }
}

/// The offset and the width of each access.
fn pieces(size: u64, alignment: u64) -> Option<Vec<(u64, u64)>> {
    let widest = alignment.min(WIDEST);
    (size / widest <= MOST_ACCESSES).then(|| {
        let at = |offset: u64| {
            (offset < size).then(|| (offset, widest.min(1 << (size - offset).ilog2())))
        };
        std::iter::successors(at(0), |(offset, width)| at(offset + width)).collect()
    })
}

fn word_of(width: u64) -> Type {
    match width {
        WIDEST => Type::int(32).vector(4),
        _ => Type::int(8 * width as u32),
    }
}

fn repeated(byte: u64, width: u64) -> Value {
    match width {
        WIDEST => Value::vector(&[repeated(byte, 4); 4]),
        _ => word_of(width).constant(u64::from_le_bytes([byte as u8; 8]) >> (64 - 8 * width)),
    }
}
