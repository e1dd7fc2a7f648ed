//! What the user is looking at, which decides the keys that work and the hints that show.

use clscope_analysis::{EntryId, QueueId, Span};

use super::State;
use crate::data::{Item, Name};
use crate::keys::Scope;
use crate::layout::Areas;
use crate::panels::{Content, TABS, TIMELINE, tables};
use crate::rows::Row;
use crate::window::Scale;

impl State {
    pub fn scopes(&self) -> &'static [Scope] {
        use Scope::*;
        match TABS[self.tab].content {
            _ if self.prompt.is_some() => &[Prompt, Anywhere],
            _ if self.page.is_some() => &[Scrolling, Anywhere],
            Content::Timeline => &[Timeline, Selection, Replay, Anywhere],
            Content::Table(_) => &[Table, Scrolling, Anywhere],
            Content::Text(_) => &[Scrolling, Anywhere],
        }
    }

    pub fn is_on_timeline(&self) -> bool {
        self.tab == TIMELINE
    }

    pub fn scale(&self) -> Scale {
        Scale::new(self.window, Areas::of(self).plot().width.into())
    }

    pub fn row(&self) -> Option<&Row> {
        self.rows.get(self.cursor?)
    }

    pub fn queue(&self) -> Option<QueueId> {
        self.row()?.key.queue()
    }

    /// The kernel that the screen is about.
    pub fn entry(&self) -> Option<EntryId> {
        let item = match tables::current(self) {
            Some((rows, index)) => match rows.name(index) {
                Some(Name::Kernel(entry)) => return Some(entry),
                _ => *rows.places(index).first()?,
            },
            None => self.selection.filter(|_| self.is_on_timeline())?,
        };
        self.data.trace[self.data.command_of(item)?].entry()
    }

    /// The marked range or the selection, whichever is newer.
    pub fn focus(&self) -> Option<Span> {
        let selected = self.selection.map(|item| self.data.span(item));
        let mark = self.mark.filter(|mark| mark.has_focus || selected.is_none());
        mark.map(|mark| mark.span).or(selected)
    }

    pub fn has_focus(&self) -> bool {
        self.focus().is_some()
    }

    pub fn is_zoomed(&self) -> bool {
        self.window != self.data.run
    }

    pub fn is_on_group(&self) -> bool {
        self.row().is_some_and(|row| row.is_group)
    }

    pub fn is_on_work(&self) -> bool {
        matches!(self.selection, Some(Item::Call(_) | Item::Command(_)))
    }

    pub fn is_replaying(&self) -> bool {
        self.playhead.is_some()
    }

    pub fn is_playing(&self) -> bool {
        self.playhead.is_some_and(|playhead| playhead.is_playing)
            && self.is_on_timeline()
            && self.page.is_none()
    }

    pub fn has_something_open(&self) -> bool {
        let on_timeline =
            self.mark.is_some() || self.highlight.is_some() || self.playhead.is_some();
        let on_tab = if self.is_on_timeline() {
            on_timeline
        } else {
            !self.lists[self.tab].filter.is_empty()
        };
        self.prompt.is_some() || self.page.is_some() || on_tab
    }
}
