//! Medians and spread, which a few disturbed samples do not move.

use serde::{Deserialize, Serialize};

/// The samples of one contestant.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Summary {
    /// The middle sample.
    pub median: f64,
    /// Half the distance between the quartiles, as a fraction of the median.
    pub spread: f64,
    /// All samples, in the order taken.
    pub samples: Vec<f64>,
}

impl Summary {
    /// Summarizes one or more samples.
    pub fn of(samples: Vec<f64>) -> Self {
        let mut sorted = samples.clone();
        sorted.sort_by(f64::total_cmp);
        let quantile = |fraction: f64| {
            let place = fraction * (sorted.len() - 1) as f64;
            let (below, above) = (sorted[place as usize], sorted[place.ceil() as usize]);
            below + (above - below) * place.fract()
        };
        let median = quantile(0.5);
        let half_range = (quantile(0.75) - quantile(0.25)) / 2.0;
        Self {
            median,
            spread: if median > 0.0 {
                half_range / median
            } else {
                0.0
            },
            samples,
        }
    }
}
