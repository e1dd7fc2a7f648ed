//! The one table of keys. Input, the hint bar and the help page all come from it.

use crate::panels::TABS;
use crate::state::State;
use crate::update::{
    Step, burst, highlight, jump, list, mouse, navigate, prompt, replay, screen, view,
};
use Step::{Back, On};

/// What a key does.
pub type Action = fn(&mut State);

/// Where a key works. The first scope of the screen that has a key takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Timeline,
    Selection,
    Replay,
    Table,
    /// Tables, and pages of text.
    Scrolling,
    Prompt,
    Anywhere,
}

impl Scope {
    pub const TITLES: [(Self, &str); 7] = [
        (Self::Timeline, "Timeline"),
        (Self::Selection, "Selection"),
        (Self::Replay, "Replay"),
        (Self::Table, "Tables"),
        (Self::Scrolling, "Tables and pages"),
        (Self::Prompt, "Typing"),
        (Self::Anywhere, "Anywhere"),
    ];
}

pub struct Binding {
    pub scope: Scope,
    /// Each action has its key, then other keys for it after spaces.
    pub keys: &'static [(&'static str, Action)],
    pub help: &'static str,
    pub hint: Option<Hint>,
}

/// A word for the hint bar. The highest ranks get its room.
pub struct Hint {
    pub word: &'static str,
    pub rank: u8,
    pub when: fn(&State) -> bool,
}

impl Binding {
    const fn hint(self, word: &'static str, rank: u8, when: fn(&State) -> bool) -> Self {
        Self { hint: Some(Hint { word, rank, when }), ..self }
    }

    /// The main key of each action, such as `w/s`.
    pub fn label(&self) -> String {
        let main: Vec<_> =
            self.keys.iter().filter_map(|(keys, _)| keys.split(' ').next()).collect();
        match main[..] {
            [_, _, _, _] => main.concat(),
            [first, _, _, _, .., last] => format!("{first}-{last}"),
            _ => main.join(if main.iter().all(|key| key.chars().all(char::is_alphabetic)) {
                "/"
            } else {
                " "
            }),
        }
    }

    /// Every key of it.
    pub fn all(&self) -> impl Iterator<Item = &'static str> {
        self.keys.iter().flat_map(|(keys, _)| keys.split(' '))
    }

    /// The other keys.
    pub fn others(&self) -> Vec<&'static str> {
        self.keys.iter().flat_map(|(keys, _)| keys.split(' ').skip(1)).collect()
    }
}

pub fn action(scopes: &[Scope], pressed: &str) -> Option<Action> {
    let bindings =
        scopes.iter().flat_map(|&scope| KEYS.iter().filter(move |row| row.scope == scope));
    let mut keys = bindings.flat_map(|binding| binding.keys);
    keys.find(|(keys, _)| keys.split(' ').any(|key| key == pressed)).map(|pair| pair.1)
}

const fn key(scope: Scope, keys: &'static [(&'static str, Action)], help: &'static str) -> Binding {
    Binding { scope, keys, help, hint: None }
}

fn always(_: &State) -> bool {
    true
}

use Scope::*;

#[rustfmt::skip]
const DIGITS: &[(&str, Action)] = &[
    ("1", |s| screen::tab(s, 0)), ("2", |s| screen::tab(s, 1)), ("3", |s| screen::tab(s, 2)),
    ("4", |s| screen::tab(s, 3)), ("5", |s| screen::tab(s, 4)), ("6", |s| screen::tab(s, 5)),
    ("7", |s| screen::tab(s, 6)), ("8", |s| screen::tab(s, 7)), ("9", |s| screen::tab(s, 8)),
];

#[rustfmt::skip]
pub const KEYS: &[Binding] = &[
    key(Timeline, &[("w + =", |s| view::zoom(s, On)), ("s -", |s| view::zoom(s, Back))], "Zoom in and out").hint("zoom", 80, always),
    key(Timeline, &[("a", |s| view::pan(s, Back)), ("d", |s| view::pan(s, On))], "Pan").hint("pan", 60, always),
    key(Timeline, &[("f", view::fit)], "Fit the selection, the mark, or else all commands").hint("fit", 72, always),
    key(Timeline, &[("0", view::whole_run)], "Fit the whole run").hint("all", 50, State::is_zoomed),
    key(Timeline, &[("b", |s| burst::go(s, On)), ("B", |s| burst::go(s, Back))], "Fit a burst of work, then the next or previous").hint("bursts", 74, |s| !s.is_zoomed()),
    key(Timeline, &[("h Left", |s| navigate::along(s, Back)), ("j Down", |s| navigate::across(s, On)),
        ("k Up", |s| navigate::across(s, Back)), ("l Right", |s| navigate::along(s, On))], "Select").hint("select", 75, |s| s.selection.is_none()),
    key(Timeline, &[("PgUp", |s| navigate::page(s, Back)), ("PgDn", |s| navigate::page(s, On))], "Go up or down a screen of rows"),
    key(Timeline, &[("Home", |s| navigate::extreme(s, Back)), ("End", |s| navigate::extreme(s, On))], "Select the row's first or last"),
    key(Timeline, &[("g", |s| jump::gap(s, On)), ("G", |s| jump::gap(s, Back))], "Go through the longest gaps in view").hint("gaps", 69, always),
    key(Timeline, &[("z", view::fold), ("Z", view::fold_all)], "Fold this group, or all groups").hint("fold", 70, State::is_on_group),
    key(Timeline, &[("x", view::split)], "Split the queue into a row per kernel").hint("split", 40, |s| s.queue().is_some()),
    key(Timeline, &[("m", view::mark)], "Mark a range: here, then up to there").hint("mark", 30, State::has_focus),
    key(Timeline, &[("p", highlight::critical_path)], "Highlight the critical path").hint("path", 35, always),
    key(Timeline, &[("/", prompt::open)], "Search for a name").hint("search", 45, always),
    key(Timeline, &[("n", |s| highlight::next(s, On)), ("N", |s| highlight::next(s, Back))], "Go to the next or previous highlight").hint("next", 90, |s| s.highlight.is_some()),
    key(Timeline, &[("F", view::follow_end)], "Keep up with a live recording").hint("to the end", 85, |s| s.live && !s.at_end),
    key(Timeline, &[("wheel-up", |s| mouse::wheel(s, On)), ("wheel-down", |s| mouse::wheel(s, Back))], "Zoom at the pointer; on the labels, scroll"),
    key(Timeline, &[("drag", mouse::drag)], "Pan; on the ruler, mark a range"),

    key(Selection, &[("Enter c", jump::counterpart)], "Go to the call, its command, or a gap's cause").hint("jump", 71, |s| s.selection.is_some()),
    key(Selection, &[("[", |s| jump::dependency(s, Back)), ("]", |s| jump::dependency(s, On))], "Go to what it waited for, or what waits for it").hint("waits", 68, State::is_on_work),
    key(Selection, &[(";", jump::sibling)], "Go to the next of those, where there are several").hint("other", 91, |s| s.siblings.len() > 1),
    key(Selection, &[("r", |s| jump::run(s, On)), ("R", |s| jump::run(s, Back))], "Go to the next or previous run of the same").hint("runs", 66, State::is_on_work),
    key(Selection, &[("u Backspace", jump::back)], "Go back to before the jump").hint("back", 42, |s| !s.history.is_empty()),
    key(Selection, &[("v", screen::source)], "Show the kernel's source").hint("source", 55, |s| s.entry().is_some()),
    key(Selection, &[("i", screen::details)], "Show the details on a whole page").hint("details", 38, State::has_focus),

    key(Replay, &[("Space", replay::toggle)], "Play or pause").hint("play", 67, always),
    key(Replay, &[(",", |s| replay::step(s, Back)), (".", |s| replay::step(s, On))], "Step back or on by one event").hint("step", 89, State::is_replaying),
    key(Replay, &[("<", |s| replay::speed(s, Back)), (">", |s| replay::speed(s, On))], "Play slower or faster").hint("speed", 88, State::is_replaying),
    key(Replay, &[("e", replay::skip_idle)], "Skip stretches where the queues are empty").hint("skip idle", 87, State::is_replaying),

    key(Table, &[("Enter", list::enter)], "Show it on the timeline").hint("timeline", 90, always),
    key(Table, &[("h Left", |s| list::sort(s, Back)), ("l Right s", |s| list::sort(s, On))], "Sort by another column").hint("sort", 80, always),
    key(Table, &[("r S", list::reverse)], "Reverse the order").hint("reverse", 50, always),
    key(Table, &[("/", prompt::open)], "Filter the rows").hint("filter", 75, always),
    key(Table, &[("t", list::scope)], "Cover the whole run, or the timeline's range").hint("range", 70, always),
    key(Table, &[("v", screen::source)], "Show the kernel's source").hint("source", 40, |s| s.entry().is_some()),
    key(Table, &[("i", screen::details)], "Show the details on a whole page").hint("details", 45, always),

    key(Scrolling, &[("j Down wheel-down", |s| list::scroll(s, 1)), ("k Up wheel-up", |s| list::scroll(s, -1))], "Go down or up").hint("move", 30, always),
    key(Scrolling, &[("PgUp", |s| list::page(s, Back)), ("PgDn Space", |s| list::page(s, On))], "Go up or down a screen"),
    key(Scrolling, &[("Home g", |s| list::scroll(s, isize::MIN)), ("End G", |s| list::scroll(s, isize::MAX))], "Go to the top or the bottom"),

    key(Prompt, &[("Enter", prompt::accept)], "Accept").hint("accept", 90, always),
    key(Prompt, &[("Backspace", prompt::erase), ("Ctrl-U", prompt::clear)], "Erase a letter, or all"),

    key(Anywhere, DIGITS.split_at(TABS.len()).0, "Show a tab"),
    key(Anywhere, &[("Tab", |s| screen::next_tab(s, On)), ("Shift-Tab", |s| screen::next_tab(s, Back))], "Show the next or previous tab"),
    key(Anywhere, &[("click", mouse::click)], "Select; choose a tab or a column"),
    key(Anywhere, &[("Esc", screen::close)], "Close or clear the last thing").hint("close", 86, State::has_something_open),
    key(Anywhere, &[("? F1", screen::help)], "Show this help").hint("help", 100, |s| s.prompt.is_none()),
    key(Anywhere, &[("Ctrl-L", screen::repaint)], "Repaint the screen"),
    key(Anywhere, &[("Ctrl-Z", screen::suspend)], "Suspend"),
    key(Anywhere, &[("q Ctrl-C", screen::quit)], "Quit").hint("quit", 99, |s| s.prompt.is_none()),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_has_two_meanings_on_one_screen() {
        for scopes in [&[Timeline, Selection, Replay, Anywhere][..], &[Table, Scrolling, Anywhere]]
        {
            let bindings = KEYS.iter().filter(|binding| scopes.contains(&binding.scope));
            let mut keys: Vec<_> = bindings.flat_map(Binding::all).collect();
            keys.sort_unstable();
            assert_eq!(keys.windows(2).find(|pair| pair[0] == pair[1]), None);
        }
    }
}
