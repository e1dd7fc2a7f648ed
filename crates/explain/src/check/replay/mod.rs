//! Follows what is certain about the order of commands, and which memory each of them uses.

mod access;
mod clocks;
mod kernels;
mod order;
mod region;

use std::cmp::Reverse;

use clscope_analysis::{CommandId, CommandKind, Decoded, Dependency, HostTime, Object, Trace};
use clscope_format::api::{Kind, Role, id};
use clscope_format::{FunctionId, Handle, Value};
use opencl_sys::CL_EVENT_COMMAND_EXECUTION_STATUS;

use access::Memory;
pub(crate) use access::{Access, Extent, Mapping, Uses};
pub(crate) use clocks::{Clocks, Point, Stamp};
pub(crate) use kernels::Steering;
use order::{Order, Ties};

use crate::why::waits_for_queue;

/// A command whose place in the order is known.
pub(crate) struct Placed<'a> {
    pub uses: &'a Uses,
    pub point: &'a Point,
    pub clocks: &'a Clocks,
}

/// Something that counts from the start of a call, while calls come in the order of their ends.
enum Signal {
    /// A callback began for an event that had finished.
    Finished(Dependency),
    UserEventSet(u32),
}

pub(crate) struct Tracker<'a> {
    trace: &'a Trace,
    order: Order<Uses>,
    memory: Memory<'a>,
    signals: Vec<(HostTime, Signal)>,
    uses: Uses,
}

/// The number by which the order knows an event.
fn number(event: Dependency) -> Option<u64> {
    match event {
        Dependency::Command(id) => Some(u64::from(id.queue.0) << 32 | u64::from(id.index)),
        Dependency::UserEvent(index) => Some(!u64::from(index)),
        Dependency::Unknown => None,
    }
}

/// The earliest comes last.
fn signals(trace: &Trace) -> Vec<(HostTime, Signal)> {
    let start = |call| trace.call(call).span.start;
    let callbacks = trace.order.callbacks.iter().filter(|callback| callback.status <= 0);
    let mut signals: Vec<_> =
        callbacks.map(|it| (start(it.call), Signal::Finished(it.event))).collect();
    for (index, event) in (0..).zip(&trace.order.user_events) {
        signals.extend(event.set.map(|set| (start(set.0), Signal::UserEventSet(index))));
    }
    // These tell the program that all commands which use some memory are over.
    let frees = [id::destructor_callback, id::svm_free_callback];
    for thread in &trace.threads {
        let callbacks = thread.calls.iter().filter(|call| frees.contains(&call.function));
        callbacks.for_each(|call| {
            signals.push((call.span.start, Signal::Finished(Dependency::Unknown)))
        });
    }
    signals.sort_by_key(|signal| Reverse(signal.0));
    signals
}

impl<'a> Tracker<'a> {
    /// One that will get no call has nothing to prepare.
    pub fn new(trace: &'a Trace, is_needed: bool) -> Self {
        let mut order = Order::new();
        trace.queues.iter().for_each(|queue| order.add_queue(queue.id.index(), queue.out_of_order));
        let signals = if is_needed { signals(trace) } else { Vec::new() };
        Self { trace, order, memory: Memory::new(trace), signals, uses: Uses::default() }
    }

    pub fn clocks(&self) -> &Clocks {
        &self.order.clocks
    }

    pub fn wants(&self, function: FunctionId) -> bool {
        function.info().role != Role::SetArg || self.memory.kernels.needs_values
    }

    /// The commands that wait for a user event which is not yet set.
    pub fn held(&self) -> impl Iterator<Item = &Uses> {
        self.order.held()
    }

    /// Takes the next call, and hands on each command whose place is now known.
    #[inline]
    pub fn call(&mut self, call: &Decoded, mut placed: impl FnMut(&Placed)) {
        while let Some((_, signal)) = self.signals.pop_if(|signal| signal.0 <= call.span.end) {
            match signal {
                Signal::Finished(event) => self.learn(event),
                Signal::UserEventSet(index) => {
                    let event = number(Dependency::UserEvent(index)).unwrap_or_default();
                    self.order.set_user_event(event, |clocks, uses, point| {
                        placed(&Placed { uses, point, clocks })
                    });
                }
            }
        }
        if let Some(id) = call.command {
            return self.enqueue(call, id, placed);
        }
        match call.role() {
            Role::SetArg | Role::CloneKernel => self.memory.kernels.call(call),
            Role::Finish => {
                let queue = call.object_of(Kind::Handle(clscope_analysis::ObjectKind::Queue));
                if let Some(queue) = queue.and_then(|queue| self.trace.find_queue(queue)) {
                    self.order.finish(queue.id.index());
                }
            }
            Role::WaitForEvents => events(call).for_each(|event| self.learn(event)),
            // The answer is not recorded. A program that asks is taken to act on it.
            Role::EventQuery
                if call.int("name") == Some(CL_EVENT_COMMAND_EXECUTION_STATUS.into()) =>
            {
                self.asked(call)
            }
            Role::ProfilingQuery if call.error.is_none() => self.asked(call),
            Role::BlockingFree => self.order.wait_for_all(),
            Role::NewUserEvent => {
                let event = call.created().map(|event| self.trace.order.event(event));
                event
                    .and_then(number)
                    .into_iter()
                    .for_each(|event| self.order.new_user_event(event));
            }
            _ => {}
        }
    }

    fn asked(&mut self, call: &Decoded) {
        let event: Option<Object> =
            call.objects_in(call.record().args().next().map_or(Value::Unknown, |arg| arg.1)).next();
        self.learn(event.map_or(Dependency::Unknown, |event| self.trace.order.event(event)));
    }

    fn learn(&mut self, event: Dependency) {
        match number(event) {
            Some(event) => self.order.wait_for(event),
            None => self.order.wait_for_all(),
        }
    }

    #[inline]
    fn enqueue(&mut self, call: &Decoded, id: CommandId, mut placed: impl FnMut(&Placed)) {
        let command = &self.trace[id];
        let mut ties = Ties {
            queue: id.queue.index(),
            event: number(Dependency::Command(id)).filter(|_| command.has_event()),
            after_queue: waits_for_queue(command),
            // Semaphores and graphics order commands through other interfaces too.
            after_unknown: matches!(
                command.kind(),
                CommandKind::WaitSemaphores | CommandKind::Acquire
            ),
            is_barrier: command.kind() == CommandKind::Barrier,
            ..Ties::default()
        };
        if command.has_wait_list() {
            for event in events(call).map(number) {
                ties.after_unknown |= event.is_none();
                ties.waits.extend(event);
            }
        }
        self.memory.read(call, id, &mut self.uses);
        if let Some(point) = self.order.enqueue(&ties, &self.uses) {
            placed(&Placed { uses: &self.uses, point: &point, clocks: &self.order.clocks });
            if command.is_blocking() {
                self.order.clocks.learn(&point);
            }
        }
    }
}

/// The events of a call's wait list.
fn events<'a>(call: &'a Decoded) -> impl Iterator<Item = Dependency> + 'a {
    let value = call.record().arg_of(Kind::WaitList);
    let list = value.list().unwrap_or_default();
    let known = list.handles().map(|handle| match call.global(handle) {
        Handle::Object(event) => call.trace.order.event(event),
        _ => Dependency::Unknown,
    });
    known.chain((list.is_cut() || value == Value::Unknown).then_some(Dependency::Unknown))
}
