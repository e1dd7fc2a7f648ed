//! Text that keeps to its room, measured in the terminal's cells.

use std::borrow::Cow;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::theme::FAINT;

/// A space at which `wrap` does not break.
pub const GLUE: &str = "\u{a0}";

/// The text, or its start and an ellipsis.
pub fn fit(text: &str, room: usize) -> Cow<'_, str> {
    if start(text, room).len() == text.len() {
        text.into()
    } else if room == 0 {
        "".into()
    } else {
        format!("{}…", start(text, room - 1)).into()
    }
}

fn start(text: &str, room: usize) -> &str {
    let mut used = 0;
    let over = text.char_indices().find(|(_, letter)| {
        used += letter.width().unwrap_or(0);
        used > room
    });
    &text[..over.map_or(text.len(), |(at, _)| at)]
}

/// The `n`th row of an area. It is empty past the last.
pub fn row(area: Rect, n: usize) -> Rect {
    let n = n.min(area.height.into()) as u16;
    Rect { y: area.y + n, height: u16::from(n < area.height), ..area }
}

/// The part of an area that begins `skip` cells from its left edge and is at most `width` wide.
pub fn part(area: Rect, skip: usize, width: usize) -> Rect {
    let skip = skip.min(area.width.into()) as u16;
    Rect { x: area.x + skip, width: width.min((area.width - skip).into()) as u16, ..area }
}

/// Writes on the first row of an area, in place of any style, and returns what is left of the area.
/// Ratatui drops control characters here.
pub fn put(frame: &mut Buffer, area: Rect, text: &str, style: Style) -> Rect {
    if area.is_empty() {
        return area;
    }
    let (room, style) = (area.width.into(), Style::reset().patch(style));
    let (x, _) = frame.set_stringn(area.x, area.y, fit(text, room), room, style);
    part(area, (x - area.x).into(), room)
}

/// Writes at the right edge, and returns what is left of the area.
pub fn put_right(frame: &mut Buffer, area: Rect, text: &str, style: Style) -> Rect {
    let left = usize::from(area.width).saturating_sub(text.width());
    put(frame, part(area, left, usize::MAX), text, style);
    part(area, 0, left)
}

pub fn put_line(frame: &mut Buffer, area: Rect, line: &Line) -> Rect {
    line.spans.iter().enumerate().fold(area, |area, (place, span)| {
        let style = line.style.patch(span.style);
        let is_cut = span.width() == usize::from(area.width)
            && line.spans[place + 1..].iter().any(|later| !later.content.trim().is_empty());
        if is_cut {
            put(frame, area, &format!("{}…", span.content), style)
        } else {
            put(frame, area, &span.content, style)
        }
    })
}

pub fn put_lines(frame: &mut Buffer, area: Rect, lines: &[Line]) {
    for (line, area) in lines.iter().zip(area.rows()) {
        put_line(frame, area, line);
    }
}

/// A line across the first row, with a title on it.
pub fn rule(frame: &mut Buffer, area: Rect, title: &Line) {
    let mut rest = area;
    if title.width() > 0 {
        rest = put(frame, rest, "─ ", FAINT);
        rest = put_line(frame, rest, title);
        rest = put(frame, rest, " ", FAINT);
    }
    put(frame, rest, &"─".repeat(rest.width.into()), FAINT);
}

/// Breaks a line at spaces, and inside words that are too long. Later lines are indented.
pub fn wrap(line: Line<'static>, room: usize, indent: usize) -> Vec<Line<'static>> {
    let room = room.max(indent + 4);
    let (mut lines, mut current, mut used) = (Vec::new(), Line::default(), 0);
    for span in &line.spans {
        for mut word in span.content.split_inclusive(' ') {
            while !word.is_empty() {
                let (needs, left) = (word.trim_end().width(), room.saturating_sub(used));
                if needs > left && used > indent {
                    lines.push(std::mem::replace(&mut current, Line::raw(" ".repeat(indent))));
                    used = indent;
                    continue;
                }
                let piece = if needs > left { start(word, left) } else { word };
                let shown = start(piece, left).replace(GLUE, " ");
                used += piece.width();
                current.push_span(Span::styled(shown, line.style.patch(span.style)));
                word = &word[piece.len()..];
            }
        }
    }
    lines.push(current);
    lines
}

/// The first of `len` rows to show in `height` rows, as near to `top` as keeps `cursor` in view.
pub fn scrolled(top: usize, cursor: usize, height: usize, len: usize) -> usize {
    top.min(cursor).max((cursor + 1).saturating_sub(height.max(1))).min(len.saturating_sub(height))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_count_twice() {
        assert_eq!(fit("畳み込み", 8), "畳み込み");
        assert_eq!(fit("畳み込み", 6), "畳み…");
        assert_eq!(fit("blur", 0), "");
    }

    #[test]
    fn a_line_that_is_cut_between_its_parts_ends_in_an_ellipsis() {
        let mut frame = Buffer::empty(Rect::new(0, 0, 5, 1));
        let area = frame.area;
        put_line(&mut frame, area, &Line::from_iter(["size=", "12"]));
        assert_eq!(frame[(4, 0)].symbol(), "…");
    }

    #[test]
    fn wrapping_loses_nothing_and_keeps_to_the_room() {
        let text = "global 1024 x 768, a_word_that_is_longer_than_a_line 畳み込み畳み込み end";
        let lines = wrap(Line::raw(text), 14, 2);
        assert!(lines.iter().all(|line| line.width() <= 14), "{lines:?}");
        let joined: String = lines.iter().map(Line::to_string).collect();
        assert_eq!(joined.replace(' ', ""), text.replace(' ', ""));
    }
}
