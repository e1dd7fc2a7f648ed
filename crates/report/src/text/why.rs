//! The tables that say why the devices and the host waited.

use std::cmp::Reverse;

use clscope_analysis::text::{count, duration, percent};
use clscope_explain::{Cause, DeviceTime};

use super::only_if;
use crate::Report;
use crate::table::Table;

/// More devices than this, such as those of a job's ranks, are summed.
const FEW_DEVICES: usize = 4;
/// Smaller causes, as a part of the whole, share a row.
const MINOR: u64 = 200;

/// Each device with its name, or all of them together.
fn groups(report: &Report) -> Vec<(String, &[DeviceTime])> {
    match report.explanation.devices.as_slice() {
        all if all.len() > FEW_DEVICES => vec![(format!("all {}", count(all.len() as u64)), all)],
        few => few.chunks(1).map(|one| (one[0].id.clone(), one)).collect(),
    }
}

fn sum<T>(things: &[T], ns: impl Fn(&T) -> u64) -> u64 {
    things.iter().map(ns).fold(0, u64::saturating_add)
}

/// The largest parts of a whole in order, and then all the others as one.
fn largest(mut parts: Vec<(String, u64)>, whole: u64, rows: usize) -> Vec<(String, u64)> {
    parts.retain(|part| part.1 > 0);
    parts.sort_by_key(|part| Reverse(part.1));
    let major =
        parts.partition_point(|part| rows == usize::MAX || part.1 >= whole / MINOR).min(rows);
    if parts.len() > major + 1 {
        let rest = parts.drain(major..).map(|part| part.1).fold(0, u64::saturating_add);
        parts.push(("all else".into(), rest));
    }
    parts
}

pub(super) fn devices(report: &Report, rows: usize) -> Table {
    let mut table =
        Table::new("Where the devices' time went", &["device", "<state", "time", "share"]);
    for (mut name, devices) in groups(report) {
        let whole = sum(devices, |device| device.recorded_ns);
        let causes: Vec<_> = devices.iter().map(DeviceTime::recorded_causes).collect();
        let causes = Cause::ALL.iter().map(|&cause| {
            let state = if cause.is_idle() { "idle" } else { "unknown" };
            (format!("{state}: {}", cause.label()), sum(&causes, |causes| causes[cause]))
        });
        let busy = ("busy".into(), sum(devices, |device| device.busy_ns));
        for (state, ns) in largest(causes.chain([busy]).collect(), whole, rows) {
            table.row([std::mem::take(&mut name), state, duration(ns), percent(ns, whole)]);
        }
    }
    table
}

pub(super) fn critical_path(report: &Report, rows: usize) -> Table {
    let headings = ["part", "time", "share"];
    let Some(path) = &report.explanation.critical_path else { return Table::new("", &headings) };
    let commands =
        path.commands.iter().map(|it| (format!("{} ×{}", it.name, count(it.count)), it.total_ns));
    let causes = path.causes.ranked().into_iter().map(|it| (format!("({})", it.0.label()), it.1));
    let parts = largest(commands.chain(causes).collect(), path.total_ns, rows);
    let title =
        format!("The critical path, {} to the end of the last command", duration(path.total_ns));
    Table::new(title, &headings)
        .rows(parts, usize::MAX, |(part, ns)| [part, duration(ns), percent(ns, path.total_ns)])
}

pub(super) fn blocking(report: &Report, rows: usize) -> Table {
    let calls = &report.explanation.blocking;
    let has_unknown = calls.iter().any(|call| call.split.unknown_ns > 0);
    let headings = ["call", "count", "total", "for earlier work", "own work", "unknown"];
    Table::new("Blocking calls", &headings).rows(calls, rows, |call| {
        let split = call.split;
        let [total, waiting, own] =
            [split.total_ns(), split.waiting_ns, split.own_ns].map(duration);
        let unknown = only_if(has_unknown, duration(split.unknown_ns));
        [call.name.into(), count(call.count), total, waiting, own, unknown]
    })
}

pub(super) fn overlap(report: &Report, rows: usize) -> Table {
    let sums = groups(report).into_iter().map(|(name, devices)| {
        let kernels = sum(devices, |device| device.overlap.kernel_ns);
        let transfers = sum(devices, |device| device.overlap.transfer_ns);
        (name, kernels, transfers, sum(devices, |device| device.overlap.both_ns))
    });
    // Two sampled commands seldom meet, however much all of them overlap.
    let sums = sums.filter(|it| it.1 > 0 && it.2 > 0 && !report.sampled);
    let headings = ["device", "kernels", "transfers", "both at once", "of transfers"];
    Table::new("Overlap of transfers and kernels", &headings).rows(sums, rows, |it| {
        [it.0, duration(it.1), duration(it.2), duration(it.3), percent(it.3, it.2)]
    })
}
