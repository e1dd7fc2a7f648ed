//! The sentences with which a comparison opens.

use clscope_analysis::text::{duration, plural};

use super::Diff;
use super::noise::handicap;
use super::row::Row;

/// A smaller change of a total is called none.
const NEGLIGIBLE: f64 = 0.03;
/// A handicap from other programs that is worth a mention.
const UNEVEN_LOAD: f64 = 1.1;

/// A total on both sides, and the part of its change that is not noise.
#[derive(Clone, Copy)]
struct Change {
    a: u64,
    b: u64,
    real_ns: i64,
}

impl Change {
    /// B's total is built up from the rows, which know whether it is scaled.
    fn new<'a>(
        a: Option<u64>,
        b: Option<u64>,
        rows: impl Iterator<Item = &'a Row> + Clone,
    ) -> Option<Self> {
        let changes = rows.filter_map(|row| Some((row.change_ns?, row.really_changed())));
        let all = changes.clone().fold(0, |sum: i64, (ns, _)| sum.saturating_add(ns));
        let real_ns = changes
            .filter(|(_, is_real)| *is_real)
            .fold(0, |sum: i64, (ns, _)| sum.saturating_add(ns));
        a.zip(b).map(|(a, _)| Self { a, b: a.saturating_add_signed(all), real_ns })
    }

    fn plus(self, other: Self) -> Self {
        let real_ns = self.real_ns.saturating_add(other.real_ns);
        Self { a: self.a.saturating_add(other.a), b: self.b.saturating_add(other.b), real_ns }
    }

    /// The side that took less, unless the difference is mostly noise.
    fn winner(self) -> Option<&'static str> {
        let (real, all) = (self.real_ns as f64, self.b as f64 - self.a as f64);
        let is_clear = all.abs() > NEGLIGIBLE * self.a.max(self.b) as f64 && real / all > 0.5;
        is_clear.then_some(if self.b < self.a { "B" } else { "A" })
    }

    fn times(self) -> String {
        format!("{} -> {}", duration(self.a), duration(self.b))
    }

    fn in_words(self) -> String {
        let (less, more) = (self.a.min(self.b), self.a.max(self.b));
        let direction = if self.b < self.a { "faster" } else { "slower" };
        match self.winner() {
            None => format!("{}, within the noise", self.times()),
            Some(_) if less == 0 => self.times(),
            Some(_) => {
                format!("{}, {} {direction}", self.times(), factor(more as f64 / less as f64))
            }
        }
    }
}

/// `0.0082x`, `1.25x`, `312x`.
pub fn factor(ratio: f64) -> String {
    let decimals = match ratio {
        ..0.01 => 4,
        ..0.1 => 3,
        ..10.0 => 2,
        ..100.0 => 1,
        _ => 0,
    };
    format!("{ratio:.decimals$}x")
}

pub fn sentences(diff: &Diff) -> Vec<String> {
    let kernels =
        Change::new(diff.a.kernel_ns, diff.b.kernel_ns, diff.kernels.iter().chain(&diff.others));
    let transfers = Change::new(diff.a.transfer_ns, diff.b.transfer_ns, diff.transfers.iter());
    let mut sentences = match (kernels, transfers) {
        (Some(kernels), Some(transfers)) => on_device(kernels, transfers),
        (Some(kernels), None) => {
            vec![format!("Kernels: {}. Transfers have no times.", kernels.in_words())]
        }
        (None, _) => vec!["The kernels cannot be compared: a side has no device times.".into()],
    };
    if let Some(repeats) = diff.repeats {
        let (side, times) = if repeats > 1.0 { ("B", repeats) } else { ("A", 1.0 / repeats) };
        let opening = format!(
            "{side} ran the same launches {} as often, so B's totals are scaled to A's counts.",
            factor(times)
        );
        sentences.insert(0, opening);
    }
    let is_shared = |kernel: &Row| kernel.sides.iter().all(|runs| runs.count > 0);
    if !diff.kernels.is_empty() && !diff.kernels.iter().any(is_shared) {
        sentences.insert(0, "The two runs have no kernel in common.".into());
    }
    let run = Change { a: diff.a.run_ns, b: diff.b.run_ns, real_ns: 0 };
    sentences.push(format!("Whole run as recorded, with the host's time: {}.", run.times()));
    let uneven = handicap(diff.a.other_load, diff.b.other_load).ln().abs() > UNEVEN_LOAD.ln();
    for (place, (side, totals)) in [("A", &diff.a), ("B", &diff.b)].into_iter().enumerate() {
        if let Some(load) = totals.other_load.filter(|_| uneven) {
            sentences.push(format!(
                "Other programs took {:.0}% of the processor during {side}.",
                100.0 * load
            ));
        }
        let rows = diff.kernels.iter().chain(&diff.transfers).chain(&diff.others);
        let unknown = rows.map(|row| &row.sides[place]).filter(|runs| runs.estimate().is_none());
        if let untimed @ 1.. = unknown.map(|runs| runs.count - runs.timed()).sum() {
            let commands = plural(untimed, "command");
            sentences
                .push(format!("{side} has {commands} without times, so its totals may be off."));
        }
        let caveats = [
            (
                !totals.complete,
                "ended abruptly or is damaged, so its counts and totals may be short",
            ),
            (
                totals.partial,
                "recorded only a part of its run, and its counts and totals cover that part",
            ),
            (totals.sampled, "was sampled, so its totals are estimates"),
        ];
        let caveats = caveats.into_iter().filter(|(holds, _)| *holds);
        sentences.extend(caveats.map(|(_, caveat)| format!("{side} {caveat}.")));
    }
    sentences
}

fn on_device(kernels: Change, transfers: Change) -> Vec<String> {
    let both = kernels.plus(transfers);
    let (sum, overall) = (both.in_words(), both.winner());
    let opening = match (kernels.winner(), overall) {
        _ if both.a == 0 && both.b == 0 => {
            return vec!["Neither side ran a kernel or a transfer.".into()];
        }
        (Some(faster), Some(winner)) if faster != winner => {
            format!("{faster} has the faster kernels, but loses overall to its transfers: {sum}.")
        }
        (Some(faster), None) if transfers.winner().is_some_and(|winner| winner != faster) => {
            format!("{faster} has the faster kernels, but its transfers take the gain back: {sum}.")
        }
        (_, Some("B")) => format!("B is faster in kernels and transfers together: {sum}."),
        (_, Some(_)) => format!("B is slower in kernels and transfers together: {sum}."),
        (_, None) => format!("No clear difference in kernels and transfers together: {sum}."),
    };
    let parts = [("Kernels", kernels), ("Transfers", transfers)].into_iter();
    let parts = parts.filter(|(_, change)| change.a.max(change.b) > 0);
    std::iter::once(opening)
        .chain(parts.map(|(name, change)| format!("{name}: {}.", change.in_words())))
        .collect()
}
