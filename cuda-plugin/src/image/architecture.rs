//! Which devices can run code that was compiled for an architecture.

use super::invalid;
use offload_plugin_sdk::Result;
use std::fmt;

/// The later architectures that code promises to run on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// All of them as PTX; as machine code, those of its major version.
    Later,
    /// Those of its major version, as in `sm_100f`.
    Family,
    /// None, as in `sm_90a`.
    Exact,
}

/// What code was compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Architecture {
    /// Ten times the major version of the compute capability, plus the minor one.
    pub sm: u32,
    /// Where else it runs.
    pub reach: Reach,
}

impl Architecture {
    /// Reads a name such as `sm_90a` or `compute_80`.
    pub(super) fn parse(name: &str) -> Option<Self> {
        let rest = name.strip_prefix("sm_").or(name.strip_prefix("compute_"))?;
        let (digits, reach) = match (rest.strip_suffix('a'), rest.strip_suffix('f')) {
            (Some(digits), _) => (digits, Reach::Exact),
            (_, Some(digits)) => (digits, Reach::Family),
            _ => (rest, Reach::Later),
        };
        let sm = digits.parse().ok()?;
        Some(Self { sm, reach })
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let suffix = match self.reach {
            Reach::Later => "",
            Reach::Family => "f",
            Reach::Exact => "a",
        };
        write!(out, "sm_{}{suffix}", self.sm)
    }
}

/// A device with its driver.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// As [`Architecture::sm`].
    pub sm: u32,
    /// The driver's API version, such as 12040 for CUDA 12.4.
    pub driver_version: u32,
}

impl Target {
    /// Ranks machine code, or PTX of the given language version.
    pub(super) fn rank(self, code: Architecture, ptx_version: Option<(u32, u32)>) -> Result<u32> {
        const MACHINE_CODE: u32 = 1 << 16;
        let runs = match code.reach {
            Reach::Exact => code.sm == self.sm,
            Reach::Later if ptx_version.is_some() => code.sm <= self.sm,
            Reach::Later | Reach::Family => code.sm <= self.sm && code.sm / 10 == self.sm / 10,
        };
        if !runs {
            let (kind, device) = (ptx_version.map_or("cubin", |_| "PTX"), self.sm);
            return Err(invalid(format!(
                "the {kind} is for {code}, which an sm_{device} device cannot run"
            )));
        }
        let closeness = 4 * code.sm + code.reach as u32;
        let Some((major, minor)) = ptx_version else {
            return Ok(MACHINE_CODE + closeness);
        };
        // CUDA 11 brought PTX 7, and no release has brought a higher minor version than its own.
        let cuda = (self.driver_version / 1000, self.driver_version % 1000 / 10);
        if (major.saturating_add(4), minor) > cuda {
            return Err(invalid(format!(
                "PTX version {major}.{minor} is too new for this driver, which is for CUDA {}.{}",
                cuda.0, cuda.1
            )));
        }
        Ok(closeness)
    }
}
