//! Typing a search, or a table's filter.

use super::highlight;
use crate::questions::Search;
use crate::state::State;

pub fn open(state: &mut State) {
    state.prompt = Some(String::new());
    edit(state, |_| ());
}

/// Returns whether the key was text for the prompt.
pub fn type_in(state: &mut State, key: &str) -> bool {
    let text = if key == "Space" { " " } else { key };
    let is_text = state.prompt.is_some() && text.chars().count() == 1;
    if is_text {
        edit(state, |typed| typed.push_str(text));
    }
    is_text
}

pub fn erase(state: &mut State) {
    if state.prompt.take_if(|typed| typed.is_empty()).is_none() {
        edit(state, |typed| _ = typed.pop());
    }
}

pub fn clear(state: &mut State) {
    edit(state, String::clear);
}

pub fn accept(state: &mut State) {
    let typed = state.prompt.take().unwrap_or_default();
    if state.is_on_timeline() {
        state.highlight = Some(typed).filter(|typed| !typed.is_empty()).map(Search::Text);
        super::perform(state, highlight::first_match);
    }
}

/// A table follows each letter.
fn edit(state: &mut State, change: impl FnOnce(&mut String)) {
    if let Some(typed) = &mut state.prompt {
        change(typed);
        let list = &mut state.lists[state.tab];
        (list.filter, list.cursor, list.top) = (typed.clone(), 0, 0);
    }
}
