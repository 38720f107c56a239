//! A launch's arguments, in the forms that callers have them.

use crate::error::ensure;
use crate::plugin::{LaunchCall, NativeKernel};
use crate::{LaunchConfig, Result};
use smallvec::SmallVec;
use std::ffi::c_void;
use std::ops::RangeInclusive;

/// Most bytes of arguments for a kernel whose image does not say what it takes.
const MAX_UNCHECKED_SIZE: usize = 1 << 20;
/// Most bytes of padding after the last argument of a packed buffer.
const MAX_TAIL_PADDING: usize = 63;

/// A packed buffer of up to this many arguments takes a shorter path.
const FEW: usize = 8;

/// Offsets in a packed buffer, padded to a fixed length so that applying them takes no loop.
pub(crate) type FewOffsets = [usize; FEW];

/// Up to this many arguments are rearranged without allocating.
type Inline<T> = SmallVec<[T; 32]>;

/// A value that can be passed to a kernel: a number, a plain struct, or a
/// [`Buffer`](crate::Buffer). Pass a raw pointer as a `usize`.
pub trait KernelArgument {
    /// The bytes that the kernel receives.
    fn bytes(&self) -> &[u8];
}

impl<T: bytemuck::NoUninit> KernelArgument for T {
    fn bytes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }
}

/// An argument whose size is known only at run time.
#[derive(Clone, Debug)]
pub struct RawBytes<'a>(pub &'a [u8]);

impl KernelArgument for RawBytes<'_> {
    fn bytes(&self) -> &[u8] {
        self.0
    }
}

/// All the arguments of a launch. A slice or array of [`KernelArgument`]s converts to it.
#[derive(Clone, Copy)]
pub struct Arguments<'a>(Form<'a>);

#[derive(Clone, Copy)]
enum Form<'a> {
    Typed(&'a [&'a dyn KernelArgument]),
    Raw(&'a [*const c_void], &'a [usize]),
    /// An empty buffer stands for no arguments.
    Packed(&'a [u8]),
}

impl<'a> From<&'a [&'a dyn KernelArgument]> for Arguments<'a> {
    fn from(values: &'a [&'a dyn KernelArgument]) -> Self {
        Self::new(values)
    }
}

impl<'a> Arguments<'a> {
    /// One value for each argument.
    pub fn new(values: &'a [&'a dyn KernelArgument]) -> Self {
        Self(Form::Typed(values))
    }

    /// All values in one buffer, laid out as a C struct of the kernel's parameters.
    #[inline]
    pub fn packed(bytes: &'a [u8]) -> Self {
        Self(Form::Packed(bytes))
    }

    /// The address and size of each value, as C callers have them.
    ///
    /// # Safety
    /// Each pointer is null, which is refused, or holds its size in bytes for `'a`.
    #[inline]
    pub unsafe fn raw(pointers: &'a [*const c_void], sizes: &'a [usize]) -> Self {
        Self(Form::Raw(pointers, sizes))
    }

    #[inline(always)]
    pub(super) fn check(self, kernel: &NativeKernel) -> Result<()> {
        match self.0 {
            Form::Typed(values) => {
                check_sizes(kernel, values.iter().map(|value| value.bytes().len()))
            }
            Form::Raw(pointers, sizes) => {
                ensure!(
                    pointers.len() == sizes.len(),
                    InvalidArgument,
                    "{} arguments have {} sizes",
                    pointers.len(),
                    sizes.len()
                );
                check_sizes(kernel, sizes.iter().copied())?;
                for (index, pointer) in pointers.iter().enumerate() {
                    ensure!(
                        !pointer.is_null(),
                        InvalidNullPointer,
                        "the pointer to argument {index} is null"
                    );
                }
                Ok(())
            }
            Form::Packed([]) => check_sizes(kernel, std::iter::empty()),
            Form::Packed(bytes) => check_packed(kernel, bytes.len()),
        }
    }

    /// Gives checked arguments to `action` in the form that plugins take.
    #[inline(always)]
    pub(super) fn with_call<T>(
        self,
        kernel: &NativeKernel,
        config: &LaunchConfig,
        action: impl FnOnce(LaunchCall) -> T,
    ) -> T {
        let call = move || LaunchCall::new(kernel, config);
        match (self.0, &kernel.layout, &kernel.few_offsets) {
            (Form::Raw(pointers, sizes), ..) => action(call().with_values(pointers, sizes)),
            (Form::Packed(bytes), Some((sizes, _)), Some(offsets)) => {
                // As integers, the additions are done two at a time.
                let start = bytes.as_ptr().expose_provenance();
                let pointers =
                    offsets.map(|offset| std::ptr::with_exposed_provenance(start + offset));
                action(call().with_values(&pointers[..sizes.len()], sizes))
            }
            _ => crate::rarely(move || {
                if let Some(bytes) = self.opaque(kernel) {
                    return action(call().with_packed(bytes));
                }
                let (mut pointers, mut sizes) = (Inline::new(), Inline::new());
                self.for_each_value(kernel, |value| {
                    pointers.push(value.as_ptr().cast());
                    sizes.push(value.len());
                });
                action(call().with_values(&pointers, &sizes))
            }),
        }
    }

    /// The packed buffer, if the kernel's unknown layout keeps it from being taken apart.
    pub(super) fn opaque(self, kernel: &NativeKernel) -> Option<&'a [u8]> {
        match self.0 {
            Form::Packed(bytes) if kernel.layout.is_none() && !bytes.is_empty() => Some(bytes),
            _ => None,
        }
    }

    /// Visits each checked value; none if they are [`opaque`](Self::opaque).
    pub(super) fn for_each_value(self, kernel: &NativeKernel, mut visit: impl FnMut(&'a [u8])) {
        match self.0 {
            Form::Typed(values) => values.iter().for_each(|value| visit(value.bytes())),
            Form::Raw(pointers, sizes) => {
                for (pointer, &size) in pointers.iter().zip(sizes) {
                    // SAFETY: `raw`'s caller vouched for each pointer, and none is null.
                    visit(unsafe { std::slice::from_raw_parts(pointer.cast(), size) });
                }
            }
            Form::Packed(bytes) => {
                for (size, &offset) in kernel
                    .layout
                    .iter()
                    .flat_map(|(sizes, offsets)| sizes.iter().zip(offsets))
                {
                    visit(&bytes[offset..offset + size]);
                }
            }
        }
    }
}

#[inline(always)]
fn check_sizes(kernel: &NativeKernel, given: impl ExactSizeIterator<Item = usize>) -> Result<()> {
    let name = &kernel.name;
    let Some((expected, _)) = &kernel.layout else {
        return check_unknown_layout(given.fold(0, usize::saturating_add));
    };
    ensure!(
        given.len() == expected.len(),
        InvalidArgument,
        "{} arguments were given; kernel {name:?} takes {}",
        given.len(),
        expected.len()
    );
    for (index, (given, &expected)) in given.zip(expected).enumerate() {
        ensure!(
            given == expected,
            InvalidArgument,
            "argument {index} has {given} bytes; kernel {name:?} takes {expected}"
        );
    }
    Ok(())
}

pub(crate) fn few_offsets(offsets: &[usize]) -> Option<FewOffsets> {
    let mut few = [0; FEW];
    few.get_mut(..offsets.len())?.copy_from_slice(offsets);
    Some(few)
}

/// The sizes that a packed buffer of these arguments may have.
pub(crate) fn packed_sizes((sizes, offsets): &(Vec<usize>, Vec<usize>)) -> RangeInclusive<usize> {
    let ends = sizes
        .iter()
        .zip(offsets)
        .map(|(size, offset)| offset.saturating_add(*size));
    let needed = ends.max().unwrap_or(0);
    // A struct is padded to its strictest member, whose alignment divides both its size and its
    // offset. An empty C++ struct has one byte.
    let alignments = sizes
        .iter()
        .zip(offsets)
        .map(|(size, offset)| 1 << (size | offset | (MAX_TAIL_PADDING + 1)).trailing_zeros());
    let padded = needed
        .max(1)
        .checked_next_multiple_of(alignments.fold(size_of::<usize>(), usize::max));
    needed..=padded.unwrap_or(needed)
}

#[inline(always)]
fn check_packed(kernel: &NativeKernel, given: usize) -> Result<()> {
    let Some(allowed) = &kernel.packed_sizes else {
        return check_unknown_layout(given);
    };
    ensure!(
        (*allowed.start()..=*allowed.end()).contains(&given),
        InvalidArgument,
        "the argument buffer has {given} bytes; kernel {:?} takes {}",
        kernel.name,
        allowed.start()
    );
    Ok(())
}

fn check_unknown_layout(size: usize) -> Result<()> {
    ensure!(
        size <= MAX_UNCHECKED_SIZE,
        InvalidArgument,
        "the arguments have {size} bytes; the limit is {MAX_UNCHECKED_SIZE}"
    );
    Ok(())
}
