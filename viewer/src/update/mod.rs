//! How input changes the state. The key table names the functions of these modules.

pub mod burst;
pub mod highlight;
pub mod jump;
pub mod list;
pub mod mouse;
pub mod navigate;
pub mod prompt;
pub mod replay;
pub mod screen;
pub mod view;

use std::time::Duration;

use ratatui::layout::{Position, Size};

use crate::keys::{self, Action};
use crate::layout::Areas;
use crate::state::State;

#[derive(Clone, Debug)]
pub enum Input {
    /// A key or an act of the mouse, by its name in the key table.
    Key(String),
    Mouse(&'static str, Position),
    Resize(Size),
    /// Time has passed while the replay was playing.
    Tick(Duration),
    /// A question has been answered.
    Answered,
}

/// A direction: in time, down the rows, or towards more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Back,
    On,
}

impl Step {
    pub fn sign(self) -> isize {
        if self == Self::On { 1 } else { -1 }
    }

    /// The next place among `len`, going round at the ends.
    pub fn round(self, place: usize, len: usize) -> usize {
        (place + len).wrapping_add_signed(self.sign()) % len.max(1)
    }

    /// The nearest in this direction, of things that all lie there.
    pub fn nearest<T: Ord>(self, things: impl Iterator<Item = T>) -> Option<T> {
        if self == Self::On { things.min() } else { things.max() }
    }
}

pub fn update(state: &mut State, input: Input) {
    match input {
        Input::Key(key) => press(state, &key),
        Input::Mouse(name, at) => {
            state.pointer = at;
            press(state, name);
        }
        Input::Resize(size) => {
            state.size = size;
            view::reveal_row(state);
        }
        Input::Tick(passed) => replay::advance(state, passed),
        Input::Answered => {
            if !state.split.is_empty() {
                state.grow_tree();
                state.arrange();
            }
            if let Some(action) = state.retry.take() {
                perform(state, action);
            }
        }
    }
    state.window = crate::window::Window::within(state.window, state.data.run);
    state.at_end = state.window.end == state.data.run.end
        && (state.at_end && state.selection.is_none() || !state.is_zoomed());
    if state.is_on_timeline() {
        state.top =
            state.top.min(state.rows.len().saturating_sub(Areas::of(state).rows.height.into()));
    }
}

fn press(state: &mut State, key: &str) {
    (state.message, state.retry) = (None, None);
    if !prompt::type_in(state, key)
        && let Some(action) = keys::action(state.scopes(), key)
    {
        perform(state, action);
    }
}

fn perform(state: &mut State, action: Action) {
    action(state);
    if std::mem::take(&mut state.is_waiting) {
        state.retry = Some(action);
    }
}
