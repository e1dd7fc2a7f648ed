//! Objects of different contexts or platforms in one call.

use clscope_analysis::ObjectKind;
use clscope_format::Handle;
use clscope_format::api::{Kind, Returns};
use opencl_sys::CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
use rustc_hash::FxHashMap;

use super::*;

pub const RULE: Rule = Rule {
    name: "mixed-contexts",
    severity: Severity::Error,
    finds: "Objects of different contexts or platforms in one call",
    needs: Needs::Nothing,
    start: |cx| {
        let owners: Vec<_> =
            cx.trace.facts.objects_of(ObjectKind::Context).map(|it| cx.trace.owner(it)).collect();
        let has_several = owners.windows(2).any(|pair| pair[0] == pair[1]);
        Box::new(MixedContexts { has_several, ..MixedContexts::default() })
    },
};

/// An object, and its context or platform.
type Member = (Object, Object);

#[derive(Default)]
struct MixedContexts {
    /// Whether any process has more than one context.
    has_several: bool,
    /// The contexts that are slow to look up, and those that only a creating call tells.
    contexts: FxHashMap<Object, Option<Object>>,
    tally: Tally<(FunctionId, ObjectKind), [Member; 2]>,
}

fn names_devices(function: FunctionId) -> bool {
    let kinds = [Kind::Handle(ObjectKind::Device), Kind::Handles(ObjectKind::Device)];
    function.info().params.iter().any(|param| kinds.contains(&param.kind))
}

fn first_stranger(mut members: impl Iterator<Item = Member>) -> Option<[Member; 2]> {
    let first = members.next()?;
    Some([first, members.find(|member| member.1 != first.1)?])
}

impl MixedContexts {
    fn context_of(&mut self, cx: &Context, object: Object) -> Option<Object> {
        match object.kind {
            ObjectKind::Kernel | ObjectKind::Program => {
                *self.contexts.entry(object).or_insert_with(|| cx.context_of(object))
            }
            _ => cx.context_of(object).or_else(|| *self.contexts.get(&object)?),
        }
    }
}

impl Watcher for MixedContexts {
    fn wants(&self, _: &Context, function: FunctionId) -> bool {
        let takes_one = matches!(
            function.info().role,
            Role::Retain | Role::Release | Role::Flush | Role::Finish | Role::RunCallback
        );
        !is_query(function) && !takes_one && (self.has_several || names_devices(function))
    }

    fn call(&mut self, cx: &Context, call: &Decoded, _: &Tracker) {
        let mut found = None;
        if self.has_several {
            let bound = call.bindings().filter_map(|binding| match binding.memory {
                Handle::Address(address) => {
                    // A device with system SVM takes any pointer.
                    let device = cx.device(cx.trace[call.command?.queue].device);
                    let svm = cx.trace.shared_memory_at(call.process, address, call.span.start)?.0;
                    device
                        .svm
                        .is_some_and(|able| able.0 & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM == 0)
                        .then_some(svm.object)
                }
                handle => handle.object(),
            });
            let members = objects(call)
                .chain(bound)
                .filter_map(|object| Some((object, self.context_of(cx, object)?)));
            found = first_stranger(members);
            if matches!(
                call.function.info().returns,
                Returns::New(
                    ObjectKind::Event
                        | ObjectKind::Sampler
                        | ObjectKind::Semaphore
                        | ObjectKind::CommandBuffer
                )
            ) {
                let context = objects(call).find_map(|object| cx.context_of(object));
                self.contexts.extend(call.created().map(|object| (object, context)));
            }
        }
        if found.is_none() && call.command.is_none() && names_devices(call.function) {
            found = first_stranger(
                objects(call).filter_map(|object| Some((object, cx.platform_of(object)?))),
            );
        }
        if let Some(pair) = found {
            self.tally.add(cx, (call.function, pair[1].0.kind), place_of(call), call.stack, pair);
        }
    }

    fn finish(self: Box<Self>, cx: &Context, _: &[bool]) -> Vec<Finding> {
        self.tally.findings(|(function, _), group| {
            let [first, second] = group.first.map(|(object, home)| match object == home {
                true => cx.trace.describe(object),
                false => format!("{} of {}", cx.trace.describe(object), cx.trace.describe(home)),
            });
            let fix = match group.first[0].1.kind {
                ObjectKind::Platform => "A context holds devices of one platform. Make one for each, and move data through the host.",
                _ => "Create them in one context, which may hold several devices, or move the data through the host.",
            };
            Some(group.finding(cx, format!("{} was given {first} and {second}.", function.name()), fix))
        })
    }
}
