//! The details of a call.

use clscope_analysis::text::{self, duration};
use clscope_analysis::{CallId, Decoded};
use ratatui::text::{Line, Span};

use super::sheet::{Sheet, mention, when};
use super::standing;
use crate::data::{Item, Name};
use crate::questions::LinksOf;
use crate::state::State;
use crate::theme::{ERROR, FAINT, KEY, PLAIN};

/// How many of the things that it waits for are named.
const NAMED: usize = 3;

pub fn describe(state: &State, id: CallId, sheet: &mut Sheet) {
    let (data, trace) = (&state.data, &state.data.trace);
    let (call, decoded) = (trace.call(id), trace.decode(id));
    let thread = &data.thread(id.thread).title;
    sheet.title_of(
        data,
        Name::Function(call.function),
        format!(" on {thread}, {}", when(call.span)),
    );
    match &decoded {
        Some(decoded) => {
            arguments(decoded, sheet);
            let result = Some(decoded.result()).filter(|result| !result.is_empty());
            result.into_iter().for_each(|it| {
                sheet.field("result", Line::styled(it, if call.failed { ERROR } else { PLAIN }))
            });
        }
        None => sheet.field(
            "arguments",
            Line::styled("unknown: the file has changed since it was read", FAINT),
        ),
    }
    if let Some(command) = decoded.as_ref().and_then(|decoded| decoded.command) {
        let ran = trace[command].duration().map(|ns| format!("ran for {}", duration(ns)));
        sheet.list("enqueued", [mention(data, Item::Command(command))].into_iter().chain(ran));
    }
    origin(state, id, decoded.as_ref(), sheet);
    links(state, Item::Call(id), sheet);
    standing::describe(state, Item::Call(id), Some(call.span.duration()), sheet);

    sheet.side();
    let frames =
        decoded.iter().filter_map(|decoded| decoded.stack).flat_map(|stack| trace.frames(stack));
    for (depth, frame) in frames.enumerate() {
        sheet.field(if depth == 0 { "stack" } else { "" }, frame.to_string());
    }
}

pub fn arguments(call: &Decoded, sheet: &mut Sheet) {
    let pairs = call.arguments().into_iter();
    let line: Line = pairs
        .flat_map(|(name, value)| {
            [Span::styled(format!("{name}="), FAINT), format!("{value} ").into()]
        })
        .collect();
    if !line.spans.is_empty() {
        sheet.field("arguments", line);
    }
}

/// Where in the program the call was made.
pub fn origin(state: &State, id: CallId, call: Option<&Decoded>, sheet: &mut Sheet) {
    let trace = &state.data.trace;
    let site = call.and_then(Decoded::site).map(ToString::to_string);
    let range = trace
        .range_around(id)
        .map(|range| format!("in range {}", text::safe(&trace.ranges[range].name)));
    sheet.list("from", site.into_iter().chain(range));
}

pub fn links(state: &State, item: Item, sheet: &mut Sheet) {
    let Some(links) = state.ask(LinksOf(item)) else { return };
    if let Some(split) = &links.split {
        let parts = [
            (split.waiting_ns, "waiting for earlier work"),
            (split.own_ns, "on its own work"),
            (split.unknown_ns, "unknown"),
        ];
        sheet.list(
            "blocked",
            parts
                .iter()
                .filter(|part| part.0 > 0)
                .map(|(ns, what)| format!("{} {what}", duration(*ns))),
        );
    }
    let is_gap = matches!(item, Item::Gap(..));
    let (earlier, later) = if is_gap { ("after", "before") } else { ("waits for", "holds up") };
    for (label, key, items) in [(earlier, "[", &links.before), (later, "]", &links.after)] {
        let mut names: Vec<_> =
            items.iter().take(NAMED).map(|&item| mention(&state.data, item)).collect();
        names.extend(
            (items.len() > NAMED)
                .then(|| format!("{} more", text::count((items.len() - NAMED) as u64))),
        );
        if !names.is_empty() {
            sheet
                .field(label, vec![names.join(", ").into(), Span::styled(format!("  {key}"), KEY)]);
        }
    }
}
