//! The same program, built again with the same options for the same devices.

use std::collections::BTreeMap;

use clscope_analysis::text::plural;
use clscope_analysis::{ObjectKind, ProcessId};
use clscope_format::api::id;
use clscope_format::{Value, key};
use rustc_hash::FxHashMap;

use super::*;

pub const RULE: Rule = Rule {
    name: "repeated-build",
    severity: Severity::Advice,
    finds: "The same program, built again with the same options for the same devices",
    needs: Needs::Nothing,
    start: |_| Box::<RepeatedBuild>::default(),
};

/// The value of each specialization constant, by its id. `None` is a value that was not recorded.
type Constants = BTreeMap<u64, Option<Vec<u8>>>;

#[derive(PartialEq, Eq, Hash)]
struct Recipe {
    process: ProcessId,
    function: FunctionId,
    content: Vec<u8>,
    options: Vec<u8>,
    constants: Constants,
    /// The devices, and the headers of a compilation.
    inputs: Vec<Object>,
}

#[derive(Default)]
struct RepeatedBuild {
    constants: FxHashMap<Object, Constants>,
    first: FxHashMap<Recipe, Object>,
    /// By content, with the program that was built first.
    tally: Tally<Vec<u8>, Object>,
}

impl Watcher for RepeatedBuild {
    fn wants(&self, _: &Context, function: FunctionId) -> bool {
        function.info().role == Role::Build || function == id::clSetProgramSpecializationConstant
    }

    fn call(&mut self, cx: &Context, call: &Decoded, _: &Tracker) {
        let Some(program) = call.object("program").filter(|_| call.error.is_none()) else { return };
        if call.function == id::clSetProgramSpecializationConstant {
            let value = match call.record().arg("value") {
                Value::Bytes(bytes, false) => Some(bytes.to_vec()),
                _ => None,
            };
            self.constants.entry(program).or_default().extend(call.int("id").zip(Some(value)));
            return;
        }
        let constants = self.constants.get(&program).cloned().unwrap_or_default();
        if constants.values().any(Option::is_none) {
            return;
        }
        let Some(content) = cx.trace.facts.bytes(program, key::CONTENT_HASH) else { return };
        let options = match call.record().arg("options") {
            Value::Bytes(options, false) => options.to_vec(),
            Value::Null => Vec::new(),
            _ => return,
        };
        let mut inputs: Vec<_> = objects(call).skip(1).collect();
        if !inputs.iter().any(|input| input.kind == ObjectKind::Device) {
            let devices =
                cx.context_of(program).into_iter().flat_map(|context| cx.devices_of(context));
            inputs.extend(devices.map(|device| cx.trace[device].object));
        }
        inputs.sort();
        let recipe = Recipe {
            process: call.process,
            function: call.function,
            content: content.into(),
            options,
            constants,
            inputs,
        };
        let Some(&first) = self.first.get(&recipe) else {
            self.first.insert(recipe, program);
            return;
        };
        if let Some(group) =
            self.tally.add(cx, recipe.content, Place::Call(call.id), call.stack, first)
        {
            group.stake(call.span.duration()).object(|| Some(program));
        }
    }

    fn finish(self: Box<Self>, cx: &Context, _: &[bool]) -> Vec<Finding> {
        self.tally.findings(|_, group| {
            let (first, times) = (cx.trace.describe(group.first), plural(group.count, "more time"));
            let message = format!(
                "The code of {first} was built {times} with the same options and devices, as {}.",
                group.objects(cx)
            );
            Some(group.finding(cx, message, "Build it once, and keep the program and its context."))
        })
    }
}
