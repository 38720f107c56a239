//! A kernel argument as it is typed on the command line.

use super::number::{NumberType, parse_size};
use anyhow::{Context, Result, bail, ensure};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

pub const FORMS: &str = "\
Kernel arguments, passed by value:
  TYPE:NUMBER          i32:-7, u64:0xff, f32:2.5
  bytes:HEX            a struct, as its bytes in memory order: bytes:0100000002000000
and as the address of a buffer on the device:
  list:TYPE:N,N,...    these numbers; printed afterwards
  print:TYPE:COUNT     COUNT zeros; printed afterwards
  in:FILE              the raw bytes of FILE
  inout:FILE           the same; written back afterwards
  out:BYTES:FILE       zeros; written to FILE afterwards
  zero:BYTES           zeros
TYPE is i8, u8, i16, u16, i32, u32, i64, u64, f32 or f64. Sizes may end in K, M or G.";

#[derive(Clone, Debug)]
pub struct Argument {
    /// As it was typed, for messages.
    pub text: String,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    Value(Vec<u8>),
    Buffer(Source, Destination),
}

/// What a buffer holds before the launch.
#[derive(Clone, Debug)]
pub enum Source {
    Zeros(usize),
    Bytes(Vec<u8>),
    File(PathBuf),
}

/// Where a buffer's content goes after the launch.
#[derive(Clone, Debug)]
pub enum Destination {
    Nowhere,
    Printed(NumberType),
    File(PathBuf),
}

/// Splits at the first colon. Only what follows it may be a path, and so need not be UTF-8.
fn split<'a>(text: &'a OsStr, form: &str) -> Result<(&'a str, &'a OsStr)> {
    let bytes = text.as_bytes();
    let colon = bytes.iter().position(|&byte| byte == b':');
    let colon = colon.with_context(|| format!("expected {form}"))?;
    Ok((
        str::from_utf8(&bytes[..colon])?.trim(),
        OsStr::from_bytes(&bytes[colon + 1..]),
    ))
}

fn path(text: &OsStr) -> Result<PathBuf> {
    ensure!(!text.is_empty(), "the file's name is missing");
    Ok(text.into())
}

fn zeros(count: &str, element_size: usize) -> Result<Source> {
    let size = parse_size(count)?.checked_mul(element_size);
    ensure!(size != Some(0), "a buffer cannot be empty");
    Ok(Source::Zeros(size.context("no memory is that large")?))
}

fn hexadecimal(text: &str) -> Result<Vec<u8>> {
    let byte = |pair: &[u8]| {
        let digit = |index: usize| char::from(*pair.get(index)?).to_digit(16);
        Some((digit(0)? * 16 + digit(1)?) as u8)
    };
    let bytes: Option<Vec<u8>> = text.trim().as_bytes().chunks(2).map(byte).collect();
    bytes
        .filter(|bytes| !bytes.is_empty())
        .context("expected two hexadecimal digits for each byte")
}

impl Argument {
    pub fn parse(text: OsString) -> Result<Self> {
        let form = Form::parse(&text)?;
        let text = text.to_string_lossy().into_owned();
        Ok(Self { text, form })
    }
}

impl Form {
    fn parse(text: &OsStr) -> Result<Self> {
        let (kind, rest) = split(text, "a kind and a colon, as in i32:7 or in:FILE")?;
        let typed = |form| -> Result<_> {
            let (name, rest) = split(rest, form)?;
            Ok((NumberType::named(name)?, rest.to_string_lossy()))
        };
        Ok(match kind.to_lowercase().as_str() {
            "bytes" => Self::Value(hexadecimal(&rest.to_string_lossy())?),
            "list" => {
                let (element, numbers) = typed("list:TYPE:N,N,...")?;
                let numbers = numbers.split(',').map(|number| element.encode(number));
                let bytes = numbers.collect::<Result<Vec<_>>>()?.concat();
                Self::Buffer(Source::Bytes(bytes), Destination::Printed(element))
            }
            "print" => {
                let (element, count) = typed("print:TYPE:COUNT")?;
                Self::Buffer(
                    zeros(&count, element.size())?,
                    Destination::Printed(element),
                )
            }
            "in" => Self::Buffer(Source::File(path(rest)?), Destination::Nowhere),
            "inout" => Self::Buffer(Source::File(path(rest)?), Destination::File(rest.into())),
            "out" => {
                let (size, file) = split(rest, "out:BYTES:FILE")?;
                Self::Buffer(zeros(size, 1)?, Destination::File(path(file)?))
            }
            "zero" => Self::Buffer(zeros(&rest.to_string_lossy(), 1)?, Destination::Nowhere),
            _ => match NumberType::named(kind) {
                Ok(number) => Self::Value(number.encode(&rest.to_string_lossy())?),
                Err(error) => bail!("{error}, nor bytes, list, print, in, inout, out or zero"),
            },
        })
    }
}
