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

/// Most objects with details of their own, for one call and code. A failure that a program
/// expects, such as asking about foreign pointers, must not use up the room of the others.
const MAX_OBJECTS: usize = 1024;
/// Most bytes in the details of all objects together.
const MAX_BYTES: usize = 4 << 20;
/// Most characters of a failure's text that an object keeps.
const MAX_LENGTH: usize = 16384;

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
    /// By call and code, then by details.
    objects: BTreeMap<(&'static str, u32), BTreeMap<&'static str, &'static ErrorObject>>,
    bytes: usize,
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
    let mut details = format!("{name}: {:.MAX_LENGTH$}", error.details()).replace('\0', "\\0");
    details.push('\0');

    let Store { objects, bytes } = &mut *lock(&STORE);
    let known = objects.entry((name, code)).or_default();
    let has_room = known.len() < MAX_OBJECTS && *bytes + details.len() <= MAX_BYTES;
    if !has_room && !known.contains_key(&*details) {
        details = format!(
            "{name}: {:?}; there have been too many different errors to keep this one's details, \
             which OFFLOAD_LOG=info shows\0",
            error.code()
        );
    }
    if let Some(object) = known.get(&*details) {
        return object.as_result();
    }
    let details = Box::leak(details.into_boxed_str());
    let object = Box::leak(Box::new(ErrorObject::new(code, details)));
    *bytes += details.len();
    known.insert(details, object);
    object.as_result()
}
