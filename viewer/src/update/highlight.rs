//! What is lit while all else is grey: matches, the runs of a kernel, or the critical path.

use clscope_analysis::text::count;

use super::{Step, jump, navigate};
use crate::data::Item;
use crate::questions::Search;
use crate::rows::Key;
use crate::state::State;

pub fn critical_path(state: &mut State) {
    if state.highlight.take_if(|lit| *lit == Search::CriticalPath).is_some() {
        return;
    }
    match state.need(Search::CriticalPath).map(|path| path.count()) {
        Some(0) => state.say("There is no critical path: it needs the times of all commands"),
        Some(_) => {
            state.highlight = Some(Search::CriticalPath);
            state.say("The critical path is in colour");
        }
        None => {}
    }
}

pub fn next(state: &mut State, step: Step) {
    match state.highlight.clone() {
        Some(search) => step_through(state, search, step),
        None => state.say("Search with / first"),
    }
}

/// Goes to the first match from the left edge. Text that names a row, such as `queue#2`, leads there.
pub fn first_match(state: &mut State) {
    let Some(Search::Text(text)) = state.highlight.clone() else { return };
    if let Some(key) = named_row(state, &text.to_lowercase()) {
        state.highlight = None;
        return navigate::open_row(state, key);
    }
    let Some(found) = state.need(Search::Text(text.clone())) else { return };
    let first =
        found.from(&state.data, state.window.start).or_else(|| found.first(&state.data, Step::On));
    match first {
        Some(item) => arrive(state, item, found.ordinal(&state.data, item), found.count()),
        None => {
            state.highlight = None;
            state.say(format!("Nothing matches {text:?}"));
        }
    }
}

/// A process is not found by its program's name, which is often that of its kernel too.
fn named_row(state: &State, text: &str) -> Option<Key> {
    let rank = text.strip_prefix("rank").and_then(|rank| rank.trim().parse().ok());
    let trace = &state.data.trace;
    state.tree.all().iter().map(|row| row.key).find(|&key| match key {
        Key::Process(process) => rank.is_some() && trace[process].rank == rank,
        Key::Device(device) => trace[device].object.to_string() == text,
        Key::Queue(queue) => trace[queue].object.to_string() == text,
        _ => false,
    })
}

pub fn step_through(state: &mut State, search: Search, step: Step) {
    let Some(found) = state.need(search) else { return };
    let data = &state.data;
    let next = match state.selection {
        Some(item) => found.beside(data, item, step),
        None => found.from(data, state.window.start),
    };
    match next.or_else(|| found.first(data, step)) {
        Some(item) => arrive(state, item, found.ordinal(data, item), found.count()),
        None => state.say("There is none"),
    }
}

fn arrive(state: &mut State, item: Item, ordinal: usize, all: usize) {
    jump::to(state, item);
    state.message.get_or_insert(format!("{} of {}", count(ordinal as u64 + 1), count(all as u64)));
}
