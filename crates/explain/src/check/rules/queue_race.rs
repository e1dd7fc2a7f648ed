//! Two commands use the same memory, one writes it, and nothing orders them.

use clscope_analysis::CommandId;
use rustc_hash::FxHashMap;

use super::*;
use crate::check::context::Name;
use crate::check::replay::{Access, Extent, Placed, Stamp, Steering};
use crate::source::Use;

pub const RULE: Rule = Rule {
    name: "queue-race",
    severity: Severity::Error,
    finds: "Two commands use the same memory, one writes it, and nothing orders them",
    needs: Needs::EveryCommand,
    start: |_| Box::<QueueRace>::default(),
};

/// How many different unfinished uses of one allocation are kept. That bounds the work per command.
const MAX_OPEN: usize = 64;

#[derive(Clone, Copy)]
struct Open {
    id: CommandId,
    stamp: Stamp,
    access: Access,
    steering: Steering,
}

/// What is uncertain about a race.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Doubt {
    Write,
    Overlap,
}

#[derive(Default)]
struct QueueRace {
    open: FxHashMap<Object, Vec<Open>>,
    sweep_at: usize,
    tally: Tally<([Name; 2], Option<Doubt>), [Open; 2]>,
}

/// Nothing where the two cannot race even without an order.
fn conflict(a: &Open, b: &Open) -> Option<Option<Doubt>> {
    let usages = [a.access.usage, b.access.usage];
    let is_kernel = |open: &Open| open.access.extent != Extent::Exact;
    let are_kernels = is_kernel(a) && is_kernel(b);
    // Launches at different global offsets are how one buffer is split between queues.
    let are_split = are_kernels && a.steering.global_offset != b.steering.global_offset;
    if usages == [Use::Reads; 2] || are_split || !a.access.meets(&b.access) {
        return None;
    }
    let (first, second) = (&a.access.region, &b.access.region);
    let must_overlap = match (is_kernel(a), is_kernel(b)) {
        (false, false) => true,
        (false, true) => first.covers(second),
        (true, false) => second.covers(first),
        (true, true) => {
            first == second && (a.steering == b.steering || usages.contains(&Use::Reads))
        }
    };
    Some(if usages.contains(&Use::Writes) {
        (!must_overlap).then_some(Doubt::Overlap)
    } else {
        Some(Doubt::Write)
    })
}

impl Watcher for QueueRace {
    fn follows_order(&self, cx: &Context) -> bool {
        let mut used: Vec<_> =
            cx.trace.queues.iter().filter(|it| !it.commands().is_empty()).collect();
        used.sort_by_key(|queue| queue.process);
        used.iter().any(|queue| queue.out_of_order)
            || used.windows(2).any(|pair| pair[0].process == pair[1].process)
    }

    fn command(&mut self, cx: &Context, placed: &Placed) {
        let Placed { uses, point, clocks } = placed;
        if self.open.len() > self.sweep_at {
            self.open.retain(|_, all| all.iter().any(|open| !clocks.is_over(open.stamp)));
            self.sweep_at = self.open.len() * 2 + 1024;
        }
        let mut worst: Option<(Option<Doubt>, [Open; 2])> = None;
        for access in uses.accesses.iter().filter(|access| !access.is_fine_grained) {
            let new =
                Open { id: uses.id, stamp: point.stamp, access: *access, steering: uses.steering };
            let all = self.open.entry(access.owner).or_default();
            all.retain(|old| {
                if clocks.orders(old.stamp, point) {
                    // Whatever would race with the old use would race with an equal later one.
                    let is_same = old.access == new.access
                        && old.steering.global_offset == new.steering.global_offset;
                    return !is_same && !clocks.is_over(old.stamp);
                }
                if let Some(doubt) =
                    conflict(old, &new).filter(|_| worst.is_none_or(|worst| worst.0.is_some()))
                {
                    worst = Some((doubt, [*old, new]));
                }
                true
            });
            if all.len() == MAX_OPEN {
                all.drain(..MAX_OPEN / 2);
            }
            all.push(new);
        }
        if let Some((doubt, pair)) = worst {
            let mut names = pair.map(|open| cx.name(&cx.trace[open.id]));
            names.sort();
            self.tally.add(cx, (names, doubt), Place::Command(uses.id), uses.stack, pair);
        }
    }

    fn finish(self: Box<Self>, cx: &Context, _: &[bool]) -> Vec<Finding> {
        self.tally.findings(|(_, doubt), group| {
            let [earlier, later] = group.first;
            let does = |open: &Open| {
                let verb = match open.access.usage {
                    Use::Reads => "reads",
                    Use::MayWrite => "may write",
                    Use::Writes => "writes",
                };
                format!("{verb} {}", cx.trace.describe(open.access.named))
            };
            let (second, first) = (cx.title(later.id), cx.title_and_site(earlier.id));
            let mut message = format!("The {second} {}, the earlier {first} {}, and nothing orders them.", does(&later), does(&earlier));
            if earlier.access.named != later.access.named {
                message += &format!(" Both lie in {}.", cx.trace.describe(later.access.owner));
            }
            let order = match earlier.id.queue == later.id.queue {
                true => "The queue is out of order: put a barrier between them, or the first one's event in the second one's wait list.",
                false => "Put the first one's event in the second one's wait list, or use one in-order queue.",
            };
            let (note, other_fix) = match doubt {
                None => ("", ""),
                Some(Doubt::Write) => ("", " If a kernel only reads, declare its argument const."),
                Some(Doubt::Overlap) => (" They may use the same part of it.", " If they use different parts, give each a sub-buffer."),
            };
            let mut finding = group.finding(cx, message + note, format!("{order}{other_fix}"));
            finding.places.insert(1, Place::Command(earlier.id));
            finding.severity = if doubt.is_some() { Severity::Warning } else { Severity::Error };
            Some(finding)
        })
    }
}
