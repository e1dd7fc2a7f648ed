//! A kernel uses a buffer or coarse-grained SVM that is still mapped for writing.

use clscope_analysis::{CommandId, CommandKind};
use rustc_hash::FxHashMap;

use super::*;
use crate::check::context::Name;
use crate::check::replay::{Access, Extent, Mapping, Placed};

pub const RULE: Rule = Rule {
    name: "use-while-mapped",
    severity: Severity::Error,
    finds: "A kernel uses a buffer or coarse-grained SVM that is still mapped for writing",
    needs: Needs::EveryCommand,
    start: |_| Box::<UseWhileMapped>::default(),
};

/// How many open mappings of one allocation are kept. That bounds the work per command.
const MAX_OPEN: usize = 1024;

#[derive(Default)]
struct UseWhileMapped {
    open: FxHashMap<Object, Vec<(CommandId, Access)>>,
    /// The launch, and the command that mapped its memory.
    tally: Tally<Name, [CommandId; 2]>,
}

impl Watcher for UseWhileMapped {
    fn follows_order(&self, cx: &Context) -> bool {
        cx.has_kind(CommandKind::Map) || cx.has_kind(CommandKind::SvmMap)
    }

    fn command(&mut self, cx: &Context, &Placed { uses, .. }: &Placed) {
        for access in uses.accesses.iter().filter(|access| !access.is_fine_grained) {
            if access.mapping == Some(Mapping::Opens) {
                let open = self.open.entry(access.owner).or_default();
                open.extend((open.len() < MAX_OPEN).then_some((uses.id, *access)));
            } else if let Some(open) = self.open.get_mut(&access.owner) {
                if let Some(Mapping::Closes(map)) = access.mapping {
                    open.retain(|(id, _)| *id != map);
                    if open.is_empty() {
                        self.open.remove(&access.owner);
                    }
                } else if access.extent != Extent::Exact
                    && let Some((map, _)) = open.iter().find(|(_, mapped)| mapped.meets(access))
                {
                    let (name, place) = (cx.name(&cx.trace[uses.id]), Place::Command(uses.id));
                    if let Some(group) =
                        self.tally.add(cx, name, place, uses.stack, [uses.id, *map])
                    {
                        group.object(|| Some(access.named));
                    }
                    return;
                }
            }
        }
    }

    fn finish(self: Box<Self>, cx: &Context, _: &[bool]) -> Vec<Finding> {
        self.tally.findings(|_, group| {
            let [launch, map] = group.first;
            let (kernel, memory, mapper) =
                (cx.title(launch), group.objects(cx), cx.title_and_site(map));
            let is_svm = cx.trace[map].kind() == CommandKind::SvmMap;
            let unmap = if is_svm { "clEnqueueSVMUnmap" } else { "clEnqueueUnmapMemObject" };
            let message =
                format!("The {kernel} uses {memory}, which {mapper} still has mapped for writing.");
            let mut finding =
                group.finding(cx, message, format!("Call {unmap} before the launch."));
            finding.places.insert(1, Place::Command(map));
            Some(finding)
        })
    }
}
