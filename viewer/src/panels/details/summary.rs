//! The pane while nothing is selected: what the run comes to.

use std::cmp::Reverse;

use clscope_analysis::stats::CommandStats;
use clscope_analysis::text::{count, plural};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::sheet::{Sheet, swatch};
use super::{heading, standing};
use crate::data::groups;
use crate::draw::meter;
use crate::draw::text::fit;
use crate::questions::{Headline, Search};
use crate::state::State;
use crate::theme::{ACCENT, FAINT, PLAIN, WARNING};

const METER: usize = 10;
const RANKED: usize = 40;
const WARNINGS: usize = 3;

pub fn describe(state: &State, sheet: &mut Sheet) {
    let trace = &state.data.trace;
    let commands: usize = trace.queues.iter().map(|queue| queue.commands().len()).sum();
    let calls = (state.data.size() - commands) as u64;
    sheet.title(
        "Run",
        format!(" of {} and {}", plural(commands as u64, "command"), plural(calls, "call")),
    );
    if state.highlight == Some(Search::CriticalPath) {
        let legend = "In colour: the critical path, which decided when the last command ended.";
        sheet.paragraph(legend, ACCENT);
    }
    if state.data.filter.is_void(trace) {
        return sheet.paragraph("Nothing in the trace matches the filters.", WARNING);
    }
    let endings = trace
        .processes
        .iter()
        .filter_map(|it| Some(format!("{} {}", it.title(), heading::trouble(it)?)));
    let mut warnings = trace.problems.iter().map(ToString::to_string).chain(endings);
    warnings.by_ref().take(WARNINGS).for_each(|warning| sheet.paragraph(warning, WARNING));
    if let more @ 1.. = warnings.count() {
        sheet.paragraph(format!("… and {} more: see clscope report", count(more as u64)), WARNING);
    }
    if !state.explains {
        return sheet.paragraph("Press 2 for the kernels by time, g for the longest gap and its cause, or 5 for findings.", FAINT);
    }
    let Some(headline) = state.ask_or_earlier(Headline) else { return sheet.working() };
    headline.iter().for_each(|line| sheet.paragraph(line, PLAIN));
    sheet.side();
    if let Some(stats) = state.data.whole_stats.get() {
        // Or a kernel would seem to have two shares: the headline gives that of kernels alone.
        if !stats.kernels.is_empty() && groups(stats).count() > stats.kernels.len() {
            sheet.paragraph("Of the time of all commands:", FAINT);
        }
        ranking(state, stats, sheet);
    }
}

/// Kernels and transfers by their time. It is the key to the colours, too.
pub fn ranking(state: &State, stats: &CommandStats, sheet: &mut Sheet) {
    let mut all: Vec<_> = groups(stats).collect();
    all.sort_by_key(|(_, runs)| Reverse(runs.weight()));
    let whole = all.iter().map(|(_, runs)| runs.weight()).fold(0, u64::saturating_add);
    all.truncate(RANKED);
    let widest = all.iter().map(|(name, _)| state.data.spell(*name).width()).max().unwrap_or(0);
    let totals = all.iter().map(|(_, runs)| standing::total(runs).width()).max().unwrap_or(0);
    let room = widest.min(sheet.width().saturating_sub(METER + totals + 22));
    for (name, runs) in all {
        let spelled = fit(&state.data.spell(name), room).into_owned();
        let is_timed = runs.timed() > 0;
        let bar = if is_timed {
            meter(runs.weight() as f64 / whole.max(1) as f64 * METER as f64)
        } else {
            String::new()
        };
        let share = if is_timed { standing::share(runs, whole) } else { String::new() };
        sheet.line(Line::from(vec![
            swatch(&state.data, name),
            format!(
                "{spelled}{} {:>totals$} {share:>7} ",
                " ".repeat(room - spelled.width().min(room)),
                standing::total(runs)
            )
            .into(),
            Span::styled(format!("{bar:METER$}"), state.data.paint(name).stroke()),
            Span::styled(format!(" ×{}", count(runs.count)), FAINT),
        ]));
    }
}
