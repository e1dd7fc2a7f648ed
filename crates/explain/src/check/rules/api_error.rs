//! A call that failed, but for ordinary probing.

use clscope_analysis::text::error;
use clscope_format::api::id;

use super::*;

pub const RULE: Rule = Rule {
    name: "api-error",
    severity: Severity::Warning,
    finds: "A call that failed, but for the probing of platforms, devices and info",
    needs: Needs::Nothing,
    start: |cx| {
        let mut failing = vec![false; clscope_format::api::COUNT];
        for thread in &cx.trace.threads {
            for (index, _) in &thread.errors {
                failing[thread.calls.at(*index as usize).function.index()] = true;
            }
        }
        Box::new(ApiError { failing, tally: Tally::default() })
    },
};

const DEVICE_NOT_FOUND: i32 = -1;
const DEVICE_NOT_AVAILABLE: i32 = -2;

struct ApiError {
    /// For each function, whether it ever fails.
    failing: Vec<bool>,
    tally: Tally<(FunctionId, i32)>,
}

impl Watcher for ApiError {
    fn wants(&self, _: &Context, function: FunctionId) -> bool {
        self.failing[function.index()] && !is_query(function)
    }

    fn call(&mut self, cx: &Context, call: &Decoded, _: &Tracker) {
        let Some(code) = call.error else { return };
        let probes = call.function == id::clCreateContextFromType
            && matches!(code, DEVICE_NOT_FOUND | DEVICE_NOT_AVAILABLE);
        if !probes && !build_failure::is_build_failure(code) {
            self.tally.add(cx, (call.function, code), Place::Call(call.id), call.stack, ());
        }
    }

    fn finish(self: Box<Self>, cx: &Context, _: &[bool]) -> Vec<Finding> {
        self.tally.findings(|(function, code), group| {
            let how = if code == 0 {
                "returned NULL".into()
            } else {
                format!("failed with {}", error(code))
            };
            let mut finding = group.finding(cx, format!("{} {how}.", function.name()), fix(code));
            if let Some(first) = cx.trace.decode(group.places[0].call(cx.trace)) {
                let mut line = String::new();
                first.write(&mut line);
                finding.detail.push(line);
            }
            Some(finding)
        })
    }
}

fn fix(code: i32) -> &'static str {
    match code {
        0 | -4 | -6 | -61 => {
            "Allocate less, or release memory sooner. `clscope devices` shows the largest allocation."
        }
        -5 => {
            "Look for a kernel that reads or writes out of bounds, or that needs too much local memory or too many registers."
        }
        -14 => "A command in the wait list failed. Mend that one first.",
        -30 => "Check the call's sizes, offsets and flags against the objects that it names.",
        -38 | -36 | -34 | -44 | -48 | -58 => {
            "Check that the object was created, has not been released, and belongs to this context."
        }
        -45 => "Build the program for this device first.",
        -46 => "Check the kernel's name against the source: `clscope sources` writes it out.",
        -51..=-49 => "Check the argument's index and size against the kernel's parameters.",
        -52 => "Set every argument of the kernel before launching it.",
        -54 | -55 => {
            "Make the local size divide the global size and fit the kernel's limit, or pass NULL."
        }
        _ => {
            "Look up this error for this function in the OpenCL specification, and handle or avoid it."
        }
    }
}
