//! All that the viewer remembers. It draws nothing, and knows nothing of the terminal.

mod attention;
mod reload;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use clscope_analysis::{EntryId, HostTime, QueueId, Span};
use ratatui::layout::{Position, Size};

use crate::Options;
use crate::background::{Asker, Background, Question, Wake};
use crate::data::{Data, Item};
use crate::keys::Action;
use crate::panels::{TABS, TIMELINE};
use crate::questions::{Search, SplitOf};
use crate::rows::{Key, Row, Tree};
use crate::window::Window;

/// A trace with more calls and commands than this is explained only when the user asks for
/// something that needs it.
const EAGER_SIZE: usize = 5_000_000;

pub struct State {
    pub data: Arc<Data>,
    pub options: Options,
    pub size: Size,
    background: RefCell<Background>,

    /// A place in `TABS`.
    pub tab: usize,
    pub lists: [List; TABS.len()],
    pub page: Option<Page>,
    /// The text being typed.
    pub prompt: Option<String>,
    /// Shown in place of the hints, until the next key.
    pub message: Option<String>,

    pub window: Span,
    pub tree: Tree,
    pub folded: HashSet<Key>,
    pub split: BTreeSet<QueueId>,
    /// The rows that are not folded away, and the first of them on the screen.
    pub rows: Vec<Row>,
    pub top: usize,

    /// A place in `rows`, and the time that moving up and down keeps to.
    pub cursor: Option<usize>,
    pub anchor: HostTime,
    pub selection: Option<Item>,
    /// What was selected and shown before each jump.
    pub history: Vec<(Item, Span)>,
    /// All that the last jump along a dependency could have led to.
    pub siblings: Vec<Item>,
    pub mark: Option<Mark>,
    pub highlight: Option<Search>,

    pub playhead: Option<Playhead>,
    /// How often the speed of the replay has been doubled.
    pub speed: i32,
    pub skips_idle: bool,

    pub pointer: Position,
    pub grab: Option<Grab>,
    pub live: bool,
    /// Whether the window keeps up with a live recording.
    pub at_end: bool,
    /// Whether gaps and the run are explained without being asked about.
    pub explains: bool,

    /// An action that waits for an answer, and whether the running one has had to wait.
    pub retry: Option<Action>,
    pub is_waiting: bool,
    /// What only the terminal loop can do.
    pub request: Option<Request>,
}

#[derive(Clone, Debug, Default)]
pub struct List {
    pub cursor: usize,
    pub top: usize,
    /// The column to sort by, where it is not the table's own choice.
    pub sort: Option<usize>,
    pub reversed: bool,
    pub filter: String,
    pub in_view: bool,
}

/// Text over the whole screen.
#[derive(Clone, Copy, Debug)]
pub struct Page {
    pub kind: PageKind,
    pub top: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageKind {
    Help,
    Details,
    Source(EntryId),
}

#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub span: Span,
    /// Whether its other end is yet to be chosen.
    pub is_open: bool,
    /// Whether it is newer than the selection, and so has the details pane.
    pub has_focus: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Playhead {
    pub time: HostTime,
    pub is_playing: bool,
    /// Whether it has moved since the selection did, and so has the details pane.
    pub has_focus: bool,
}

/// What a press of the button took hold of.
#[derive(Clone, Copy, Debug)]
pub enum Grab {
    Overview,
    Ruler(HostTime),
    Rows { at: Position, window: Span, top: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    Quit,
    Suspend,
    Repaint,
}

impl State {
    pub fn new(data: Data, options: Options, size: Size) -> Self {
        let tree = Tree::new(&data, &Default::default());
        let folded = tree.crowded();
        Self {
            size,
            background: Default::default(),
            tab: TIMELINE,
            lists: Default::default(),
            page: None,
            prompt: None,
            message: None,
            window: data.run,
            rows: tree.visible(&data, &folded),
            tree,
            folded,
            split: BTreeSet::new(),
            top: 0,
            cursor: None,
            anchor: data.run.middle(),
            selection: None,
            history: Vec::new(),
            siblings: Vec::new(),
            mark: None,
            highlight: None,
            playhead: None,
            speed: 0,
            skips_idle: false,
            pointer: Position::default(),
            grab: None,
            live: options.follow && data.is_live(),
            at_end: true,
            explains: data.size() <= EAGER_SIZE,
            retry: None,
            is_waiting: false,
            request: None,
            options,
            data: Arc::new(data),
        }
    }

    /// From now on questions are answered in the background.
    pub fn wake_with(&mut self, wake: Wake) {
        self.background.get_mut().wake = Some(wake);
    }

    /// Makes the tree again, with the splits that are ready.
    pub fn grow_tree(&mut self) {
        let ready = |&queue: &QueueId| Some((queue, self.ask(SplitOf(queue))?));
        self.tree = Tree::new(&self.data, &self.split.iter().filter_map(ready).collect());
    }

    /// Makes the rows from the tree. The cursor stays with its selection, or else on its row.
    pub fn arrange(&mut self) {
        let key = self.row().map(|row| row.key);
        self.rows = self.tree.visible(&self.data, &self.folded);
        let place = |key| self.rows.iter().position(|row| row.key == key);
        let home = self
            .selection
            .and_then(|item| self.rows.iter().rposition(|row| row.has(&self.data, item)));
        self.cursor =
            home.or_else(|| key.and_then(place)).or_else(|| place(Key::Queue(key?.queue()?)));
    }

    /// The answer, if it is ready. The screen is drawn again when it is.
    pub fn ask<Q: Question>(&self, question: Q) -> Option<Arc<Q::Answer>> {
        self.background.borrow_mut().ask(&self.data, question, Asker::Panel)
    }

    /// As `ask`, but until then the answer to the question before, which keeps a moving view calm.
    pub fn ask_or_earlier<Q: Question>(&self, question: Q) -> Option<Arc<Q::Answer>> {
        self.ask(question.clone()).or_else(|| self.background.borrow().earlier(&question))
    }

    /// For an action, which is run again when the answer is ready.
    pub fn need<Q: Question>(&mut self, question: Q) -> Option<Arc<Q::Answer>> {
        let answer = self.background.get_mut().ask(&self.data, question, Asker::Action);
        self.is_waiting |= answer.is_none();
        answer
    }

    pub fn say(&mut self, message: impl Into<String>) {
        self.message = Some(message.into());
    }
}
