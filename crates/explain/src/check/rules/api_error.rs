//! A call that failed, but for ordinary probing.

use clscope_analysis::text::error;
use clscope_format::api::id;
use opencl_sys as cl;

use super::*;
use crate::source::is_build_failure;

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

/// The code of a function that has none to give, such as clSVMAlloc.
const RETURNED_NULL: i32 = 0;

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
            && matches!(code, cl::CL_DEVICE_NOT_FOUND | cl::CL_DEVICE_NOT_AVAILABLE);
        if !probes && !is_build_failure(code) {
            self.tally.add(cx, (call.function, code), Place::Call(call.id), call.stack, ());
        }
    }

    fn finish(self: Box<Self>, cx: &Context, _: &[bool]) -> Vec<Finding> {
        self.tally.findings(|(function, code), group| {
            let how = if code == RETURNED_NULL {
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
        RETURNED_NULL
        | cl::CL_MEM_OBJECT_ALLOCATION_FAILURE
        | cl::CL_OUT_OF_HOST_MEMORY
        | cl::CL_INVALID_BUFFER_SIZE => {
            "Allocate less, or release memory sooner. `clscope devices` shows the largest allocation."
        }
        cl::CL_OUT_OF_RESOURCES => {
            "Look for a kernel that reads or writes out of bounds, or that needs too much local memory or too many registers."
        }
        cl::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST => {
            "A command in the wait list failed. Mend that one first."
        }
        cl::CL_INVALID_VALUE => {
            "Check the call's sizes, offsets and flags against the objects that it names."
        }
        cl::CL_INVALID_MEM_OBJECT
        | cl::CL_INVALID_COMMAND_QUEUE
        | cl::CL_INVALID_CONTEXT
        | cl::CL_INVALID_PROGRAM
        | cl::CL_INVALID_KERNEL
        | cl::CL_INVALID_EVENT => {
            "Check that the object was created, has not been released, and belongs to this context."
        }
        cl::CL_INVALID_PROGRAM_EXECUTABLE => "Build the program for this device first.",
        cl::CL_INVALID_KERNEL_NAME => {
            "Check the kernel's name against the source: `clscope sources` writes it out."
        }
        cl::CL_INVALID_ARG_INDEX | cl::CL_INVALID_ARG_VALUE | cl::CL_INVALID_ARG_SIZE => {
            "Check the argument's index and size against the kernel's parameters."
        }
        cl::CL_INVALID_KERNEL_ARGS => "Set every argument of the kernel before launching it.",
        cl::CL_INVALID_WORK_GROUP_SIZE | cl::CL_INVALID_WORK_ITEM_SIZE => {
            "Make the local size divide the global size and fit the kernel's limit, or pass NULL."
        }
        _ => {
            "Look up this error for this function in the OpenCL specification, and handle or avoid it."
        }
    }
}
