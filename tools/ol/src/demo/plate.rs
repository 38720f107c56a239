//! The demo's problem, and its solution on one CPU thread.

use anyhow::{Result, bail};

/// A square plate whose edge keeps its temperature while the inside evens out.
pub struct Plate {
    /// Points along a side, the edge included.
    pub size: u32,
    pub iterations: u32,
    pub initial: Vec<f32>,
    expected: Vec<f32>,
}

impl Plate {
    /// Sets up the problem and solves it serially.
    pub fn new(size: u32, iterations: u32) -> Self {
        let width = size as usize;
        // Uneven everywhere, so that a stale row shows, and far from the slow subnormal numbers.
        let temperature = |point: usize| (20 + point / width + point * point % 61) as f32;
        let initial: Vec<f32> = (0..width * width).map(temperature).collect();

        let (mut from, mut to) = (initial.clone(), initial.clone());
        for _ in 0..iterations {
            for row in (width..width * (width - 1)).step_by(width) {
                let [above, level, below] =
                    [row - width, row, row + width].map(|start| &from[start..][..width]);
                let result = &mut to[row..][..width];
                for x in 1..width - 1 {
                    result[x] = 0.25 * ((level[x - 1] + level[x + 1]) + (above[x] + below[x]));
                }
            }
            std::mem::swap(&mut from, &mut to);
        }
        Self {
            size,
            iterations,
            initial,
            expected: from,
        }
    }

    /// The rows that change: all but the first and the last.
    pub fn inner_rows(&self) -> u32 {
        self.size - 2
    }

    /// Fails unless `result` equals the serial one, bit for bit.
    pub fn check(&self, result: &[f32]) -> Result<()> {
        for (point, (got, expected)) in (0..).zip(result.iter().zip(&self.expected)) {
            if got != expected {
                let (row, column) = (point / self.size, point % self.size);
                bail!("row {row}, column {column} is {got}, but the serial solver has {expected}");
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use googletest::prelude::*;

    #[gtest]
    fn the_middle_becomes_the_mean_of_its_neighbours() {
        let plate = Plate::new(3, 1);
        expect_eq!(
            plate.initial,
            [20.0, 21.0, 24.0, 30.0, 37.0, 46.0, 58.0, 71.0, 25.0]
        );
        expect_that!(
            plate.check(&plate.initial),
            err(displays_as(eq(
                "row 1, column 1 is 37, but the serial solver has 42"
            )))
        );
    }
}
