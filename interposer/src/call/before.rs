//! What happens before the driver has a call, by the call's role.

use std::sync::atomic::Ordering::Relaxed;

use clscope_format::api::{Kind, Role};
use clscope_format::{ObjectKind, Ticks};

use super::{Invocation, Request, callbacks};
use crate::queue::{self, Why};
use crate::{Word, cl};

impl Invocation<'_> {
    pub(super) fn prepare(&self, request: &mut Request<'_>, now: Ticks) {
        let (session, layout) = (self.scope.session, self.layout());
        request.recorded = session.control.is_recording(session, now);
        if let Some(index) = layout.error.filter(|index| self.args[*index] == 0) {
            request.args[index] = request.outputs.error.as_ptr() as Word;
        }
        if let Some(index) =
            layout.handles_out.filter(|index| self.args[*index] != 0 && self.args[index + 1] == 0)
        {
            request.args[index + 1] = request.outputs.count.as_ptr() as Word;
        }
        match self.role() {
            Role::Enqueue(kind) => queue::plan(self, kind, request),
            Role::Finish | Role::Flush => {
                request.awaited = queue::of(session, self.args[0]).map(|queue| queue.everything())
            }
            Role::Build => {
                request.programs_before = session.objects.last_number(ObjectKind::Program)
            }
            Role::Release => self.before_release(),
            Role::QueueQuery | Role::ContextQuery
                if [cl::QUEUE_REFERENCE_COUNT, cl::CONTEXT_REFERENCE_COUNT]
                    .contains(&(self.args[1] as u32)) =>
            {
                session
                    .queues
                    .for_each(|queue| queue::collect(self.scope, queue.everything(), Why::Sweep));
            }
            _ => {}
        }
        if let Some(reach) = request.awaited.filter(|_| self.role() == Role::Finish) {
            queue::before_finish(self.scope, reach);
        }
        if let Some(index) = layout.callback.filter(|index| self.args[*index] != 0) {
            callbacks::wrap(self, index, request);
        }
        if let (Some(guard), Role::Enqueue(_) | Role::Free) = (&session.guard, self.role()) {
            guard.before(self);
        }
    }

    /// Events that we hold can keep other objects alive, and so delay their destructor callbacks.
    fn before_release(&self) {
        let (scope, handle) = (self.scope, self.args[0]);
        let Kind::Handle(kind) = self.function.info().params[0].kind else { return };
        let Some(node) = scope.session.objects.node(handle, kind) else { return };
        if node.has_destructor.load(Relaxed) {
            scope.session.queues.for_each(|queue| queue::watch(scope, queue));
        } else if let Some(queue) =
            node.queue.get().filter(|queue| kind == ObjectKind::Queue && queue.released())
        {
            queue::watch(scope, queue);
        }
    }
}
