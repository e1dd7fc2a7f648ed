//! Blocking transfers that let the queue run dry.

use clscope_analysis::text::{duration, plural};
use clscope_analysis::{CommandId, CommandKind};

use super::*;

pub const RULE: Rule = Rule {
    name: "blocking-transfer",
    severity: Severity::Advice,
    finds: "Blocking reads and writes that let the queue run dry",
    needs: Needs::EveryCall,
    start: |_| Box::<BlockingTransfer>::default(),
};

#[derive(Default)]
struct BlockingTransfer(Tally<FunctionId, Blocked>);

/// Sums over all the transfers of a finding.
#[derive(Default)]
struct Blocked {
    ns: u64,
    /// The part of it that was spent waiting for earlier commands.
    waiting_ns: u64,
}

impl Watcher for BlockingTransfer {
    fn wants(&self, _: &Context, function: FunctionId) -> bool {
        use CommandKind::{Read, SvmCopy, Write};
        matches!(function.info().role, Role::Enqueue(Read | Write | SvmCopy))
    }

    fn call(&mut self, cx: &Context, call: &Decoded, _: &Tracker) {
        let Some(id) = call.command.filter(|id| cx.trace[*id].is_blocking()) else { return };
        // After the last command of a queue, nothing is kept waiting.
        if id.index as usize + 1 < cx.trace[id.queue].commands().len()
            && let Some(group) =
                self.0.add(cx, call.function, Place::Command(id), call.stack, Blocked::default())
        {
            let waiting = cx.graph.split_enqueue(cx.trace, id).waiting_ns;
            group.first.ns = group.first.ns.saturating_add(call.span.duration());
            group.first.waiting_ns = group.first.waiting_ns.saturating_add(waiting);
            group
                .stake(cx.stall(call.span, CommandId { index: id.index + 1, ..id }))
                .object(|| first_memory(call));
        }
    }

    fn finish(self: Box<Self>, cx: &Context, _: &[bool]) -> Vec<Finding> {
        self.0.findings(|function, group| {
            let message = format!(
                "{} of {} on {} blocked the host for {}, of which {} was waiting for earlier commands. The queue ran dry after each.",
                plural(group.count, "call"),
                function.name(),
                group.objects(cx),
                duration(group.first.ns),
                duration(group.first.waiting_ns),
            );
            let fix = match function.info().role {
                Role::Enqueue(CommandKind::Write) => "Pass CL_FALSE, and leave the host's memory alone until the write's event completes. Data that comes from the device can stay there.",
                _ => "Pass CL_FALSE, enqueue the next work, and wait for the event only where the data is needed. Data that only goes back can stay on the device.",
            };
            group.is_notable(cx).then(|| group.finding(cx, message, fix))
        })
    }
}
