//! Tabs, pages, and leaving.

use super::{Step, prompt};
use crate::panels::{TABS, TIMELINE};
use crate::questions::SourceOf;
use crate::state::{Page, PageKind, Request, State};

/// The lines of source that are shown above a kernel's definition.
const LEAD_IN: usize = 2;

pub fn tab(state: &mut State, tab: usize) {
    (state.tab, state.page, state.prompt) = (tab, None, None);
}

pub fn next_tab(state: &mut State, step: Step) {
    tab(state, step.round(state.tab, TABS.len()));
}

pub fn help(state: &mut State) {
    let was_help = state.page.take().is_some_and(|page| page.kind == PageKind::Help);
    state.page = (!was_help).then_some(Page { kind: PageKind::Help, top: 0 });
    state.prompt = None;
}

pub fn details(state: &mut State) {
    state.page = Some(Page { kind: PageKind::Details, top: 0 });
}

pub fn source(state: &mut State) {
    let Some(entry) = state.entry() else { return state.say("Select a kernel first") };
    match state.need(SourceOf(entry)).as_deref() {
        Some(Some(source)) => {
            let top = source.definition.start.saturating_sub(LEAD_IN);
            state.page = Some(Page { kind: PageKind::Source(entry), top });
        }
        Some(None) => {
            state.say("The trace has no source for it: it came as IL or a binary, or was left out")
        }
        None => {}
    }
}

/// Undoes one thing, from the most fleeting to the most lasting.
pub fn close(state: &mut State) {
    if state.prompt.is_some() {
        prompt::clear(state);
        state.prompt = None;
    } else if state.page.take().is_some() {
    } else if !state.is_on_timeline() {
        if std::mem::take(&mut state.lists[state.tab].filter).is_empty() {
            state.tab = TIMELINE;
        }
    } else if state.mark.take().is_none()
        && state.playhead.take().is_none()
        && state.highlight.take().is_none()
    {
        (state.selection, state.cursor) = (None, None);
        state.siblings.clear();
    }
}

pub fn repaint(state: &mut State) {
    state.request = Some(Request::Repaint);
}

pub fn suspend(state: &mut State) {
    state.request = Some(Request::Suspend);
}

pub fn quit(state: &mut State) {
    state.request = Some(Request::Quit);
}
