//! The rows' labels, each with a figure for what is in view.

use clscope_analysis::QueueId;
use clscope_analysis::text::count;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::data::{Aside, List, Track};
use crate::draw::text::{part, put, put_right, row};
use crate::questions::Busy;
use crate::rows::{Key, Row};
use crate::state::State;
use crate::theme::{ACCENT, CURSOR, FAINT, KEY, PLAIN, STRONG};

/// A part of the time that a whole percent cannot show.
const NEGLIGIBLE: f64 = 0.001;
/// There is no room for an error bar, so an estimate is shown only if it is good to so many points.
const WIDEST_ERROR: f64 = 20.0;

pub fn render(state: &State, frame: &mut Buffer, line: Rect, width: usize, place: usize) {
    let row = &state.rows[place];
    // An open heading has nothing to draw, so its name may run on.
    let is_bare = row.key.is_heading() && !row.is_folded;
    let mut area = part(
        line,
        row.depth,
        if is_bare { usize::MAX } else { width.saturating_sub(row.depth + 1) },
    );
    let fold = if !row.is_group {
        " "
    } else if row.is_folded {
        "▸"
    } else {
        "▾"
    };
    area = put(frame, area, fold, if row.is_folded { ACCENT } else { FAINT });
    if let Some(figure) =
        figure(state, row).filter(|figure| figure.chars().count() + 7 <= area.width.into())
    {
        let style = if matches!(row.key, Key::Queue(_)) { PLAIN } else { FAINT };
        area = put_right(frame, area, &format!(" {figure}"), style);
    }
    let style = match row.key {
        _ if state.cursor == Some(place) => CURSOR,
        Key::Host(_) | Key::Process(_) | Key::Device(_) => STRONG,
        Key::Thread(_) | Key::Queue(_) => PLAIN,
        Key::Kernel(_, name, _) => state.data.paint(name).stroke(),
        _ => FAINT,
    };
    put(frame, area, if row.label.is_empty() { " " } else { &row.label }, style);
}

/// Says that there are rows above or below.
pub fn scroll_marks(state: &State, frame: &mut Buffer, rows: Rect) {
    if state.top > 0 {
        put(frame, rows, "↑", KEY);
    }
    if state.top + usize::from(rows.height) < state.rows.len() {
        put(frame, row(rows, usize::from(rows.height).saturating_sub(1)), "↓", KEY);
    }
}

fn figure(state: &State, row: &Row) -> Option<String> {
    let (data, window) = (&state.data, state.window);
    match row.key {
        Key::Queue(queue) => busy(state, queue),
        Key::Kernel(queue, ..) => Some(Share::of(state, queue, row.track.as_ref()?)?.spell()),
        Key::Aside(_, aside) if aside != Aside::Sync => {
            Some(count(in_view(state, row.track.as_ref()?) as u64))
        }
        Key::Counter(counter) => {
            let counter = &data.counters[counter];
            let value = match state.playhead {
                Some(playhead) => counter.curve.value(playhead.time),
                None => counter.curve.peaks(crate::window::Scale::new(window, 1)).next()?,
            };
            Some(counter.spell(value?))
        }
        _ => group(state, &row.summary),
    }
}

fn in_view(state: &State, track: &Track) -> usize {
    track.started(&state.data, state.window.end)
        - track.started(&state.data, state.window.start + -1)
}

/// How much of the recorded time in view some of a queue's work takes, as in `report`.
#[derive(Clone, Copy)]
struct Share {
    percent: f64,
    /// False where more may have run than was timed.
    is_exact: bool,
}

impl Share {
    fn of(state: &State, queue: QueueId, work: &Track) -> Option<Self> {
        let (data, all) = (&state.data, state.data.queue(queue));
        let process = &data.trace[data.trace[queue].process];
        let life = process.span.clip(state.window);
        let (busy, paused) =
            (work.busy(data, life), data.unrecorded[process.id.index()].cover(life));
        // A command may run on into a pause.
        let recorded = (life.duration() as f64 - paused).max(busy);
        let has_holes = process.settings.kernels.is_some() || process.damaged || process.lost > 0;
        let is_exact = !has_holes && all.unknown.cover(life) - paused < recorded * NEGLIGIBLE;
        let percent = 100.0 * busy / recorded.max(1.0);
        (life.duration() > 0).then_some(Self { percent, is_exact })
    }

    fn spell(self) -> String {
        match (self.is_exact, self.percent) {
            (true, percent) => whole_percent(percent),
            (false, ..1.0) => "?".into(),
            (false, percent) => format!("≥{:.0}%", percent.floor()),
        }
    }
}

fn busy(state: &State, queue: QueueId) -> Option<String> {
    let timed = Share::of(state, queue, &state.data.queue(queue).work)?;
    let estimate = || {
        let all = state.ask_or_earlier(Busy::InView(state.window))?;
        let stats = &all[queue.index()];
        let share = |ns: u64| 100.0 * ns as f64 / stats.recorded_ns.max(1) as f64;
        let estimate = stats.estimate?;
        (share(estimate.error_ns?) <= WIDEST_ERROR)
            .then(|| format!("≈{}", whole_percent(share(estimate.ns))))
    };
    let is_estimated = !timed.is_exact && state.data.trace.is_sampled();
    is_estimated.then(estimate).flatten().or_else(|| Some(timed.spell()))
}

/// A folded group was at least as busy as its busiest queue.
fn group(state: &State, tracks: &[Track]) -> Option<String> {
    let queues = tracks.iter().filter_map(|track| {
        let List::Commands(queue) = track.list else { return None };
        Some((queue, Share::of(state, queue, track)?))
    });
    let (queue, share) = queues.max_by(|a, b| a.1.percent.total_cmp(&b.1.percent))?;
    match tracks.len() {
        1 => busy(state, queue),
        _ if share.is_exact && share.percent < 1.0 => None,
        _ => Some(Share { is_exact: false, ..share }.spell()),
    }
}

fn whole_percent(percent: f64) -> String {
    if percent > 0.0 && percent < 0.5 { "<1%".into() } else { format!("{percent:.0}%") }
}
