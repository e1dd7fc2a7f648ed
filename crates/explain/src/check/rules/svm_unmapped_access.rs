//! The host wrote to coarse-grained SVM without mapping it, as `record --guard-svm` noted.

use clscope_analysis::text::{bytes, count, signal};
use clscope_analysis::{Allocation, CallId, Note, Trace};
use clscope_format::NoteKind;

use super::*;

pub const RULE: Rule = Rule {
    name: "svm-unmapped-access",
    severity: Severity::Error,
    finds: "The host wrote to coarse-grained SVM without mapping it (record --guard-svm)",
    needs: Needs::Nothing,
    start: |_| Box::new(SvmUnmappedAccess),
};

const FIX: &str = "Call clEnqueueSVMMap before the host touches it, and clEnqueueSVMUnmap after.";

struct SvmUnmappedAccess;

fn faults(trace: &Trace) -> impl Iterator<Item = &Note> {
    trace
        .notes
        .iter()
        .filter(|note| matches!(note.kind, NoteKind::SVM_WRITTEN | NoteKind::SVM_FAULT))
}

fn allocation<'a>(trace: &'a Trace, note: &Note) -> Option<(&'a Allocation, u64)> {
    trace.shared_memory_at(note.process, note.values[0], note.at)
}

fn describe(trace: &Trace, note: &Note) -> String {
    let (name, offset) = match allocation(trace, note) {
        Some((svm, offset)) => {
            (format!("{} ({})", trace.describe(svm.object), bytes(svm.bytes)), offset)
        }
        None => (format!("the SVM at {:#x}", note.values[0]), 0),
    };
    if note.kind == NoteKind::SVM_FAULT {
        let (signal, offset) = (signal(note.values[1] as i32), count(offset));
        return format!(
            "The program got {signal} at byte {offset} of {name}, which is coarse-grained and had no clEnqueueSVMMap."
        );
    }
    let (finder, offset) = (clscope_analysis::text::safe(&note.text), count(note.values[1]));
    format!(
        "Before {finder}, the host wrote to {name} at or after byte {offset} with no clEnqueueSVMMap."
    )
}

/// Lines for the summary of `record`: each death on unmapped SVM, and the first write to it.
pub fn svm_faults(trace: &Trace) -> Vec<String> {
    let first_write = faults(trace).find(|note| note.kind == NoteKind::SVM_WRITTEN);
    let deaths = faults(trace).filter(|note| note.kind == NoteKind::SVM_FAULT).take(3);
    deaths.chain(first_write).map(|note| describe(trace, note)).collect()
}

impl Watcher for SvmUnmappedAccess {
    fn finish(self: Box<Self>, cx: &Context, judged: &[bool]) -> Vec<Finding> {
        let trace = cx.trace;
        let mut tally = Tally::default();
        for note in faults(trace).filter(|note| judged[note.process.index()]) {
            let svm = allocation(trace, note).map(|found| found.0);
            // The call that found the write, or else the last one before the fault.
            let threads = trace
                .threads
                .iter()
                .filter(|it| it.process == note.process && !it.calls.is_empty());
            let Some(thread) = threads.min_by_key(|it| Some(it.id) != note.thread) else {
                continue;
            };
            let index = thread.calls.first_ending_from(note.at).min(thread.calls.len() - 1) as u32;
            let place = Place::Call(CallId { thread: thread.id, index });
            let key = (
                note.kind,
                svm.map(|svm| svm.bytes),
                svm.and_then(|svm| cx.site(cx.stack_at(Place::Call(svm.call?)))),
            );
            let stack = (note.kind == NoteKind::SVM_WRITTEN).then(|| cx.stack_at(place)).flatten();
            if let Some(group) = tally.add(cx, key, place, stack, note) {
                group.object(|| svm.map(|svm| svm.object));
            }
        }
        tally.findings(|(_, _, allocated), group| {
            let mut message = describe(trace, group.first);
            message
                .extend(allocated.map(|site| format!(" It was allocated by {}.", cx.frame(site))));
            if group.count > 1 {
                message += &format!(" In all, this concerns {}.", group.objects(cx));
            }
            Some(Finding { first_ns: Some(group.first.at.0), ..group.finding(cx, message, FIX) })
        })
    }
}
