//! Moving the selection along a row and between rows.

use clscope_analysis::{HostTime, QueueId};

use super::{Step, view};
use crate::data::Item;
use crate::layout::Areas;
use crate::rows::Key;
use crate::state::State;
use crate::window::Window;

/// A gap is a stop on the way along a queue if it is this many columns wide.
const WIDE_GAP: f64 = 1.5;

/// Selects an item wherever it is, and unfolds what hides it.
pub fn select(state: &mut State, item: Item) {
    if state.row().is_none_or(|row| !row.has(&state.data, item)) {
        let Some(place) = state.tree.home(&state.data, item) else {
            return state.say(format!("The filters hide {}", state.data.title(item)));
        };
        for key in state.tree.groups_of(place) {
            state.folded.remove(&key);
        }
        state.selection = Some(item);
        state.arrange();
    }
    let span = state.data.span(item);
    set(state, Some(item));
    view::reveal(state, span);
    state.anchor = span.clip(state.window).middle();
    view::reveal_row(state);
}

/// Sets the selection, of the cursor's row.
pub fn set(state: &mut State, item: Option<Item>) {
    state.selection = item;
    if item.is_none_or(|item| !state.siblings.contains(&item)) {
        state.siblings.clear();
    }
    if let Some(mark) = &mut state.mark {
        mark.has_focus = false;
    }
    if let Some(playhead) = &mut state.playhead {
        playhead.has_focus = item.is_none();
    }
}

pub fn along(state: &mut State, step: Step) {
    let Some(row) = state.row() else { return begin(state) };
    if row.key.is_heading() {
        if row.is_folded == (step == Step::On) {
            view::fold(state);
        }
        return;
    }
    let from = state.selection.filter(|&item| state.data.span(item).meets(state.window));
    let next = match from {
        Some(item) => neighbour(state, item, step),
        None => at(state, state.window.middle(), u64::MAX),
    };
    if let Some(item) = next {
        select(state, item);
    }
}

fn neighbour(state: &State, item: Item, step: Step) -> Option<Item> {
    let (data, row) = (&state.data, state.row()?);
    let span = data.span(item);
    if let Item::Reading(counter, time) = item {
        let times = data.counters[counter].curve.times();
        let place = match step {
            Step::Back => times.partition_point(|&at| at < time).checked_sub(1)?,
            Step::On => times.partition_point(|&at| at <= time),
        };
        return Some(Item::Reading(counter, *times.get(place)?));
    }
    let is_gap = matches!(item, Item::Gap(..));
    if let Key::Queue(queue) = row.key
        && let Some(gap) =
            data.gap_at(queue, if step == Step::On { span.end } else { span.start + -1 })
        && !is_gap
        && state.scale().width(gap) >= WIDE_GAP
    {
        return Some(Item::Gap(queue, gap));
    }
    row.track.as_ref()?.beside(data, span.start, item, step)
}

/// What the cursor's row has at a time, or no further from it than `reach`.
pub fn at(state: &State, time: HostTime, reach: u64) -> Option<Item> {
    let (data, row, scale) = (&state.data, state.row()?, state.scale());
    if let Key::Counter(counter) = row.key {
        return Some(Item::Reading(counter, time));
    }
    let nearest = row.track.as_ref()?.nearest(data, time);
    let distance = nearest.map_or(u64::MAX, |item| data.span(item).distance(time));
    if let Key::Queue(queue) = row.key
        && distance > scale.duration(0.5) as u64
        && let Some(gap) = data.gap_at(queue, time)
    {
        return Some(Item::Gap(queue, gap));
    }
    nearest.filter(|_| distance <= reach)
}

/// The first selection is a command of the queue with most work in view.
fn begin(state: &mut State) {
    let Some(queue) = busiest_queue(state) else {
        let first =
            state.rows.iter().position(|row| row.track.as_ref().is_some_and(|it| it.count() > 0));
        return go_to_row(state, first.unwrap_or(0));
    };
    let (data, work) = (&state.data, &state.data.queue(queue).work);
    let first = work
        .at(data, state.window.start)
        .or_else(|| work.item(work.started(data, state.window.start + -1)));
    if let Some(item) = first {
        select(state, item);
    }
}

pub fn busiest_queue(state: &State) -> Option<QueueId> {
    let data = &state.data;
    let busy = data.trace.queues.iter().map(|it| {
        (data.queue(it.id).work.busy(data, state.window) as u64, std::cmp::Reverse(it.id))
    });
    busy.filter(|pair| pair.0 > 0).max().map(|pair| pair.1.0)
}

pub fn across(state: &mut State, step: Step) {
    match state.cursor {
        Some(cursor) => go_to_row(state, cursor.saturating_add_signed(step.sign())),
        None => go_to_row(state, state.top),
    }
}

pub fn page(state: &mut State, step: Step) {
    let height = Areas::of(state).rows.height as isize;
    go_to_row(state, state.cursor.unwrap_or(state.top).saturating_add_signed(step.sign() * height));
}

pub fn go_to_row(state: &mut State, place: usize) {
    state.cursor = state.rows.len().checked_sub(1).map(|last| place.min(last));
    if !state.window.contains(state.anchor) {
        state.anchor = state.window.middle();
    }
    let item = at(state, state.anchor, u64::MAX);
    set(state, item.filter(|&item| state.data.span(item).meets(state.window)));
    view::reveal_row(state);
}

/// Goes to a row wherever it is, and unfolds it and what hides it.
pub fn open_row(state: &mut State, key: Key) {
    let Some(place) = state.tree.place(key) else { return };
    for group in state.tree.groups_of(place).chain([key]) {
        state.folded.remove(&group);
    }
    state.arrange();
    go_to_row(state, state.rows.iter().position(|row| row.key == key).unwrap_or(0));
    view::reveal_group(state);
}

pub fn extreme(state: &mut State, step: Step) {
    let Some(track) = state.row().and_then(|row| row.track.as_ref()) else {
        return go_to_row(state, if step == Step::On { usize::MAX } else { 0 });
    };
    if let Some(item) =
        track.item(if step == Step::On { track.count().saturating_sub(1) } else { 0 })
    {
        select(state, item);
    }
}
