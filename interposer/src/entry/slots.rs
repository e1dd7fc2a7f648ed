//! Which real function each hook stands for.
//!
//! One name can have several real functions in a process: one for each loader, and for an
//! extension one for each platform. So each name has a few hooks, given out as they are needed.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use clscope_format::FunctionId;
use clscope_format::api::COUNT;

use super::{hooks, symbols};
use crate::Word;
use crate::driver::Driver;
use crate::os::modules::Module;
use crate::os::process::Errno;
use crate::shared::Link;

pub const SLOTS: usize = 8;
/// The slot of the exported function. It finds its target when it is first called.
pub const EXPORT: usize = 0;

static TABLE: [[Slot; SLOTS]; COUNT] =
    [const { [const { Slot { target: AtomicUsize::new(0), driver: Link::new() } }; SLOTS] }; COUNT];

pub struct Slot {
    target: AtomicUsize,
    driver: Link<Driver>,
}

impl Slot {
    #[inline(always)]
    pub fn of(function: FunctionId, slot: usize) -> &'static Self {
        &TABLE[function.index()][slot]
    }

    /// The real function, and the driver that it belongs to.
    #[inline(always)]
    pub fn target(&self, function: FunctionId) -> Option<(Word, &'static Driver)> {
        self.known_target().or_else(|| self.bind(function))
    }

    /// As `target`, unless that would have to be looked for.
    #[inline(always)]
    pub fn known_target(&self) -> Option<(Word, &'static Driver)> {
        let driver = self.driver.get()?;
        Some((self.target.load(Acquire), driver))
    }

    #[cold]
    fn bind(&self, function: FunctionId) -> Option<(Word, &'static Driver)> {
        let (target, driver) =
            Errno::kept(|| crate::contained(|| symbols::behind_export(function)))??;
        self.target.store(target, Release);
        Some((target, self.driver.get_or(driver)))
    }
}

/// A function that records a call and passes it to `target`, unless all slots are taken.
pub fn wrap(function: FunctionId, target: Word, driver: &'static Driver) -> Option<Word> {
    if Module::own_extent().contains(&target) {
        return Some(target);
    }
    let claim = |index: &usize| {
        let taken = Slot::of(function, *index).target.compare_exchange(0, target, AcqRel, Acquire);
        taken.is_ok() || taken == Err(target)
    };
    let index = (EXPORT + 1..SLOTS).find(claim)?;
    Slot::of(function, index).driver.get_or(driver);
    Some(hooks::address(function, index))
}
