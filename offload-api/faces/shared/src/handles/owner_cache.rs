//! Lets an allocation or a free find its context and device with one atomic operation.
//!
//! The tables take four for each, which would be most of the time of a cached allocation. One
//! [`Line`] serves the process, as one lock serves the allocator; a call that finds it in use goes
//! to the tables. A null `context` is the default one.

use super::line::Line;
use super::place::{Place, recall};
use super::{CONTEXTS, ContextEntry, DEVICES, DeviceEntry, Token};
use crate::session::{self, Session};
use offload::{Context, Result, rarely};
use std::sync::{Arc, LazyLock};

static LINE: LazyLock<Line<Recent>> = LazyLock::new(Line::default);

#[derive(Default)]
struct Recent {
    context: Place<ContextEntry>,
    device: Place<DeviceEntry>,
    session: Option<Arc<Session>>,
}

#[inline(always)]
fn with_recent<T>(f: impl FnOnce(&mut Recent) -> T) -> T {
    LINE.with(|recent| match recent {
        Some(recent) => f(recent),
        None => rarely(move || f(&mut Recent::default())),
    })
}

/// Lends `f` a context and a device.
#[inline]
pub(crate) fn with_context_and_device<T>(
    context: Token,
    device: Token,
    f: impl FnOnce(&Context, &DeviceEntry) -> Result<T>,
) -> Result<T> {
    with_recent(|recent| {
        let context = match context {
            Token::NULL => None,
            _ => Some(&recall(&mut recent.context, &CONTEXTS, context)?.context),
        };
        let device = recall(&mut recent.device, &DEVICES, device)?;
        f(context.unwrap_or(&device.default_context), device)
    })
}

/// Lends `f` a context.
#[inline]
pub(crate) fn with_context<T>(context: Token, f: impl FnOnce(&Context) -> Result<T>) -> Result<T> {
    with_recent(|recent| match (context, &mut recent.session) {
        (Token::NULL, Some(session)) => f(&session.default_context),
        (Token::NULL, empty) => f(&empty.insert(session::current()?).default_context),
        _ => f(&recall(&mut recent.context, &CONTEXTS, context)?.context),
    })
}

/// Stops serving what it holds, without dropping it.
pub(super) fn mark_stale() {
    LINE.mark_stale();
}

/// Lets go of everything, after a context or the session has ended.
pub(crate) fn forget() {
    LINE.invalidate();
}
