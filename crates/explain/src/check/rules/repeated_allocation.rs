//! Memory that is allocated again, just after its like was released.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use clscope_analysis::text::{bytes, plural};
use clscope_analysis::{Allocation, HostTime, ObjectKind};
use clscope_format::api::Returns;
use opencl_sys::CL_MEM_USE_HOST_PTR;
use rustc_hash::FxHashMap;

use super::*;

pub const RULE: Rule = Rule {
    name: "repeated-allocation",
    severity: Severity::Advice,
    finds: "Memory that is allocated again after its like was released",
    needs: Needs::Nothing,
    start: |_| Box::<RepeatedAllocation>::default(),
};

/// Context, kind, flags and bytes.
type Likeness = (Option<Object>, ObjectKind, u64, u64);

#[derive(Default)]
struct RepeatedAllocation {
    /// When each allocation that has no successor yet is released.
    releases: FxHashMap<Likeness, BinaryHeap<Reverse<HostTime>>>,
    tally: Tally<FunctionId>,
}

fn allocated<'a>(cx: &Context<'a>, call: &Decoded) -> Option<&'a Allocation> {
    match call.record().returned().int() {
        Some(address) => Some(cx.trace.shared_memory_at(call.process, address, call.span.end)?.0),
        None => cx.trace.find_allocation(call.created()?),
    }
}

/// The time of the call that released an allocation, if the allocating thread made it.
fn release_cost(cx: &Context, call: &Decoded, released: HostTime) -> Option<u64> {
    let calls = &cx.trace[call.id.thread].calls;
    let release = calls.get(calls.first_ending_from(released))?;
    let frees = matches!(release.function.info().role, Role::Release | Role::Free);
    (frees && release.span.contains(released)).then(|| release.span.duration())
}

impl Watcher for RepeatedAllocation {
    fn wants(&self, _: &Context, function: FunctionId) -> bool {
        let info = function.info();
        matches!(info.role, Role::SvmAlloc | Role::UsmAlloc)
            || matches!(info.returns, Returns::New(kind) if kind.is_memory())
    }

    fn call(&mut self, cx: &Context, call: &Decoded, _: &Tracker) {
        let Some(new) = allocated(cx, call)
            .filter(|it| it.owns_memory() && it.flags & CL_MEM_USE_HOST_PTR == 0)
        else {
            return;
        };
        let releases =
            self.releases.entry((new.context, new.object.kind, new.flags, new.bytes)).or_default();
        if releases.peek().is_some_and(|earliest| earliest.0 <= call.span.start) {
            releases.pop();
            if let Some(group) =
                self.tally.add(cx, call.function, Place::Call(call.id), call.stack, ())
            {
                let release = new.released.and_then(|time| release_cost(cx, call, time));
                group
                    .stake(call.span.duration() + release.unwrap_or(0))
                    .add_bytes(new.bytes)
                    .object(|| Some(new.object));
            }
        }
        releases.extend(new.released.map(Reverse));
    }

    fn finish(self: Box<Self>, cx: &Context, _: &[bool]) -> Vec<Finding> {
        self.tally.findings(|function, group| {
            let message = format!(
                "{} of {} allocated {} in all, each after memory of the same size and flags had been released: {}.",
                plural(group.count, "call"),
                function.name(),
                bytes(group.bytes),
                group.objects(cx),
            );
            let fix = "Keep the memory and use it again. Drivers that allocate on first use will gain more than this shows.";
            group.is_notable(cx).then(|| group.finding(cx, message, fix))
        })
    }
}
