//! The account of a whole run, for `report` and the summary of `record`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use clscope_analysis::parallel::join;
use clscope_analysis::stats::{Estimate, QueueStats, unrecorded_ns};
use clscope_analysis::{DeviceId, QueueId, Selection, Trace};
use serde::Serialize;

use super::sweep::sweep;
use super::{Blocking, Cause, Causes, CriticalPath, Graph, Overlap};
use crate::is_big;

/// `busy_ns` and the times of `causes` add up to `total_ns`.
#[derive(Clone, Debug, Serialize)]
pub struct DeviceTime {
    #[serde(skip)]
    pub device: DeviceId,
    /// Such as `device#1`.
    pub id: String,
    /// As the driver gives it.
    pub name: String,
    /// The selected part of its process's life.
    pub total_ns: u64,
    /// That, without pauses and what a ring dropped: the time of which shares are given.
    pub recorded_ns: u64,
    /// The time in which at least one timed command ran, other than markers and barriers.
    pub busy_ns: u64,
    /// That, with the commands that sampling passed over.
    #[serde(skip)]
    pub estimate: Option<Estimate>,
    pub causes: Causes,
    pub overlap: Overlap,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Explanation {
    /// Each device that was given a command, once for each process.
    pub devices: Vec<DeviceTime>,
    pub blocking: Vec<Blocking>,
    pub critical_path: Option<CriticalPath>,
}

impl Explanation {
    /// A device counts as its selected queues. A filter by kernel does not make other kernels idle.
    pub fn of(trace: &Trace, selection: &Selection) -> Self {
        let graph = Graph::new(trace);
        let of_host =
            || (graph.critical_path(trace, selection, |_, _| {}), graph.blocking(trace, selection));
        let of_devices = || {
            let devices = queues_by_device(trace, selection).into_iter();
            devices
                .map(|(device, queues)| DeviceTime::of(trace, &graph, selection, device, &queues))
                .collect()
        };
        let ((critical_path, blocking), devices) = join(is_big(trace), of_host, of_devices);
        Self { devices, blocking, critical_path }
    }

    /// Takes in the account of another trace, such as another rank's. The longer path is kept.
    pub fn merge(&mut self, other: Self) {
        self.devices.extend(other.devices);
        for row in other.blocking {
            match self.blocking.iter_mut().find(|own| own.name == row.name) {
                Some(own) => own.add(row.count, row.split),
                None => self.blocking.push(row),
            }
        }
        self.blocking.sort_by_key(|row| Reverse(row.split.total_ns()));
        let paths = self.critical_path.take().into_iter().chain(other.critical_path);
        self.critical_path = paths.max_by_key(|path| path.total_ns);
    }
}

/// The selected queues that were given a command.
pub(crate) fn queues_by_device(
    trace: &Trace,
    selection: &Selection,
) -> BTreeMap<DeviceId, Vec<QueueId>> {
    let mut devices = BTreeMap::<_, Vec<_>>::new();
    for queue in
        trace.queues.iter().filter(|it| selection.has_queue(it.id) && !it.commands().is_empty())
    {
        devices.entry(queue.device).or_default().push(queue.id);
    }
    devices
}

impl DeviceTime {
    /// With `busy_ns`, these add up to `recorded_ns`.
    pub fn recorded_causes(&self) -> Causes {
        let mut causes = Causes::default();
        for &cause in Cause::ALL {
            let left_out =
                if cause == Cause::Unrecorded { self.total_ns - self.recorded_ns } else { 0 };
            causes.add(cause, self.causes[cause] - left_out);
        }
        causes
    }

    fn of(
        trace: &Trace,
        graph: &Graph,
        selection: &Selection,
        device: DeviceId,
        queues: &[QueueId],
    ) -> Self {
        let process = &trace[trace[queues[0]].process];
        let window = process.span.clip(selection.span);
        let (busy_ns, overlap, causes) =
            sweep((trace, graph), process, queues, window, Causes::default());
        let unseen = |queue: &QueueId| {
            let stats = QueueStats::of(trace, selection, &trace[*queue]);
            stats.estimate.map(|all| Estimate {
                ns: all.ns.saturating_sub(stats.busy_ns.unwrap_or(0)),
                ..all
            })
        };
        let sampled = process.settings.sample.map_or(&[][..], |_| queues);
        let estimate = sampled.iter().filter_map(unseen).reduce(Estimate::plus);
        let estimate =
            estimate.map(|it| Estimate { ns: busy_ns + it.ns.min(causes[Cause::Untimed]), ..it });
        // A command may run on into a pause, and that time is recorded after all.
        let pauses = queues.iter().map(|queue| unrecorded_ns(trace, &trace[*queue], window));
        let left_out = pauses.fold(causes[Cause::Unrecorded], u64::min);
        let total_ns = window.duration();
        let recorded_ns = total_ns.saturating_sub(left_out);
        trace.trim();
        let (id, name) = (trace[device].object.to_string(), trace[device].name.clone());
        Self { device, id, name, total_ns, recorded_ns, busy_ns, estimate, causes, overlap }
    }
}
