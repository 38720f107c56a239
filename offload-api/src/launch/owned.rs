//! A checked launch that is kept for later, with its own copy of the arguments.

use crate::plugin::LaunchCall;
use crate::program::KernelRef;
use crate::{Arguments, Kernel, LaunchConfig};
use smallvec::SmallVec;
use std::ffi::c_void;

pub(crate) struct OwnedLaunch {
    kernel: KernelRef,
    config: LaunchConfig,
    /// Each value starts a new word, since drivers and host functions may read it in place.
    words: Vec<u128>,
    sizes: Vec<usize>,
    /// Whether the only value is a packed buffer.
    is_packed: bool,
}

/// The address of each value.
pub(crate) type Pointers = SmallVec<[*const c_void; 32]>;

fn words_for(size: usize) -> usize {
    size.div_ceil(size_of::<u128>())
}

impl OwnedLaunch {
    pub(crate) fn new(kernel: &Kernel, config: &LaunchConfig, arguments: Arguments) -> Self {
        let (mut words, mut sizes) = (Vec::new(), Vec::new());
        let mut keep = |value: &[u8]| {
            let start = words.len();
            words.resize(start + words_for(value.len()), 0u128);
            bytemuck::cast_slice_mut(&mut words[start..])[..value.len()].copy_from_slice(value);
            sizes.push(value.len());
        };
        let opaque = arguments.opaque(&kernel.inner.native);
        match opaque {
            Some(packed) => keep(packed),
            None => arguments.for_each_value(&kernel.inner.native, keep),
        }
        Self {
            kernel: kernel.inner.clone(),
            config: *config,
            words,
            sizes,
            is_packed: opaque.is_some(),
        }
    }

    pub(crate) fn kernel_name(&self) -> &str {
        &self.kernel.native.name
    }

    pub(crate) fn pointers(&self) -> Pointers {
        let mut start = 0;
        let mut next = |&size: &usize| {
            let pointer = self.words[start..].as_ptr().cast();
            start += words_for(size);
            pointer
        };
        self.sizes.iter().map(&mut next).collect()
    }

    /// `pointers` must be this launch's own.
    pub(crate) fn call<'a>(&'a self, pointers: &'a Pointers) -> LaunchCall<'a> {
        let call = LaunchCall::new(&self.kernel.native, &self.config);
        if self.is_packed {
            return call.with_packed(&bytemuck::cast_slice(&self.words)[..self.sizes[0]]);
        }
        call.with_values(pointers, &self.sizes)
    }

    pub(crate) fn with_call<T>(&self, action: impl FnOnce(LaunchCall) -> T) -> T {
        action(self.call(&self.pointers()))
    }
}
