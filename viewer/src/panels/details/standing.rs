//! How the runs of one thing are spread, and where one of them stands.

use clscope_analysis::stats::{Durations, Estimate, Runs};
use clscope_analysis::text::{count, duration, percent};
use ratatui::style::Modifier;
use ratatui::text::{Line, Span};

use super::sheet::Sheet;
use crate::data::Item;
use crate::draw::rising;
use crate::questions::RunsOf;
use crate::state::State;
use crate::theme::{FAINT, Paint, STRONG};

const SPARK: usize = 12;

pub fn describe(state: &State, item: Item, ns: Option<u64>, sheet: &mut Sheet) {
    let Some((name, ns)) = state.data.name(item).zip(ns) else { return };
    let Some(runs) = state.ask(RunsOf(name, None)) else {
        return sheet.field("runs", Line::styled("…", FAINT));
    };
    if runs.durations.count() == 0 {
        // The filters leave this one out of the statistics.
        return;
    }
    let (all, paint) = (&runs.durations, state.data.paint(name));
    let Some(bins) = Bins::new(all, SPARK).filter(|_| all.count() > 1) else {
        return sheet.field("runs", "the only one timed");
    };
    let rank = match all.below(ns) {
        _ if all.min() == all.max() => "as long as each".into(),
        _ if Some(ns) == all.max() => "the slowest".into(),
        0 => "the fastest".into(),
        faster => format!("slower than {}%", faster * 100 / all.count()),
    };
    let own = bins.edges[1..].partition_point(|&edge| edge <= ns);
    let mut line: Line = bins
        .row(0, 1, paint)
        .enumerate()
        .map(
            |(bin, it)| {
                if bin == own { it.style(STRONG.add_modifier(Modifier::UNDERLINED)) } else { it }
            },
        )
        .collect();
    line.push_span(format!(
        " {rank} of {}, median {}",
        count(all.count()),
        duration(all.median().unwrap_or(0))
    ));
    sheet.field("runs", line);
}

/// A total, with its error bar where it is an estimate. It is `?` where nothing was timed.
pub fn total(runs: &Runs) -> String {
    match (runs.estimate(), runs.durations.total()) {
        (Some(estimate), _) => estimated(estimate),
        (None, Some(ns)) if runs.timed() < runs.count => format!("≥{}", duration(ns)),
        (None, ns) => ns.map_or("?".into(), duration),
    }
}

/// A share of the time of several kernels or transfers.
pub fn share(runs: &Runs, whole: u64) -> String {
    let share = percent(runs.weight(), whole);
    if runs.timed() < runs.count && !share.starts_with('<') { format!("≈{share}") } else { share }
}

fn estimated(estimate: Estimate) -> String {
    let error = estimate
        .error_ns
        .map(|error| format!("{:.0}%", (100.0 * error as f64 / estimate.ns.max(1) as f64).ceil()));
    format!("≈{} ±{}", duration(estimate.ns), error.as_deref().unwrap_or("?"))
}

pub fn histogram(all: &Durations, paint: Paint, height: usize, sheet: &mut Sheet) {
    const AXIS: usize = 8;
    let width = sheet.width().saturating_sub(AXIS + 1).min(96);
    // Few runs make wider bars, and not a row of needles.
    let bar = if all.count() < 200 {
        3
    } else if all.count() < 2_000 {
        2
    } else {
        1
    };
    let Some(bins) = Bins::new(all, width / bar) else { return };
    for level in (0..height).rev() {
        let label = if level + 1 == height { count(bins.tallest) } else { String::new() };
        let bars =
            bins.row(level, height, paint).map(|it| Span::styled(it.content.repeat(bar), it.style));
        sheet.line(
            [Span::styled(format!("{label:>AXIS$} "), FAINT)].into_iter().chain(bars).collect(),
        );
    }
    let mut axis = " ".repeat(AXIS + 1);
    let (last, step) = (bins.counts.len(), 12_usize.div_ceil(bar));
    for bin in (0..last).step_by(step).filter(|bin| (last - bin) * bar >= 9) {
        axis += &format!("{:1$}", format!("▏{}", duration(bins.edges[bin])), step * bar);
    }
    sheet.line(Line::styled(axis.trim_end().to_owned(), FAINT));
}

/// Evenly spaced on a logarithmic scale, so that one slow first run does not flatten the rest.
struct Bins {
    edges: Vec<u64>,
    counts: Vec<u64>,
    tallest: u64,
}

impl Bins {
    fn new(all: &Durations, bins: usize) -> Option<Self> {
        let (min, max) = (all.min().filter(|_| bins > 0)?, all.max()?);
        let (low, high) = (min.max(1) as f64, max as f64 + 1.0);
        let mut edges: Vec<_> = (0..=bins)
            .map(|at| (low * (high / low).powf(at as f64 / bins as f64)) as u64)
            .collect();
        (edges[0], edges[bins]) = (min, max.saturating_add(1));
        let counts: Vec<_> = edges
            .windows(2)
            .map(|bin| all.below(bin[1]).saturating_sub(all.below(bin[0])))
            .collect();
        Some(Self { tallest: counts.iter().copied().max()?, edges, counts })
    }

    /// One line of a chart that is `height` lines high, counted from below.
    fn row(
        &self,
        level: usize,
        height: usize,
        paint: Paint,
    ) -> impl Iterator<Item = Span<'static>> {
        self.counts.iter().map(move |&count| {
            let filled = count as f32 / self.tallest as f32 * height as f32 - level as f32;
            let is_blank = count == 0 || level > 0 && filled < 1.0 / 16.0;
            Span::styled(if is_blank { " " } else { rising(filled) }, paint.stroke())
        })
    }
}
