//! Zooming, panning, folding, splitting and marking.

use clscope_analysis::{HostTime, Span};

use super::Step;
use crate::draw::text::scrolled;
use crate::layout::Areas;
use crate::rows::Key;
use crate::state::{Mark, State};
use crate::window::Window;

const ZOOM: f64 = 1.6;
/// In windows.
const PAN: f64 = 0.2;
/// A fitted span takes the window but for a margin.
const FITTED: f64 = 1.25;

/// Keeps the playhead or the selection in its column, if one is in view.
pub fn zoom(state: &mut State, step: Step) {
    let window = state.window;
    let focus = state.playhead.map(|playhead| Span::at(playhead.time)).or(state.focus());
    let anchor = match focus.filter(|focus| focus.meets(window)) {
        Some(focus) => focus.clip(window).middle(),
        None if state.live && state.at_end => window.end,
        None if step == Step::On => worth_seeing(state),
        None => window.middle(),
    };
    state.window = window.scaled(ZOOM.powi(-step.sign() as i32), anchor);
}

/// The middle of the window or, where nothing is near it, the nearest thing in view. So zooming in
/// does not end on an empty screen.
fn worth_seeing(state: &State) -> HostTime {
    let (data, window, middle) = (&state.data, state.window, state.window.middle());
    let rows = state.rows.iter().skip(state.top).take(state.size.height.into());
    let tracks = rows
        .filter(|row| !matches!(row.key, Key::Ranges(..)))
        .flat_map(|row| row.track.iter().chain(&row.summary));
    let spans = tracks.filter_map(|track| Some(data.span(track.nearest(data, middle)?)));
    match spans.filter(|span| span.meets(window)).min_by_key(|span| span.distance(middle)) {
        Some(span) if span.distance(middle) > window.duration() / 8 => span.clip(window).middle(),
        _ => middle,
    }
}

pub fn pan(state: &mut State, step: Step) {
    let by = (state.window.duration() as f64 * PAN) as i64;
    state.window = state.window.shifted(by * step.sign() as i64);
}

pub fn fit(state: &mut State) {
    match state.focus() {
        Some(focus) if focus.duration() == 0 => state.window = state.window.centred(focus.start),
        Some(focus) => state.window = focus.scaled(FITTED, focus.middle()),
        None => {
            let queues = state
                .data
                .trace
                .queues
                .iter()
                .filter(|queue| state.data.filter.has_queue(queue.id));
            let work = queues.filter_map(|queue| queue.span).reduce(Span::hull);
            state.window = work.map_or(state.data.run, |work| work.scaled(1.02, work.middle()));
        }
    }
}

pub fn whole_run(state: &mut State) {
    state.window = state.data.run;
}

pub fn follow_end(state: &mut State) {
    state.window = state.window.shifted(state.data.run.end - state.window.end);
    (state.selection, state.at_end) = (None, true);
}

/// Pans no more than it takes to show a span, or the start of one that is too long.
pub fn reveal(state: &mut State, span: Span) {
    let window = state.window;
    let margin = window.duration() as i64 / 10;
    if span.end - span.start > window.end - window.start - 2 * margin {
        if !span.meets(window.scaled(0.9, window.middle())) {
            state.window = window.shifted(span.start - window.start - margin);
        }
    } else if span.end > window.end {
        let is_far = span.start.since(window.end) > window.duration();
        state.window = if is_far {
            window.centred(span.middle())
        } else {
            window.shifted(span.end - window.end + margin)
        };
    } else if span.start < window.start {
        let is_far = window.start.since(span.end) > window.duration();
        state.window = if is_far {
            window.centred(span.middle())
        } else {
            window.shifted(span.start - window.start - margin)
        };
    }
}

/// Shows a span among its neighbours, at a size at which it can be made out.
pub fn frame(state: &mut State, span: Span) {
    let (columns, scale) = (state.scale().width(span), state.scale());
    if span.duration() > 0 && (columns < 4.0 || columns > scale.columns as f64) {
        state.window = span.scaled(4.0, span.middle());
    } else {
        reveal(state, span);
    }
}

pub fn reveal_row(state: &mut State) {
    if let Some(cursor) = state.cursor.filter(|_| state.is_on_timeline()) {
        state.top =
            scrolled(state.top, cursor, Areas::of(state).rows.height.into(), state.rows.len());
    }
}

/// Shows the cursor's row, and as many of those inside it as fit.
pub fn reveal_group(state: &mut State) {
    if let Some((cursor, row)) = state.cursor.zip(state.row()) {
        let inner = state.rows[cursor + 1..].iter().take_while(|it| it.depth > row.depth).count();
        let height = Areas::of(state).rows.height.into();
        state.top = scrolled(state.top, cursor + inner, height, state.rows.len());
    }
    reveal_row(state);
}

/// Folds the cursor's group or, from inside one, the group around it.
pub fn fold(state: &mut State) {
    let Some(row) = state.row() else { return state.say("Select a row first") };
    let around = || state.tree.groups_of(state.tree.place(row.key)?).next();
    let Some(key) = row.is_group.then_some(row.key).or_else(around) else { return };
    if !state.folded.remove(&key) {
        state.folded.insert(key);
    }
    state.cursor = state.rows.iter().position(|row| row.key == key);
    state.selection.take_if(|_| key.is_heading());
    state.arrange();
    reveal_group(state);
}

pub fn fold_all(state: &mut State) {
    let groups = state.tree.all().iter().map(|row| row.key);
    let is_one = state.data.trace.processes.len() == 1;
    let groups = groups.filter(|key| match key {
        Key::Process(_) => !is_one,
        key => matches!(key, Key::Device(_) | Key::Threads(_) | Key::Thread(_)),
    });
    let is_folded = state
        .rows
        .iter()
        .any(|row| row.is_folded && matches!(row.key, Key::Process(_) | Key::Device(_)));
    state.folded = if is_folded { Default::default() } else { groups.collect() };
    state.arrange();
    reveal_row(state);
}

pub fn split(state: &mut State) {
    let Some(queue) = state.queue().or_else(|| super::navigate::busiest_queue(state)) else {
        return;
    };
    if !state.split.remove(&queue) {
        state.split.insert(queue);
        state.folded.remove(&Key::Queue(queue));
    }
    state.grow_tree();
    state.arrange();
    reveal_group(state);
}

/// Marks the playhead or the selection or, with neither, all that is in view.
pub fn mark(state: &mut State) {
    let selected = state.selection.map(|item| state.data.span(item));
    let here = state.playhead.map(|playhead| Span::at(playhead.time)).or(selected);
    let (span, is_open) = match (state.mark.filter(|mark| mark.is_open), here) {
        (Some(mark), Some(here)) => (mark.span.hull(here), false),
        (None, Some(here)) => (here, true),
        (_, None) => (state.window, false),
    };
    state.mark = Some(Mark { span, is_open, has_focus: true });
    if is_open {
        state.say("Select the other end, and press m again");
    }
}
