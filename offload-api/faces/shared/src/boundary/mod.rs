//! The edge to C: arguments in; results, answers and traces out.

mod argument;
mod entry;
mod errors;
mod names;
#[macro_use]
mod query;
pub(crate) mod stderr;
pub(crate) mod trace;

pub use argument::{Arg, Visitor};
pub use entry::{Call, EntryPoint};
pub use query::Query;
pub(crate) use query::{Answer, Fact, Facts};
pub use trace::{Parameter, Word};
