//! The way to the real OpenCL functions, for the program's calls and for our own.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use clscope_format::FunctionId;
use clscope_format::api::{COUNT, MAX_PARAMS, id};

use crate::os::modules::{Library, Module};
use crate::shared::{Link, leak};
use crate::thread::{Mode, Restore, Thread};
use crate::{Word, cl};

/// The most bytes of one answer that are worth keeping.
const MAX_INFO: usize = 64 << 20;

/// One loader, or what lies below us in its chain of layers. A process can have several.
pub struct Driver {
    functions: [AtomicUsize; COUNT],
    /// Where to look for a function that is not in `functions` yet.
    library: Option<Library>,
    pub module: Option<Module>,
    next: Link<Driver>,
}

impl Driver {
    fn new(library: Option<Library>, module: Option<Module>) -> &'static Self {
        leak(Self {
            functions: [const { AtomicUsize::new(0) }; COUNT],
            library,
            module,
            next: Link::new(),
        })
    }

    pub fn of_table(table: &[Word]) -> &'static Self {
        let module =
            table.iter().find(|address| **address != 0).and_then(|address| Module::at(*address));
        module.as_ref().and_then(Module::pin);
        let driver = Self::new(None, module);
        driver
            .functions
            .iter()
            .zip(table)
            .for_each(|(function, address)| function.store(*address, Relaxed));
        driver
    }

    pub fn of_module(module: Module) -> Option<&'static Self> {
        static FIRST: Link<Driver> = Link::new();
        let library = Some(module.pin()?);
        let mut link = &FIRST;
        loop {
            let driver =
                link.get().unwrap_or_else(|| link.get_or(Self::new(library, Some(module.clone()))));
            if driver.library == library {
                return Some(driver);
            }
            link = &driver.next;
        }
    }

    #[inline(always)]
    fn address(&self, function: FunctionId) -> Option<Word> {
        match self.functions[function.index()].load(Relaxed) {
            0 => self.look_up(function),
            address => Some(address),
        }
    }

    #[cold]
    fn look_up(&self, function: FunctionId) -> Option<Word> {
        // A preloaded library of the user's may define a few functions and leave the rest.
        let address =
            self.library?.find(function.name()).or_else(|| Library::NEXT.find(function.name()))?;
        self.functions[function.index()].store(address, Relaxed);
        Some(address)
    }

    /// Makes a call of our own. The thread must not be in `Mode::Program`.
    ///
    /// # Safety
    /// The arguments are right for the function, and its handles are alive.
    #[inline(always)]
    pub unsafe fn call(&self, function: FunctionId, args: &[Word]) -> i32 {
        // SAFETY: by this function's contract.
        self.address(function)
            .map_or(cl::INVALID_VALUE, |address| unsafe { invoke(address, args) } as i32)
    }

    /// The four texts of `cl_loader_info`, each with its NUL.
    pub fn loader_info(&self) -> Option<Vec<u8>> {
        let name = c"clGetICDLoaderInfoOCLICD".as_ptr() as Word;
        // SAFETY: the lookup takes a C string.
        let query = unsafe { invoke(self.address(id::clGetExtensionFunctionAddress)?, &[name]) };
        let text = |which: Word| {
            let mut text = [0u8; 256];
            // SAFETY: the function takes the last four parameters of any `clGet*Info`.
            let answered = query != 0
                && unsafe { invoke(query, &[which, text.len() - 1, text.as_mut_ptr() as Word, 0]) }
                    as i32
                    == 0;
            Some(
                std::ffi::CStr::from_bytes_until_nul(&text)
                    .ok()
                    .filter(|_| answered)?
                    .to_bytes_with_nul()
                    .to_vec(),
            )
        };
        Some((1..=4).map(text).collect::<Option<Vec<_>>>()?.concat())
    }

    /// Asks one `clGet*Info` function about one object.
    ///
    /// # Safety
    /// `subject` is the function's leading arguments, and stays alive while the result is used.
    pub unsafe fn about<'a>(&'a self, function: FunctionId, subject: &[Word]) -> Query<'a> {
        Query { driver: self, function, subject: subject.to_vec() }
    }
}

/// Calls an OpenCL function. A C function ignores the words beyond its own parameters.
///
/// # Safety
/// `address` is a function that takes `args`.
#[inline(always)]
pub unsafe fn invoke(address: Word, args: &[Word]) -> Word {
    const { assert!(MAX_PARAMS == 16) };
    let arg = |index: usize| args.get(index).copied().unwrap_or(0);
    macro_rules! pass {
        ($($index:literal)*) => {{
            type Target = unsafe extern "C-unwind" fn($(pass!(@word $index)),*) -> Word;
            // SAFETY: by this function's contract.
            unsafe { std::mem::transmute::<Word, Target>(address)($(arg($index)),*) }
        }};
        (@word $index:literal) => { Word };
    }
    match args.len() {
        ..=6 => pass!(0 1 2 3 4 5),
        7..=9 => pass!(0 1 2 3 4 5 6 7 8),
        _ => pass!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15),
    }
}

pub struct Query<'a> {
    driver: &'a Driver,
    function: FunctionId,
    subject: Vec<Word>,
}

impl Query<'_> {
    fn ask(&self, name: u32, into: &mut [u8]) -> Option<usize> {
        let _mode = Restore::set(&Thread::current().mode, Mode::Probing);
        let mut size = 0usize;
        let value = if into.is_empty() { 0 } else { into.as_mut_ptr() as Word };
        let args =
            [&self.subject[..], &[name as Word, into.len(), value, &raw mut size as Word]].concat();
        // SAFETY: by the contract of `about`; the outputs are writable.
        (unsafe { self.driver.call(self.function, &args) } == 0).then_some(size)
    }

    pub fn bytes(&self, name: u32) -> Option<Vec<u8>> {
        let mut bytes = vec![0; self.ask(name, &mut []).filter(|size| *size <= MAX_INFO)?];
        self.ask(name, &mut bytes).map(|_| bytes)
    }

    /// A text, without its NUL.
    pub fn text(&self, name: u32) -> Option<Vec<u8>> {
        let mut text = self.bytes(name)?;
        text.truncate(text.iter().position(|byte| *byte == 0).unwrap_or(text.len()));
        Some(text)
    }

    /// A number of up to 64 bits, or a handle. One that the driver does not give is 0.
    pub fn number(&self, name: u32) -> u64 {
        let mut bytes = [0; 8];
        self.ask(name, &mut bytes).map_or(0, |_| u64::from_le_bytes(bytes))
    }

    pub fn handles(&self, name: u32) -> Vec<Word> {
        self.bytes(name)
            .unwrap_or_default()
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(Word::from_ne_bytes)
            .collect()
    }
}
