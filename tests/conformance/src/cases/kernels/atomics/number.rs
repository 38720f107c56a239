//! The types and operations of `<offload/atomic.h>`, done serially.

use std::fmt::Debug;

use bytemuck::Pod;

/// A type that has atomics.
pub trait Number: Pod + PartialOrd + Debug {
    /// Its kernel in `atomics.cpp`.
    const KERNEL: &str;
    const IS_FLOAT: bool;

    /// A value that grows with `step`, from -1000 to 1000. The values straddle the sign bit and use
    /// both halves of 64 bits, and thousands of the floats add up exactly in any order.
    fn nth(step: i32) -> Self;
    fn whole(value: u8) -> Self;
    /// The sum, wrapping.
    fn plus(self, other: Self) -> Self;
    fn bits(self) -> u64;
}

macro_rules! numbers {
    ($($name:ident: $is_float:literal, |$step:ident| $nth:expr, $plus:path, $bits:expr;)*) => {$(
        impl Number for $name {
            const KERNEL: &str = concat!("atomic_", stringify!($name));
            const IS_FLOAT: bool = $is_float;

            fn nth($step: i32) -> Self {
                $nth
            }

            fn whole(value: u8) -> Self {
                value.into()
            }

            fn plus(self, other: Self) -> Self {
                $plus(self, other)
            }

            fn bits(self) -> u64 {
                $bits(self).into()
            }
        }
    )*};
}

numbers! {
    i32: false, |step| step * 2_000_003, i32::wrapping_add, i32::cast_unsigned;
    u32: false, |step| i32::nth(step).cast_unsigned() ^ 1 << 31, u32::wrapping_add, u64::from;
    i64: false, |step| i64::from(step) * 0x1f_9e37_79b9_7f4b, i64::wrapping_add, i64::cast_unsigned;
    u64: false, |step| i64::nth(step).cast_unsigned() ^ 1 << 63, u64::wrapping_add, u64::from;
    f32: true, |step| step as f32 / 2.0, std::ops::Add::add, f32::to_bits;
    f64: true, |step| f64::from(step) * (0.5 + 2f64.powi(-30)), std::ops::Add::add, f64::to_bits;
}

/// `enum operation` of `atomics.cpp`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u32)]
pub enum Operation {
    Min,
    Max,
    Add,
    Exchange,
    CompareAndSwap,
    Increment,
}

impl Operation {
    /// What a cell that holds `old` holds afterwards. No value is a NaN or -0.
    pub fn apply<T: Number>(self, old: T, operand: T, expected: T) -> T {
        match self {
            Self::Min if operand < old => operand,
            Self::Max if operand > old => operand,
            Self::CompareAndSwap if old == expected => operand,
            Self::Min | Self::Max | Self::CompareAndSwap => old,
            Self::Add => old.plus(operand),
            Self::Exchange => operand,
            Self::Increment if old >= operand => T::whole(0),
            Self::Increment => old.plus(T::whole(1)),
        }
    }

    /// Whether every order of the same operations leaves the same value. For floats, these are also
    /// the ones with an unsafe form.
    pub fn commutes(self) -> bool {
        matches!(self, Self::Min | Self::Max | Self::Add)
    }
}
