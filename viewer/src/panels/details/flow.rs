//! The replay's pane: what each queue holds and what each thread is in, at the playhead.

use clscope_analysis::text::{count, duration};
use clscope_analysis::{HostTime, QueueId, ThreadId};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::sheet::{Sheet, moment};
use crate::data::{Data, Item, Name};
use crate::draw::text::fit;
use crate::questions::{Flow, FlowOf, Stage};
use crate::rows::{Key, Row};
use crate::state::{Playhead, State};
use crate::theme::{FAINT, PLAIN, WARNING};
use crate::update::replay;

const LABEL: usize = 14;

pub fn describe(state: &State, playhead: Playhead, sheet: &mut Sheet) {
    let (data, time) = (&*state.data, playhead.time);
    let skipping = if state.skips_idle { ", skipping idle time" } else { "" };
    let pace = format!(
        " at {}, {} a second{skipping}",
        moment(time),
        duration(replay::pace(state) as u64)
    );
    sheet.title(if playhead.is_playing { "Playing" } else { "Paused" }, pace);
    let Some(flow) = state.ask(FlowOf) else { return sheet.working() };

    // From the top of the screen on, so that scrolling the rows scrolls these.
    let top = state.rows.get(state.top).and_then(|row| state.tree.place(row.key)).unwrap_or(0);
    let keys = |from: usize| state.tree.all()[from..].iter().map(|row| row.key);
    let queues =
        keys(top).filter_map(|key| if let Key::Queue(queue) = key { Some(queue) } else { None });
    let queues = queues.filter(|&queue| !data.trace[queue].commands().is_empty());
    // A process's threads stand above its queues, and stay while any of those is in view.
    let is_process = |row: &Row| matches!(row.key, Key::Process(_) | Key::Host(_));
    let process = state.tree.all().iter().take(top + 1).rposition(is_process).unwrap_or(0);
    let threads = keys(process)
        .filter_map(|key| if let Key::Thread(thread) = key { Some(thread) } else { None });

    let column = sheet.width().saturating_sub(LABEL) / 3;
    let titles = format!("{:LABEL$}{:column$}{:column$}{}", "", "waiting", "submitted", "running");
    sheet.line(Line::styled(titles, FAINT));
    for queue in queues.take(sheet.height.saturating_sub(2).max(1)) {
        sheet.line(queue_line(data, &flow, queue, time, column));
    }
    sheet.side();
    let is_alive = |&thread: &ThreadId| {
        let calls = &data.trace[thread].calls;
        let life = calls
            .get(0)
            .zip(calls.iter().next_back())
            .map(|(first, last)| first.span.hull(last.span));
        life.is_some_and(|life| life.contains(time))
            || data.trace[thread].inside.is_some_and(|it| it.1 <= time)
    };
    for thread in threads.filter(is_alive).take(sheet.height) {
        sheet.line(thread_line(data, thread, time));
    }
}

fn instant(time: HostTime) -> clscope_analysis::Span {
    clscope_analysis::Span::new(time, time + 1)
}

fn queue_line(
    data: &Data,
    flow: &Flow,
    queue: QueueId,
    time: HostTime,
    column: usize,
) -> Line<'static> {
    let label = data.trace[queue].object.to_string();
    let mut line = Line::from(label);
    let counts = flow.counts(data, queue, time);
    for (place, stage) in [Stage::Queued, Stage::Submitted, Stage::Started].into_iter().enumerate()
    {
        line.push_span(" ".repeat((LABEL + place * column).saturating_sub(line.width())));
        let number = format!("{:<2} ", count(counts[place] as u64));
        let room = column.saturating_sub(number.len() + 1);
        line.push_span(Span::styled(number, if counts[place] == 0 { FAINT } else { PLAIN }));
        let inside: Vec<_> =
            flow.inside(data, queue, stage, time).take(room.min(counts[place])).collect();
        let name = |&id: &_| data.command_name(&data.trace[id]);
        line.extend(inside.iter().map(|id| Span::styled("■", data.paint(name(id)).stroke())));
        if let [only] = inside[..] {
            let span = data.span(Item::Command(only));
            let done = (stage == Stage::Started)
                .then(|| time.since(span.start) as f64 / span.duration().max(1) as f64)
                .map(|share| format!(" {}%", (share * 100.0) as u8));
            let done = done.unwrap_or_default();
            line.push_span(format!(
                " {}{done}",
                fit(&data.spell(name(&only)), room.saturating_sub(2 + done.width()))
            ));
        }
    }
    if counts[2] == 0 && data.queue(queue).unknown.overlaps(instant(time)) {
        line.push_span(Span::styled("or untimed", WARNING));
    }
    line
}

fn thread_line(data: &Data, thread: ThreadId, time: HostTime) -> Line<'static> {
    let label = Span::raw(format!("{:LABEL$}", format!("thread {} ", data.thread(thread).tag)));
    let innermost = data.thread(thread).calls.iter().rev().find_map(|track| track.at(data, time));
    let call = innermost.and_then(|item| Some((data.name(item)?, data.span(item).start)));
    let stuck = data.trace[thread].inside.filter(|inside| inside.1 <= time);
    let is_unrecorded = data.unrecorded[data.trace[thread].process.index()].overlaps(instant(time));
    let what = match call.or(stuck.map(|(function, since)| (Name::Function(function), since))) {
        Some((name, since)) => {
            Span::raw(format!("in {} for {}", data.spell(name), duration(time.since(since))))
        }
        None => Span::styled(if is_unrecorded { "not recorded" } else { "outside OpenCL" }, FAINT),
    };
    Line::from(vec![label, what])
}
