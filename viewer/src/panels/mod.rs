//! Draws the state. Each panel has a file.

pub mod details;
mod devices;
mod help;
mod hints;
pub mod loading;
pub mod page;
mod source;
pub mod tables;
pub mod tabs;
mod timeline;

use ratatui::buffer::Buffer;

use crate::layout::Areas;
use crate::state::State;

pub struct Tab {
    pub name: &'static str,
    pub content: Content,
}

pub enum Content {
    Timeline,
    Table(&'static tables::Table),
    Text(fn(&State) -> page::Text),
}

/// Its place in `TABS`.
pub const TIMELINE: usize = 0;

/// Each gets the next digit as its key.
pub const TABS: &[Tab] = &[
    Tab { name: "Timeline", content: Content::Timeline },
    Tab { name: "Kernels", content: Content::Table(&tables::kernels::TABLE) },
    Tab { name: "Transfers", content: Content::Table(&tables::transfers::TABLE) },
    Tab { name: "Calls", content: Content::Table(&tables::calls::TABLE) },
    Tab { name: "Findings", content: Content::Table(&tables::findings::TABLE) },
    Tab { name: "Devices", content: Content::Text(devices::text) },
];

/// Draws on a blank frame.
pub fn render(state: &State, frame: &mut Buffer) {
    // After a resize the terminal has its new size before the state does.
    if frame.area.as_size() != state.size {
        return;
    }
    let areas = Areas::of(state);
    tabs::render(state, frame, areas.tabs);
    if let Some(text) = page::text(state) {
        page::render(state, frame, areas.body, &text);
    } else {
        match TABS[state.tab].content {
            Content::Timeline => timeline::render(state, frame, &areas),
            _ => tables::render(state, frame, &areas),
        }
        details::render(state, frame, areas.details);
    }
    hints::render(state, frame, areas.hints);
    state.options.look.reduce(frame);
}
