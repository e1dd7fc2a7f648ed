//! Rows that each stand for the runs of one kernel or one kind of transfer.

use clscope_analysis::Span;
use clscope_analysis::stats::Runs;
use clscope_analysis::text::{bytes, count, duration, plural, rate};
use ratatui::text::{Line, Span as Words};
use unicode_width::UnicodeWidthStr;

use super::{Column, Query, Rows};
use crate::data::{Data, Name, groups};
use crate::draw::meter;
use crate::panels::details::sheet::{Sheet, swatch};
use crate::panels::details::{histogram, share, total};
use crate::state::State;
use crate::theme::{FAINT, WARNING};

pub const NAME: Column = Column::text("name", 0, 0);
pub const TOTAL: Column = Column::figure("total", 9, 0);
pub const SHARE: Column = Column::figure("share", 7, 50);
pub const METER: Column = Column::text("", 12, 120);
pub const COUNT: Column = Column::figure("count", 10, 40);
pub const MIN: Column = Column::figure("min", 8, 100);
pub const MEDIAN: Column = Column::figure("median", 8, 60);
pub const P95: Column = Column::figure("p95", 8, 80);
pub const MAX: Column = Column::figure("max", 8, 70);
pub const BYTES: Column = Column::figure("bytes", 9, 30);
pub const RATE: Column = Column::figure("rate", 10, 50);

/// What one of the two tables has of its own.
pub struct Subject {
    pub noun: &'static str,
    pub has: fn(Name) -> bool,
    pub describe: fn(&State, Name, Option<Span>, &mut Sheet),
}

pub struct RunRows {
    subject: &'static Subject,
    rows: Vec<(Name, Runs)>,
    /// The time of all the subject's runs, also of those that the filter hides.
    whole: u64,
    widest: usize,
    span: Option<Span>,
}

impl RunRows {
    pub fn list(data: &Data, query: &Query, subject: &'static Subject) -> Box<dyn Rows> {
        let stats = data.command_stats(query.span);
        let all = || groups(&stats).filter(|(name, _)| (subject.has)(*name));
        let kept = all().filter(|(name, _)| query.keeps(&data.spell(*name)));
        let mut rows: Vec<_> = kept.map(|(name, runs)| (name, runs.clone())).collect();
        match query.column() {
            NAME => query.order(&mut rows, |(name, _)| data.spell(*name).to_lowercase()),
            METER => query.order(&mut rows, |(_, runs)| std::cmp::Reverse(runs.weight())),
            column => query.order(&mut rows, |(_, runs)| figure(runs, column)),
        }
        let widest = rows.iter().map(|(name, _)| data.spell(*name).width()).max().unwrap_or(0);
        Box::new(Self {
            subject,
            rows,
            whole: all().map(|(_, runs)| runs.weight()).fold(0, u64::saturating_add),
            widest,
            span: query.span,
        })
    }
}

fn figure(runs: &Runs, column: Column) -> Option<u64> {
    match column {
        COUNT => Some(runs.count),
        MIN => runs.durations.min(),
        MEDIAN => runs.durations.median(),
        P95 => runs.durations.percentile(95),
        MAX => runs.durations.max(),
        BYTES => runs.bytes(),
        RATE => Some(runs.moved())
            .filter(|moved| moved.1 > 0)
            .map(|(bytes, ns)| (bytes as f64 * 1e9 / ns as f64) as u64),
        _ => runs.durations.total().map(|_| runs.weight()),
    }
}

impl Rows for RunRows {
    fn count(&self) -> usize {
        self.rows.len()
    }

    fn caption(&self) -> String {
        let runs = self.rows.iter().map(|(_, runs)| runs.count).sum();
        format!("{}, {}", plural(self.rows.len() as u64, self.subject.noun), plural(runs, "run"))
    }

    fn cell(&self, data: &Data, index: usize, column: Column) -> Line<'static> {
        let (name, runs) = &self.rows[index];
        match (column, figure(runs, column)) {
            (NAME, _) => vec![swatch(data, *name), data.spell(*name).into()].into(),
            (METER, None) => Line::default(),
            (_, None) => Words::styled("?", FAINT).into(),
            (METER, Some(ns)) => Words::styled(
                meter(ns as f64 / self.whole.max(1) as f64 * METER.width as f64),
                data.paint(*name).stroke(),
            )
            .into(),
            (TOTAL, _) => total(runs).into(),
            (SHARE, _) => share(runs, self.whole).into(),
            (COUNT, Some(runs)) => count(runs).into(),
            (BYTES, Some(moved)) => bytes(moved).into(),
            (RATE, _) => rate(runs.moved().0, runs.moved().1).unwrap_or_default().into(),
            (_, Some(ns)) => duration(ns).into(),
        }
    }

    fn describe(&self, state: &State, index: usize, sheet: &mut Sheet) {
        let (name, runs) = &self.rows[index];
        let timed = if runs.timed() < runs.count {
            format!(", {} timed", count(runs.timed()))
        } else {
            String::new()
        };
        sheet.title_of(
            &state.data,
            *name,
            format!(", {}{timed}, by duration", plural(runs.count, "run")),
        );
        if runs.timed() == 0 {
            sheet.paragraph("None of its runs has times.", WARNING);
        }
        histogram(
            &runs.durations,
            state.data.paint(*name),
            sheet.height.saturating_sub(1).clamp(1, 10),
            sheet,
        );
        sheet.side();
        (self.subject.describe)(state, *name, self.span, sheet);
    }

    fn name(&self, index: usize) -> Option<Name> {
        Some(self.rows[index].0)
    }

    fn width(&self, column: Column) -> Option<usize> {
        let has_estimates = || self.rows.iter().any(|(_, runs)| runs.estimate().is_some());
        match column {
            NAME => Some(self.widest.max(14) + 2),
            TOTAL if has_estimates() => Some(14),
            _ => None,
        }
    }
}
