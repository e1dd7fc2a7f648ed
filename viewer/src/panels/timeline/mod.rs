//! The timeline: overview, ruler and rows.

mod gaps;
mod gutter;
mod overlays;
mod overview;
mod plot;

use ratatui::buffer::Buffer;
use ratatui::style::Style;

use crate::data::Aside;
use crate::draw::ruler::ruler;
use crate::draw::text::put;
use crate::layout::Areas;
use crate::state::State;
use crate::theme::{ERROR, FAINT, Paint, WARNING};
use crate::window::Scale;

/// Where the trace cannot tell whether something ran.
pub const UNKNOWN: (&str, Style) = ("░", Paint::MUTED.stroke());

/// A cell with some timed commands, of which more than this share is not known.
pub const SAMPLE: &str = "▒";
const MOSTLY_UNKNOWN: f32 = 0.25;

/// Commands without times are marks where they were enqueued, and not bars.
pub fn aside_glyph(aside: Aside) -> Option<(&'static str, Style)> {
    match aside {
        Aside::Sync => None,
        Aside::NotSampled | Aside::Untimed | Aside::BadStamps => Some(("○", FAINT)),
        Aside::Failed => Some(("✗", ERROR)),
        Aside::NeverFinished => Some(("»", WARNING)),
    }
}

pub fn render(state: &State, frame: &mut Buffer, areas: &Areas) {
    let scale = Scale::new(state.window, areas.plot().width.into());
    overview::render(state, frame, areas);
    ruler(frame, areas.in_gutter(areas.ruler), areas.beside_gutter(areas.ruler), scale);
    if state.data.trace.processes.is_empty() {
        put(frame, areas.rows, " No process of this trace has used OpenCL", FAINT);
    }
    let lit = state.highlight.clone().and_then(|search| state.ask(search));
    let mut wide_gaps = Vec::new();
    for (place, line) in areas.lines(state) {
        if scale.columns > 0 {
            let (row, area) = (&state.rows[place], areas.beside_gutter(line));
            let raster = plot::render(state, frame, area, scale, row, lit.as_deref());
            gaps::find(state, row, area, &raster, &mut wide_gaps);
        }
        gutter::render(state, frame, line, areas.gutter, place);
    }
    gaps::label(state, frame, scale, wide_gaps);
    gutter::scroll_marks(state, frame, areas.rows);
    if scale.columns > 0 {
        overlays::render(state, frame, areas, scale);
    }
}
