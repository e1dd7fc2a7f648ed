//! Times and object names. Each has a type of its own, so that mixing two does not compile.

use std::fmt;

/// A reading of the traced process's cycle counter. `Record::Clock` relates it to nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticks(pub u64);

/// A timestamp in nanoseconds on a device's own clock, as the driver gave it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeviceTime(pub u64);

macro_rules! object_kinds {
    ($($(#[$doc:meta])* $kind:ident = $code:literal $name:literal,)*) => {
        /// What an object is. The numbers are part of the format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        #[repr(u8)]
        pub enum ObjectKind { $($(#[$doc])* $kind = $code,)* }

        impl ObjectKind {
            /// The word before the `#` in an object's name.
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name,)* }
            }

            #[inline]
            fn from_code(code: u64) -> Option<Self> {
                match code { $($code => Some(Self::$kind),)* _ => None }
            }
        }
    };
}

object_kinds! {
    /// The process that wrote the chunk. Its number is always 1.
    Process = 1 "process",
    Platform = 2 "platform",
    Device = 3 "device",
    Context = 4 "context",
    Queue = 5 "queue",
    Buffer = 6 "buffer",
    Image = 7 "image",
    Pipe = 8 "pipe",
    Sampler = 9 "sampler",
    Program = 10 "program",
    Kernel = 11 "kernel",
    Event = 12 "event",
    /// One kernel function of one program, shared by all kernel objects made from it.
    Entry = 13 "entry",
    CommandBuffer = 14 "command_buffer",
    Semaphore = 15 "semaphore",
    /// Shared memory. Records hold its address; readers number the allocations.
    Svm = 16 "svm",
    /// A call stack.
    Stack = 17 "stack",
    /// An executable or a shared library.
    Module = 18 "module",
    /// A series of telemetry samples.
    Series = 19 "series",
}

impl ObjectKind {
    /// One more than the largest code that fits the encoding.
    #[doc(hidden)]
    pub const CODES: usize = 1 << KIND_BITS;

    /// Whether this is a `cl_mem`.
    pub fn is_memory(self) -> bool {
        matches!(self, Self::Buffer | Self::Image | Self::Pipe)
    }
}

const KIND_BITS: u32 = 5;
const KIND_MASK: u64 = (1 << KIND_BITS) - 1;

/// An object of one process. Numbers count from 1 within a kind and are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Object {
    pub kind: ObjectKind,
    pub number: u64,
}

impl Object {
    /// The process that wrote the chunk.
    pub const PROCESS: Self = Self::new(ObjectKind::Process, 1);

    pub const fn new(kind: ObjectKind, number: u64) -> Self {
        Self { kind, number }
    }

    /// The object as the one integer that stands for it in a file.
    #[inline]
    pub const fn pack(self) -> u64 {
        self.number << KIND_BITS | self.kind as u64
    }

    /// The inverse of `pack`, for an object that must be of this kind.
    #[doc(hidden)]
    #[inline(always)]
    pub fn unpack_as(word: u64, kind: ObjectKind) -> Option<Self> {
        (word & KIND_MASK == kind as u64).then_some(Self::new(kind, word >> KIND_BITS))
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.kind.name(), self.number)
    }
}

/// What a program passed where an object belongs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Handle {
    Null,
    Object(Object),
    /// An address that names no known object: a bad handle, or a pointer to shared memory.
    Address(u64),
}

impl Handle {
    /// The handle as the one integer that stands for it in a file. An address keeps 59 bits.
    #[inline]
    pub const fn pack(self) -> u64 {
        match self {
            Self::Null => 0,
            Self::Object(object) => object.pack(),
            Self::Address(address) => address << KIND_BITS,
        }
    }

    /// The inverse of [`Handle::pack`].
    #[inline]
    pub fn unpack(word: u64) -> Self {
        let number = word >> KIND_BITS;
        match ObjectKind::from_code(word & KIND_MASK) {
            Some(kind) => Self::Object(Object { kind, number }),
            None if word == 0 => Self::Null,
            None => Self::Address(number),
        }
    }

    #[inline]
    pub fn object(self) -> Option<Object> {
        match self {
            Self::Object(object) => Some(object),
            _ => None,
        }
    }
}
