//! The names of constants, for traces.

use crate::Generation;
use crate::calls::{context, device_facts, event, kernel, memory, platform, queue, symbol};

/// The error codes of LLVM 24, in order.
const ERRORS: &str = "OL_ERRC_SUCCESS OL_ERRC_UNKNOWN OL_ERRC_HOST_IO OL_ERRC_INVALID_BINARY \
    OL_ERRC_INVALID_NULL_POINTER OL_ERRC_INVALID_ARGUMENT OL_ERRC_NOT_FOUND \
    OL_ERRC_OUT_OF_RESOURCES OL_ERRC_INVALID_SIZE OL_ERRC_INVALID_ENUMERATION \
    OL_ERRC_HOST_TOOL_NOT_FOUND OL_ERRC_INVALID_VALUE OL_ERRC_UNIMPLEMENTED OL_ERRC_UNSUPPORTED \
    OL_ERRC_ASSEMBLE_FAILURE OL_ERRC_COMPILE_FAILURE OL_ERRC_LINK_FAILURE OL_ERRC_BACKEND_FAILURE \
    OL_ERRC_UNINITIALIZED OL_ERRC_INVALID_NULL_HANDLE OL_ERRC_INVALID_PLATFORM \
    OL_ERRC_INVALID_DEVICE OL_ERRC_INVALID_QUEUE OL_ERRC_INVALID_EVENT OL_ERRC_INVALID_CONTEXT \
    OL_ERRC_SYMBOL_KIND";

pub(super) fn of_error(generation: Generation, code: u32) -> &'static str {
    of(generation, "ol_errc_t", code as usize).unwrap_or("?")
}

/// The name of a value of the enum `type_name`, if it is an enum and has that value.
pub(super) fn of(generation: Generation, type_name: &str, value: usize) -> Option<&'static str> {
    let exists = |name: &&str| generation.has_contexts() || *name != "OL_ERRC_INVALID_CONTEXT";
    let names = match type_name {
        "ol_errc_t" => ERRORS.split(' ').filter(exists).collect(),
        "ol_alloc_type_t" => vec![
            "OL_ALLOC_TYPE_HOST",
            "OL_ALLOC_TYPE_DEVICE",
            "OL_ALLOC_TYPE_MANAGED",
        ],
        "ol_event_flags_t" => vec!["OL_EVENT_FLAGS_NONE", "OL_EVENT_FLAGS_ENABLE_PROFILING"],
        "ol_symbol_kind_t" => vec!["OL_SYMBOL_KIND_KERNEL", "OL_SYMBOL_KIND_GLOBAL_VARIABLE"],
        "ol_context_info_t" => context::FACTS.names(generation),
        "ol_device_info_t" => device_facts::FACTS.names(generation),
        "ol_event_info_t" => event::FACTS.names(generation),
        "ol_mem_info_t" => memory::FACTS.names(generation),
        "ol_platform_info_t" => platform::FACTS.names(generation),
        "ol_queue_info_t" => queue::FACTS.names(generation),
        "ol_symbol_info_t" => symbol::FACTS.names(generation),
        "olx_device_info_t" => device_facts::MORE_FACTS.names(generation),
        "olx_kernel_info_t" => kernel::FACTS.names(generation),
        "olx_queue_info_t" => queue::MORE_FACTS.names(generation),
        _ => return None,
    };
    names.get(value).copied()
}

#[cfg(test)]
mod tests {
    use super::*;
    use googletest::prelude::*;

    /// Queries are dispatched by their place in these lists, so this checks their numbers too.
    #[gtest]
    fn each_enum_has_the_names_and_numbers_of_the_headers() {
        for (generation, bindings) in [
            (
                Generation::Llvm22,
                include_str!("../../../sys/src/generated/v22.rs"),
            ),
            (
                Generation::Llvm23,
                include_str!("../../../sys/src/generated/v23.rs"),
            ),
            (
                Generation::Llvm24,
                include_str!("../../../sys/src/generated/v24.rs"),
            ),
        ] {
            let mut checked = 0;
            for line in bindings.lines() {
                let words: Vec<&str> = line.split([' ', ':', ';']).collect();
                let ["pub", "const", name, "", type_name, "=", value, ""] = words[..] else {
                    continue;
                };
                if type_name.ends_with("_info_t") || of(generation, type_name, 0).is_some() {
                    let is_marker = name.ends_with("_LAST") || name.ends_with("_FORCE_UINT32");
                    let found = of(generation, type_name, value.parse().unwrap());
                    expect_that!(found, eq((!is_marker).then_some(name)));
                    checked += 1;
                }
            }
            expect_that!(checked, gt(80));
        }
    }
}
