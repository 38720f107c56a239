//! Copies of pageable memory, and fills.

use super::contestant::{Contestant, Direction, Memory, Owned};
use super::{Contestants, DRIVER, Driver, LLVM};
use crate::harness::{Bench, Comparison, Target, Unit};
use anyhow::{Result, ensure};
use std::cell::RefCell;

const LARGE: usize = 240 << 20;
const LARGE_WHEN_QUICK: usize = 9 << 20;

/// Device memory, and pinned memory to check it through.
struct Arena<'a> {
    driver: &'a Driver,
    device: Owned<'a>,
    mirror: Owned<'a>,
}

impl<'a> Arena<'a> {
    /// The device memory is our library's, as a program of ours would have it; the peers do not
    /// care whose it is.
    fn new(contestants: &'a Contestants, size: usize) -> Result<Self> {
        Ok(Self {
            driver: &contestants.driver,
            device: Owned::block(&contestants.ours, Memory::Device, size)?,
            mirror: Owned::block(&contestants.driver, Memory::Pinned, size)?,
        })
    }

    /// Lends the first `size` bytes of the device memory, which no work may be using.
    fn inspect<T>(&self, size: usize, look: impl FnOnce(&[u8]) -> T) -> Result<T> {
        // SAFETY: both blocks have that many bytes, and the copy has finished before the look.
        unsafe {
            self.driver.copy_now(*self.mirror, *self.device, size)?;
            Ok(look(std::slice::from_raw_parts(*self.mirror as _, size)))
        }
    }

    /// Times `repeats` rounds of a submission and a sync, on a queue that has done one already.
    fn time(
        &self,
        by: &dyn Contestant,
        repeats: usize,
        submit: impl Fn(usize) -> Result<()>,
    ) -> Result<f64> {
        let queue = Owned::queue(by)?;
        // SAFETY: the queue is live.
        let round = |_| submit(*queue).and_then(|()| unsafe { by.sync(*queue) });
        (0..usize::from(repeats > 1)).try_for_each(round)?;
        self.driver
            .time(by, repeats, || (0..repeats).try_for_each(round))
    }

    fn upload(&self, by: &dyn Contestant, source: &[u8], repeats: usize) -> Result<f64> {
        let (ends, size) = ([*self.device, source.as_ptr() as usize], source.len());
        // SAFETY: both sides have `size` bytes and outlive each sync.
        let seconds = unsafe {
            self.driver.clear(*self.device, size)?;
            self.time(by, repeats, |queue| {
                by.copy(queue, Direction::ToDevice, ends, size)
            })?
        };
        ensure!(
            self.inspect(size, |it| it == source)?,
            "wrong bytes arrived"
        );
        Ok(seconds)
    }

    /// The same bytes from pinned memory: the time of the link alone, which no staging can beat.
    fn upload_pinned(&self, source: &[u8]) -> Result<f64> {
        let pinned = Owned::block(self.driver, Memory::Pinned, source.len())?;
        // SAFETY: the block is new, and has that many bytes once they are written.
        let pinned = unsafe {
            std::ptr::copy_nonoverlapping(source.as_ptr(), *pinned as *mut u8, source.len());
            std::slice::from_raw_parts(*pinned as *const u8, source.len())
        };
        self.upload(self.driver, pinned, 1)
    }

    /// The device memory must hold `expected`.
    fn download(
        &self,
        by: &dyn Contestant,
        to: &mut [u8],
        expected: &[u8],
        repeats: usize,
    ) -> Result<f64> {
        to.fill(0xff);
        let (ends, size) = ([to.as_mut_ptr() as usize, *self.device], to.len());
        // SAFETY: both sides have `size` bytes and outlive each sync.
        let copy = |queue| unsafe { by.copy(queue, Direction::ToHost, ends, size) };
        let seconds = self.time(by, repeats, copy)?;
        ensure!(to == expected, "wrong bytes arrived");
        Ok(seconds)
    }

    /// Fills as much of `room` bytes, from `offset` on, as whole patterns do.
    fn fill(&self, by: &dyn Contestant, shape: Shape, room: usize, repeats: usize) -> Result<f64> {
        let Shape { length, offset } = shape;
        let pattern: Vec<u8> = (0..length).map(|index| (index % 251 + 1) as u8).collect();
        let (start, size) = (*self.device + offset, (room - offset) / length * length);
        // SAFETY: the fill lies inside the block.
        let seconds = unsafe {
            self.driver.clear(*self.device, room)?;
            self.time(by, repeats, |queue| by.fill(queue, start, &pattern, size))?
        };
        let right = self.inspect(room, |bytes| {
            let (before, rest) = bytes.split_at(offset);
            let (filled, after) = rest.split_at(size);
            filled[..length] == pattern
                && filled[length..] == filled[..size - length]
                && before.iter().chain(after).all(|&byte| byte == 0)
        })?;
        ensure!(right, "the fill left wrong bytes");
        Ok(seconds)
    }
}

fn show_size(size: usize) -> String {
    match size >> 20 {
        0 => format!("{} KiB", size >> 10),
        mebibytes => format!("{mebibytes} MiB"),
    }
}

pub(super) fn compare_copies(bench: &mut Bench, contestants: &Contestants) -> Result<()> {
    let large = bench.size(LARGE, LARGE_WHEN_QUICK);
    let arena = &Arena::new(contestants, large)?;
    // No two words are equal, so a piece in the wrong place shows.
    let words: Vec<u64> = (1..=large as u64 / 8).map(|it| it * 0x9e37_79b9).collect();
    let landing = &RefCell::new(vec![0_u8; large]);
    let level = Target::AtMost(1.05);
    for (size, repeats, [up, down]) in [
        (large, 1, [4.0, 2.0].map(Target::TimesFaster)),
        (1 << 20, 50, [level; 2]),
        (4 << 10, 1000, [level; 2]),
    ] {
        let repeats = bench.size(repeats, 1);
        let source = &bytemuck::cast_slice::<_, u8>(&words)[..size];
        let work = format!("{} pageable, to the device", show_size(size));
        let upload = move |by: &dyn Contestant| arena.upload(by, source, repeats);
        let mut comparison = contestants.comparison(&work, [up, Target::None], upload);
        if size == large {
            let by_link = move || arena.upload_pinned(source);
            comparison = comparison.peer(&format!("{DRIVER}, pinned"), Target::None, by_link);
        }
        bench.compare(comparison)?;

        let work = format!("{} pageable, to the host", show_size(size));
        let download = move |by: &dyn Contestant| {
            arena.download(by, &mut landing.borrow_mut()[..size], source, repeats)
        };
        bench.compare(contestants.comparison(&work, [down, Target::None], download))?;
    }
    Ok(())
}

/// A pattern's length, and the fill's distance from an aligned address.
#[derive(Clone, Copy)]
struct Shape {
    length: usize,
    offset: usize,
}

pub(super) fn compare_fills(bench: &mut Bench, contestants: &Contestants) -> Result<()> {
    let (room, repeats) = (bench.size(LARGE, 64 << 10), bench.size(20, 1));
    let Contestants {
        ours, llvm, driver, ..
    } = contestants;
    let arena = &Arena::new(contestants, room)?;
    let word = Shape {
        length: 4,
        offset: 0,
    };
    for (length, offset) in [(3, 0), (8, 0), (16, 0), (1000, 1)] {
        let shape = Shape { length, offset };
        let place = if offset == 0 { "" } else { ", unaligned" };
        let work = format!("fill {}, {length}-byte pattern{place}", show_size(room));
        let mut comparison = Comparison::new(&work, Unit::Seconds, || {
            arena.fill(ours, shape, room, repeats)
        });
        // LLVM makes a pass over the memory for each word or byte of the pattern.
        if offset == 0 {
            let by_llvm = llvm
                .as_ref()
                .map(|llvm| move || arena.fill(llvm, shape, room, 1));
            comparison = comparison.optional_peer(LLVM, Target::TimesFaster(1.0), by_llvm);
        }
        let by_driver = || arena.fill(driver, word, room, repeats);
        let peer = format!("{DRIVER}, 4-byte");
        bench.compare(comparison.peer(&peer, Target::AtMost(1.5), by_driver))?;
    }
    Ok(())
}
