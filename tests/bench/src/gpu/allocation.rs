//! Allocating a block and freeing it again.

use super::Contestants;
use super::contestant::{Contestant, Memory, Owned};
use crate::harness::{Bench, Target};
use anyhow::{Result, ensure};

pub(super) fn compare(bench: &mut Bench, contestants: &Contestants) -> Result<()> {
    let driver = &contestants.driver;
    let (faster, level) = (Target::TimesFaster(20.0), Target::AtMost(1.0));
    for (what, memory, size, count, target) in [
        ("64 MiB on the device", Memory::Device, 64 << 20, 50, faster),
        ("1 MiB pinned", Memory::Pinned, 1 << 20, 200, faster),
        (
            "256 bytes on the device",
            Memory::Device,
            256,
            50_000,
            level,
        ),
    ] {
        let count = bench.size(count, 2);
        let sample = move |by: &dyn Contestant| {
            // A block left in our cache would keep the driver's page alive for the peers.
            contestants.ours.trim_cache()?;
            // SAFETY: the block is new, and nothing uses it.
            let round = |_| unsafe { by.free(memory, by.allocate(memory, size)?) };
            by.adopt_thread().and_then(|()| round(0))?;
            let seconds = driver.time(by, count, || (0..count).try_for_each(round))?;
            // One more such block must hold a value in its last word.
            let block = Owned::block(by, memory, size)?;
            let (last, value) = (*block + size - size_of::<f64>(), seconds);
            // SAFETY: the word is inside the block.
            let kept: f64 = unsafe {
                driver.copy_now(last, &raw const value as usize, size_of_val(&value))?;
                driver.read(last)?
            };
            ensure!(kept == value, "the block does not hold its bytes");
            Ok(seconds)
        };
        let work = format!("allocate and free {what}");
        bench.compare(contestants.comparison(&work, [target, Target::None], sample))?;
    }
    Ok(())
}
