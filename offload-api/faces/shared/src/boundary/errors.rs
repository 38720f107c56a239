//! Error objects, which callers never free and may read for as long as the process lives.
//!
//! Equal failures share an object. Details name addresses and sizes, so there is no end to
//! different ones; past a cap, a failure gets the one object of its call and code.

use super::entry::EntryPoint;
use crate::lock;
use offload::{Error, ErrorCode};
use offload_sys::v23::{ol_error_struct_t, ol_result_t};
use std::collections::BTreeMap;
use std::sync::Mutex;

/// Most objects with details of their own.
const MAX_OBJECTS: usize = 4096;
/// Most bytes in those details together.
const MAX_BYTES: usize = 1 << 20;

/// What an `ol_result_t` points to.
pub(super) struct ErrorObject(ol_error_struct_t);

// SAFETY: it never changes, and points to a string that is never changed or freed.
unsafe impl Sync for ErrorObject {}

impl ErrorObject {
    const fn new(code: u32, details: &'static str) -> Self {
        assert!(matches!(details.as_bytes(), [.., 0]));
        Self(ol_error_struct_t {
            Code: code,
            Details: details.as_ptr().cast(),
        })
    }

    pub(super) const fn uninitialized(details: &'static str) -> Self {
        Self::new(ErrorCode::Uninitialized as u32, details)
    }

    pub(super) fn as_result(&'static self) -> ol_result_t {
        &self.0
    }
}

struct Store {
    objects: BTreeMap<(u32, &'static str), &'static ErrorObject>,
    bytes: usize,
}

impl Store {
    fn find(&self, code: u32, details: &str) -> Option<&'static ErrorObject> {
        let objects: &BTreeMap<(u32, &str), _> = &self.objects;
        objects.get(&(code, details)).copied()
    }

    fn intern(&mut self, code: u32, details: String) -> &'static ErrorObject {
        self.find(code, &details).unwrap_or_else(|| {
            let details = Box::leak(details.into_boxed_str());
            let object = Box::leak(Box::new(ErrorObject::new(code, details)));
            self.bytes += details.len();
            self.objects.insert((code, details), object);
            object
        })
    }
}

/// The result that C gets for a failure.
#[cold]
pub(super) fn publish(entry: &EntryPoint, error: &Error) -> ol_result_t {
    static STORE: Mutex<Store> = Mutex::new(Store {
        objects: BTreeMap::new(),
        bytes: 0,
    });
    let (name, code) = (entry.name, entry.generation.error_code(error.code()));
    log::info!("{name}: {error}");
    let details = format!("{name}: {}\0", error.details().replace('\0', "\\0"));
    let mut store = lock(&STORE);
    let has_room = store.objects.len() < MAX_OBJECTS && store.bytes + details.len() <= MAX_BYTES;
    if has_room || store.find(code, &details).is_some() {
        return store.intern(code, details).as_result();
    }
    let details = format!(
        "{name}: {:?}; there have been too many different errors to keep this one's details, \
         which OFFLOAD_LOG=info shows\0",
        error.code()
    );
    store.intern(code, details).as_result()
}
