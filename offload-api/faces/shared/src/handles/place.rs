//! A cache's place for one looked-up handle.

use super::{Table, Token};
use offload::Result;
use std::sync::Arc;

pub(super) type Place<T> = Option<(Token, Arc<T>)>;

/// The token's object: from the place, or else from the table, which then fills the place.
#[inline(always)]
pub(super) fn recall<'a, T>(
    place: &'a mut Place<T>,
    table: &Table<Arc<T>>,
    token: Token,
) -> Result<&'a T> {
    if place.as_ref().is_none_or(|(known, _)| *known != token) {
        look_up(place, table, token)?;
    }
    Ok(&place.as_ref().expect("it holds the token").1)
}

#[cold]
#[inline(never)]
fn look_up<T>(place: &mut Place<T>, table: &Table<Arc<T>>, token: Token) -> Result<()> {
    *place = None;
    *place = Some((token, table.get(token)?));
    Ok(())
}
