//! What the runner tells each case's process.

use std::path::PathBuf;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

/// Which sorts of case a run includes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, clap::Args)]
pub struct Limits {
    /// Use small sizes, for emulators
    #[arg(long)]
    pub small: bool,
    /// Skip the cases that need kernel results, for drivers that run no code
    #[arg(long)]
    pub no_execution: bool,
    /// Skip the cases in which a kernel traps or faults
    #[arg(long)]
    pub no_traps: bool,
    /// Also run the soak of ten million operations
    #[arg(long)]
    pub soak: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Settings {
    /// The installed tree that holds `ol-cc`.
    pub prefix: PathBuf,
    /// Ready-made images; without them, images are compiled into `cache`.
    pub kernels: Option<PathBuf>,
    pub cache: PathBuf,
    pub limits: Limits,
    /// Back ends for which a missing image is a failure.
    pub required: Vec<String>,
}

static SETTINGS: OnceLock<Settings> = OnceLock::new();

impl Settings {
    pub(crate) fn install(self) {
        SETTINGS.set(self).expect("a process runs one case");
    }

    pub(crate) fn get() -> &'static Self {
        SETTINGS
            .get()
            .expect("fixtures are used only inside a case")
    }
}

/// Whether the run is limited to small sizes.
pub fn small() -> bool {
    Settings::get().limits.small
}

/// `full`, or `reduced` in a run that is limited to small sizes.
pub fn scaled<T>(full: T, reduced: T) -> T {
    if small() { reduced } else { full }
}
