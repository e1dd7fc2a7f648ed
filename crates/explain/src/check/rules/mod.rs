//! One file for each rule. To add one, write its file and add it to the list.
//!
//! `cargo fmt` does not see modules that a macro declares: run `rustfmt` on these files.

use clscope_analysis::{Decoded, FunctionId, Object};
use clscope_format::api::Role;

use super::replay::Tracker;
use super::rule::{Needs, Rule, Watcher};
use super::tally::Tally;
use super::{Context, Finding, Severity};
use crate::Place;

macro_rules! rules {
    ($($rule:ident,)*) => {
        $(pub(super) mod $rule;)*

        /// Every rule of `clscope check`.
        pub static RULES: &[Rule] = &[$($rule::RULE,)*];
    };
}

rules! {
    api_error,
    build_failure,
    command_failed,
    queue_race,
    use_while_mapped,
    svm_unmapped_access,
    svm_free_in_use,
    svm_unsupported,
    mixed_contexts,
    never_completed,
    leak,
    deprecated_call,
    blocking_transfer,
    needless_sync,
    small_transfers,
    repeated_build,
    repeated_allocation,
    work_size,
    idle_device,
    memory_placement,
}

fn enqueues(function: FunctionId) -> bool {
    matches!(function.info().role, Role::Enqueue(_))
}

/// Failing is an ordinary answer to these.
fn is_query(function: FunctionId) -> bool {
    use Role::*;
    matches!(
        function.info().role,
        Query | QueueQuery | ContextQuery | EventQuery | ProfilingQuery | Lookup
    )
}

/// The objects that a call was given, in the order of its parameters.
fn objects<'a>(call: &'a Decoded) -> impl Iterator<Item = Object> + 'a {
    use clscope_format::api::Kind::{EventOut, HandlesOut};
    let params = call.function.info().params.iter().zip(call.record().args());
    let given = params.filter(|(param, _)| !matches!(param.kind, EventOut | HandlesOut(_)));
    given.flat_map(|(_, (_, value))| call.objects_in(value))
}

/// The first buffer or image that a call was given.
fn first_memory(call: &Decoded) -> Option<Object> {
    objects(call).find(|object| object.kind.is_memory())
}

/// The command that a call enqueued, or else the call.
fn place_of(call: &Decoded) -> Place {
    call.command.map_or(Place::Call(call.id), Place::Command)
}
