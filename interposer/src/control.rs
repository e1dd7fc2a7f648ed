//! Whether calls are being recorded just now, and the clock anchors that fall due meanwhile.
//!
//! The library has no thread of its own. Each call compares two words, and the first to find one
//! changed does the work.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use clscope_format::{Note, NoteKind, Record, Ticks};

use crate::config::Config;
use crate::os::clock::{Clock, raw_ns};
use crate::session::Session;
use crate::shared::lock;
use crate::store::Part;

pub struct Control {
    due: AtomicU64,
    pause: &'static AtomicU32,
    seen_pause: AtomicU32,
    recording: AtomicBool,
    broken: AtomicBool,
    /// What `--delay` and `--duration` leave, in nanoseconds of the raw clock.
    window: Range<u64>,
    started: Ticks,
    next_anchor: Mutex<Ticks>,
}

impl Control {
    pub fn new(config: &Config, clock: Clock, pause: &'static AtomicU32) -> Self {
        let settings = &config.settings;
        let start = config
            .epoch_ns
            .saturating_add(settings.delay.map_or(0, |delay| delay.as_nanos() as u64));
        let end = start.saturating_add(
            settings.duration.map_or(u64::MAX, |duration| duration.as_nanos() as u64),
        );
        Self {
            due: AtomicU64::new(0),
            pause,
            seen_pause: AtomicU32::new(0),
            recording: AtomicBool::new(true),
            broken: AtomicBool::new(false),
            window: settings.delay.map_or(0, |_| start)..end,
            started: clock.now(),
            next_anchor: Mutex::default(),
        }
    }

    /// Whether to record what starts at `now`.
    pub fn is_recording(&self, session: &Session, now: Ticks) -> bool {
        if !self.is_current(now) {
            self.update(session, now);
        }
        self.recording.load(Relaxed)
    }

    /// As `is_recording`, but false also where that has work to do.
    #[inline(always)]
    pub fn goes_on_recording(&self, now: Ticks) -> bool {
        self.is_current(now) && self.recording.load(Relaxed)
    }

    #[inline(always)]
    fn is_current(&self, now: Ticks) -> bool {
        now.0 < self.due.load(Relaxed) && self.pause.load(Relaxed) == self.seen_pause.load(Relaxed)
    }

    pub fn set_paused(&self, session: &Session, paused: bool) {
        self.pause.store(paused.into(), Relaxed);
        self.update(session, session.clock.now());
    }

    /// Stops for good, after a bug of ours. The record that was being written counts as lost.
    pub fn give_up(&self, part: &Part) {
        self.broken.store(true, Relaxed);
        self.recording.store(false, Relaxed);
        part.count_lost();
    }

    #[cold]
    fn update(&self, session: &Session, now: Ticks) {
        let mut next_anchor = lock(&self.next_anchor);
        if now >= *next_anchor {
            session.record(&session.clock.anchor());
            // The counter keeps a steady rate against the raw clock, so anchors can thin out.
            *next_anchor = Ticks(now.0 + now.0.saturating_sub(self.started.0) / 2);
        }
        let (pause, time) = (self.pause.load(Relaxed), raw_ns());
        let recording = pause == 0 && self.window.contains(&time) && !self.broken.load(Relaxed);
        if self.recording.swap(recording, Relaxed) != recording {
            let kind = if recording { NoteKind::RESUMED } else { NoteKind::PAUSED };
            session.record(&Record::Note(Note { kind, at: now, values: [0; 2], text: b"" }));
        }
        self.seen_pause.store(pause, Relaxed);
        // No counter ticks less than once in two nanoseconds, so this is never late.
        let edge = [self.window.start, self.window.end].into_iter().find(|edge| *edge > time);
        let edge = edge.map_or(u64::MAX, |edge| now.0.saturating_add((edge - time) / 2));
        self.due.store(edge.min(next_anchor.0), Relaxed);
    }
}
