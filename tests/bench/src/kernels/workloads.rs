//! The inputs of each kernel in `native/kernels.c`, and its result by a serial loop.
//!
//! Floats hold small whole numbers, so results are exact in any order of summing.

use crate::harness::Target;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

// As in the kernels' source.
const GROUP: usize = 256;
const TILE: usize = 16;
const VALUES_PER_ITEM: usize = 64;

/// One launch and what it must give. Arrays are held as their bits.
pub(super) struct Workload {
    pub(super) title: String,
    pub(super) kernel: &'static str,
    pub(super) target: Target,
    /// Launches in one sample.
    pub(super) passes: usize,
    pub(super) groups: [usize; 2],
    pub(super) group_size: [usize; 2],
    pub(super) inputs: [Vec<u32>; 2],
    pub(super) side: i32,
    pub(super) expected: Vec<u32>,
}

/// Each makes a workload over a square with that side, or as many values.
pub(super) const ALL: [fn(usize) -> Workload; 7] =
    [triad, reduce, multiply, transpose, scan, stencil, histogram];

fn scramble(index: usize) -> u32 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(index) as u32
}

fn floats(count: usize, seed: usize) -> Vec<f32> {
    (0..count)
        .map(|index| (scramble(index + seed) % 16) as f32)
        .collect()
}

fn bits(values: &[f32]) -> Vec<u32> {
    bytemuck::cast_slice(values).to_vec()
}

impl Workload {
    fn linear(title: &str, kernel: &'static str, input: &[f32], expected: &[f32]) -> Self {
        Self {
            title: format!("{title}, {} values", input.len()),
            kernel,
            target: Target::AtMost(1.05),
            passes: 1,
            groups: [input.len() / GROUP, 1],
            group_size: [GROUP, 1],
            inputs: [bits(input), vec![0]],
            side: input.len().isqrt() as i32,
            expected: bits(expected),
        }
    }

    fn tiled(title: &str, kernel: &'static str, input: &[f32], expected: &[f32]) -> Self {
        let side = input.len().isqrt();
        Self {
            title: format!("{title}, {side} x {side}"),
            groups: [side / TILE; 2],
            group_size: [TILE; 2],
            ..Self::linear(title, kernel, input, expected)
        }
    }

    fn with_second_input(mut self, input: &[f32]) -> Self {
        self.inputs[1] = bits(input);
        self
    }
}

fn triad(side: usize) -> Workload {
    let (a, b) = (floats(side * side, 0), floats(side * side, 1));
    let sums: Vec<f32> = a.iter().zip(&b).map(|(a, b)| a + 3.0 * b).collect();
    // Memory limits both sides, so telling them apart takes longer samples.
    Workload {
        passes: 16,
        ..Workload::linear("triad", "triad", &a, &sums).with_second_input(&b)
    }
}

fn reduce(side: usize) -> Workload {
    let values = floats(side * side, 0);
    let sums: Vec<f32> = values
        .chunks(GROUP)
        .map(|group| group.iter().sum())
        .collect();
    Workload {
        target: Target::TimesFaster(2.0),
        ..Workload::linear("tree reduction", "reduce", &values, &sums)
    }
}

fn multiply(side: usize) -> Workload {
    // Its work grows with the cube of the side.
    let side = side / 4;
    let (left, right) = (floats(side * side, 0), floats(side * side, 1));
    let mut product = vec![0.0; side * side];
    for (sums, factors) in product.chunks_mut(side).zip(left.chunks(side)) {
        for (factor, row) in factors.iter().zip(right.chunks(side)) {
            sums.iter_mut()
                .zip(row)
                .for_each(|(sum, value)| *sum += factor * value);
        }
    }
    Workload::tiled("matrix product", "multiply", &left, &product).with_second_input(&right)
}

fn transpose(side: usize) -> Workload {
    let values = floats(side * side, 0);
    let mirrored = |index: usize| values[index % side * side + index / side];
    let transposed: Vec<f32> = (0..values.len()).map(mirrored).collect();
    Workload::tiled("transpose", "transpose", &values, &transposed)
}

fn scan(side: usize) -> Workload {
    let values = floats(side * side, 0);
    let mut sums = values.clone();
    for index in (0..sums.len()).filter(|index| index % GROUP != 0) {
        sums[index] += sums[index - 1];
    }
    Workload::linear("prefix scan", "scan", &values, &sums)
}

fn stencil(side: usize) -> Workload {
    let values = floats(side * side, 0);
    let at = |y: usize, x: usize| {
        if y < side && x < side {
            values[y * side + x]
        } else {
            0.0
        }
    };
    let laplacian = |index: usize| {
        let (y, x) = (index / side, index % side);
        let (above, left) = (y.wrapping_sub(1), x.wrapping_sub(1));
        at(above, x) + at(y + 1, x) + at(y, left) + at(y, x + 1) - 4.0 * at(y, x)
    };
    let result: Vec<f32> = (0..values.len()).map(laplacian).collect();
    Workload::tiled("stencil", "stencil", &values, &result)
}

fn histogram(side: usize) -> Workload {
    let values: Vec<u32> = (0..side * side).map(scramble).collect();
    let mut counts = vec![0_u32; GROUP];
    values
        .iter()
        .for_each(|&value| counts[value as usize % GROUP] += 1);
    let (input, expected) = (bytemuck::cast_slice(&values), bytemuck::cast_slice(&counts));
    Workload {
        groups: [values.len() / (GROUP * VALUES_PER_ITEM), 1],
        ..Workload::linear("histogram", "histogram", input, expected)
    }
}
