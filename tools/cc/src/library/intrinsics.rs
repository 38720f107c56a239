//! Turns LLVM's mathematical operations into calls of the library, for GPUs.
//!
//! clang makes those of builtins and of the C names alike. A GPU's code generator would
//! crash on them, use an instruction that is only right for some arguments, or be slow.

use super::PREFIX;
use crate::llvm::{Attribute, AttributeSite, Builder, Module, Opcode, Type, Value};

/// The intrinsics that a function of the same name stands for.
const SAME_NAME: [&str; 23] = [
    "acos", "asin", "atan", "atan2", "cos", "cosh", "exp", "exp10", "exp2", "llrint", "llround",
    "log", "log10", "log2", "lrint", "lround", "pow", "powi", "round", "sin", "sinh", "tan",
    "tanh",
];
/// Those that return two numbers, with the function for each.
const PAIRS: [(&str, [&str; 2]); 3] = [
    ("modf", ["fraction", "trunc"]),
    ("sincos", ["sin", "cos"]),
    ("sincospi", ["sinpi", "cospi"]),
];
/// The functions that have a fast form for float.
const APPROXIMABLE: [&str; 10] = [
    "cos", "exp", "exp10", "exp2", "log", "log10", "log2", "pow", "sin", "tan",
];

/// Replaces all such operations.
pub fn make_calls(program: &Module) {
    for instruction in program
        .functions()
        .into_iter()
        .flat_map(Value::instructions)
    {
        if let Some(result) = replacement(instruction) {
            instruction.replace_with(result);
            instruction.erase();
        }
    }
}

fn replacement(instruction: Value) -> Option<Value> {
    let (name, arguments) = if instruction.is(Opcode::LLVMFRem) {
        ("fmod".to_owned(), instruction.operands())
    } else {
        let callee = instruction.callee()?.name();
        let name = callee.strip_prefix("llvm.")?.split('.').next()?;
        let is_listed = SAME_NAME.contains(&name) || PAIRS.iter().any(|(pair, _)| *pair == name);
        (is_listed.then(|| name.to_owned())?, instruction.arguments())
    };
    // A wider type is refused later, by its name.
    arguments[0]
        .ty()
        .scalar()
        .float_bits()
        .filter(|&bits| bits <= 64)?;
    let call = Call {
        builder: Builder::before(instruction),
        arguments,
        may_approximate: instruction.may_approximate(),
    };
    call.builder.locate_as(instruction);
    Some(match PAIRS.iter().find(|(pair, _)| *pair == name) {
        Some((_, names)) => {
            let members = names.map(|name| call.for_each_lane(name, call.arguments[0].ty()));
            call.builder.aggregate(instruction.ty(), &members)
        }
        None => call.for_each_lane(&name, instruction.ty()),
    })
}

struct Call {
    builder: Builder,
    arguments: Vec<Value>,
    may_approximate: bool,
}

impl Call {
    fn for_each_lane(&self, name: &str, result: Type) -> Value {
        let Some(length) = result.vector_length() else {
            return self.scalar(name, &self.arguments, result);
        };
        (0..length as u64).fold(result.poison(), |vector, lane| {
            let lane = Type::int(32).constant(lane);
            let element = |&argument: &Value| match argument.ty().vector_length() {
                Some(_) => self.builder.lane(argument, lane),
                None => argument,
            };
            let arguments: Vec<Value> = self.arguments.iter().map(element).collect();
            self.builder
                .with_lane(vector, lane, self.scalar(name, &arguments, result.scalar()))
        })
    }

    /// The library has float and double, so the 16-bit types go through float.
    fn scalar(&self, name: &str, arguments: &[Value], result: Type) -> Value {
        let widen = |&argument: &Value| match argument.ty().float_bits() {
            Some(16) => self
                .builder
                .cast(Opcode::LLVMFPExt, argument, Type::float()),
            _ => argument,
        };
        let arguments: Vec<Value> = arguments.iter().map(widen).collect();
        let computed_in = arguments[0].ty();
        let symbol = match computed_in == Type::float() {
            true if self.may_approximate && APPROXIMABLE.contains(&name) => {
                format!("{PREFIX}__olx_fast_{name}f")
            }
            true => format!("{PREFIX}{name}f"),
            false => format!("{PREFIX}{name}"),
        };
        if result.int_bits().is_some() {
            let rounded = self.pure_call(&symbol, Type::int(64), &arguments);
            return self.builder.resize(rounded, result);
        }
        match self.pure_call(&symbol, computed_in, &arguments) {
            value if value.ty() == result => value,
            wide => self.builder.cast(Opcode::LLVMFPTrunc, wide, result),
        }
    }

    /// So that equal calls become one, and leave loops, before they are inlined.
    fn pure_call(&self, symbol: &str, result: Type, arguments: &[Value]) -> Value {
        let call = self.builder.call_named(symbol, result, arguments);
        let flags = ["nounwind", "willreturn"].map(Attribute::flag);
        for attribute in flags.into_iter().chain([Attribute::number("memory", 0)]) {
            call.add_attribute(AttributeSite::Function, attribute);
        }
        call
    }
}
