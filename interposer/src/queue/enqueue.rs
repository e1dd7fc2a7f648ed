//! What any call that enqueues says about its command.

use std::sync::atomic::Ordering::Relaxed;

use clscope_format::api::{CommandKind, id};
use clscope_format::{Handle, ObjectKind};

use super::{Accepted, Plan, Queue, Reach, command_buffer};
use crate::Word;
use crate::call::{Invocation, Outcome, Request};
use crate::objects::Entry;
use crate::os::memory::Memory;

fn queue_of(call: &Invocation<'_>, kind: CommandKind) -> Option<&'static Queue> {
    match kind {
        CommandKind::CommandBuffer => command_buffer::queue(call),
        _ => super::of(call.scope.session, call.args[0]),
    }
}

fn entry_of(call: &Invocation<'_>) -> Option<&'static Entry> {
    call.kernel()?.entry.get()
}

/// Before the driver has the call.
pub fn plan(call: &Invocation<'_>, kind: CommandKind, request: &mut Request<'_>) {
    let entry = entry_of(call);
    request.recorded &= entry.is_none_or(|entry| entry.selected);
    // clEnqueueMarker must fail without an event.
    let event = call
        .layout()
        .event
        .filter(|index| call.args[*index] != 0 || call.function != id::clEnqueueMarker);
    request.plan = queue_of(call, kind).map(|queue| {
        let runs = entry.map_or(&queue.seen[kind as usize], |entry| &entry.launches);
        Plan::new(call.scope, queue, runs, request.recorded && event.is_some())
    });
    if let Some(index) =
        event.filter(|index| call.args[*index] != 0 || request.plan.is_some_and(|plan| plan.timed))
    {
        request.args[index] = request.outputs.event.as_ptr() as Word;
    }
}

/// After the driver has had the call. Gives the commands that are finished once this one is.
pub fn enqueued(
    call: &Invocation<'_>,
    kind: CommandKind,
    request: &Request<'_>,
    outcome: &mut Outcome,
) -> Option<Reach> {
    let (scope, layout) = (call.scope, call.layout());
    let event = request.outputs.event.get();
    let programs_event = event != 0 && layout.event.is_some_and(|index| call.args[index] != 0);
    let node = programs_event.then(|| {
        let (node, object) = scope.session.objects.add(event, ObjectKind::Event);
        outcome.made = Handle::Object(object);
        node
    });
    if outcome.error.is_some() {
        if event != 0 && !programs_event {
            // SAFETY: the driver made the event for us alone.
            unsafe { scope.driver.call(id::clReleaseEvent, &[event]) };
        }
        return None;
    }
    let plan = request.plan.or_else(|| plan_late(call, kind))?;
    let accepted = Accepted {
        kind,
        detail: detail(call, kind, plan.queue).unwrap_or(0),
        recorded: request.recorded,
        blocking: call.is_blocking(),
        event,
        taken: node,
        waits: call.extent(layout.waits),
    };
    let (command, own) = plan.add(scope, accepted);
    outcome.command = Some(command);
    Some(own)
}

/// For a queue whose making passed us by, now that the driver has accepted it.
#[cold]
fn plan_late(call: &Invocation<'_>, kind: CommandKind) -> Option<Plan> {
    if kind != CommandKind::CommandBuffer {
        call.scope.met(call.args[0], ObjectKind::Queue);
    }
    let queue = queue_of(call, kind)?;
    Some(Plan::new(call.scope, queue, &queue.seen[kind as usize], false))
}

fn detail(call: &Invocation<'_>, kind: CommandKind, queue: &Queue) -> Option<u64> {
    match kind {
        CommandKind::Kernel => {
            let kernel = call.args[call.layout().kernel?];
            let entry = entry_of(call).or_else(|| {
                call.scope.met(kernel, ObjectKind::Kernel);
                entry_of(call)
            })?;
            call.scope.launched(kernel, entry, queue);
            Some(entry.object.number)
        }
        CommandKind::CommandBuffer => command_buffer::number(call),
        _ => bytes_moved(call, kind)?.checked_add(1),
    }
}

fn bytes_moved(call: &Invocation<'_>, kind: CommandKind) -> Option<u64> {
    let (layout, objects) = (call.layout(), &call.scope.session.objects);
    let memory = |handle| objects.node(handle, ObjectKind::Buffer);
    if let Some(index) = layout.length {
        Some(call.args[index] as u64)
    } else if let Some(index) = layout.region {
        let pixel = layout
            .image
            .map_or(Some(1), |image| Some(memory(call.args[image])?.pixel.load(Relaxed)));
        let side = |axis| Memory::Trusted.word(call.args[index], axis);
        (0..3).try_fold(pixel.filter(|pixel| *pixel > 0)?, |bytes, axis| {
            bytes.checked_mul(side(axis)? as u64)
        })
    } else if kind == CommandKind::Migrate {
        call.list(layout.memory_list, Memory::Trusted)
            .map(|handle| Some(memory(handle)?.value.load(Relaxed)))
            .sum()
    } else if kind == CommandKind::SvmMigrate {
        // A size of 0 means the whole allocation.
        let size = |item| {
            Memory::Trusted
                .word(call.named("sizes")?, item)
                .filter(|size| *size > 0)
                .map(|size| size as u64)
        };
        (0..call.named("count")? as u32 as usize).map(size).sum()
    } else {
        None
    }
}
