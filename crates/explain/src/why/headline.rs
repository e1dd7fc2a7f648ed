//! The answer in two or three lines.

use std::cmp::Reverse;

use clscope_analysis::stats::{CommandStats, Estimate};
use clscope_analysis::text::{duration, percent, plural, safe};

use super::{Causes, DeviceTime, Explanation};

/// Causes are named until they explain this share of the rest, in percent, or are this many.
const ENOUGH: u64 = 85;
const MAX_CAUSES: usize = 3;
const MAX_DEVICES: usize = 4;

/// The devices of one name, over all processes.
#[derive(Default)]
struct Group<'a> {
    devices: Vec<&'a DeviceTime>,
    recorded_ns: u64,
    busy: Option<Estimate>,
    causes: Causes,
}

impl Explanation {
    /// How busy each device was, the largest causes of the rest, and the kernel to look at first.
    /// The lines are safe for a terminal. There are none where no command was enqueued.
    pub fn headline(&self, stats: &CommandStats) -> Vec<String> {
        let mut groups: Vec<Group> = Vec::new();
        // A few devices of one name are told apart, and the ranks of a large job are summed.
        let is_crowd = self.devices.len() > MAX_DEVICES;
        for device in &self.devices {
            let same = groups.iter().position(|it| is_crowd && it.devices[0].name == device.name);
            let index = same.unwrap_or_else(|| {
                groups.push(Group::default());
                groups.len() - 1
            });
            groups[index].add(device);
        }
        groups.sort_by_key(|group| Reverse(group.busy.map(|busy| busy.ns)));
        let Some(first) = groups.first() else { return Vec::new() };

        let mut busy: Vec<_> = groups.iter().take(MAX_DEVICES).map(Group::busy).collect();
        if groups.len() > MAX_DEVICES {
            busy.push(format!(
                "and {}",
                plural((groups.len() - MAX_DEVICES) as u64, "other device")
            ));
        }
        let rest = first.rest().map(|rest| match groups.len() {
            1 => format!("The rest: {rest}."),
            _ => format!("The rest of {}: {rest}.", first.title()),
        });
        [Some(busy.join("; ") + "."), rest, first_kernel(stats)].into_iter().flatten().collect()
    }
}

impl<'a> Group<'a> {
    fn add(&mut self, device: &'a DeviceTime) {
        self.devices.push(device);
        self.recorded_ns = self.recorded_ns.saturating_add(device.recorded_ns);
        let busy = device.estimate.unwrap_or(Estimate::exact(device.busy_ns));
        self.busy = Some(self.busy.map_or(busy, |sum| sum.plus(busy)));
        self.causes.merge(&device.recorded_causes());
    }

    fn title(&self) -> String {
        match self.devices[..] {
            [device] => device.id.clone(),
            _ => plural(self.devices.len() as u64, "device"),
        }
    }

    fn busy(&self) -> String {
        let subject = format!("{} ({})", self.title(), safe(&self.devices[0].name));
        let (was, each) =
            if self.devices.len() == 1 { ("was", "") } else { ("were", " on average") };
        let whole = duration(self.recorded_ns / self.devices.len() as u64);
        let is_part = self.devices.iter().any(|device| device.recorded_ns < device.total_ns);
        let whole = if is_part { format!("the recorded {whole}") } else { whole };
        let busy = self.busy.unwrap_or_default();
        let share = percent(busy.ns, self.recorded_ns);
        if self.devices.iter().any(|device| device.estimate.is_some()) {
            let error = busy.error_ns.map(|ns| format!(" ± {}", percent(ns, self.recorded_ns)));
            format!(
                "{subject} {was} busy an estimated {share}{} of {whole}{each}",
                error.unwrap_or_default()
            )
        } else if busy.ns == 0 && self.causes.unknown() > 0 {
            format!("{subject}: no timed command in {whole}, so the busy time is unknown")
        } else {
            // Less than the line can show is not worth a word.
            let bound =
                if self.causes.unknown() > self.recorded_ns / 1000 { "at least " } else { "" };
            format!("{subject} {was} busy {bound}{share} of {whole}{each}")
        }
    }

    fn rest(&self) -> Option<String> {
        let (mut named, mut parts) = (0u64, Vec::new());
        for (cause, ns) in self.causes.ranked().into_iter().take(MAX_CAUSES) {
            if named > self.causes.total() / 100 * ENOUGH {
                break;
            }
            named = named.saturating_add(ns);
            parts.push(format!("{} ({})", cause.phrase(), percent(ns, self.recorded_ns)));
        }
        (!parts.is_empty()).then(|| parts.join(", "))
    }
}

fn first_kernel(stats: &CommandStats) -> Option<String> {
    let kernel = stats.kernels.first().filter(|kernel| kernel.runs.weight() > 0)?;
    let (ns, runs) = (kernel.runs.weight(), plural(kernel.runs.count, "run"));
    let all = stats.kernels.iter().map(|kernel| kernel.runs.weight()).fold(0, u64::saturating_add);
    let transfers =
        stats.transfers.iter().map(|kind| kind.runs.weight()).fold(0, u64::saturating_add);
    let about = if kernel.runs.estimate().is_some() { "an estimated " } else { "" };
    let aside = match transfers > all {
        true => format!(" Transfers took longer than all kernels: {}.", duration(transfers)),
        false => String::new(),
    };
    let (name, time, share) = (&kernel.display_name, duration(ns), percent(ns, all));
    Some(format!(
        "Look first at kernel {name}: {about}{time} in {runs}, {share} of all kernel time.{aside}"
    ))
}
