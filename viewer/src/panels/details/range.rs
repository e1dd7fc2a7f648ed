//! The statistics of a marked or annotated range, and single moments.

use clscope_analysis::Span;
use clscope_analysis::stats::{Estimate, QueueStats};
use clscope_analysis::text::{duration, percent, plural};

use super::sheet::{Sheet, moment, when};
use super::{gap, standing, summary};
use crate::data::{Item, Name};
use crate::questions::{Busy, CausesOf, TotalsOf};
use crate::state::State;
use crate::theme::FAINT;

/// How many queues are named.
const QUEUES: usize = 6;

pub fn marked(state: &State, span: Span, sheet: &mut Sheet) {
    sheet.title(
        "Marked range",
        format!(
            ", {} from {} to {}",
            duration(span.duration()),
            moment(span.start),
            moment(span.end)
        ),
    );
    statistics(state, span, sheet);
}

pub fn annotation(state: &State, item: Item, sheet: &mut Sheet) {
    let (data, span) = (&state.data, state.data.span(item));
    match item {
        Item::Range(index) => {
            let range = &data.trace.ranges[index as usize];
            let open = if range.closed { "" } else { ", never closed" };
            sheet.title_of(
                data,
                Name::Range(index),
                format!(" on {}, {}{open}", data.thread(range.thread).title, when(span)),
            );
            standing::describe(state, item, Some(span.duration()), sheet);
            statistics(state, span, sheet);
        }
        Item::Reading(counter, time) => {
            let counter = &data.counters[counter];
            sheet.title(&counter.name, format!(" at {}", moment(time)));
            sheet.field(
                "value",
                counter.curve.value(time).map_or("unknown".into(), |value| counter.spell(value)),
            );
            sheet.field("peak", counter.spell(counter.curve.peak()));
        }
        _ => sheet.title(data.title(item), format!(" marked at {}", moment(span.start))),
    }
}

fn statistics(state: &State, span: Span, sheet: &mut Sheet) {
    let trace = &state.data.trace;
    let (Some(totals), Some(queues)) = (state.ask(TotalsOf(span)), state.ask(Busy::InMark(span)))
    else {
        return sheet.working();
    };
    let mut used: Vec<_> = queues
        .iter()
        .filter(|it| it.commands > 0 && state.data.filter.has_queue(it.queue))
        .collect();
    used.sort_by_key(|stats| std::cmp::Reverse(stats.busy()));
    let commands = used.iter().map(|stats| stats.commands).sum();
    sheet.list("holds", [plural(commands, "command"), plural(totals.calls, "call")]);
    let busy = |stats: &&QueueStats| format!("{} {}", trace[stats.queue].object, busy_share(stats));
    sheet.list("busy", used.iter().take(QUEUES).map(busy));
    summary::ranking(state, &totals.commands, sheet);

    sheet.side();
    let queue = state.queue().or(used.first().map(|stats| stats.queue));
    if let Some((queue, causes)) =
        queue.and_then(|queue| Some((queue, state.ask(CausesOf(queue, span))?)))
        && !causes.is_empty()
    {
        sheet.paragraph(format!("When {} ran no timed command:", trace[queue].object), FAINT);
        gap::list(state, &causes, span, sheet);
    }
}

fn busy_share(stats: &QueueStats) -> String {
    let share = |ns| percent(ns, stats.recorded_ns);
    let whose =
        if stats.recorded_ns < stats.span.duration() { " of the recorded time" } else { "" };
    match (stats.estimate, stats.busy_ns) {
        (Some(Estimate { ns, error_ns }), _) => {
            format!("≈{} ± {}{whose}", share(ns), error_ns.map_or("?".into(), share))
        }
        (None, Some(ns)) if stats.untimed.is_empty() => format!("{}{whose}", share(ns)),
        (None, Some(ns)) => format!("≥{}{whose}", share(ns)),
        (None, None) => "unknown".into(),
    }
}
