//! The steps after the driver has had a call: its outcome, its record, and the times it reveals.

use std::ops::Range;

use clscope_format::Ticks;
use clscope_format::api::{Returns, Role};

use super::{Invocation, Outcome, Request};
use crate::objects::{Argument, address};
use crate::os::memory::{self, Memory};
use crate::os::process::Errno;
use crate::queue::{self, Why};
use crate::{Word, cl, contained};

impl Invocation<'_> {
    /// Gives the result that the program is to see, and leaves `errno` as the driver did.
    ///
    /// # Safety
    /// The arguments are the program's own.
    pub(super) unsafe fn finish(
        &self,
        request: &Request<'_>,
        result: Word,
        span: Range<Ticks>,
    ) -> Word {
        let concluded = Errno::kept(|| contained(|| self.conclude(request, result, span)));
        let event = request.outputs.event.get();
        if let Some(index) = self.layout().event.filter(|_| event != 0) {
            // SAFETY: the driver would have put the event there.
            unsafe { memory::store(self.args[index], event) };
        }
        concluded.unwrap_or(result)
    }

    fn conclude(&self, request: &Request<'_>, result: Word, span: Range<Ticks>) -> Word {
        let session = self.scope.session;
        let mut outcome = self.outcome(request, result);
        self.number_new_objects(request, &mut outcome);
        let mut own = None;
        match self.role() {
            Role::Enqueue(kind) => own = queue::enqueued(self, kind, request, &mut outcome),
            Role::Build if self.layout().callback.is_none_or(|index| self.args[index] == 0) => {
                self.built(&outcome)
            }
            _ if outcome.error.is_some() => {}
            Role::SetArg => {
                outcome.argument = Argument::of(&session.objects, self.args[2], self.args[3]);
                self.bind(outcome.argument.binding());
            }
            Role::SetPointerArg => self.bind(address(self.args[2]).pack()),
            Role::Lookup => outcome.result = self.looked_up(result),
            _ => self.succeeded(&outcome),
        }
        let recorded =
            request.recorded && (outcome.command.is_some() || !session.settings.no_calls);
        if recorded {
            self.record(&outcome, span);
        }
        self.collect(request, &outcome, own, Why::Finished { waited: recorded });
        if let Some(guard) = &session.guard {
            guard.after(self, &outcome, own);
        }
        outcome.result
    }

    fn outcome(&self, request: &Request<'_>, result: Word) -> Outcome {
        let (returns, role) = (self.function.info().returns, self.role());
        let code = || {
            self.layout()
                .error
                .and_then(|index| Memory::Trusted.uint(request.args[index], 0))
                .unwrap_or(0) as i32
        };
        let error = match returns {
            Returns::Status => Some(result as i32).filter(|code| *code != 0),
            // A failed link still gives a program, for its log.
            _ if role == Role::Build && code() != 0 => Some(code()),
            Returns::New(_) | Returns::Address if result == 0 && role != Role::Lookup => {
                Some(code())
            }
            _ => None,
        };
        // A released object may be gone, and some calls cannot say that they refused an argument.
        let proven = error.is_none()
            && returns != Returns::Nothing
            && !matches!(role, Role::Release | Role::Lookup);
        Outcome::new(result, error, if proven { Memory::Trusted } else { Memory::Suspect })
    }

    /// Fetches the times of the commands that the program now knows to be finished.
    fn collect(
        &self,
        request: &Request<'_>,
        outcome: &Outcome,
        own: Option<queue::Reach>,
        why: Why,
    ) {
        let scope = self.scope;
        let learned = |event| {
            queue::reach_of(scope.session, event)
                .inspect(|reach| queue::collect(scope, *reach, why))
        };
        match self.role() {
            Role::Enqueue(_) => match own {
                Some(own) if self.is_blocking() => queue::collect(scope, own, why),
                Some(own) => queue::poll_sometimes(scope, own),
                None => {}
            },
            Role::Finish => {
                request.awaited.into_iter().for_each(|reach| queue::collect(scope, reach, why))
            }
            Role::Flush => {
                request.awaited.into_iter().for_each(|reach| queue::flushed(scope, reach))
            }
            Role::WaitForEvents => {
                self.list(self.layout().waits, outcome.memory).for_each(|event| _ = learned(event))
            }
            _ if outcome.error.is_some() => {}
            Role::ProfilingQuery => _ = learned(self.args[0]),
            Role::EventQuery
                if self.args[1] as u32 == cl::EVENT_STATUS
                    && Memory::Trusted
                        .uint(self.args[3], 0)
                        .is_some_and(|status| status as i32 <= cl::COMPLETE) =>
            {
                learned(self.args[0]);
            }
            _ => {}
        }
    }
}
