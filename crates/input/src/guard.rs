//! Reading a mapped file past its new end raises SIGBUS. This turns the missing pages into zeros, and takes note.

use std::ffi::{c_int, c_void};
use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, OnceLock};

/// Above the 65,530 mappings that Linux allows a process.
const MOST_MAPPINGS: usize = 1 << 16;

/// A signal handler may take no lock, so it looks through a fixed table.
static SLOTS: [Slot; MOST_MAPPINGS] = [const { Slot::unused() }; MOST_MAPPINGS];
static BOOKS: Mutex<Books> = Mutex::new(Books { names: Vec::new(), free: Vec::new() });
/// The handler that ours replaced, and the size of a page.
static INSTALLED: OnceLock<(libc::sigaction, usize)> = OnceLock::new();

struct Slot {
    start: AtomicUsize,
    length: AtomicUsize,
    shrank: AtomicBool,
}

impl Slot {
    const fn unused() -> Self {
        Self { start: AtomicUsize::new(0), length: AtomicUsize::new(0), shrank: AtomicBool::new(false) }
    }
}

struct Books {
    /// The file of each slot.
    names: Vec<String>,
    free: Vec<usize>,
}

fn books() -> MutexGuard<'static, Books> {
    BOOKS.lock().expect("no panic under the lock")
}

/// Watches one mapping, and must be dropped before it.
pub(crate) struct Guard(usize);

impl Guard {
    pub fn new(name: &str, mapping: &[u8]) -> io::Result<Self> {
        INSTALLED.get_or_init(install);
        let mut books = books();
        let index = books.free.pop().unwrap_or(books.names.len());
        let slot = SLOTS.get(index).ok_or_else(|| io::Error::other("too many files are open at once"))?;
        if index == books.names.len() {
            books.names.push(String::new());
        }
        name.clone_into(&mut books.names[index]);
        slot.start.store(mapping.as_ptr() as usize, SeqCst);
        slot.length.store(mapping.len(), SeqCst);
        Ok(Self(index))
    }

    pub fn shrank(&self) -> bool {
        SLOTS[self.0].shrank.load(SeqCst)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        SLOTS[self.0].length.store(0, SeqCst);
        // The slot of a file that shrank stays taken, so that the file can still be named.
        if !self.shrank() {
            books().free.push(self.0);
        }
    }
}

pub(crate) fn first_that_shrank() -> Option<String> {
    books().names.iter().zip(&SLOTS).find(|(_, slot)| slot.shrank.load(SeqCst)).map(|(name, _)| name.clone())
}

fn install() -> (libc::sigaction, usize) {
    // SAFETY: zeros are a valid `sigaction`, and the handler has the signature that SA_SIGINFO asks for.
    unsafe {
        let (mut ours, mut former): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
        ours.sa_sigaction = on_bus_error as *const () as usize;
        ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGBUS, &ours, &mut former);
        (former, libc::sysconf(libc::_SC_PAGESIZE) as usize)
    }
}

/// On return the read is tried again: it finds zeros or, if the fault is not ours, the former handler.
extern "C" fn on_bus_error(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    let Some((former, page_size)) = INSTALLED.get() else { return };
    // SAFETY: the system passes a valid `info`. The pages replaced lie within a live, read-only mapping of ours.
    unsafe {
        let address = (*info).si_addr() as usize;
        let holds = |slot: &&Slot| address.wrapping_sub(slot.start.load(SeqCst)) < slot.length.load(SeqCst);
        let mended = SLOTS.iter().find(holds).is_some_and(|slot| {
            slot.shrank.store(true, SeqCst);
            let (page, end) = (address / page_size * page_size, slot.start.load(SeqCst) + slot.length.load(SeqCst));
            let flags = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_FIXED;
            libc::mmap(page as *mut c_void, end - page, libc::PROT_READ, flags, -1, 0) != libc::MAP_FAILED
        });
        if !mended {
            libc::sigaction(signal, former, std::ptr::null_mut());
        }
    }
}
