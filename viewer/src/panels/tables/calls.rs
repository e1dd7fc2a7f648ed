//! The Calls tab: the decoded log.

use clscope_analysis::text::{count, duration, plural, time};
use clscope_analysis::{Call, CallId, FunctionId};
use ratatui::text::{Line, Span};

use super::{Column, Query, Rows, Table};
use crate::background::Stop;
use crate::data::{Data, Item};
use crate::panels::details::describe_call;
use crate::panels::details::sheet::Sheet;
use crate::questions::matching_calls;
use crate::state::State;
use crate::theme::{ERROR, FAINT, PLAIN};

const START: Column = Column::text("start", 12, 50);
const DURATION: Column = Column::figure("duration", 9, 30);
const THREAD: Column = Column::text("thread", 8, 100);
const CALL: Column = Column::text("call", 0, 0);
const RESULT: Column = Column::text("result", 22, 120);

pub const TABLE: Table =
    Table { columns: &[START, DURATION, THREAD, CALL, RESULT], sort: START, rows: list };

/// Only so many of the first rows are kept, which bounds the memory. The rest are reached by
/// reversing, filtering or narrowing the range.
const KEPT: usize = 1_000_000;

struct Calls {
    rows: Vec<CallId>,
    all: u64,
    widest_thread: usize,
}

fn list(data: &Data, query: &Query, stop: &Stop) -> Box<dyn Rows> {
    let mut functions: Vec<_> = FunctionId::all().collect();
    functions.sort_by_key(|function| function.name());
    let mut alphabet = vec![0; functions.len()];
    functions.iter().zip(0..).for_each(|(function, place)| alphabet[function.index()] = place);
    let (column, sign) = (query.column(), if query.descends() { -1 } else { 1 });
    let key = |id: CallId, call: Call| match column {
        START => call.span.start.0,
        DURATION => call.span.duration() as i64,
        THREAD => {
            let thread = &data.trace[id.thread];
            let rank = data.trace[thread.process].rank.unwrap_or(0);
            i64::from(rank.min(i32::MAX as u32)) << 32 | i64::from(thread.tid)
        }
        CALL => alphabet[call.function.index()],
        _ => -i64::from(call.failed),
    };

    let (mut rows, mut all, mut worst) = (Vec::new(), 0, None);
    let cut = |rows: &mut Vec<_>| {
        let worst = (rows.len() > KEPT).then(|| *rows.select_nth_unstable(KEPT).1);
        rows.truncate(KEPT);
        worst
    };
    matching_calls(data, &data.within(query.span), &query.filter, stop, |id, call| {
        let row = (sign * key(id, call), call.span.start, id);
        all += 1;
        if worst.is_none_or(|worst| row < worst) {
            rows.push(row);
            if rows.len() == 2 * KEPT {
                worst = cut(&mut rows);
            }
        }
    });
    cut(&mut rows);
    rows.sort_unstable();
    let tags = data.trace.threads.iter().map(|thread| data.thread(thread.id).tag.len());
    let widest_thread = tags.fold(THREAD.width, usize::max);
    Box::new(Calls { rows: rows.iter().map(|row| row.2).collect(), all, widest_thread })
}

impl Rows for Calls {
    fn count(&self) -> usize {
        self.rows.len()
    }

    fn caption(&self) -> String {
        let (kept, all) = (self.rows.len() as u64, plural(self.all, "call"));
        if kept < self.all { format!("The first {} of {all}", count(kept)) } else { all }
    }

    fn cell(&self, data: &Data, index: usize, column: Column) -> Line<'static> {
        let (id, trace) = (self.rows[index], &data.trace);
        let call = trace.call(id);
        let style = if call.failed { ERROR } else { PLAIN };
        match column {
            START => time(call.span.start).into(),
            DURATION => duration(call.span.duration()).into(),
            THREAD => data.thread(id.thread).tag.clone().into(),
            RESULT => Span::styled(
                trace.decode(id).map_or("?".into(), |call| call.result()),
                if call.failed { ERROR } else { FAINT },
            )
            .into(),
            _ => {
                let mut line = Line::from(Span::styled(
                    format!("{}{}", "  ".repeat(call.depth.into()), call.function.name()),
                    style,
                ));
                for (name, value) in trace.decode(id).iter().flat_map(|call| call.arguments()) {
                    line.extend([Span::styled(format!(" {name}="), FAINT), value.into()]);
                }
                line
            }
        }
    }

    fn describe(&self, state: &State, index: usize, sheet: &mut Sheet) {
        describe_call(state, self.rows[index], sheet);
    }

    fn places(&self, index: usize) -> Vec<Item> {
        vec![Item::Call(self.rows[index])]
    }

    fn width(&self, column: Column) -> Option<usize> {
        (column == THREAD).then_some(self.widest_thread)
    }
}
