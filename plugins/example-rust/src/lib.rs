//! The toy device of the C example, as a plugin in Rust. It runs the same images.

use libloading::Library;
use object::read::elf::ElfFile64;
use object::{Architecture, NativeEndian, Object};
use offload_plugin_sdk::{
    Allocation, ArgumentLayout, DeviceInfo, DeviceType, Error, ErrorCode, Features, Image,
    ImageFormat, KernelInfo, Launch, Plugin, Result, Transfer, Unused, export_plugin,
};
use std::alloc::Layout;
use std::ffi::CStr;
use std::io::Write;

const MARKER: &[u8] = b"toy device image, version 1\0";
const SHARED_SIZE: usize = 16384;
const MAX_GROUP_SIZE: u32 = 256;
const MAX_ARG_BYTES: usize = 1024;

/// `toy_group_t` of toy.h.
#[repr(C)]
struct Group {
    id: [u32; 3],
    count: [u32; 3],
    size: [u32; 3],
    dynamic_shared: *mut u8,
}

/// `toy_kernel_t` of toy.h.
#[derive(Clone, Copy)]
#[repr(C)]
struct Kernel {
    run: unsafe extern "C" fn(*const Group, *const u8),
    static_shared_size: usize,
    argument_count: usize,
    sizes: [usize; 16],
    offsets: [usize; 16],
}

#[repr(align(16))]
struct Aligned<const SIZE: usize>([u8; SIZE]);

struct Toy;

export_plugin!(Toy);

fn failure<Cause: ToString>(code: ErrorCode) -> impl Fn(Cause) -> Error {
    move |cause| Error::new(code, cause.to_string())
}

fn layout(request: Allocation) -> Result<Layout> {
    Layout::from_size_align(request.size, request.alignment)
        .map_err(failure(ErrorCode::OutOfResources))
}

impl Plugin for Toy {
    const NAME: &'static CStr = c"Toy in Rust";

    /// The loader knows a library by its file, so the file is kept while it is loaded.
    type Program = (Library, tempfile::NamedTempFile);
    type Kernel = Kernel;
    type Queue = Unused;
    type Event = Unused;
    type PreparedLaunch = Unused;
    type List = Unused;

    fn start() -> Result<Self> {
        Ok(Self)
    }

    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        Ok(vec![DeviceInfo {
            name: "Toy device".into(),
            device_type: DeviceType::Cpu,
            features: Features {
                host_memory: true,
                ..Default::default()
            },
            shared_memory_size: SHARED_SIZE as u64,
            compute_units: 1,
            lanes: 1,
            address_bits: usize::BITS,
            max_group_size: MAX_GROUP_SIZE,
            max_group_dims: [MAX_GROUP_SIZE; 3],
            ..Default::default()
        }])
    }

    fn allocate(&self, request: Allocation) -> Result<*mut u8> {
        // SAFETY: the core never asks for 0 bytes. It reports a null result itself.
        Ok(unsafe { std::alloc::alloc(layout(request)?) })
    }

    unsafe fn free(&self, address: *mut u8, request: Allocation) -> Result<()> {
        // SAFETY: the block came from `allocate` with this request.
        unsafe { std::alloc::dealloc(address, layout(request)?) };
        Ok(())
    }

    fn copy(&self, _: u32, _: Option<&Unused>, copy: Transfer) -> Result<()> {
        let (to, from) = (copy.destination().address, copy.source().address);
        // SAFETY: a transfer's places are valid and apart, and all memory is the host's.
        unsafe { to.copy_from_nonoverlapping(from, copy.width()) };
        Ok(())
    }

    fn rank_image(&self, _: u32, Image { bytes, format }: Image) -> Result<u32> {
        let invalid = failure(ErrorCode::InvalidBinary);
        if format != ImageFormat::Elf || !bytes.windows(MARKER.len()).any(|part| part == MARKER) {
            return Err(invalid("it is not a toy image"));
        }
        // The loader crashes on a truncated file.
        let elf =
            ElfFile64::<NativeEndian>::parse(bytes).map_err(failure(ErrorCode::InvalidBinary))?;
        if elf.architecture() != Architecture::X86_64 {
            return Err(invalid("it is for another CPU; the toy runs on x86-64"));
        }
        Ok(1)
    }

    fn load_program(&self, _: u32, image: Image) -> Result<Self::Program> {
        let mut file = tempfile::NamedTempFile::new().map_err(failure(ErrorCode::HostIo))?;
        file.write_all(image.bytes)
            .map_err(failure(ErrorCode::HostIo))?;
        // SAFETY: running the image's constructors is what loading a program asks for.
        let library = unsafe { Library::new(file.path()) };
        Ok((library.map_err(failure(ErrorCode::InvalidBinary))?, file))
    }

    fn kernel(&self, (library, _): &Self::Program, name: &CStr) -> Result<(Kernel, KernelInfo)> {
        let symbol = [b"toy_", name.to_bytes_with_nul()].concat();
        // SAFETY: in a toy image, such a symbol is a `toy_kernel_t`.
        let kernel = unsafe { library.get::<*const Kernel>(&symbol).map(|found| **found) };
        let kernel = kernel.map_err(failure(ErrorCode::NotFound))?;
        let arguments = kernel
            .offsets
            .into_iter()
            .zip(kernel.sizes)
            .take(kernel.argument_count);
        let info = KernelInfo {
            arguments: Some(
                arguments
                    .map(|(offset, size)| ArgumentLayout { offset, size })
                    .collect(),
            ),
            static_shared_size: kernel.static_shared_size,
            ..Default::default()
        };
        Ok((kernel, info))
    }

    fn launch(&self, _: u32, _: Option<&Unused>, launch: Launch<Kernel>) -> Result<()> {
        let kernel = launch.kernel();
        let (mut arguments, mut shared) = (Aligned([0; MAX_ARG_BYTES]), Aligned([0; SHARED_SIZE]));
        for (value, offset) in launch.arguments().zip(kernel.offsets) {
            arguments.0[offset..][..value.len()].copy_from_slice(value);
        }
        let (count, size) = (launch.group_count(), launch.group_size());
        for z in 0..count[2] {
            for y in 0..count[1] {
                for x in 0..count[0] {
                    let dynamic_shared = shared.0.as_mut_ptr();
                    let group = Group {
                        id: [x, y, z],
                        count,
                        size,
                        dynamic_shared,
                    };
                    // SAFETY: the core checked the launch, and its caller vouched for the kernel.
                    unsafe { (kernel.run)(&group, arguments.0.as_ptr()) };
                }
            }
        }
        Ok(())
    }
}
