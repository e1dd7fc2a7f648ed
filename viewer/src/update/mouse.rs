//! Clicks, drags and the wheel.

use clscope_analysis::{HostTime, Span};

use super::{Step, list, navigate, screen, view};
use crate::layout::Areas;
use crate::panels::{page, tables, tabs};
use crate::state::{Grab, Mark, State};
use crate::window::{Scale, Window};

const ZOOM: f64 = 1.3;
/// How far from a short span a click still takes it, in columns.
const REACH: f64 = 2.0;

/// The time under the pointer, were the plot to show this window.
fn time(state: &State, window: Span) -> HostTime {
    let plot = Areas::of(state).plot();
    Scale::new(window, plot.width.into()).time(f64::from(state.pointer.x) - f64::from(plot.x) + 0.5)
}

pub fn wheel(state: &mut State, step: Step) {
    let areas = Areas::of(state);
    if usize::from(state.pointer.x) < areas.gutter || areas.details.contains(state.pointer) {
        state.top = state.top.saturating_add_signed(-3 * step.sign());
    } else {
        state.window =
            state.window.scaled(ZOOM.powi(-step.sign() as i32), time(state, state.window));
    }
}

pub fn click(state: &mut State) {
    let (areas, at) = (Areas::of(state), state.pointer);
    // A drag may also start on a blank line.
    state.grab = areas.plot().contains(at).then_some(Grab::Rows {
        at,
        window: state.window,
        top: state.top,
    });
    let row = areas.lines(state).find(|(_, line)| line.contains(at)).map(|pair| pair.0);
    if areas.tabs.contains(at) {
        if let Some(tab) = tabs::at(state, at.x) {
            screen::tab(state, tab);
        }
    } else if state.prompt.is_some() || page::text(state).is_some() {
    } else if !state.is_on_timeline() {
        click_table(state, &areas);
    } else if areas.beside_gutter(areas.overview).contains(at) {
        state.grab = Some(Grab::Overview);
        drag(state);
    } else if areas.beside_gutter(areas.ruler).contains(at) {
        let time = time(state, state.window);
        state.grab = Some(Grab::Ruler(time));
        state
            .playhead
            .iter_mut()
            .for_each(|playhead| (playhead.time, playhead.has_focus) = (time, true));
    } else if let Some(place) = row {
        state.cursor = Some(place);
        navigate::set(state, None);
        if areas.plot().contains(at) {
            state.anchor = time(state, state.window);
            navigate::set(
                state,
                navigate::at(state, state.anchor, state.scale().duration(REACH) as u64),
            );
        } else if state.is_on_group() {
            view::fold(state);
        }
    }
}

/// A click on the row that has the cursor follows it.
fn click_table(state: &mut State, areas: &Areas) {
    let at = state.pointer;
    if areas.ruler.contains(at) {
        if let Some(column) = tables::column_at(state, at.x) {
            list::sort_by(state, column);
        }
    } else if areas.rows.contains(at)
        && let Some((_, cursor)) = tables::current(state)
    {
        let place = tables::top(state) + usize::from(at.y - areas.rows.y);
        if place == cursor { list::enter(state) } else { list::go_to(state, place) }
    }
}

pub fn drag(state: &mut State) {
    match state.grab {
        Some(Grab::Overview) => state.window = state.window.centred(time(state, state.data.run)),
        Some(Grab::Ruler(from)) => {
            let span =
                Span::at(from).hull(Span::at(time(state, state.window))).clip(state.data.run);
            state.mark = Some(Mark { span, is_open: false, has_focus: true });
        }
        Some(Grab::Rows { at, window, top }) => {
            let columns = f64::from(at.x) - f64::from(state.pointer.x);
            state.window = window.shifted(state.scale().duration(columns));
            state.top = top.saturating_add_signed(at.y as isize - state.pointer.y as isize);
        }
        None => {}
    }
}
