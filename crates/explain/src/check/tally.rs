//! Gathers the occurrences of a fault into findings, one for each key and call site.

use std::hash::Hash;

use clscope_analysis::Object;
use rustc_hash::FxHashMap;

use super::context::Site;
use super::{Context, Finding, Severity};
use crate::Place;

const MAX_PLACES: usize = 8;
const MAX_OBJECTS: usize = 3;

/// Waste is worth a word from this many occurrences, or from this share of the run.
const NOTABLE_COUNT: u64 = 8;
pub(super) const NOTABLE_PERCENT: u64 = 5;

/// A key should hold nothing of one process alone, so that the ranks of a job share a finding.
pub(super) struct Tally<K, D = ()>(FxHashMap<(K, Option<Site>), Group<D>>);

pub(super) struct Group<D> {
    pub count: u64,
    /// What the rule kept of the first occurrence.
    pub first: D,
    pub stake_ns: Option<u64>,
    pub bytes: u64,
    /// Never empty.
    pub places: Vec<Place>,
    /// One more than are named, to show that there are more.
    objects: Vec<Object>,
    site: Option<Site>,
}

impl<K, D> Default for Tally<K, D> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Hash + Eq, D> Tally<K, D> {
    /// Counts one occurrence, unless it is outside the selection.
    #[inline]
    pub fn add(
        &mut self,
        cx: &Context,
        key: K,
        place: Place,
        stack: Option<Object>,
        first: D,
    ) -> Option<&mut Group<D>> {
        if !cx.selects(place) {
            return None;
        }
        let site = cx.site(stack);
        let group = self.0.entry((key, site)).or_insert_with(|| Group {
            count: 0,
            first,
            stake_ns: None,
            bytes: 0,
            places: Vec::new(),
            objects: Vec::new(),
            site,
        });
        group.count += 1;
        if group.places.len() < MAX_PLACES {
            group.places.push(place);
        }
        Some(group)
    }

    pub fn findings(
        self,
        mut describe: impl FnMut(K, &Group<D>) -> Option<Finding>,
    ) -> Vec<Finding> {
        self.0.into_iter().filter_map(|((key, _), group)| describe(key, &group)).collect()
    }
}

impl<D> Group<D> {
    #[inline]
    pub fn stake(&mut self, ns: u64) -> &mut Self {
        self.stake_ns = Some(self.stake_ns.unwrap_or(0).saturating_add(ns));
        self
    }

    #[inline]
    pub fn add_bytes(&mut self, bytes: u64) -> &mut Self {
        self.bytes = self.bytes.saturating_add(bytes);
        self
    }

    /// Notes an object that it happened to. `object` is not run once there are enough.
    #[inline]
    pub fn object(&mut self, object: impl FnOnce() -> Option<Object>) -> &mut Self {
        if self.objects.len() <= MAX_OBJECTS {
            let new = object().filter(|object| !self.objects.contains(object));
            self.objects.extend(new);
        }
        self
    }

    /// `buffer#1, buffer#2, buffer#3 and others`.
    pub fn objects(&self, cx: &Context) -> String {
        let mut names: Vec<_> =
            self.objects.iter().take(MAX_OBJECTS).map(|it| cx.trace.describe(*it)).collect();
        let last =
            if self.objects.len() > MAX_OBJECTS { Some("others".into()) } else { names.pop() };
        match last {
            Some(last) if !names.is_empty() => format!("{} and {last}", names.join(", ")),
            last => last.unwrap_or_else(|| "memory".into()),
        }
    }

    pub fn is_notable(&self, cx: &Context) -> bool {
        self.count >= NOTABLE_COUNT || self.stakes_percent(cx, NOTABLE_PERCENT)
    }

    /// Whether the time at stake is at least this share of the process's life.
    pub fn stakes_percent(&self, cx: &Context, percent: u64) -> bool {
        let life = cx.trace[cx.process_at(self.places[0])].span.duration();
        self.stake_ns.is_some_and(|ns| ns > 0 && ns >= life / 100 * percent)
    }

    /// The rule fills in its name and severity.
    pub fn finding(&self, cx: &Context, message: String, fix: impl Into<String>) -> Finding {
        let mut message = message;
        if cx.trace.processes.len() > 1 {
            let first = if self.count > 1 { "First in" } else { "In" };
            message += &format!(" {first} {}.", cx.trace[cx.process_at(self.places[0])].title());
        }
        Finding {
            rule: "",
            severity: Severity::Error,
            count: self.count,
            message,
            fix: fix.into(),
            site: self.site.map(|site| cx.frame(site).to_string()),
            first_ns: Some(cx.trace.call(self.places[0].call(cx.trace)).span.start.0),
            stake_ns: self.stake_ns,
            places: self.places.clone(),
            detail: Vec::new(),
        }
    }
}
