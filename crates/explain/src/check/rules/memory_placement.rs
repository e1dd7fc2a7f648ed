//! Data that lies where it is slow to reach, or is copied where it need not be.

use std::collections::BTreeMap;

use clscope_analysis::text::{bytes, plural};
use clscope_analysis::{Allocation, CommandId, CommandKind, DeviceId, ObjectKind, ProcessId};
use opencl_sys::{CL_MEM_ALLOC_HOST_PTR, CL_MEM_USE_HOST_PTR};

use super::*;
use crate::check::tally::NOTABLE_PERCENT;

pub const RULE: Rule = Rule {
    name: "memory-placement",
    severity: Severity::Advice,
    finds: "Data that lies where it is slow to reach, or is copied where it need not be",
    needs: Needs::EveryCall,
    start: |_| Box::<MemoryPlacement>::default(),
};

/// For less than this, where it lies makes no difference.
const LARGE: u64 = 256 << 10;
/// Data that moves once has to move somehow.
const REPEATED: u64 = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Flaw {
    /// A copy between the host and a device that shares its memory.
    NeedlessCopy,
    /// A copy between a device of its own and memory that is not pinned.
    Pageable,
    /// A kernel on a device of its own, with a buffer in the host's memory.
    RemoteBuffer,
}

#[derive(Default)]
struct MemoryPlacement {
    /// The start and end of each mapping of memory that the driver allocated, and so pinned.
    pinned: BTreeMap<(ProcessId, u64), u64>,
    tally: Tally<(Flaw, FunctionId), DeviceId>,
}

fn is_in_host_memory(allocation: &&Allocation) -> bool {
    allocation.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR) != 0
        && allocation.bytes >= LARGE
        && !allocation.on_svm
}

impl MemoryPlacement {
    /// The flaw, the memory concerned and its bytes, and the time at stake.
    fn judge(
        &mut self,
        cx: &Context,
        call: &Decoded,
        id: CommandId,
    ) -> Option<(Flaw, Object, u64, u64)> {
        let (command, time) = (&cx.trace[id], cx.weight(id));
        let shares = cx.device(cx.trace[id.queue].device).shares_host_memory?;
        if command.kind() == CommandKind::Kernel {
            let mut bound = call
                .bindings()
                .filter_map(|binding| cx.trace.find_allocation(binding.memory.object()?));
            let remote = bound.find(is_in_host_memory).filter(|_| !shares)?;
            return Some((Flaw::RemoteBuffer, remote.object, remote.bytes, time / 2));
        }
        let size = command.bytes().filter(|size| *size >= LARGE)?;
        let memory = cx.trace.find_allocation(first_memory(call)?)?;
        if command.kind() == CommandKind::Map {
            let start = call.record().returned().int().filter(|_| is_in_host_memory(&memory))?;
            self.pinned.insert((call.process, start), start.saturating_add(size));
            return None;
        }
        if shares {
            // The layout of an image is the driver's own, so mapping one may copy it too.
            return (memory.object.kind == ObjectKind::Buffer).then_some((
                Flaw::NeedlessCopy,
                memory.object,
                size,
                time,
            ));
        }
        let address = call.int("ptr")?;
        let mapping = self.pinned.range((call.process, 0)..=(call.process, address)).next_back();
        let is_pinned = mapping.is_some_and(|(_, end)| address < *end)
            || cx.trace.shared_memory_at(call.process, address, call.span.start).is_some();
        (!is_pinned).then_some((Flaw::Pageable, memory.object, size, time / 2))
    }
}

impl Watcher for MemoryPlacement {
    fn wants(&self, cx: &Context, function: FunctionId) -> bool {
        match function.info().role {
            Role::Enqueue(CommandKind::Kernel) => {
                cx.trace.allocations.iter().any(|it| is_in_host_memory(&it))
            }
            role => matches!(
                role,
                Role::Enqueue(CommandKind::Read | CommandKind::Write | CommandKind::Map)
            ),
        }
    }

    fn call(&mut self, cx: &Context, call: &Decoded, _: &Tracker) {
        if let Some(id) = call.command
            && let Some((flaw, memory, size, stake)) = self.judge(cx, call, id)
            && let Some(group) = self.tally.add(
                cx,
                (flaw, call.function),
                Place::Command(id),
                call.stack,
                cx.trace[id.queue].device,
            )
        {
            group.stake(stake).add_bytes(size).object(|| Some(memory));
        }
    }

    fn finish(self: Box<Self>, cx: &Context, _: &[bool]) -> Vec<Finding> {
        self.tally.findings(|(flaw, function), group| {
            let (device, memory) = (cx.device_title(group.first), group.objects(cx));
            let copies = format!("{} of {} copied {} of {memory}", plural(group.count, "call"), function.name(), bytes(group.bytes));
            let (message, fix) = match flaw {
                Flaw::NeedlessCopy => (
                    format!("{copies}, though {device} shares the host's memory."),
                    "Create the buffer with CL_MEM_ALLOC_HOST_PTR, and map it instead of copying.",
                ),
                Flaw::Pageable => (
                    format!("{copies} between {device} and host memory that is not pinned."),
                    "Keep the host's copy in a mapped CL_MEM_ALLOC_HOST_PTR buffer, which the device can reach directly.",
                ),
                Flaw::RemoteBuffer => (
                    format!("Kernels on {device}, which has memory of its own, used {memory} in the host's memory."),
                    "Create the buffer without CL_MEM_USE_HOST_PTR or CL_MEM_ALLOC_HOST_PTR, and write the data to it once.",
                ),
            };
            let is_notable = group.count >= REPEATED && group.stake_ns > Some(0) || group.stakes_percent(cx, NOTABLE_PERCENT);
            is_notable.then(|| group.finding(cx, message, fix))
        })
    }
}
