//! The viewer without a terminal, for tests, benchmarks and pictures.

use std::time::Duration;

use clscope_analysis::{Span, Trace};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect, Size};
use unicode_width::UnicodeWidthStr;

use crate::data::Data;
use crate::keys::{Binding, KEYS};
use crate::state::State;
use crate::update::{Input, update};
use crate::{Options, panels};

/// It answers every question at once, so that its frames depend on its input alone.
pub struct Viewer(State);

impl Viewer {
    pub fn new(trace: Trace, options: Options, width: u16, height: u16) -> Self {
        Self(State::new(Data::new(trace, &options.filter), options, Size { width, height }))
    }

    /// All the keys of the key table.
    pub fn keys() -> impl Iterator<Item = &'static str> {
        KEYS.iter().flat_map(Binding::all)
    }

    /// Presses keys, named as on the help page and with spaces between them.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        keys.split_whitespace().for_each(|key| update(&mut self.0, Input::Key(key.into())));
        self
    }

    pub fn type_text(&mut self, text: &str) -> &mut Self {
        text.chars().for_each(|letter| update(&mut self.0, Input::Key(letter.into())));
        self
    }

    /// Acts with the mouse: `click`, `drag`, `wheel-up` or `wheel-down`.
    pub fn point(&mut self, act: &'static str, x: u16, y: u16) -> &mut Self {
        update(&mut self.0, Input::Mouse(act, Position { x, y }));
        self
    }

    pub fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        update(&mut self.0, Input::Resize(Size { width, height }));
        self
    }

    /// Lets time pass for a replay.
    pub fn wait(&mut self, time: Duration) -> &mut Self {
        update(&mut self.0, Input::Tick(time));
        self
    }

    /// Takes a later reading of the same recording.
    pub fn reload(&mut self, trace: Trace) -> &mut Self {
        self.0.reload(Data::new(trace, &self.0.options.filter));
        self
    }

    /// Shows a small trace as a large one is shown: without explaining what was not asked about.
    pub fn explain_only_on_request(&mut self) {
        self.0.explains = false;
    }

    pub fn window(&self) -> Span {
        self.0.window
    }

    pub fn show(&mut self, window: Span) -> &mut Self {
        self.0.window = window;
        update(&mut self.0, Input::Answered);
        self
    }

    /// Draws on a blank frame of the viewer's size.
    pub fn draw(&self, frame: &mut Buffer) {
        panels::render(&self.0, frame);
    }

    pub fn frame(&self) -> Buffer {
        let mut frame = Buffer::empty(Rect::from((Position::ORIGIN, self.0.size)));
        self.draw(&mut frame);
        frame
    }

    /// The frame's text, as a terminal would show it.
    pub fn text(&self) -> String {
        let frame = self.frame();
        let lines = frame.area.rows().map(|row| {
            let (mut line, mut x) = (String::new(), 0);
            while let Some(cell) = frame.cell((x, row.y)) {
                line += cell.symbol();
                x += cell.symbol().width().max(1) as u16;
            }
            line.trim_end().to_owned() + "\n"
        });
        lines.collect()
    }
}
