//! The ways in which the generations behave differently, apart from their queries.

use offload::ErrorCode;
use offload_sys::v23;

/// The LLVM release that a face follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Generation {
    /// LLVM 22.
    Llvm22,
    /// LLVM 23.
    Llvm23,
    /// LLVM 24, at the snapshot that `docs/c-api.md` names.
    Llvm24,
}

impl Generation {
    pub(crate) fn has_contexts(self) -> bool {
        self >= Self::Llvm24
    }

    /// The core numbers its codes as LLVM 24 does.
    pub(crate) fn error_code(self, code: ErrorCode) -> u32 {
        match code {
            ErrorCode::InvalidContext if !self.has_contexts() => v23::OL_ERRC_INVALID_ARGUMENT,
            ErrorCode::SymbolKind if !self.has_contexts() => v23::OL_ERRC_SYMBOL_KIND,
            _ => code as u32,
        }
    }

    /// The code for freeing an address that is not the start of a live block.
    pub(crate) fn bad_free(self) -> ErrorCode {
        match self {
            Self::Llvm24 => ErrorCode::NotFound,
            _ => ErrorCode::InvalidArgument,
        }
    }

    /// Whether host memory belongs to no device: it has allocators of its own and no owner, and a
    /// null device in a copy stands for it.
    pub(crate) fn host_memory_is_deviceless(self) -> bool {
        self >= Self::Llvm24
    }

    /// Whether any queue takes a copy from host to host. Before, only the host's own do.
    pub(crate) fn queues_host_copies_anywhere(self) -> bool {
        self >= Self::Llvm24
    }

    /// Whether a host function with no descriptor is called as `f(void **)`.
    pub(crate) fn passes_pointer_array(self) -> bool {
        self >= Self::Llvm24
    }

    /// Whether registration reads its flags. LLVM 22 defines none, and always pins.
    pub(crate) fn has_registration_flags(self) -> bool {
        self >= Self::Llvm23
    }

    /// Whether `OFFLOAD_FORCE_BLOCKING` is read.
    pub(crate) fn can_force_blocking(self) -> bool {
        self >= Self::Llvm24
    }

    /// Whether the library shuts itself down when the process exits with references left.
    pub(crate) fn shuts_down_at_exit(self) -> bool {
        self >= Self::Llvm24
    }
}
