//! Launches and recorded commands as a plugin sees them.

use crate::slots::{KernelBox, borrow_slice};
use crate::{Fill, Transfer, abi};
use std::ffi::c_void;
use std::marker::PhantomData;

/// A launch of a kernel of type `K`, within the limits of its device and kernel.
pub struct Launch<'call, K> {
    raw: &'call abi::olp_launch_t,
    kernel: PhantomData<&'call K>,
}

impl<'call, K> Launch<'call, K> {
    /// # Safety
    /// `raw` must come from the core, for a plugin whose kernels are `K`, and stay valid for
    /// `'call`.
    pub(crate) unsafe fn from_abi(raw: *const abi::olp_launch_t) -> Self {
        Self {
            // SAFETY: the caller's promise.
            raw: unsafe { &*raw },
            kernel: PhantomData,
        }
    }

    /// The kernel. It stays at this address, and its program loaded, until the launch has
    /// finished.
    pub fn kernel(&self) -> &'call K {
        // SAFETY: the core gives back the handle of a kernel whose program is loaded.
        unsafe { KernelBox::<K>::borrow(self.raw.Kernel) }
    }

    /// Groups along x, y and z.
    pub fn group_count(&self) -> [u32; 3] {
        self.raw.GroupCount
    }

    /// Work-items in a group along x, y and z.
    pub fn group_size(&self) -> [u32; 3] {
        self.raw.GroupSize
    }

    /// Bytes of dynamic shared memory in a group.
    pub fn dynamic_shared_size(&self) -> usize {
        self.raw.DynamicSharedSize
    }

    /// Whether all groups must be resident together.
    pub fn is_cooperative(&self) -> bool {
        self.raw.Flags & abi::OLP_LAUNCH_COOPERATIVE != 0
    }

    /// Whether a plain host function expects one array of pointers to the values.
    pub fn wants_pointer_array(&self) -> bool {
        self.raw.Flags & abi::OLP_LAUNCH_POINTER_ARRAY != 0
    }

    /// This grid's part in a multi-device launch.
    pub fn multi_grid(&self) -> Option<&'call abi::olx_multi_grid_t> {
        // SAFETY: the pointer is null or valid during the call.
        unsafe { self.raw.MultiGrid.as_ref() }
    }

    /// The arguments one by one; none if they come [packed](Self::packed_arguments).
    pub fn arguments(&self) -> Arguments<'call> {
        // SAFETY: both arrays hold `NumArgs` elements during the call.
        unsafe {
            Arguments {
                pointers: borrow_slice(self.raw.ArgPointers, self.raw.NumArgs),
                sizes: borrow_slice(self.raw.ArgSizes, self.raw.NumArgs),
            }
        }
    }

    /// All arguments in one buffer. Only a kernel whose arguments are unknown can get this.
    pub fn packed_arguments(&self) -> Option<&'call [u8]> {
        let raw = self.raw;
        // SAFETY: a buffer that is set holds `PackedArgsSize` bytes during the call.
        (!raw.PackedArgs.is_null())
            .then(|| unsafe { borrow_slice(raw.PackedArgs.cast(), raw.PackedArgsSize) })
    }
}

/// The values of a launch's arguments, as an iterator over their bytes.
#[derive(Clone, Debug)]
pub struct Arguments<'call> {
    pointers: &'call [*const c_void],
    sizes: &'call [usize],
}

impl<'call> Arguments<'call> {
    /// The address of each remaining value, for drivers that take such an array.
    pub fn pointers(&self) -> &'call [*const c_void] {
        self.pointers
    }
}

impl<'call> Iterator for Arguments<'call> {
    type Item = &'call [u8];

    #[inline]
    fn next(&mut self) -> Option<&'call [u8]> {
        let pointer = self.pointers.split_off_first()?;
        let size = self.sizes.split_off_first()?;
        // SAFETY: each value holds its size in bytes during the call.
        Some(unsafe { borrow_slice(pointer.cast(), *size) })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.sizes.len(), Some(self.sizes.len()))
    }
}

impl ExactSizeIterator for Arguments<'_> {}

/// One command of a recorded list.
pub enum Command<'call, K> {
    /// A launch, possibly cooperative.
    Launch(Launch<'call, K>),
    /// A copy of one row.
    Copy(Transfer<'call>),
    /// A fill.
    Fill(Fill<'call>),
}
