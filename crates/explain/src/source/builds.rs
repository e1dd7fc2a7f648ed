//! How each build, compilation and link went.

use clscope_analysis::{CallId, Decoded, Facts, FunctionId, HostTime, Object, Span, Trace};
use clscope_format::api::{Role, id};
use clscope_format::key;
use opencl_sys::{
    CL_BUILD_ERROR, CL_BUILD_PROGRAM_FAILURE, CL_COMPILE_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS,
    CL_INVALID_COMPILER_OPTIONS, CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Whether an error is the fault of a program's code or options, and not of the call.
pub(crate) fn is_build_failure(code: i32) -> bool {
    matches!(
        code,
        CL_BUILD_PROGRAM_FAILURE
            | CL_COMPILE_PROGRAM_FAILURE
            | CL_LINK_PROGRAM_FAILURE
            | CL_INVALID_BUILD_OPTIONS
            | CL_INVALID_COMPILER_OPTIONS
            | CL_INVALID_LINKER_OPTIONS
    )
}

pub(crate) struct Build {
    pub call: CallId,
    pub function: FunctionId,
    pub stack: Option<Object>,
    /// A link that fails may make none.
    pub program: Option<Object>,
    /// Trimmed. It may hold control characters.
    pub options: String,
    pub error: Option<i32>,
    /// A build with a callback can return success and fail later.
    pub failed: bool,
    /// Unknown where its callback never came.
    pub ns: Option<u64>,
    /// The log of a failure, where the trace has it.
    pub log: Option<String>,
    span: Span,
    has_callback: bool,
}

/// Gathers builds from calls that come in any order.
#[derive(Default)]
pub(crate) struct Builds {
    builds: Vec<Build>,
    callbacks: FxHashMap<Object, Vec<HostTime>>,
}

impl Builds {
    pub fn wants(function: FunctionId) -> bool {
        function.info().role == Role::Build || function == id::build_callback
    }

    pub fn add(&mut self, call: &Decoded) {
        let program = call.object("program").or_else(|| call.created());
        if call.function != id::build_callback {
            let options = call.record().arg("options").bytes().map(Facts::as_text);
            self.builds.push(Build {
                call: call.id,
                function: call.function,
                stack: call.stack,
                program,
                options: options.unwrap_or_default().trim().into(),
                error: call.error,
                failed: call.error.is_some_and(is_build_failure),
                ns: Some(call.span.duration()),
                log: None,
                span: call.span,
                has_callback: call.int("notify").is_some_and(|address| address != 0),
            });
        } else if let Some(program) = program {
            self.callbacks.entry(program).or_default().push(call.span.start);
        }
    }

    /// In the order in which they began.
    pub fn finish(mut self, trace: &Trace) -> Vec<Build> {
        self.builds.sort_by_key(|build| build.span.start);
        let mut described = FxHashSet::default();
        for build in self.builds.iter_mut().rev() {
            let Some(program) = build.program else { continue };
            if build.has_callback && build.error.is_none() {
                let callbacks = self.callbacks.get(&program).into_iter().flatten();
                let over = callbacks.filter(|at| **at >= build.span.start).min();
                build.ns = over.map(|at| build.span.end.max(*at).since(build.span.start));
            }
            // The facts of a program describe only the last of its builds that the driver began.
            if (build.error.is_none() || build.failed) && described.insert(program) {
                build.read_facts(&trace.facts, program);
            }
        }
        self.builds
    }
}

impl Build {
    fn read_facts(&mut self, facts: &Facts, program: Object) {
        let failed_on =
            facts.per_device(program, key::BUILD_STATUS).find_map(|(device, status)| {
                (Facts::as_int(status)? as i32 == CL_BUILD_ERROR).then_some(device)
            });
        self.failed |= failed_on.is_some();
        if self.failed {
            self.log = facts
                .per_device(program, key::BUILD_LOG)
                .filter(|(device, _)| failed_on.is_none_or(|failed| failed == *device))
                .map(|(_, log)| Facts::as_text(log))
                .find(|log| !log.trim().is_empty());
        }
    }
}
