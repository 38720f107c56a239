//! Traces and the log, on standard error.

use log::LevelFilter;
use std::fs::File;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::sync::OnceLock;

/// Writes text in one piece. It avoids Rust's own `stderr`, whose lock a forked child may inherit
/// locked.
pub(crate) fn write(text: &str) {
    // SAFETY: the descriptor is only written to, never closed.
    let mut stderr = ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDERR_FILENO) });
    // There is nowhere to report a failure to.
    let _ = stderr.write_all(text.as_bytes());
}

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.level() <= log::max_level()
    }

    fn log(&self, record: &log::Record) {
        let level = record.level().as_str().to_lowercase();
        write(&format!("offload: {level}: {}\n", record.args()));
    }

    fn flush(&self) {}
}

/// Sends the log to standard error at the level of `OFFLOAD_LOG`, unless the face is linked into
/// a program that has a logger of its own.
pub fn start_logging() {
    static INSTALLED: OnceLock<bool> = OnceLock::new();
    if !INSTALLED.get_or_init(|| log::set_logger(&Logger).is_ok()) {
        return;
    }
    log::set_max_level(LevelFilter::Warn);
    let setting = std::env::var_os("OFFLOAD_LOG").unwrap_or_default();
    let setting = setting.to_string_lossy();
    match setting.trim().parse() {
        Ok(level) => log::set_max_level(level),
        Err(_) if setting.trim().is_empty() => {}
        Err(_) => log::warn!(
            "OFFLOAD_LOG is {setting:?}, not one of off, error, warn, info, debug; using warn"
        ),
    }
}
