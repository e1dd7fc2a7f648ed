//! The help page: every key, and what the glyphs mean.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::page::Text;
use super::timeline::{SAMPLE, UNKNOWN, aside_glyph};
use crate::data::Aside;
use crate::draw::text::wrap;
use crate::keys::{KEYS, Scope};
use crate::theme::{FAINT, KEY, Paint, STRONG};

const KEY_WIDTH: usize = 21;
/// Each of two columns needs this width.
const COLUMN: usize = 78;

pub fn text(width: usize) -> Text {
    let columns = (width / COLUMN).clamp(1, 2);
    let room = width / columns;
    let entry = |key: String, style: Style, rest: Vec<Span<'static>>| {
        let key = Span::styled(format!("{key:>0$}  ", KEY_WIDTH - 2), style);
        wrap(Line::from_iter([key].into_iter().chain(rest)), room, KEY_WIDTH)
    };
    let mut lines = Vec::new();
    for (scope, title) in Scope::TITLES {
        lines.push(Line::styled(title, STRONG));
        for binding in KEYS.iter().filter(|binding| binding.scope == scope) {
            let others = Some(binding.others().join(" ")).filter(|others| !others.is_empty());
            let others = others.map(|others| Span::styled(format!("  ({others})"), FAINT));
            lines.extend(entry(
                binding.label(),
                KEY,
                [binding.help.into()].into_iter().chain(others).collect(),
            ));
        }
    }
    lines.push(Line::styled("Glyphs", STRONG));
    let bars = Paint::kernel(0).stroke();
    let aside = |aside| aside_glyph(aside).unwrap_or_default();
    for ((glyph, style), meaning) in [
        (("████▌", bars), "One command or call"),
        (("│", bars), "One that is shorter than a cell"),
        (("▂▄▆█", bars), "Many, as high as the cell is busy"),
        (UNKNOWN, "Not known: commands without times may have run"),
        ((SAMPLE, bars), "Some timed commands among those"),
        (aside(Aside::Untimed), "A command without times, where it was enqueued"),
        (aside(Aside::NeverFinished), "A command that never finished"),
        (aside(Aside::Failed), "A command or call that failed"),
        (("≈42%", FAINT), "A busy share that is estimated from a sample"),
        (("≥42%", FAINT), "A busy share without the untimed commands"),
    ] {
        lines.extend(entry(glyph.into(), style, vec![meaning.into()]));
    }
    if columns == 2 {
        let is_title = |line: &Line| line.style == STRONG;
        let half = (lines.len().div_ceil(2)..lines.len())
            .find(|&at| is_title(&lines[at]))
            .unwrap_or(lines.len());
        for (left, right) in lines.split_off(half).into_iter().enumerate() {
            let line = &mut lines[left];
            line.push_span(" ".repeat(room.saturating_sub(line.width())));
            line.spans = std::mem::take(&mut line.spans)
                .into_iter()
                .map(|it| it.patch_style(line.style))
                .collect();
            line.style = Style::new();
            line.extend(right.spans.into_iter().map(|span| span.patch_style(right.style)));
        }
    }
    Text { title: Line::styled("Keys", STRONG), lines }
}
