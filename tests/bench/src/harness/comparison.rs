//! One kind of work, done in turn by us and by each peer.

use super::{Row, Summary, Target, Unit};
use anyhow::{Context, Result};
use std::time::{Duration, Instant};

/// Runtimes spin for some milliseconds after their work, which would slow the next contestant.
const SETTLING_TIME: Duration = Duration::from_millis(20);

/// Does the work once, checks its result and gives the figure.
type Sampler<'a> = Box<dyn FnMut() -> Result<f64> + 'a>;

/// Why a peer or a device is not on this machine, and how to get it.
///
/// A group that fails with this error is reported as skipped.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Absent(pub String);

impl Absent {
    /// For something that a Debian package provides.
    pub fn install(package: &str, cause: impl std::fmt::Display) -> Self {
        Self(format!("install {package} ({cause})"))
    }
}

struct Peer<'a> {
    name: String,
    target: Target,
    sampler: Result<Sampler<'a>, Absent>,
}

/// Our way and the peers' ways of doing one kind of work. Smaller figures are better.
///
/// Each closure takes one sample, and fails if the work's result is wrong. It is first called
/// once to warm up.
pub struct Comparison<'a> {
    work: String,
    unit: Unit,
    limit: Option<f64>,
    ours: Sampler<'a>,
    peers: Vec<Peer<'a>>,
}

impl<'a> Comparison<'a> {
    /// Starts with our own way of doing `work`.
    pub fn new(work: &str, unit: Unit, ours: impl FnMut() -> Result<f64> + 'a) -> Self {
        Self {
            work: work.to_owned(),
            unit,
            limit: None,
            ours: Box::new(ours),
            peers: Vec::new(),
        }
    }

    /// Adds a row that holds our figure itself to a limit.
    pub fn at_most(mut self, limit: f64) -> Self {
        self.limit = Some(limit);
        self
    }

    /// Adds a row that compares us with a peer.
    pub fn peer(
        self,
        name: &str,
        target: Target,
        sample: impl FnMut() -> Result<f64> + 'a,
    ) -> Self {
        self.optional_peer(name, target, Ok(sample))
    }

    /// As [`peer`](Self::peer); the row is skipped if the peer is absent.
    pub fn optional_peer(
        mut self,
        name: &str,
        target: Target,
        sample: Result<impl FnMut() -> Result<f64> + 'a, &Absent>,
    ) -> Self {
        self.peers.push(Peer {
            name: name.to_owned(),
            target,
            sampler: match sample {
                Ok(sample) => Ok(Box::new(sample)),
                Err(absent) => Err(absent.clone()),
            },
        });
        self
    }

    pub(super) fn work(&self) -> &str {
        &self.work
    }

    pub(super) fn measure(mut self, group: &str, rounds: usize) -> Result<Vec<Row>> {
        let mut summaries = self.interleave(rounds)?.into_iter().map(Summary::of);
        let mut ours = Row::new(group, &self.work, self.unit);
        ours.ours = summaries.next();

        let mut rows = Vec::new();
        match self.limit {
            Some(limit) => rows.push(ours.clone().with_limit(limit)),
            None if self.peers.is_empty() => rows.push(ours.clone()),
            None => {}
        }
        for peer in &self.peers {
            let row = ours.clone().against(&peer.name, peer.target);
            rows.push(match &peer.sampler {
                Ok(_) => row.with_theirs(summaries.next().context("a peer has no samples")?),
                Err(absent) => row.skipped(absent),
            });
        }
        Ok(rows)
    }

    /// Our samples, then those of each peer that is present.
    fn interleave(&mut self, rounds: usize) -> Result<Vec<Vec<f64>>> {
        let present = self.peers.iter_mut().filter_map(|peer| {
            let sampler = peer.sampler.as_mut().ok()?;
            Some((peer.name.as_str(), sampler))
        });
        let mut contestants = vec![("ours", &mut self.ours)];
        contestants.extend(present);

        let mut samples = vec![Vec::new(); contestants.len()];
        for round in 0..=rounds {
            for turn in 0..contestants.len() {
                // The order rotates, so that nobody always goes first.
                let index = (round + turn) % contestants.len();
                let (name, sample) = &mut contestants[index];
                std::thread::sleep(SETTLING_TIME);
                let figure = sample().with_context(|| format!("{} ({name})", self.work))?;
                if round > 0 {
                    samples[index].push(figure);
                }
            }
        }
        Ok(samples)
    }
}

/// Times `work`, which does something `count` times, and gives the seconds for each.
pub fn seconds_each(count: usize, work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64() / count as f64)
}
