//! The pane under the rows, which is about whatever has the user's attention.

mod call;
mod command;
mod flow;
mod gap;
mod heading;
mod range;
pub mod sheet;
mod standing;
mod summary;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

pub use self::call::describe as describe_call;
use self::sheet::Sheet;
pub use self::standing::{histogram, share, total};
use super::page::{self, Text};
use super::tables;
use crate::data::Item;
use crate::draw::text::{part, put_lines, put_right, row, rule};
use crate::state::State;
use crate::theme::FAINT;

/// From this width on, the pane has two columns.
const WIDE: usize = 130;
const BETWEEN: usize = 3;

pub fn render(state: &State, frame: &mut Buffer, area: Rect) {
    if area.height < 2 {
        return;
    }
    let body = part(Rect { height: area.height - 1, ..row(area, 1) }, 1, page::width(state));
    let (width, height) = (usize::from(body.width), usize::from(body.height));
    let left = if width >= WIDE { (width * 11 / 20).min(100) } else { width };
    let right = if width >= WIDE { width - left - BETWEEN } else { width };
    let mut sheet = Sheet::new(left, right, height);
    fill(state, &mut sheet);
    let (title, mut main, mut side) = sheet.finish();
    if width < WIDE {
        main.append(&mut side);
    }
    rule(frame, area, &title);
    if main.len().max(side.len()) > height && title.width() + 14 <= width {
        put_right(frame, area, " i: more ─", FAINT);
    }
    put_lines(frame, part(body, 0, left), &main);
    put_lines(frame, part(body, left + BETWEEN, right), &side);
}

/// All of the pane, as a page.
pub fn text(state: &State) -> Text {
    let mut sheet = Sheet::new(page::width(state), page::width(state), usize::MAX);
    fill(state, &mut sheet);
    let (title, main, side) = sheet.finish();
    Text { title, lines: [main, side].concat() }
}

fn fill(state: &State, sheet: &mut Sheet) {
    if !state.is_on_timeline() {
        if let Some((rows, index)) = tables::current(state) {
            rows.describe(state, index, sheet);
        }
        tables::listing(state).iter().for_each(|rows| rows.footnotes(sheet));
        return;
    }
    let playhead = state.playhead.filter(|playhead| playhead.has_focus);
    match (state.mark.filter(|mark| mark.has_focus), playhead, state.selection, state.row()) {
        (Some(mark), ..) => range::marked(state, mark.span, sheet),
        (_, Some(playhead), ..) => flow::describe(state, playhead, sheet),
        (_, _, Some(Item::Command(command)), _) => command::describe(state, command, sheet),
        (_, _, Some(Item::Call(call)), _) => call::describe(state, call, sheet),
        (_, _, Some(Item::Gap(queue, gap)), _) => gap::describe(state, queue, gap, sheet),
        (_, _, Some(item), _) => range::annotation(state, item, sheet),
        (_, _, None, Some(row)) => heading::describe(state, row, sheet),
        (_, _, None, None) => summary::describe(state, sheet),
    }
}
