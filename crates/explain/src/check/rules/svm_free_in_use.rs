//! clSVMFree of memory that an unfinished command uses.

use clscope_analysis::{CommandId, ObjectKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::*;
use crate::check::context::Name;
use crate::check::flags::is_fine_grained;
use crate::check::replay::{Placed, Stamp};

pub const RULE: Rule = Rule {
    name: "svm-free-in-use",
    severity: Severity::Error,
    finds: "clSVMFree of memory that an unfinished command uses",
    needs: Needs::EveryCommand,
    start: |_| Box::<SvmFreeInUse>::default(),
};

#[derive(Default)]
struct SvmFreeInUse {
    /// For each allocation, its latest user on each chain.
    users: FxHashMap<Object, SmallVec<[(Stamp, CommandId); 1]>>,
    tally: Tally<(FunctionId, Name), CommandId>,
}

impl Watcher for SvmFreeInUse {
    fn wants(&self, _: &Context, function: FunctionId) -> bool {
        function.info().role == Role::Free
    }

    fn follows_order(&self, cx: &Context) -> bool {
        cx.trace
            .allocations
            .iter()
            .any(|it| it.object.kind == ObjectKind::Svm && it.released.is_some())
    }

    fn command(&mut self, _: &Context, &Placed { uses, point, clocks }: &Placed) {
        for access in uses.accesses.iter().filter(|access| access.owner.kind == ObjectKind::Svm) {
            let users = self.users.entry(access.owner).or_default();
            users.retain(|(stamp, _)| !clocks.orders(*stamp, point));
            users.push((point.stamp, uses.id));
        }
    }

    fn call(&mut self, cx: &Context, call: &Decoded, tracker: &Tracker) {
        let freed = call
            .int("ptr")
            .and_then(|at| cx.trace.shared_memory_at(call.process, at, call.span.start));
        let Some((svm, 0)) = freed.filter(|_| call.error.is_none()) else { return };
        let users = self.users.remove(&svm.object).unwrap_or_default();
        let unfinished =
            users.iter().filter(|user| !tracker.clocks().is_over(user.0)).map(|user| user.1);
        let held = tracker
            .held()
            .filter(|uses| uses.accesses.iter().any(|access| access.owner == svm.object));
        // Through fine-grained memory, a kernel can tell the host itself that it is done.
        let is_certain = |id: &CommandId| {
            !is_fine_grained(svm)
                || cx.trace[*id].span().is_some_and(|run| run.start > call.span.start)
        };
        if let Some(id) = unfinished.filter(is_certain).chain(held.map(|uses| uses.id)).next()
            && let Some(group) = self.tally.add(
                cx,
                (call.function, cx.name(&cx.trace[id])),
                Place::Call(call.id),
                call.stack,
                id,
            )
        {
            group.object(|| Some(svm.object));
        }
    }

    fn finish(self: Box<Self>, cx: &Context, _: &[bool]) -> Vec<Finding> {
        self.tally.findings(|(function, _), group| {
            let (free, memory, user) =
                (function.name(), group.objects(cx), cx.title_and_site(group.first));
            let message = format!(
                "{free} freed {memory} before anything had waited for the {user}, which uses it."
            );
            let fix = format!(
                "{free} does not wait. Wait for the command first, or free with clEnqueueSVMFree."
            );
            let mut finding = group.finding(cx, message, fix);
            finding.places.insert(1, Place::Command(group.first));
            Some(finding)
        })
    }
}
