//! The host's clocks.

use clscope_format::host::nanoseconds;
use clscope_format::{Record, Ticks};

#[derive(Clone, Copy)]
pub struct Clock {
    counter: bool,
}

impl Clock {
    /// Uses the cycle counter only where the kernel offers it as a clock. It withdraws one that
    /// it has caught drifting between cores.
    pub fn detect() -> Self {
        let sources = std::fs::read_to_string(
            "/sys/devices/system/clocksource/clocksource0/available_clocksource",
        );
        Self {
            counter: sources
                .is_ok_and(|sources| sources.split_whitespace().any(|source| source == "tsc")),
        }
    }

    #[inline(always)]
    pub fn now(self) -> Ticks {
        if self.counter {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: every x86-64 processor has the instruction.
            return Ticks(unsafe { std::arch::x86_64::_rdtsc() });
        }
        Ticks(raw_ns())
    }

    /// All clocks at one moment: the least disturbed of a few readings.
    pub fn anchor(self) -> Record<'static> {
        let read = |_| {
            let (before, raw_ns, after) = (self.now().0, raw_ns(), self.now().0);
            let width = after.wrapping_sub(before);
            let ticks = if self.counter { before + width / 2 } else { raw_ns };
            (width, ticks, raw_ns, nanoseconds(libc::CLOCK_REALTIME))
        };
        let (_, ticks, raw_ns, wall_ns) = (0..4).map(read).min().unwrap_or_default();
        Record::Clock { ticks: Ticks(ticks), raw_ns, wall_ns }
    }
}

#[cfg_attr(target_arch = "x86_64", cold)]
pub fn raw_ns() -> u64 {
    nanoseconds(libc::CLOCK_MONOTONIC_RAW)
}
