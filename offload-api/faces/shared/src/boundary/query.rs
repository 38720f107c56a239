//! The `olGet*Info` and `olGet*InfoSize` pairs.

use super::argument::Arg;
use super::entry::Call;
use crate::Generation;
use crate::handles::Token;
use offload::{Error, ErrorCode, Result};
use smallvec::SmallVec;
use std::ffi::c_void;

/// Which fact a caller wants, and where to put it or its size.
#[derive(Clone, Copy)]
pub struct Query {
    name: Arg<u32>,
    wanted: Wanted,
}

#[derive(Clone, Copy)]
enum Wanted {
    Value(Arg<usize>, Arg<*mut c_void>),
    Size(Arg<*mut usize>),
}

/// One query about an `S`.
pub(crate) struct Fact<S> {
    pub(crate) name: &'static str,
    pub(crate) since: Generation,
    pub(crate) answer: fn(&S) -> Result<Option<Vec<u8>>>,
}

/// The queries of one enum, in its order. A generation numbers those that it has from 0.
pub(crate) struct Facts<S: 'static>(pub(crate) &'static [Fact<S>]);

/// Makes [`Facts`] from `NAME => value,` or `NAME since Llvm24 => value,`, where a value is an
/// [`Answer`] and may use `?`.
macro_rules! facts {
    (|$subject:ident| { $($name:ident $(since $since:ident)? => $answer:expr,)* }) => {
        $crate::boundary::Facts(&[$($crate::boundary::Fact {
            name: stringify!($name),
            since: [$($crate::Generation::$since,)? $crate::Generation::Llvm22][0],
            #[allow(unused_variables)]
            answer: |$subject| Ok($crate::boundary::Answer::bytes(&$answer)),
        }),*])
    };
}

impl<S> Facts<S> {
    fn of(&self, generation: Generation) -> impl Iterator<Item = &Fact<S>> {
        self.0.iter().filter(move |fact| fact.since <= generation)
    }

    pub(crate) fn names(&self, generation: Generation) -> Vec<&'static str> {
        self.of(generation).map(|fact| fact.name).collect()
    }
}

impl Query {
    /// From the arguments of an `olGet*Info`.
    pub fn value(name: Arg<u32>, size: Arg<usize>, value: Arg<*mut c_void>) -> Self {
        let wanted = Wanted::Value(size, value);
        Self { name, wanted }
    }

    /// From the arguments of an `olGet*InfoSize`.
    pub fn size(name: Arg<u32>, size: Arg<*mut usize>) -> Self {
        let wanted = Wanted::Size(size);
        Self { name, wanted }
    }

    pub(crate) fn wants_value_of(self, name: u32) -> bool {
        self.name.value == name && matches!(self.wanted, Wanted::Value(..))
    }

    /// Makes the checks that come before all others, with those of `subject` in their place.
    pub(crate) fn check<T>(self, subject: Result<T>) -> Result<T> {
        let output = match self.wanted {
            Wanted::Value(size, value) => size.nonzero().map(|_| value.output().map(drop))?,
            Wanted::Size(size) => size.output().map(drop),
        };
        subject.and_then(|subject| output.map(|()| subject))
    }

    pub(crate) fn answer<S>(self, call: Call, facts: &Facts<S>, subject: &S) -> Result<()> {
        let known: SmallVec<[_; 64]> = facts.of(call.generation).collect();
        let fact = self.name.pick(&known)?;
        let bytes = (fact.answer)(subject)?.ok_or_else(|| {
            let details = format!("the back end has no answer to {}", fact.name);
            Error::new(ErrorCode::Unimplemented, details)
        })?;
        let (name, needed) = (fact.name, bytes.len());
        match self.wanted {
            Wanted::Size(size) => size.output()?.set(needed),
            Wanted::Value(size, value) => {
                ensure!(
                    size.value >= needed,
                    InvalidSize,
                    "{size}; {name} needs {needed} bytes"
                );
                let destination = value.input().pointer()?.cast::<u8>().as_ptr();
                // SAFETY: by `Arg::new`, there is room for `size` bytes.
                unsafe { destination.copy_from_nonoverlapping(bytes.as_ptr(), needed) };
                Ok(())
            }
        }
    }
}

/// A value as C lays it out.
pub(crate) trait Answer {
    /// `None` if there is no answer.
    fn bytes(&self) -> Option<Vec<u8>>;
}

macro_rules! integer_answers {
    ($($type:ty),*) => {$(
        impl Answer for $type {
            fn bytes(&self) -> Option<Vec<u8>> {
                Some(self.to_ne_bytes().to_vec())
            }
        }
    )*};
}
integer_answers!(u32, u64, usize);

impl Answer for bool {
    fn bytes(&self) -> Option<Vec<u8>> {
        Some(vec![u8::from(*self)])
    }
}

impl Answer for Token {
    fn bytes(&self) -> Option<Vec<u8>> {
        self.handle::<c_void>().addr().bytes()
    }
}

impl Answer for str {
    fn bytes(&self) -> Option<Vec<u8>> {
        Some([self.as_bytes(), b"\0"].concat())
    }
}

impl<T: Answer> Answer for [T] {
    fn bytes(&self) -> Option<Vec<u8>> {
        let elements: Option<Vec<_>> = self.iter().map(Answer::bytes).collect();
        Some(elements?.concat())
    }
}

impl<T: Answer> Answer for Option<T> {
    fn bytes(&self) -> Option<Vec<u8>> {
        self.as_ref()?.bytes()
    }
}

impl<T: Answer + ?Sized> Answer for &T {
    fn bytes(&self) -> Option<Vec<u8>> {
        T::bytes(self)
    }
}
