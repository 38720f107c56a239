//! What a C handle holds in place of a pointer.

use offload::{Error, ErrorCode};
use std::fmt;

const INDEX_BITS: u32 = 24;
const GENERATION_BITS: u32 = 36;

/// The most objects of one kind that can be alive at once.
pub(crate) const MAX_SLOTS: u32 = 1 << INDEX_BITS;

/// The type of a handle. None is 0, so no address in user space looks like a handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Platform = 1,
    Device,
    Context,
    Queue,
    Event,
    Program,
    Symbol,
    CommandList,
}

const KINDS: [(Kind, &str, ErrorCode); 8] = [
    (Kind::Platform, "platform", ErrorCode::InvalidPlatform),
    (Kind::Device, "device", ErrorCode::InvalidDevice),
    (Kind::Context, "context", ErrorCode::InvalidContext),
    (Kind::Queue, "queue", ErrorCode::InvalidQueue),
    (Kind::Event, "event", ErrorCode::InvalidEvent),
    (Kind::Program, "program", ErrorCode::InvalidArgument),
    (Kind::Symbol, "symbol", ErrorCode::InvalidArgument),
    (
        Kind::CommandList,
        "command list",
        ErrorCode::InvalidArgument,
    ),
];

impl Kind {
    pub(crate) fn noun(self) -> &'static str {
        KINDS[self as usize - 1].1
    }

    /// The error for a token that names no live object of this kind.
    #[cold]
    pub(crate) fn refuse(self, token: Token) -> Error {
        let (_, wanted, code) = KINDS[self as usize - 1];
        let reason = match KINDS.iter().find(|(kind, ..)| token.is_a(*kind)) {
            Some((kind, ..)) if *kind == self => {
                "it or its owner was destroyed, or it is from before a shutdown or from another \
                 copy of the library"
                    .into()
            }
            Some((_, noun, _)) => format!("its type is {noun}"),
            None => "the library never gave it out".into(),
        };
        Error::new(code, format!("{token} is not a live {wanted}: {reason}"))
    }
}

/// From the top: 4 bits of kind, 36 that count the uses of a slot, and 24 for the slot's index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Token(u64);

impl Token {
    /// The null handle, which no object has.
    pub(crate) const NULL: Self = Self(0);

    /// Only the low bits of `generation` count.
    pub(crate) fn new(kind: Kind, generation: u64, index: u32) -> Self {
        let generation = generation & ((1 << GENERATION_BITS) - 1);
        Self(((kind as u64) << GENERATION_BITS | generation) << INDEX_BITS | u64::from(index))
    }

    pub(crate) fn of<T>(handle: *mut T) -> Self {
        Self(handle.addr() as u64)
    }

    pub(crate) fn handle<T>(self) -> *mut T {
        std::ptr::without_provenance_mut(self.0 as usize)
    }

    pub(crate) fn index(self) -> u32 {
        self.0 as u32 % MAX_SLOTS
    }

    pub(crate) fn generation(self) -> u64 {
        self.0 >> INDEX_BITS
    }

    fn is_a(self, kind: Kind) -> bool {
        self.0 >> (INDEX_BITS + GENERATION_BITS) == kind as u64
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}
