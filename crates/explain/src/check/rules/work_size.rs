//! Launches whose sizes leave much of the device unused.

use clscope_analysis::text::{count, plural};
use clscope_analysis::{CommandId, CommandKind, DeviceId, EntryId};
use clscope_devices::{DeviceType, Fit};
use clscope_format::Value;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::*;
use crate::check::context::Name;

pub const RULE: Rule = Rule {
    name: "work-size",
    severity: Severity::Advice,
    finds: "Launches whose sizes leave much of the device unused",
    needs: Needs::Nothing,
    start: |_| Box::<WorkSize>::default(),
};

/// A shorter run is mostly the cost of launching, which no size changes.
const LONG_NS: u64 = 20_000;
/// A launch is judged where it uses at most this share of the device.
const POOR: f64 = 0.75;
/// It is worth a word from this share of the run, or from this much time.
const PERCENT: u64 = 1;
const NOTABLE_NS: u64 = 5_000_000;
/// A GPU hides its latencies about as well at this occupancy as at any higher one.
const ENOUGH_OCCUPANCY: f64 = 0.5;
/// The work-items that fill the vectors of most CPUs.
const CPU_LANES: u64 = 8;
const MAX_SHAPES: usize = 1 << 16;

type Sizes = SmallVec<[u64; 3]>;
type Shape = (EntryId, DeviceId, Sizes, Option<Sizes>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Flaw {
    FewGroups,
    EmptyLanes,
    LowOccupancy,
}

#[derive(Default)]
struct WorkSize {
    /// The flaw of each shape, and the share of the device that it lets the launch use.
    verdicts: FxHashMap<Shape, Option<(Flaw, f64)>>,
    tally: Tally<(Name, Flaw), (CommandId, Shape)>,
}

fn fit(cx: &Context, (entry, device, global, local): &Shape) -> Fit {
    Fit::of(cx.trace, *entry, *device, global, local.as_deref())
}

fn judge(cx: &Context, shape: &Shape) -> Option<(Flaw, f64)> {
    let fit = fit(cx, shape);
    let cpu_lanes = || {
        let lanes = fit.resources.preferred_multiple?.min(CPU_LANES);
        let has_enough = fit.work_groups? >= fit.compute_units?.saturating_mul(lanes);
        (cx.device(shape.1).kind == Some(DeviceType::Cpu) && has_enough)
            .then_some(fit.work_group_size? as f64 / lanes as f64)
    };
    let shares = [
        (Flaw::FewGroups, fit.fill),
        (Flaw::EmptyLanes, fit.lane_use.or_else(cpu_lanes)),
        (Flaw::LowOccupancy, fit.occupancy.map(|occupancy| occupancy.at_most / ENOUGH_OCCUPANCY)),
    ];
    let known = shares.into_iter().filter_map(|(flaw, share)| Some((flaw, share?)));
    known.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|worst| worst.1 <= POOR)
}

impl Watcher for WorkSize {
    fn wants(&self, _: &Context, function: FunctionId) -> bool {
        function.info().role == Role::Enqueue(CommandKind::Kernel)
    }

    fn call(&mut self, cx: &Context, call: &Decoded, _: &Tracker) {
        let Some(id) = call.command.filter(|id| cx.trace[*id].duration() >= Some(LONG_NS)) else {
            return;
        };
        let sizes = |value: Value| Some(value.list()?.ints().collect::<Sizes>());
        let (global, local) = (call.record().arg("global"), call.record().arg("local"));
        let Some((entry, global)) = cx.trace[id].entry().zip(sizes(global)) else { return };
        let shape = (entry, cx.trace[id.queue].device, global, sizes(local));
        if self.verdicts.len() > MAX_SHAPES {
            self.verdicts.clear();
        }
        let verdict =
            *self.verdicts.entry(shape.clone()).or_insert_with_key(|shape| judge(cx, shape));
        if let Some((flaw, share)) = verdict
            && let Some(group) = self.tally.add(
                cx,
                (cx.name(&cx.trace[id]), flaw),
                Place::Command(id),
                call.stack,
                (id, shape),
            )
        {
            group.stake((cx.weight(id) as f64 * (1.0 - share)) as u64);
        }
    }

    fn finish(self: Box<Self>, cx: &Context, _: &[bool]) -> Vec<Finding> {
        self.tally.findings(|(_, flaw), group| {
            let (id, shape) = &group.first;
            let (fit, device) = (fit(cx, shape), cx.device_title(shape.1));
            let size = plural(fit.work_group_size.unwrap_or(0), "work-item");
            let (problem, fix) = match flaw {
                Flaw::FewGroups => {
                    let items = plural(shape.2.iter().fold(1, |all, side| side.saturating_mul(all)), "work-item");
                    let groups = fit.work_groups.map(|groups| format!(" in {}", plural(groups, "work-group")));
                    let units = plural(fit.compute_units?, "compute unit");
                    (
                        format!("had {items}{}, too few for the {units} of {device}", groups.unwrap_or_default()),
                        "Use smaller work-groups, or give each launch more work-items.".into(),
                    )
                }
                Flaw::EmptyLanes => (
                    format!("had work-groups of {size}, which leave lanes of {device} empty"),
                    format!("Make the local size a multiple of {}, or pass NULL.", count(fit.resources.preferred_multiple?)),
                ),
                Flaw::LowOccupancy => {
                    let occupancy = fit.occupancy?;
                    let percent = occupancy.at_most * 100.0;
                    (
                        format!("can reach at most {percent:.0}% occupancy on {device} with work-groups of {size}"),
                        format!("The limit is {}: change that first.", occupancy.limited_by),
                    )
                }
            };
            let is_notable = group.stake_ns >= Some(NOTABLE_NS) || group.stakes_percent(cx, PERCENT);
            is_notable.then(|| group.finding(cx, format!("The {} {problem}.", cx.title(*id)), fix))
        })
    }
}
