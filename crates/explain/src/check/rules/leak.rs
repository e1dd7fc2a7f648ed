//! Objects never released, by type, with bytes.

use std::collections::BTreeMap;

use clscope_analysis::text::{bytes, plural};
use clscope_analysis::{CallId, Dependency, ObjectKind};
use clscope_format::api::{Kind, Returns};

use super::*;

pub const RULE: Rule = Rule {
    name: "leak",
    severity: Severity::Warning,
    finds: "Objects never released, by type, with bytes",
    needs: Needs::CleanExit,
    start: |cx| {
        let calls: usize = cx.trace.threads.iter().map(|thread| thread.calls.len()).sum();
        Box::new(Leak { max_events: calls * 2, ..Leak::default() })
    },
};

/// The lifetimes of memory are in the trace already. These are the others.
#[derive(Default)]
struct Leak {
    /// The references that the program holds, and the call that made the object.
    alive: BTreeMap<Object, (u64, CallId)>,
    /// The references to the events of commands, by number. There may be millions.
    events: Vec<u16>,
    max_events: usize,
}

impl Leak {
    fn count(&mut self, object: Object, is_retain: bool) {
        let event = self
            .events
            .get_mut(object.number as usize)
            .filter(|_| object.kind == ObjectKind::Event);
        if let Some(references) = event.filter(|references| **references > 0) {
            *references = if is_retain { references.saturating_add(1) } else { *references - 1 };
        } else if let Some((references, _)) = self.alive.get_mut(&object) {
            *references = if is_retain { *references + 1 } else { *references - 1 };
            if *references == 0 {
                self.alive.remove(&object);
            }
        }
    }
}

impl Watcher for Leak {
    fn wants(&self, _: &Context, function: FunctionId) -> bool {
        let info = function.info();
        matches!(info.returns, Returns::New(kind) if !kind.is_memory())
            || matches!(info.role, Role::Retain | Role::Release | Role::Enqueue(_))
            || info.position(Kind::HandlesOut(ObjectKind::Kernel)).is_some()
    }

    fn call(&mut self, cx: &Context, call: &Decoded, _: &Tracker) {
        match call.role() {
            _ if call.error.is_some() => {}
            Role::Enqueue(_) => {
                let event = call
                    .command
                    .filter(|id| cx.trace[*id].has_event())
                    .and_then(|_| call.object_of(Kind::EventOut));
                if let Some(number) =
                    event.map(|it| it.number as usize).filter(|it| *it < self.max_events)
                {
                    self.events.resize(self.events.len().max(number + 1), 0);
                    self.events[number] = 1;
                }
            }
            role @ (Role::Retain | Role::Release) => {
                objects(call)
                    .next()
                    .into_iter()
                    .for_each(|object| self.count(object, role == Role::Retain));
            }
            _ => {
                let kernels =
                    call.objects_in(call.record().arg_of(Kind::HandlesOut(ObjectKind::Kernel)));
                self.alive
                    .extend(kernels.chain(call.created()).map(|object| (object, (1, call.id))));
            }
        }
    }

    fn finish(self: Box<Self>, cx: &Context, judged: &[bool]) -> Vec<Finding> {
        let trace = cx.trace;
        let others = self.alive.iter().map(|(object, (_, call))| (*object, Place::Call(*call), 0));
        let events =
            (0..).zip(&self.events).filter(|event| *event.1 > 0).filter_map(|(number, _)| {
                let event = Object::new(ObjectKind::Event, number);
                let Dependency::Command(id) = trace.order.event(event) else { return None };
                Some((event, Place::Command(id), 0))
            });
        let memory = trace
            .allocations
            .iter()
            .filter(|it| it.released.is_none() && judged[it.process.index()]);
        let memory = memory.filter_map(|it| {
            Some((it.object, Place::Call(it.call?), if it.owns_memory() { it.bytes } else { 0 }))
        });

        let mut tally = Tally::default();
        for (object, place, size) in others.chain(events).chain(memory) {
            if let Some(group) = tally.add(cx, object.kind, place, cx.stack_at(place), ()) {
                group.add_bytes(size).object(|| Some(object));
            }
        }
        tally.findings(|kind, group| {
            let (noun, release) = match kind {
                ObjectKind::Svm => ("shared allocation", "clSVMFree"),
                ObjectKind::Context => ("context", "clReleaseContext"),
                ObjectKind::Queue => ("queue", "clReleaseCommandQueue"),
                ObjectKind::Program => ("program", "clReleaseProgram"),
                ObjectKind::Kernel => ("kernel", "clReleaseKernel"),
                ObjectKind::Event => ("event", "clReleaseEvent"),
                _ if kind.is_memory() => (kind.name(), "clReleaseMemObject"),
                _ => (kind.name(), "its release function"),
            };
            let size =
                if group.bytes > 0 { format!(" of {}", bytes(group.bytes)) } else { String::new() };
            let was = if group.count == 1 { "was" } else { "were" };
            let message = format!(
                "{}{size} {was} never released: {}.",
                plural(group.count, noun),
                group.objects(cx)
            );
            Some(group.finding(
                cx,
                message,
                format!("Call {release} once for each creation and each retain."),
            ))
        })
    }
}
