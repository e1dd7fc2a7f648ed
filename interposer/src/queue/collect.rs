//! Fetches the times of finished commands, and lets their events go. It never waits for a device.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use clscope_format::api::id;
use clscope_format::{DeviceTime, NoteKind, Record, Times};

use super::pending::Claim;
use super::{Queue, Reach};
use crate::objects::Scope;
use crate::shared::lock;
use crate::thread::{Mode, Restore, Thread};
use crate::{Word, cl};

/// A program that does not wait has its finished commands fetched once in this many.
const POLL_EVERY: u64 = 256;
/// Asking about a command can flush its queue. Any driver has flushed one that lies so far back.
const SURELY_FLUSHED: u64 = 1024;
/// The most commands that one poll fetches.
const POLL_BUDGET: usize = 512;
/// NVIDIA's driver takes five times as long over a query while its queue is busy. So devices other
/// than CPUs are polled only this often, until so many events are held that memory matters more.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
const MAX_BACKLOG: usize = 1 << 17;
/// How long a thread waits for another to write times that both have learned of. The limit only
/// matters if that thread is stuck in the driver, perhaps behind this one.
const PATIENCE: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Why {
    /// The program is about to learn that the commands are finished, so their times must be in the
    /// file first. `waited` if it learns that from the call that was recorded last.
    Finished { waited: bool },
    /// To let go of whatever has finished.
    Sweep,
    /// The same, but only for a moment.
    Poll,
}

/// Fetches the times of the commands in `reach`, and of all that those had waited for. Gives the
/// place at which it stopped.
#[inline(never)]
fn gather(scope: Scope, reach: Reach, why: Why) -> u64 {
    let mut collector =
        Collector { thread: scope.thread, batch: Vec::new(), implied: Vec::new(), fetched: 0 };
    let start = scope.session.clock.now();
    let stopped = collector.drain(reach, why);
    let implied_why =
        if let Why::Finished { .. } = why { why } else { Why::Finished { waited: false } };
    while let Some(reach) = collector.implied.pop() {
        collector.drain(reach, implied_why);
    }
    if collector.fetched > 0 {
        let ticks = scope.session.clock.now().0.saturating_sub(start.0);
        scope.thread.record(&scope.session.note(
            NoteKind::COLLECTED,
            [ticks, collector.fetched as u64],
            b"",
        ));
    }
    stopped
}

pub fn collect(scope: Scope, reach: Reach, why: Why) {
    gather(scope, reach, why);
}

/// After a command that the program did not wait for.
#[inline(always)]
pub fn poll_sometimes(scope: Scope, own: Reach) {
    if own.last.is_multiple_of(POLL_EVERY) {
        poll(scope, own.queue, own.last.saturating_sub(SURELY_FLUSHED));
    }
}

/// Looks at some of the commands that are flushed, or that lie at or before `old`.
fn poll(scope: Scope, queue: &'static Queue, old: u64) {
    let mut pending = lock(&queue.pending);
    if !queue.on_cpu && pending.len() < MAX_BACKLOG {
        let now = Instant::now();
        if now < *pending.last_poll.get_or_insert(now) + POLL_INTERVAL {
            return;
        }
        pending.last_poll = Some(now);
    }
    let reach = Reach { queue, first: pending.next_poll, last: pending.flushed.max(old) };
    drop(pending);
    let stopped = gather(scope, reach, Why::Poll);
    if !queue.in_order.load(Relaxed) {
        // Commands that stay blocked must not hide the later ones.
        lock(&queue.pending).next_poll = if stopped > reach.last { 0 } else { stopped };
    }
}

/// After clFlush. Only the commands of earlier flushes have had time to finish.
pub fn flushed(scope: Scope, reach: Reach) {
    poll(scope, reach.queue, 0);
    let mut pending = lock(&reach.queue.pending);
    pending.flushed = pending.flushed.max(reach.last);
}

/// Fetches what has finished while the device works on the rest, in time that the thread would
/// spend asleep. The last command is left for afterwards, where it bounds the device's clock.
///
/// It must not flush: after a clFlush, the clFinish of rusticl 22.3 waits for nothing.
pub fn before_finish(scope: Scope, reach: Reach) {
    const WORTHWHILE: usize = 8;
    if reach.queue.on_cpu && lock(&reach.queue.pending).len() >= WORTHWHILE {
        gather(scope, Reach { last: reach.last.saturating_sub(1), ..reach }, Why::Sweep);
    }
}

struct Collector {
    thread: &'static Thread,
    batch: Vec<Claim>,
    implied: Vec<Reach>,
    fetched: usize,
}

impl Collector {
    fn drain(&mut self, reach: Reach, why: Why) -> u64 {
        let (queue, known) = (reach.queue, matches!(why, Why::Finished { .. }));
        let in_order = queue.in_order.load(Relaxed);
        let (mut next, mut asked, mut deadline) = (reach.first, 0, None);
        loop {
            self.batch.clear();
            let in_turn = known && deadline.is_none_or(|deadline| Instant::now() < deadline);
            let mut pending = lock(&queue.pending);
            let blocked = pending.claim(next, reach.last, in_turn, &mut self.batch);
            let waited = why == Why::Finished { waited: true } && !pending.shared;
            if known && reach.first == 0 {
                pending.finished = pending.finished.max(reach.last);
            }
            drop(pending);

            match self.batch.last() {
                Some(last) => next = last.place + 1,
                None if blocked => {
                    deadline.get_or_insert_with(|| Instant::now() + PATIENCE);
                    std::thread::yield_now();
                    continue;
                }
                None => return reach.last + 1,
            }
            let all_finished = self.fetch(queue, known, in_order, waited);
            asked += self.batch.len();
            let is_spent = why == Why::Poll && asked >= POLL_BUDGET;
            if next > reach.last || !known && in_order && !all_finished || is_spent {
                return next;
            }
        }
    }

    /// Records and settles the batch, and tells whether all of it had finished.
    fn fetch(&mut self, queue: &Queue, known: bool, in_order: bool, waited: bool) -> bool {
        let (mut all_finished, mut last_finished) = (true, 0);
        let probing = Restore::set(&self.thread.mode, Mode::Probing);
        for claim in self.batch.iter_mut().filter(|claim| claim.event != 0) {
            let Some((status, stamps)) = times_of(queue, claim.event, known) else {
                all_finished = false;
                if in_order && !known {
                    break;
                }
                continue;
            };
            let times = Times {
                queue: queue.object.number,
                sequence: claim.sequence,
                status,
                waited,
                stamps,
            };
            self.thread.with_stream(|stream| {
                if !stream.try_write(|encoder, deltas| encoder.times(&times, deltas)) {
                    stream.record(&Record::Times(times));
                }
            });
            (claim.finished, last_finished) = (true, claim.place);
            self.fetched += 1;
        }
        drop(probing);
        for claim in self.batch.iter_mut().filter(|claim| claim.event == 0) {
            claim.finished = known || in_order && claim.place < last_finished;
        }
        lock(&queue.pending).settle(&self.batch, &mut self.implied);
        // Releasing can run the program's destructor callbacks, so it comes last.
        for claim in self.batch.iter().filter(|claim| claim.finished && claim.event != 0) {
            // SAFETY: the reference is ours, and settling has taken it off the list.
            unsafe { queue.driver.call(id::clReleaseEvent, &[claim.event]) };
        }
        all_finished
    }
}

/// The status and the stamps of a claimed command, once it has finished.
#[inline]
fn times_of(queue: &Queue, event: Word, known: bool) -> Option<(i32, [Option<DeviceTime>; 4])> {
    let ask = |function, name: u32, size: usize| {
        let mut value = 0u64;
        // SAFETY: we hold a reference to the event, and the output has room for `size` bytes.
        let error = unsafe {
            queue.driver.call(function, &[event, name as Word, size, &raw mut value as Word, 0])
        };
        (error == 0).then_some(value)
    };
    let stamp = |index: usize| {
        ask(id::clGetEventProfilingInfo, cl::PROFILING_STAMPS[index], size_of::<u64>())
            .map(DeviceTime)
    };
    let stamps = || [stamp(0), stamp(1), stamp(2), stamp(3)];
    // Only a complete command has times, so sound ones save asking for the status.
    if known
        && let sound @ [_, _, Some(start), Some(end)] = stamps()
        && start < end
    {
        return Some((cl::COMPLETE, sound));
    }
    match ask(id::clGetEventInfo, cl::EVENT_STATUS, size_of::<i32>())
        .map_or(cl::COMPLETE, |status| status as i32)
    {
        cl::COMPLETE => Some((cl::COMPLETE, stamps())),
        failed @ ..cl::COMPLETE => Some((failed, [None; 4])),
        _ => None,
    }
}

/// Lets go of each pending event as soon as it finishes, for a program that may never wait for it.
/// Callbacks cost far more than polling, so this is only for when objects are being released.
pub fn watch(scope: Scope, queue: &'static Queue) {
    unsafe extern "C" fn finished(_event: Word, _status: i32, reach: *mut Reach) {
        // SAFETY: the box below, passed back once.
        let reach = *unsafe { Box::from_raw(reach) };
        let thread = Thread::current();
        thread.aside(|session| {
            collect(
                Scope { session, thread, driver: reach.queue.driver },
                reach,
                Why::Finished { waited: false },
            )
        });
    }

    let everything = queue.everything();
    collect(scope, everything, Why::Sweep);
    loop {
        let mut batch = Vec::new();
        let mut pending = lock(&queue.pending);
        let first = pending.watched + 1;
        pending.claim(first, everything.last, false, &mut batch);
        let Some(last) = batch.last() else { return pending.shrink() };
        pending.watched = last.place;
        drop(pending);

        // A callback can fire at once, and must find its command unclaimed. So the events get a
        // reference more for the meantime.
        let events = || batch.iter().filter(|claim| claim.event != 0);
        // SAFETY: each event is alive, first by our claim and then by that reference.
        unsafe {
            events().for_each(|claim| _ = queue.driver.call(id::clRetainEvent, &[claim.event]));
            lock(&queue.pending).settle(&batch, &mut Vec::new());
            for claim in events() {
                let reach = Box::into_raw(Box::new(queue.through(claim.place)));
                let args = [
                    claim.event,
                    cl::COMPLETE as Word,
                    finished as *const () as Word,
                    reach as Word,
                ];
                queue.driver.call(id::clSetEventCallback, &args);
                queue.driver.call(id::clReleaseEvent, &[claim.event]);
            }
        }
    }
}
