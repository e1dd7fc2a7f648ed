//! A command or user event that never finished.

use clscope_analysis::{CommandId, CommandState, Dependency, Ending, QueueId};
use rustc_hash::FxHashMap;

use super::*;

pub const RULE: Rule = Rule {
    name: "never-completed",
    severity: Severity::Warning,
    finds: "A command or user event that never finished",
    needs: Needs::EveryCall,
    start: |_| Box::<NeverCompleted>::default(),
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Why {
    /// Behind a user event that was never set.
    Blocked,
    Killed,
    NotAwaited,
}

#[derive(Default)]
struct NeverCompleted {
    /// For each in-order queue, the user event that stops it.
    stopped: FxHashMap<QueueId, Object>,
    blocked: FxHashMap<CommandId, Object>,
    commands: Tally<Why, (CommandId, Option<Object>)>,
    events: Tally<()>,
}

impl NeverCompleted {
    fn blocker(&mut self, cx: &Context, id: CommandId) -> Option<Object> {
        let listed = cx.trace.order.wait_list(id).iter().find_map(|event| match *event {
            Dependency::UserEvent(index) => {
                let event = cx.trace.order.user_events[index as usize];
                event.set.is_none().then_some(event.object)
            }
            Dependency::Command(other) => self.blocked.get(&other).copied(),
            Dependency::Unknown => None,
        });
        let event = self.stopped.get(&id.queue).copied().or(listed)?;
        self.blocked.extend(cx.trace[id].has_event().then_some((id, event)));
        self.stopped.extend((!cx.trace[id.queue].out_of_order).then_some((id.queue, event)));
        Some(event)
    }
}

impl Watcher for NeverCompleted {
    fn wants(&self, cx: &Context, function: FunctionId) -> bool {
        function.info().role == Role::NewUserEvent
            || enqueues(function) && cx.has_state(CommandState::NeverFinished)
    }

    fn call(&mut self, cx: &Context, call: &Decoded, _: &Tracker) {
        if let Some(id) = call.command {
            if cx.trace[id].state() == CommandState::NeverFinished {
                let blocker = self.blocker(cx, id);
                let why = match cx.trace[call.process].ending {
                    _ if blocker.is_some() => Why::Blocked,
                    Ending::Exited(_) => Why::NotAwaited,
                    _ => Why::Killed,
                };
                self.commands.add(cx, why, Place::Command(id), call.stack, (id, blocker));
            }
        } else if let Some(event) = call.created()
            && let Dependency::UserEvent(index) = cx.trace.order.event(event)
            && cx.trace.order.user_events[index as usize].set.is_none()
            && let Some(group) = self.events.add(cx, (), Place::Call(call.id), call.stack, ())
        {
            group.object(|| Some(event));
        }
    }

    fn finish(self: Box<Self>, cx: &Context, _: &[bool]) -> Vec<Finding> {
        let mut findings = self.events.findings(|(), group| {
            let message = format!("The status of user {} was never set.", group.objects(cx));
            Some(group.finding(
                cx,
                message,
                "Call clSetUserEventStatus on every path, also after an error.",
            ))
        });
        findings.extend(self.commands.findings(|why, group| {
            let (first, blocker) = group.first;
            let blocker = blocker.map(|event| cx.trace.describe(event)).unwrap_or_default();
            let (reason, fix) = match why {
                Why::Blocked => {
                    (format!(": it is behind user {blocker}"), "Set that event's status.")
                }
                Why::Killed => (
                    " before the process ended abruptly".into(),
                    "If the program hung or crashed, suspect this command.",
                ),
                Why::NotAwaited => (
                    " before the program exited".into(),
                    "Call clFinish before exiting, or do not enqueue it.",
                ),
            };
            let others = if group.count > 1 { " Nor did later commands." } else { "" };
            Some(group.finding(
                cx,
                format!("The {} never finished{reason}.{others}", cx.title(first)),
                fix,
            ))
        }));
        findings
    }
}
