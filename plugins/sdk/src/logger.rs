//! Sends the `log` crate's records to the core.

use crate::abi;
use crate::slots::c_text;
use std::ffi::c_char;
use std::sync::OnceLock;

type LogFn = unsafe extern "C" fn(abi::olp_log_level_t, *const c_char);

/// The first core that started the plugin. Cores are never unloaded.
static SINK: OnceLock<LogFn> = OnceLock::new();

struct CoreLogger;

impl log::Log for CoreLogger {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        if let Some(sink) = SINK.get() {
            let level = (record.level() as u32).min(abi::OLP_LOG_DEBUG);
            let text = c_text(&record.args().to_string());
            // SAFETY: `Log` may be called from any thread at any time, with a C string.
            unsafe { sink(level, text.as_ptr()) }
        }
    }

    fn flush(&self) {}
}

/// Installs the logger. Only a shared library may: a plugin linked beside the core shares the
/// core's `log`, and would send each record round in a circle.
pub fn log_through_core() {
    if log::set_logger(&CoreLogger).is_ok() {
        log::set_max_level(log::LevelFilter::Debug);
    }
}

pub(crate) fn connect(core: &abi::olp_core_t) {
    if let Some(sink) = core.Log {
        SINK.get_or_init(|| sink);
    }
}
