//! Thread dumps and heap dumps.

use std::path::Path;

use crate::error::{Doing, Error};
use crate::jvm::Jvm;
use crate::workspace::{Product, Workspace};

/// From this many bytes in use, a walk of the heap may pause the JVM for most of a second.
const LARGE_HEAP: u64 = 1 << 30;

/// Built on the same synchronizer as locks, but without an owner.
const OWNERLESS: [&str; 2] = ["CountDownLatch.", "Semaphore."];

/// A lock's waiter is in one of its synchronizer's `acquire` methods, and a condition's is not.
fn waits_for_lock(dump: &[u8]) -> bool {
    let is_waiter =
        |thread: &str| thread.contains("Synchronizer.acquire") && !OWNERLESS.iter().any(|it| thread.contains(it));
    String::from_utf8_lossy(dump).split("\n\"").any(is_waiter)
}

impl Jvm {
    /// With the owners of `java.util.concurrent` locks. The JVM finds those by walking its heap in a pause, so with a
    /// large heap they are asked for only if a thread waits for one.
    pub fn thread_dump(&self) -> Result<Vec<u8>, Error> {
        if self.heap_bytes >= LARGE_HEAP {
            let dump = self.print_threads("Thread.print")?;
            if !waits_for_lock(&dump) {
                return Ok(dump);
            }
        }
        self.print_threads("Thread.print -l")
    }

    fn print_threads(&self, command: &str) -> Result<Vec<u8>, Error> {
        let reply = self.command(command)?;
        let is_dump = String::from_utf8_lossy(&reply[..reply.len().min(200)]).contains("Full thread dump");
        if is_dump { Ok(reply) } else { Err(self.failure("Thread.print", &reply)) }
    }

    /// The JSON dump, which alone has virtual threads. `None` before Java 21.
    pub fn all_threads(&self) -> Result<Option<Product>, Error> {
        if self.feature_version().is_some_and(|version| version < 21) {
            return Ok(None);
        }
        let workspace = Workspace::for_jvm(self, None)?;
        match self.command_expecting(
            &format!("Thread.dump_to_file -format=json \"{}\"", workspace.inner("threads.json")),
            "Created",
        ) {
            Err(Error::Failed { reply, .. }) if reply.contains("Unknown diagnostic command") => Ok(None),
            written => written.and_then(|()| workspace.open(Some(self), "threads.json")).map(Some),
        }
    }

    /// A dump spells out every reference in eight bytes, so it can be well over the heap's use.
    pub fn heap_dump_size(&self) -> u64 {
        self.heap_bytes.saturating_add(self.heap_bytes / 2)
    }

    /// Dumps the live objects, which pauses the JVM. `announce` is called once there is room for them in `folder`.
    pub fn heap_dump(&self, folder: &Path, announce: impl FnOnce()) -> Result<Product, Error> {
        let workspace = Workspace::for_jvm(self, Some(folder))?;
        for place in [folder, workspace.path()] {
            let (free, needed) = (
                fs4::available_space(place).doing(|| format!("cannot tell the free space in {}", place.display()))?,
                self.heap_dump_size(),
            );
            if free < needed {
                let (place, free, needed) = (place.display(), free >> 20, needed >> 20);
                return Err(Error::Refused(format!(
                    "the dump may need {needed} MiB of disk, and {place} has {free} MiB free; free some, or give another -o"
                )));
            }
        }
        announce();
        let reply =
            self.send(["jcmd", &format!("GC.heap_dump \"{}\"", workspace.inner("heap.hprof")), "", ""], None)?;
        if !String::from_utf8_lossy(&reply).contains("Heap dump file created") {
            return Err(self.failure("GC.heap_dump", &reply));
        }
        workspace.open(Some(self), "heap.hprof")
    }
}
