//! The files that `clscope sources` writes.

use std::collections::BTreeMap;
use std::fmt::Write;

use clscope_analysis::text::{duration, error, safe};
use clscope_analysis::{CallId, Object, ObjectKind, Selection, Trace};
use clscope_format::key;

use super::Builds;

/// How much of a kernel's name goes into a file's.
const MAX_NAME: usize = 40;
const LISTED_KERNELS: usize = 8;

/// A file to write. Its name has only letters, digits, `_`, `-` and `.`, and starts with `program-`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProgramFile<'a> {
    pub name: String,
    pub bytes: &'a [u8],
}

/// The source or IL, options and logs of each selected program, and a text that lists them with
/// their kernels and builds. The text is safe for a terminal.
pub fn program_files<'a>(
    trace: &'a Trace,
    selection: &Selection,
) -> (Vec<ProgramFile<'a>>, String) {
    let mut kernels = BTreeMap::<_, Vec<_>>::new();
    for entry in trace.entries.iter().filter(|entry| selection.has_entry(entry.id)) {
        kernels.entry(entry.program).or_default().push(entry);
    }
    let mut builds = builds(trace, selection);
    let (mut files, mut listing) = (Vec::new(), String::new());
    for program in trace.facts.objects_of(ObjectKind::Program) {
        let kernels = kernels.remove(&Some(program)).unwrap_or_default();
        let is_selected = trace.owner(program).is_none_or(|process| selection.has_process(process));
        if !is_selected || (selection.picks_kernels() && kernels.is_empty()) {
            continue;
        }
        let own = files_of(trace, program, kernels.first().map(|entry| entry.name.as_str()));
        let has_code =
            [key::SOURCE, key::IL].iter().any(|key| trace.facts.bytes(program, *key).is_some());
        let mut lines = vec![trace.describe(program)];
        if !kernels.is_empty() {
            let names: Vec<_> = kernels
                .iter()
                .take(LISTED_KERNELS)
                .map(|entry| entry.display_name.as_str())
                .collect();
            let more = if kernels.len() > LISTED_KERNELS { " and others" } else { "" };
            lines.push(format!("kernels: {}{more}", names.join(", ")));
        }
        lines.extend(builds.remove(&program).unwrap_or_default());
        lines.extend((!has_code).then(|| {
            "no source: made from a binary or by linking, or recorded with --private".into()
        }));
        lines.extend(own.iter().map(|file| file.name.clone()));
        writeln!(listing, "{}", lines.join("\n  ")).ok();
        files.extend(own);
    }
    (files, listing)
}

fn files_of<'a>(trace: &'a Trace, program: Object, kernel: Option<&str>) -> Vec<ProgramFile<'a>> {
    let stem = stem(program.number, kernel.unwrap_or_default());
    let file =
        |suffix: String, bytes: &'a [u8]| ProgramFile { name: format!("{stem}.{suffix}"), bytes };
    let text = |bytes: &'a [u8]| {
        &bytes[..bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1)]
    };
    let mut files = Vec::new();
    files.extend(
        trace.facts.bytes(program, key::SOURCE).map(|source| file("cl".into(), text(source))),
    );
    files.extend(trace.facts.bytes(program, key::IL).map(|il| file("spv".into(), il)));
    for (key, suffix) in [(key::BUILD_OPTIONS, "options"), (key::BUILD_LOG, "log")] {
        let all: Vec<_> = trace.facts.per_device(program, key).collect();
        for (device, bytes) in all.iter().filter(|(_, bytes)| !text(bytes).trim_ascii().is_empty())
        {
            let device =
                device.filter(|_| all.len() > 1).map(|device| format!("device-{}.", device.number));
            files.push(file(device.unwrap_or_default() + suffix, text(bytes)));
        }
    }
    files
}

fn stem(number: u64, kernel: &str) -> String {
    let name: String =
        kernel.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').take(MAX_NAME).collect();
    format!("program-{number}{}{name}", if name.is_empty() { "" } else { "-" })
}

/// A line for each call that built a program.
fn builds(trace: &Trace, selection: &Selection) -> BTreeMap<Object, Vec<String>> {
    let (mut builds, mut decoder) = (Builds::default(), trace.decoder());
    for thread in trace.threads.iter().filter(|thread| selection.has_process(thread.process)) {
        for (index, call) in (0..).zip(thread.calls.iter()) {
            if Builds::wants(call.function)
                && let Some(call) = decoder.decode(CallId { thread: thread.id, index })
            {
                builds.add(&call);
            }
        }
    }
    let mut lines = BTreeMap::<_, Vec<_>>::new();
    for build in builds.finish(trace) {
        let Some(program) = build.program else { continue };
        let mut parts = vec![build.ns.map_or("never called back".into(), duration)];
        parts.extend(build.error.map(error).or(build.failed.then(|| "failed".into())));
        parts.extend((!build.options.is_empty()).then(|| format!("with {}", safe(&build.options))));
        let line = format!("{}: {}", build.function.name(), parts.join(", "));
        lines.entry(program).or_default().push(line);
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::stem;

    #[test]
    fn a_kernels_name_cannot_leave_the_folder() {
        assert_eq!(stem(3, "../../etc/pass wd\n\u{1b}é"), "program-3-etcpasswd");
        assert_eq!(stem(4, "/."), "program-4");
        assert_eq!(stem(5, &"k".repeat(9000)).len(), "program-5-".len() + super::MAX_NAME);
    }
}
