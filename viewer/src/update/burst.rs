//! Zooming to a burst of work. On a fast device the work is a few thin lines in a long run.

use clscope_analysis::Span;

use super::Step;
use crate::data::Data;
use crate::state::State;
use crate::window::Window;

/// This many empty columns of the overview, a thousandth of the run, end a burst.
const QUIET: usize = 2;

/// From a wide view goes to the busiest burst in it, and from there to the next in time.
pub fn go(state: &mut State, step: Step) {
    let (all, window) = (bursts(&state.data), state.window);
    let is_small =
        |span: Span| span.meets(window) && fitted(span).duration() < window.duration() / 2;
    let busiest = all.iter().filter(|(span, _)| is_small(*span)).max_by(|a, b| a.1.total_cmp(&b.1));
    let is_fitted = all.iter().any(|(span, _)| fitted(*span).within(state.data.run) == window);
    let ahead = all.iter().map(|burst| burst.0).filter(|span| match step {
        Step::On => span.start > window.middle(),
        Step::Back => span.end < window.middle(),
    });
    let only = all.first().filter(|_| all.len() == 1).map(|burst| burst.0);
    match busiest
        .filter(|_| !is_fitted)
        .map(|burst| burst.0)
        .or_else(|| step.nearest(ahead))
        .or(only)
    {
        Some(span) => {
            state.window = fitted(span);
            let place = all.iter().position(|burst| burst.0 == span).unwrap_or(0);
            state.say(format!("Burst {} of {}", place + 1, all.len()));
        }
        None => state.say("There is no other burst of work that way"),
    }
}

fn fitted(burst: Span) -> Span {
    burst.scaled(1.1, burst.middle()).centred(burst.middle())
}

/// Each burst, from its first command to its last, and how busy it was.
fn bursts(data: &Data) -> Vec<(Span, f32)> {
    let (scale, columns) = (data.overview.scale, &data.overview.columns);
    let used: Vec<_> = (0..columns.len()).filter(|&x| !columns[x].is_empty()).collect();
    // The commands that sampling passed over fill the time between those that it timed.
    let is_sampled = data.trace.is_sampled();
    let is_quiet = |&x: &usize| !is_sampled || data.overview_unknown.columns[x].is_empty();
    let runs = used.chunk_by(|&a, &b| (a + 1..b).filter(is_quiet).count() < QUIET).map(|run| {
        let (first, last) = (run[0], run[run.len() - 1]);
        let start = scale.time(first as f64 + f64::from(columns[first].from));
        let end = scale.time(last as f64 + f64::from(columns[last].to));
        (Span::new(start, end), run.iter().map(|&x| columns[x].busy).sum())
    });
    runs.collect()
}
