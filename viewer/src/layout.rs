//! Where each panel stands. Drawing and the mouse both go by this.

use ratatui::layout::Rect;

use crate::draw::text::{part, row};
use crate::panels::{Content, TABS, tables};
use crate::rows::Key;
use crate::state::State;

#[derive(Clone, Copy, Debug, Default)]
pub struct Areas {
    pub tabs: Rect,
    /// All between the tabs and the hints.
    pub body: Rect,
    pub overview: Rect,
    /// On a table, its headings.
    pub ruler: Rect,
    pub rows: Rect,
    pub details: Rect,
    pub hints: Rect,
    /// The width of the rows' labels.
    pub gutter: usize,
    /// Whether there is room for blank lines between the rows.
    is_airy: bool,
}

impl Areas {
    pub fn of(state: &State) -> Self {
        let (width, height) = (state.size.width, state.size.height);
        let mut y = 0;
        let mut take = |rows: u16| {
            let area = Rect::new(0, y, width, rows.min(height - y));
            y += area.height;
            area
        };
        // A small screen gives up the details first, then the overview, and the rows last.
        let (tabs, hints) = (take(u16::from(height >= 5)), u16::from(height >= 4));
        let body = Rect::new(0, tabs.height, width, height - tabs.height - hints);
        let (overview, count) = match TABS[state.tab].content {
            Content::Timeline => (if height >= 12 { 2 } else { 0 }, state.rows.len()),
            _ => (u16::from(height >= 8), tables::listing(state).map_or(1, |rows| rows.count())),
        };
        let (overview, ruler) = (take(overview), take(u16::from(height >= 2)));
        let room = body.height - overview.height - ruler.height;
        let least = if height >= 16 { (height / 3).min(14) } else { 0 };
        let airy =
            count + (0..count).take(height.into()).filter(|&place| has_air(state, place)).count();
        let is_airy =
            state.is_on_timeline() && airy + usize::from(least) <= room.into() && height > 24;
        let count = if is_airy { airy } else { count };
        let rows = take(count.max(1).min((room - least).into()) as u16);
        let details = take(room - rows.height);

        let labels = state.rows.iter().filter(|row| !row.key.is_heading() || row.is_folded);
        let wanted = labels.map(|row| row.depth + row.label.len() + 8).max().unwrap_or(0);
        let gutter =
            wanted.clamp(22, 36).min((usize::from(width) * 3 / 10).max(1)).min(width.into());
        Self { tabs, body, overview, ruler, rows, details, hints: take(hints), gutter, is_airy }
    }

    /// Each of the timeline's rows that is on the screen, with its line.
    pub fn lines(self, state: &State) -> impl Iterator<Item = (usize, Rect)> {
        let mut y = 0;
        let lines = (state.top..state.rows.len()).map(move |place| {
            let line = row(self.rows, y);
            y += 1 + usize::from(self.is_airy && has_air(state, place));
            (place, line)
        });
        lines.take_while(|(_, line)| line.height > 0)
    }

    /// The part of the rows that shows time.
    pub fn plot(&self) -> Rect {
        self.beside_gutter(self.rows)
    }

    pub fn beside_gutter(&self, area: Rect) -> Rect {
        part(area, self.gutter, usize::MAX)
    }

    pub fn in_gutter(&self, area: Rect) -> Rect {
        part(area, 0, self.gutter)
    }
}

/// Whether a blank line may follow a row: between threads and queues, not among their parts.
fn has_air(state: &State, place: usize) -> bool {
    let Some([above, below]) = state.rows.get(place..place + 2) else { return false };
    let is_part = matches!(
        (above.key, below.key),
        (Key::Counter(_), Key::Counter(_)) | (Key::Thread(_), Key::Thread(_))
    );
    let starts = matches!(below.key, Key::Thread(_) | Key::Queue(_) | Key::Counter(_))
        || below.key.is_heading();
    starts && !is_part && below.depth <= above.depth
}
