//! What a call changes among the objects that we follow.

use clscope_format::api::{CommandKind, Kind, Returns, Role, id};
use clscope_format::{FunctionId, Handle, MAX_TEXT, NoteKind, ObjectKind};

use super::{Invocation, Outcome, Request, masks};
use crate::objects::program;
use crate::os::memory::Memory;
use crate::queue;
use crate::{Word, entry};

impl Invocation<'_> {
    pub(super) fn number_new_objects(&self, request: &Request<'_>, outcome: &mut Outcome) {
        let (scope, info) = (self.scope, self.function.info());
        if let (Returns::New(kind), made @ 1..) = (info.returns, outcome.result) {
            outcome.made = Handle::Object(match self.role() {
                // Its callback may have met the program already, and even released it.
                Role::Build => scope.meet(made, kind, request.programs_before),
                // `queue::create` has numbered it.
                Role::NewQueue => scope.meet(made, kind, 0),
                _ => scope.created(made, kind),
            });
        }
        if let Some(index) = self.layout().handles_out.filter(|_| outcome.error.is_none())
            && let Kind::HandlesOut(kind) = info.params[index].kind
        {
            let given = Memory::Trusted.uint(request.args[index + 1], 0).unwrap_or(0) as usize;
            outcome.handles_given = given.min(self.count_before(index));
            for handle in self.list(Some(index), Memory::Trusted).take(outcome.handles_given) {
                if self.role() == Role::Query {
                    scope.met(handle, kind);
                } else {
                    scope.created(handle, kind);
                }
            }
        }
    }

    pub(super) fn bind(&self, packed: u64) {
        let kernel = self.scope.kernel_of(self.args[0]).or_else(|| {
            self.scope.meet(self.args[0], ObjectKind::Kernel, 0);
            self.scope.kernel_of(self.args[0])
        });
        kernel.inspect(|kernel| kernel.bind(self.args[1] as u32, packed));
    }

    pub(super) fn succeeded(&self, outcome: &Outcome) {
        let (scope, subject) = (self.scope, self.args.first().copied().unwrap_or(0));
        match (self.role(), outcome.made.object()) {
            (Role::NewProgram, Some(made)) => program::record_content(self, made),
            (Role::CloneKernel, _) => {
                if let (Some(source), Some(clone)) =
                    (scope.kernel_of(subject), scope.kernel_of(outcome.result))
                {
                    source.bindings().for_each(|(index, packed)| clone.bind(index, packed));
                }
            }
            (Role::Retain, _) if self.function == id::clRetainCommandQueue => {
                queue::of(scope.session, subject).inspect(|queue| queue.retained());
            }
            (Role::EventQuery, _) => masks::hide_our_reference(self),
            (Role::Append(CommandKind::Kernel), _) => queue::command_buffer::launch_added(self),
            (_, Some(made)) if made.kind == ObjectKind::CommandBuffer => {
                queue::command_buffer::created(self, outcome.result, made)
            }
            _ => {}
        }
    }

    pub(super) fn built(&self, outcome: &Outcome) {
        const BUILD_FAILURES: [i32; 4] = [-11, -15, -17, -43];
        let handle = if self.function == id::clLinkProgram { outcome.result } else { self.args[0] };
        if outcome.error.is_none_or(|code| BUILD_FAILURES.contains(&code))
            && let Some((_, program)) = self.scope.session.objects.find(handle, ObjectKind::Program)
        {
            program::record_build(self.scope, handle, program);
        }
    }

    pub(super) fn looked_up(&self, found: Word) -> Word {
        let name = self
            .named("name")
            .filter(|_| found != 0)
            .and_then(|name| Memory::Trusted.text(name, MAX_TEXT));
        let Some(name) = name else { return found };
        let function = str::from_utf8(&name)
            .ok()
            .and_then(FunctionId::from_name)
            .filter(|function| function.info().role != Role::RunCallback);
        function
            .and_then(|function| entry::wrap(function, found, self.scope.driver))
            .unwrap_or_else(|| {
                self.scope.thread.record(&self.scope.session.note(
                    NoteKind::UNKNOWN_EXTENSION,
                    [0; 2],
                    &name,
                ));
                found
            })
    }
}
