//! Waits that only keep an order which the queue keeps anyway.

use clscope_analysis::text::plural;
use clscope_analysis::{
    AllocationKind, CallId, CommandId, CommandKind, Dependency, ObjectKind, Span,
};

use super::*;
use crate::check::flags::is_fine_grained;

pub const RULE: Rule = Rule {
    name: "needless-sync",
    severity: Severity::Advice,
    finds: "clFinish or clWaitForEvents between two commands of one in-order queue",
    needs: Needs::EveryCall,
    start: |cx| {
        let mut shares_memory = vec![false; cx.trace.processes.len()];
        for it in cx
            .trace
            .allocations
            .iter()
            .filter(|it| is_fine_grained(it) || it.kind == AllocationKind::Usm)
        {
            shares_memory[it.process.index()] = true;
        }
        let threads = vec![Thread::default(); cx.trace.threads.len()];
        Box::new(NeedlessSync { shares_memory, threads, tally: Tally::default() })
    },
};

/// A wait that has been needless so far.
#[derive(Clone, Copy)]
struct Suspect {
    call: CallId,
    function: FunctionId,
    span: Span,
    stack: Option<Object>,
    /// The first command after it.
    next: Option<CommandId>,
}

#[derive(Clone, Copy, Default)]
struct Thread {
    latest: Option<CommandId>,
    /// Whether a command since its last wait uses the host's memory.
    has_reason: bool,
    suspect: Option<Suspect>,
}

struct NeedlessSync {
    /// For each process, whether the host can read a kernel's results without any command.
    shares_memory: Vec<bool>,
    threads: Vec<Thread>,
    tally: Tally<FunctionId>,
}

/// Whether a wait is for the whole of one in-order queue, and for nothing else. A wait for an older
/// event only limits how far the host runs ahead.
fn drains(cx: &Context, wait: &Decoded, latest: CommandId) -> bool {
    let (queue, mut is_latest) = (&cx.trace[latest.queue], false);
    let all_ours = objects(wait).all(|object| {
        let awaited = if object == queue.object {
            Dependency::Command(latest)
        } else {
            cx.trace.order.event(object)
        };
        is_latest |= awaited == Dependency::Command(latest);
        matches!(awaited, Dependency::Command(id) if id.queue == queue.id)
            && (object == queue.object || object.kind == ObjectKind::Event)
    });
    all_ours && is_latest && !queue.out_of_order
}

impl NeedlessSync {
    fn convict(&mut self, cx: &Context, suspect: Option<Suspect>) {
        if let Some(Suspect { call, function, span, stack, next: Some(next) }) = suspect
            && let Some(group) = self.tally.add(cx, function, Place::Call(call), stack, ())
        {
            group.stake(cx.stall(span, next)).object(|| Some(cx.trace[next.queue].object));
        }
    }
}

impl Watcher for NeedlessSync {
    fn wants(&self, cx: &Context, function: FunctionId) -> bool {
        use Role::*;
        cx.trace.order.waits.len() > 1
            && matches!(
                function.info().role,
                Enqueue(_) | Finish | WaitForEvents | ProfilingQuery | Free | SetUserEvent
            )
    }

    fn call(&mut self, cx: &Context, call: &Decoded, _: &Tracker) {
        use CommandKind::*;
        let thread = &mut self.threads[call.id.thread.index()];
        if let Some(id) = call.command {
            let command = &cx.trace[id];
            if thread.latest.replace(id).is_some_and(|before| before.queue != id.queue) {
                thread.suspect = None;
            }
            thread.suspect.iter_mut().for_each(|suspect| suspect.next = suspect.next.or(Some(id)));
            let concerns_host = matches!(
                command.kind(),
                Read | Write | Map | SvmCopy | SvmMap | NativeKernel | Release
            );
            thread.has_reason = !command.is_blocking() && (thread.has_reason || concerns_host);
        } else if matches!(call.role(), Role::Finish | Role::WaitForEvents) {
            let drains = thread.latest.is_some_and(|latest| drains(cx, call, latest));
            let is_suspect =
                drains && !thread.has_reason && !self.shares_memory[call.process.index()];
            thread.has_reason &= !drains;
            let new = Suspect {
                call: call.id,
                function: call.function,
                span: call.span,
                stack: call.stack,
                next: None,
            };
            let old = std::mem::replace(&mut thread.suspect, is_suspect.then_some(new));
            self.convict(cx, old);
        } else {
            thread.suspect.take_if(|suspect| suspect.next.is_none());
        }
    }

    fn finish(mut self: Box<Self>, cx: &Context, _: &[bool]) -> Vec<Finding> {
        std::mem::take(&mut self.threads)
            .into_iter()
            .for_each(|thread| self.convict(cx, thread.suspect));
        self.tally.findings(|function, group| {
            let message = format!(
                "{} of {} drained {} with no result to fetch, and more commands followed in the same queue.",
                plural(group.count, "call"),
                function.name(),
                group.objects(cx),
            );
            let fix = "An in-order queue keeps the order by itself. Remove the wait, or call clFlush instead.";
            group.is_notable(cx).then(|| group.finding(cx, message, fix))
        })
    }
}
