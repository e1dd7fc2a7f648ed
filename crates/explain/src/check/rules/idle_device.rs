//! A device that is idle for most of the time between its first and its last command.

use clscope_analysis::text::{duration, percent};
use clscope_analysis::{QueueId, Span};

use super::*;
use crate::Cause;
use crate::why::queues_by_device;

pub const RULE: Rule = Rule {
    name: "idle-device",
    severity: Severity::Advice,
    finds: "A device that is idle for most of the time between its first and its last command",
    needs: Needs::Nothing,
    start: |_| Box::new(IdleDevice),
};

/// Less than this is not worth a word, whatever its share.
const NOTABLE_NS: u64 = 10_000_000;

struct IdleDevice;

impl Watcher for IdleDevice {
    fn finish(self: Box<Self>, cx: &Context, _: &[bool]) -> Vec<Finding> {
        let trace = cx.trace;
        let mut tally = Tally::default();
        for (device, queues) in queues_by_device(trace, cx.selection) {
            let Some(window) =
                queues.iter().filter_map(|queue| trace[*queue].span).reduce(Span::hull)
            else {
                continue;
            };
            let window = window.clip(cx.selection.span);
            let mut pieces = cx.graph.causes_of(trace, &queues, window);
            pieces.retain(|piece| piece.cause.is_idle());
            let idle: u64 = pieces.iter().map(|piece| piece.ns).sum();
            if idle >= NOTABLE_NS.max(window.duration() / 2)
                && let Some(&largest) = pieces.first()
                // Some causes have no call or command of their own to lead to.
                && let Some(place) = largest.place.or_else(|| first_command(cx, &queues))
            {
                let first = (device, idle, window.duration(), largest);
                if let Some(group) = tally.add(
                    cx,
                    (&trace[device].name, largest.cause),
                    place,
                    largest.place.and_then(|place| cx.stack_at(place)),
                    first,
                ) {
                    group.stake(idle);
                }
            }
        }
        tally.findings(|(_, cause), group| {
            let (device, idle, whole, largest) = group.first;
            let longest = largest.place.map(|at| format!("; longest at {}", at.describe(trace)));
            let message = format!(
                "{} was idle for {} of the {} between its first and last command. For {}, {}{}.",
                cx.device_title(device),
                percent(idle, whole),
                duration(whole),
                duration(largest.ns),
                cause.phrase(),
                longest.unwrap_or_default(),
            );
            Some(group.finding(cx, message, fix(cause)))
        })
    }
}

fn first_command(cx: &Context, queues: &[QueueId]) -> Option<Place> {
    let commands = queues.iter().flat_map(|queue| cx.trace[*queue].commands_with_ids());
    commands.map(|(id, _)| Place::Command(id)).find(|place| cx.selects(*place))
}

fn fix(cause: Cause) -> &'static str {
    match cause {
        Cause::Setup | Cause::Building => {
            "Create contexts and build programs before the work starts, or load cached binaries."
        }
        Cause::FirstLaunch => {
            "Some drivers compile a kernel at its first launch. Keep their cache between runs, or launch it early."
        }
        Cause::Tracer => "Record with --sample, so that fewer commands are timed.",
        Cause::Allocating => "Allocate before the work starts, and use the memory again.",
        Cause::Blocked | Cause::Waking => {
            "Enqueue the next commands before waiting, and order them with events."
        }
        Cause::Calls | Cause::Driver => "Give each command more work.",
        Cause::OtherQueue => {
            "Give this device work that does not depend on the other queue, or split the work into a pipeline."
        }
        Cause::UserEvent => {
            "Set the user event sooner, or put work that does not need it in front."
        }
        Cause::Unflushed => "Call clFlush after enqueueing, before the host turns to other work.",
        Cause::Unknown => {
            "Record the program with clscope, whose traces tell what a command waited for."
        }
        Cause::Callback => "Enqueue ahead with wait lists, instead of from callbacks.",
        _ => {
            "Enqueue the next batch before the host turns to its own work, so that the two overlap."
        }
    }
}
