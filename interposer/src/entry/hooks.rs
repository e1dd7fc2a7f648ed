//! The functions that programs call, made from the table.

use clscope_format::FunctionId;
use clscope_format::api::{COUNT, id};

use super::slots::{EXPORT, SLOTS, Slot};
use crate::Word;
use crate::call::intercept;

macro_rules! export {
    (export $name:ident($($param:ident)*)) => {
        #[unsafe(no_mangle)]
        unsafe extern "C-unwind" fn $name($($param: Word),*) -> Word {
            // SAFETY: the arguments are the program's own.
            unsafe { intercept(id::$name, Slot::of(id::$name, EXPORT), [$($param),*]) }
        }
    };
    ($other:ident $name:ident($($param:ident)*)) => {};
}

macro_rules! hooks {
    (callback $name:ident($($param:ident)*)) => { [std::ptr::null(); SLOTS - 1] };
    ($linkage:ident $name:ident($($param:ident)*)) => {{
        unsafe extern "C-unwind" fn hook<const SLOT: usize>($($param: Word),*) -> Word {
            // SAFETY: the arguments are the program's own.
            unsafe { intercept(id::$name, Slot::of(id::$name, SLOT), [$($param),*]) }
        }
        [hook::<1> as _, hook::<2> as _, hook::<3> as _, hook::<4> as _, hook::<5> as _, hook::<6> as _, hook::<7> as _]
    }};
}

struct Hooks([[*const (); SLOTS - 1]; COUNT]);

// SAFETY: the pointers are addresses of functions.
unsafe impl Sync for Hooks {}

macro_rules! define {
    ($($linkage:ident $name:ident($($param:ident: $kind:expr),*) -> $returns:expr, $role:expr $(, deprecated $version:literal)?;)*) => {
        $(export!($linkage $name($($param)*));)*
        static HOOKS: Hooks = Hooks([$(hooks!($linkage $name($($param)*))),*]);
    };
}

clscope_format::with_functions!(define);

/// The address of the function that calls through a slot other than `EXPORT`.
pub fn address(function: FunctionId, slot: usize) -> Word {
    HOOKS.0[function.index()][slot - 1] as Word
}
