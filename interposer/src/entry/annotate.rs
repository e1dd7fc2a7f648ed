//! The functions behind include/clscope.h.

use clscope_format::{MAX_TEXT, NoteKind, key};

use crate::Word;
use crate::os::memory::Memory;
use crate::thread::Thread;

fn text(address: Word) -> Vec<u8> {
    Memory::Trusted.text(address, MAX_TEXT).unwrap_or_default().into()
}

/// Ranges are kept during a pause too, so that their ends stay paired.
fn note(kind: NoteKind, name: Word) {
    let thread = Thread::current();
    thread.aside(|session| {
        if session.control.is_recording(session, session.clock.now()) || kind != NoteKind::MARK {
            thread.record(&session.note(kind, [0; 2], &text(name)));
        }
    });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clscope_range_begin(name: Word) {
    note(NoteKind::RANGE_BEGIN, name);
}

#[unsafe(no_mangle)]
extern "C" fn clscope_range_end() {
    note(NoteKind::RANGE_END, 0);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clscope_mark(name: Word) {
    note(NoteKind::MARK, name);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clscope_name(handle: Word, name: Word) {
    Thread::current().aside(|session| {
        if let Some(object) = session.objects.any(handle) {
            session.fact(object, 0, key::LABEL, &text(name));
        }
    });
}

#[unsafe(no_mangle)]
extern "C" fn clscope_pause() {
    Thread::current().aside(|session| session.control.set_paused(session, true));
}

#[unsafe(no_mangle)]
extern "C" fn clscope_resume() {
    Thread::current().aside(|session| session.control.set_paused(session, false));
}
