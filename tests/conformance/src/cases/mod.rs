//! Every case. A name is `topic.subject`.

mod kernels;

use crate::case::Case;

const GROUPS: &[&[Case]] = &[];

/// The cases whose name contains one of `filters`; all if there is none.
pub(crate) fn matching(filters: &[String]) -> impl Iterator<Item = &'static Case> {
    let cases = GROUPS.iter().chain(kernels::GROUPS).copied().flatten();
    cases.filter(|case| filters.is_empty() || filters.iter().any(|part| case.name.contains(part)))
}
