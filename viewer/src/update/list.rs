//! Moving in tables and pages, and sorting.

use super::{Step, jump, view};
use crate::draw::text::scrolled;
use crate::layout::Areas;
use crate::panels::{TIMELINE, page, tables};
use crate::questions::{RunsOf, Search};
use crate::state::State;

pub fn scroll(state: &mut State, by: isize) {
    if let Some(text) = page::text(state) {
        let last = text.lines.len().saturating_sub(page::height(state));
        let top = state.page.as_mut().map_or(&mut state.lists[state.tab].top, |page| &mut page.top);
        *top = (*top).min(last).saturating_add_signed(by).min(last);
    } else if let Some((_, cursor)) = tables::current(state) {
        go_to(state, cursor.saturating_add_signed(by));
    }
}

pub fn go_to(state: &mut State, place: usize) {
    let count = tables::listing(state).map_or(0, |rows| rows.count());
    let height = Areas::of(state).rows.height.into();
    let list = &mut state.lists[state.tab];
    list.cursor = place.min(count.saturating_sub(1));
    list.top = scrolled(list.top, list.cursor, height, count);
}

pub fn page(state: &mut State, step: Step) {
    let is_text = page::text(state).is_some();
    let height = if is_text { page::height(state) } else { Areas::of(state).rows.height.into() };
    scroll(state, step.sign() * height.max(1) as isize);
}

pub fn sort(state: &mut State, step: Step) {
    if let Some(query) = tables::query(state) {
        sort_by(state, step.round(query.sort, query.table().columns.len()));
    }
}

/// Choosing the column that already sorts reverses it.
pub fn sort_by(state: &mut State, column: usize) {
    let is_same = tables::query(state).is_some_and(|query| query.sort == column);
    let list = &mut state.lists[state.tab];
    (list.sort, list.reversed, list.cursor, list.top) =
        (Some(column), is_same && !list.reversed, 0, 0);
}

pub fn reverse(state: &mut State) {
    if let Some(query) = tables::query(state) {
        sort_by(state, query.sort);
    }
}

pub fn scope(state: &mut State) {
    let list = &mut state.lists[state.tab];
    (list.in_view, list.cursor, list.top) = (!list.in_view, 0, 0);
}

/// A row that stands for many runs leads to the longest, with the others lit.
pub fn enter(state: &mut State) {
    let Some(query) = tables::query(state) else { return };
    let Some(rows) = state.need(query.clone()).filter(|rows| rows.count() > 0) else { return };
    let index = state.lists[state.tab].cursor.min(rows.count() - 1);
    let mut places = rows.places(index);
    let name = rows.name(index);
    if let Some(name) = name {
        let Some(runs) = state.need(RunsOf(name, query.span)) else { return };
        places.extend(runs.longest);
    }
    let Some(&first) = places.first() else { return state.say("It has no place on the timeline") };
    (state.tab, state.highlight, state.playhead) = (TIMELINE, name.map(Search::Runs), None);
    if query.span.is_none() {
        view::frame(state, state.data.span(first));
    }
    jump::to_first(state, places, "");
}
