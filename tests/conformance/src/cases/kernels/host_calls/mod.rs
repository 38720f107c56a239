//! Calls from kernels to the host.

pub mod callbacks;
pub mod printing;
pub mod rpc;

use crate::prelude::*;

const NEEDS: &[Need] = &[Need::Execution, Need::Pinned, Need::Variables];
const TRAPS: &[Need] = &[Need::Execution, Need::Pinned, Need::Variables, Need::Traps];
