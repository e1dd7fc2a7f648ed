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

/// It is worth a word from this many transfers, or from this share of the run.
const MANY: u64 = 8;
const PERCENT: u64 = 5;

/// The first transfer's kind, and for all of them the time blocked and its part spent waiting.
#[derive(Default)]
struct BlockingTransfer(Tally<FunctionId, (CommandKind, u64, u64)>);

impl Watcher for BlockingTransfer {
    fn wants(&self, _: &Context, function: FunctionId) -> bool {
        use CommandKind::{Read, SvmCopy, Write};
        matches!(function.info().role, Role::Enqueue(Read | Write | SvmCopy))
    }

    fn call(&mut self, cx: &Context, call: &Decoded, _: &Tracker) {
        let Some(id) = call.command.filter(|id| cx.trace[*id].is_blocking()) else { return };
        // After the last command of a queue, nothing is kept waiting.
        if id.index as usize + 1 < cx.trace[id.queue].commands().len()
            && let Some(group) = self.0.add(
                cx,
                call.function,
                Place::Command(id),
                call.stack,
                (cx.trace[id].kind(), 0, 0),
            )
        {
            let waiting = cx.graph.split_enqueue(cx.trace, id).waiting_ns;
            group.first.1 = group.first.1.saturating_add(call.span.duration());
            group.first.2 = group.first.2.saturating_add(waiting);
            group
                .stake(cx.stall(call.span, CommandId { index: id.index + 1, ..id }))
                .object(|| first_memory(call));
        }
    }

    fn finish(self: Box<Self>, cx: &Context, _: &[bool]) -> Vec<Finding> {
        self.0.findings(|function, group| {
            let (kind, blocked, waiting) = group.first;
            let message = format!(
                "{} of {} on {} blocked the host for {}, of which {} was waiting for earlier commands. The queue ran dry after each.",
                plural(group.count, "call"),
                function.name(),
                group.objects(cx),
                duration(blocked),
                duration(waiting),
            );
            let fix = match kind {
                CommandKind::Write => "Pass CL_FALSE, and leave the host's memory alone until the write's event completes. Data that comes from the device can stay there.",
                _ => "Pass CL_FALSE, enqueue the next work, and wait for the event only where the data is needed. Data that only goes back can stay on the device.",
            };
            (group.count >= MANY || group.stakes_percent(cx, PERCENT)).then(|| group.finding(cx, message, fix))
        })
    }
}
