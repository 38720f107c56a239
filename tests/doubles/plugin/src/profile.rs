//! The sorts of plugin that the mock can be.

/// Which optional parts the plugin has. Each profile leaves other work to the core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// A table that ends after the required slots, and only memory that the CPU cannot touch.
    Minimal,
    /// No queues; all memory is the process's own.
    Blocking,
    /// Queues and pinned memory, but no pageable or peer copies, fills or waits for events.
    Discrete,
    /// As `Discrete`, but it takes pageable copies. Like a real driver it goes by the address, so it
    /// would use the pinned pages of a range that is still registered.
    Pageable,
    /// Queues, waits, fills, lists and multi-device launch; all memory is the process's own.
    Unified,
}

impl Profile {
    /// The environment variable that selects a profile by its name.
    pub const VARIABLE: &str = "OFFLOAD_MOCK_PROFILE";

    /// Every profile.
    pub const ALL: [Self; 5] = [
        Self::Minimal,
        Self::Blocking,
        Self::Discrete,
        Self::Pageable,
        Self::Unified,
    ];

    /// Its name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Minimal => "minimal",
            Self::Blocking => "blocking",
            Self::Discrete => "discrete",
            Self::Pageable => "pageable",
            Self::Unified => "unified",
        }
    }

    pub(crate) fn chosen() -> Self {
        let name = std::env::var(Self::VARIABLE).unwrap_or_default();
        let profile = Self::ALL.into_iter().find(|profile| profile.name() == name);
        profile.unwrap_or_else(|| panic!("{} names no profile: {name:?}", Self::VARIABLE))
    }

    pub(crate) fn has_queues(self) -> bool {
        matches!(self, Self::Discrete | Self::Pageable | Self::Unified)
    }

    pub(crate) fn has_host_memory(self) -> bool {
        matches!(self, Self::Blocking | Self::Unified)
    }
}
