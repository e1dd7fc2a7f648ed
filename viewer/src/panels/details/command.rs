//! The details of a command.

use clscope_analysis::{Command, CommandId, CommandState, ObjectKind, text};
use clscope_devices::KernelUse;
use ratatui::text::{Line, Span};

use super::sheet::{Sheet, moment};
use super::{call, standing};
use crate::data::Item;
use crate::panels::source;
use crate::questions::ArgumentsOf;
use crate::state::State;
use crate::theme::{ERROR, FAINT, Paint, WARNING};

pub fn describe(state: &State, id: CommandId, sheet: &mut Sheet) {
    let (data, trace) = (&state.data, &state.data.trace);
    let (command, queue) = (&trace[id], &trace[id.queue]);
    let (name, start) = (data.command_name(command), moment(trace.place(command).start));
    let when = match command.duration() {
        Some(ns) => format!("{} at {start}", text::duration(ns)),
        None => format!("enqueued at {start}"),
    };
    sheet.title_of(data, name, format!(" on {}, {when}", trace.describe(queue.object)));
    let room = sheet.room();
    sheet.field(
        "stages",
        if command.is_timed() { stages(command, data.paint(name), room) } else { untimed(command) },
    );

    let usage = command
        .entry()
        .map(|entry| KernelUse::of_launch(trace, command.call(), entry, queue.device).fields());
    let mut usage = usage.into_iter().flatten();
    sheet.list("work", usage.next().map(|launch| launch.1));
    let decoded = trace.decode(command.call());
    if command.entry().is_some() {
        let arguments = state.ask(ArgumentsOf(command.call()));
        sheet.list(
            "arguments",
            arguments
                .iter()
                .flat_map(|all| all.iter())
                .map(|(name, value)| format!("{name} = {value}")),
        );
    } else {
        let rate =
            command.bytes().zip(command.duration()).and_then(|(bytes, ns)| text::rate(bytes, ns));
        sheet.list("size", command.bytes().map(text::bytes).into_iter().chain(rate));
        let objects = decoded.iter().flat_map(|call| {
            Vec::from_iter(call.record().args().flat_map(|arg| call.objects_in(arg.1)))
        });
        let memory = objects.filter(|object| trace.find_allocation(*object).is_some());
        sheet.list("memory", memory.map(|object| data.memory(object)));
    }
    if let Some(buffer) = command.command_buffer() {
        let entries = trace
            .facts
            .objects(buffer, clscope_format::key::ENTRIES)
            .filter(|it| it.kind == ObjectKind::Entry);
        sheet.list(
            "kernels",
            entries
                .filter_map(|entry| trace.find_entry(entry))
                .take(50)
                .map(|it| it.display_name.clone()),
        );
    }
    standing::describe(state, Item::Command(id), command.duration(), sheet);
    let call = trace.call(command.call());
    let thread = &data.thread(command.call().thread).title;
    sheet.field(
        "call",
        format!("{}, {} on {thread}", call.function.name(), text::duration(call.span.duration())),
    );
    call::origin(state, command.call(), decoded.as_ref(), sheet);
    call::links(state, Item::Command(id), sheet);
    for (label, value) in usage.filter(|(_, value)| !value.starts_with("unknown")) {
        sheet.field("", Line::from(vec![Span::styled(format!("{label}: "), FAINT), value.into()]));
    }

    sheet.side();
    if !command.entry().is_some_and(|entry| source::excerpt(state, entry, sheet)) {
        decoded.iter().for_each(|call| call::arguments(call, sheet));
    }
}

/// A bar of the three stages, and their lengths.
fn stages(command: &Command, paint: Paint, room: usize) -> Line<'static> {
    let start = command.span().map(|span| span.start);
    let between = |from: Option<_>, to: Option<clscope_analysis::HostTime>| Some(to?.since(from?));
    let stages = [
        ("queued", between(command.queued(), command.submit().or(start)), "░", Paint::WAITING),
        ("submitted", between(command.submit(), start), "▒", Paint::SUBMITTED),
        ("running", command.duration(), "█", paint),
    ];
    let known: Vec<_> = stages
        .into_iter()
        .filter_map(|(word, ns, glyph, paint)| Some((word, ns?, glyph, paint)))
        .collect();
    let texts: Vec<_> =
        known.iter().map(|(word, ns, ..)| format!(" {word} {}", text::duration(*ns))).collect();
    let spare = room
        .saturating_sub(
            texts.iter().map(|text| text.chars().count() + 1).sum::<usize>() + known.len(),
        )
        .min(30);
    let all = known.iter().map(|stage| stage.1).sum::<u64>().max(1) as f64;
    let bar = known.iter().map(|&(_, ns, glyph, paint)| {
        Span::styled(glyph.repeat(1 + (ns as f64 / all * spare as f64) as usize), paint.stroke())
    });
    let words = known
        .iter()
        .zip(texts)
        .map(|(stage, text)| Span::styled(format!(" {text}"), stage.3.stroke()));
    bar.chain(words).collect()
}

fn untimed(command: &Command) -> Line<'static> {
    let (text, style) = match command.state() {
        CommandState::Failed => {
            (format!("failed with {}", text::error(command.error().unwrap_or(0))), ERROR)
        }
        CommandState::NeverFinished => ("not seen to finish".into(), WARNING),
        CommandState::NotSampled => ("not timed: sampling passed it over".into(), WARNING),
        CommandState::BadStamps => {
            ("not timed: the driver's stamps are fake, zero or backward".into(), WARNING)
        }
        _ => ("not timed: no times were asked for, or the driver gave none".into(), WARNING),
    };
    Line::styled(text, style)
}
