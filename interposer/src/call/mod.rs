//! One call of the program's: what it is made of here, and its stages in the files beside this one.

mod after;
mod before;
mod callbacks;
mod effects;
mod frequent;
mod intercept;
mod layout;
mod masks;
mod params;

use std::cell::Cell;

use clscope_format::api::{MAX_PARAMS, Role};
use clscope_format::{Enqueued, FunctionId, Handle};

pub use intercept::intercept;
pub use layout::Layout;
pub use masks::answer_query;

use crate::Word;
use crate::driver::invoke;
use crate::objects::{Argument, Kernel, Scope};
use crate::os::memory::Memory;
use crate::queue::{Plan, Reach};

/// A call as the program made it.
#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    pub scope: Scope,
    pub function: FunctionId,
    pub args: &'a [Word],
}

/// Results that the driver gives to us instead of to the program.
#[derive(Default)]
pub struct Outputs {
    error: Cell<i32>,
    count: Cell<u32>,
    /// Always ours, because programs pass one variable as both the wait list and the new event.
    pub event: Cell<Word>,
}

/// A call as the driver gets it, and what was decided beforehand.
pub struct Request<'a> {
    pub args: [Word; MAX_PARAMS],
    pub outputs: &'a Outputs,
    pub recorded: bool,
    pub plan: Option<Plan>,
    /// The commands that the call waits for, where that has to be known before it starts.
    pub awaited: Option<Reach>,
    /// The last program's number, so that the one that is being linked can be told from it.
    pub programs_before: u64,
}

impl<'a> Request<'a> {
    fn new(given: &[Word], outputs: &'a Outputs) -> Self {
        let mut args = [0; MAX_PARAMS];
        args[..given.len()].copy_from_slice(given);
        Self { args, outputs, recorded: false, plan: None, awaited: None, programs_before: 0 }
    }
}

/// What came of a call.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub result: Word,
    pub error: Option<i32>,
    pub memory: Memory,
    pub command: Option<Enqueued>,
    /// The object that the call made: its result, or the event of its command.
    pub made: Handle,
    pub argument: Argument,
    /// How many handles the driver put into a list of the program's.
    pub handles_given: usize,
}

impl Outcome {
    fn new(result: Word, error: Option<i32>, memory: Memory) -> Self {
        Self {
            result,
            error,
            memory,
            command: None,
            made: Handle::Null,
            argument: Argument::VALUE,
            handles_given: 0,
        }
    }
}

impl Invocation<'_> {
    pub fn layout(&self) -> &'static Layout {
        Layout::of(self.function)
    }

    pub fn role(&self) -> Role {
        self.function.info().role
    }

    /// The kernel that it names, if that is known.
    pub fn kernel(&self) -> Option<&'static Kernel> {
        self.scope.kernel_of(self.args[self.layout().kernel?])
    }

    pub fn is_blocking(&self) -> bool {
        self.layout().blocking.is_some_and(|index| self.args[index] as u32 != 0)
    }

    /// The argument with this name in the table. For calls that are not frequent.
    pub fn named(&self, name: &str) -> Option<Word> {
        self.function
            .info()
            .params
            .iter()
            .position(|param| param.name == name)
            .map(|index| self.args[index])
    }

    /// The `cl_uint` argument before `index`, which counts the list there.
    pub fn count_before(&self, index: usize) -> usize {
        self.args[index - 1] as u32 as usize
    }

    /// The items of the list argument at `index`, as far as they can be read.
    pub fn list(&self, index: Option<usize>, memory: Memory) -> impl Iterator<Item = Word> + use<> {
        memory.words(self.extent(index))
    }

    /// The address and the length of the list argument at `index`.
    pub fn extent(&self, index: Option<usize>) -> (Word, usize) {
        index.map_or((0, 0), |index| (self.args[index], self.count_before(index)))
    }

    unsafe fn perform(&self, target: Word, request: &Request<'_>) -> Word {
        // SAFETY: by the contract of `intercept`.
        unsafe {
            match self.role() {
                Role::NewQueue => {
                    crate::queue::create(self, target, &request.args[..self.args.len()])
                }
                Role::QueueQuery | Role::SetQueueProperty | Role::ProfilingQuery => {
                    masks::perform(self, target)
                }
                _ => invoke(target, &request.args[..self.args.len()]),
            }
        }
    }
}
