//! Reading inputs, and writing outputs so that a failure leaves every file as it was.

use anyhow::{Context, Result, bail, ensure};
use std::fs::{self, File, Permissions};
use std::io::{Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Most bytes to take from a pipe or device, whose length shows only by reading it.
const STREAM_LIMIT: u64 = 1 << 30;

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let found = path.extension().unwrap_or_default();
    extensions
        .iter()
        .any(|extension| found.eq_ignore_ascii_case(extension))
}

/// The content of a file that is not empty and holds at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let attempt = || {
        let file = File::open(path)?;
        let facts = file.metadata()?;
        let limit = if facts.is_file() {
            limit
        } else {
            limit.min(STREAM_LIMIT)
        };
        let mut bytes = Vec::new();
        if facts.len() <= limit {
            file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
        }
        let length = facts.len().max(bytes.len() as u64);
        ensure!(
            length <= limit,
            "it is larger than the limit of {limit} bytes"
        );
        ensure!(length > 0, "it is empty");
        Ok(bytes)
    };
    attempt().with_context(|| format!("cannot read {}", path.display()))
}

/// A place that was found to be writable.
#[derive(PartialEq)]
pub enum Output {
    /// A regular file, present or not, by its path without links.
    File(PathBuf),
    /// A pipe or a device such as `/dev/stdout`, which must be written and not replaced.
    Stream(PathBuf),
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// The shell may have opened a regular file there, perhaps to append to it.
fn names_a_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd"]
        .iter()
        .any(|name| path.starts_with(name))
}

fn temporary_beside(path: &Path) -> Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    // The mode of any new file: the umask applies to it.
    builder
        .prefix(".ol-")
        .permissions(Permissions::from_mode(0o666));
    Ok(builder.tempfile_in(path.with_file_name(""))?)
}

impl Output {
    /// Fails now if writing would fail after the kernel has run. Changes nothing.
    pub fn check(path: &Path) -> Result<Self> {
        let attempt = || {
            ensure!(
                !path.is_dir() && !path.as_os_str().as_bytes().ends_with(b"/"),
                "it is a folder"
            );
            let real = match fs::metadata(path) {
                Ok(facts) if !facts.is_file() || names_a_descriptor(path) => {
                    return Ok(Self::Stream(path.into()));
                }
                Ok(facts) if facts.permissions().readonly() => bail!("it is read-only"),
                Ok(_) => path.canonicalize()?,
                Err(_) if path.is_symlink() => bail!("it is a link that leads nowhere"),
                Err(error) if error.kind() != std::io::ErrorKind::NotFound => bail!(error),
                Err(_) => {
                    let folder = std::path::absolute(path)?
                        .with_file_name("")
                        .canonicalize()?;
                    folder.join(path.file_name().context("it names no file")?)
                }
            };
            temporary_beside(&real).map(|_| Self::File(real))
        };
        attempt().with_context(|| cannot_write(path))
    }
}

fn write_beside(path: &Path, bytes: &[u8]) -> Result<NamedTempFile> {
    let mut temporary = temporary_beside(path)?;
    if let Ok(old) = fs::metadata(path) {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.write_all(bytes)?;
    temporary.as_file().sync_all()?;
    Ok(temporary)
}

/// Writes all outputs. No file is replaced until every one has been written in full.
pub fn write_all<'a>(outputs: impl Iterator<Item = (&'a Output, Vec<u8>)>) -> Result<()> {
    let mut written = Vec::new();
    for (output, bytes) in outputs {
        match output {
            Output::File(path) => {
                written.push((
                    write_beside(path, &bytes).with_context(|| cannot_write(path))?,
                    path,
                ));
            }
            Output::Stream(path) => File::options()
                .append(true)
                .open(path)
                .and_then(|mut stream| stream.write_all(&bytes))
                .with_context(|| cannot_write(path))?,
        }
    }
    for (temporary, path) in written {
        temporary
            .persist(path)
            .with_context(|| cannot_write(path))?;
    }
    Ok(())
}
