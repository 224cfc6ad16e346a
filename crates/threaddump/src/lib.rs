//! JVM thread dumps of every common dialect, alone or inside a log, read into one model.
//!
//! ```
//! let text = "\"main\" #1 prio=5 tid=0x1 nid=0x2 runnable\n\tat shop.Main.main(Main.java:7)\n\n";
//! let mut dumps = jheft_threaddump::Dumps::default();
//! dumps.read("a.txt", text.as_bytes(), &mut |_| ())?;
//! assert_eq!(&*dumps.all[0].threads[0].name, "main");
//! # Ok::<(), jheft_threaddump::Error>(())
//! ```

mod draft;
mod header;
mod javacore;
mod json;
mod lines;
mod lock_line;
mod logged;
mod model;
mod text;

pub use model::{Dump, Dumps, Frame, Hold, Lock, LockId, Owner, StackId, State, Thread, Wait, WaitKind};
pub use text::Garbled;

/// How much of a file's start tells its kind.
const OPENING: usize = 1 << 16;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}: there is no thread dump in it")]
    NoDump(String),
    #[error("{0}: {1}")]
    Garbled(String, Garbled),
    #[error("{file}: it is {what}, which jheft does not read{way_out}")]
    Unsupported { file: String, what: &'static str, way_out: &'static str },
}

impl Dumps {
    /// Adds the dumps in a file. `passed` is told up to which offset the bytes are no longer needed.
    pub fn read(&mut self, file: &str, bytes: &[u8], passed: &mut dyn FnMut(usize)) -> Result<(), Error> {
        match encoding_rs::Encoding::for_bom(bytes) {
            Some((encoding, _)) => self.read_utf8(file, encoding.decode(bytes).0.as_bytes(), &mut |_| ()),
            // Lines that end in a return alone.
            None if memchr::memchr(b'\n', bytes).is_none() && bytes.contains(&b'\r') => self.read_utf8(
                file,
                &bytes.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect::<Vec<_>>(),
                &mut |_| (),
            ),
            None => self.read_utf8(file, bytes, passed),
        }
    }

    fn read_utf8(&mut self, file: &str, bytes: &[u8], passed: &mut dyn FnMut(usize)) -> Result<(), Error> {
        let (opening, before) = (&bytes[..bytes.len().min(OPENING)], self.all.len());
        let has = |mark: &str| memchr::memmem::find(opening, mark.as_bytes()).is_some();
        let unsupported = |what, way_out| Err(Error::Unsupported { file: file.to_owned(), what, way_out });
        if has("DALVIK THREADS") {
            return unsupported("an Android trace", "");
        } else if has("===== FULL THREAD DUMP =") {
            return unsupported("a JRockit thread dump", "");
        } else if has("\0t\0i\0d\0=") || has("\0t\0h\0r\0e\0a\0d") {
            return unsupported("UTF-16 text without a byte-order mark", "; save it as UTF-8");
        } else if has(r#""""Reference Handler"""#) {
            return unsupported("a log that was exported as CSV", "; export it as text or JSON");
        }
        let is_javacore = |bytes| memchr::memmem::find(bytes, b"\n3XMTHREADINFO").is_some();
        // The opening mostly tells the dialect. Only a file without text dumps is searched to its end for the others.
        for part in [opening, bytes] {
            if has("1TISIGINFO") || is_javacore(part) {
                javacore::read(self, file, bytes);
            } else if json::is_in(part) {
                json::read(self, file, bytes, passed);
            } else if std::ptr::eq(part, opening) {
                text::read(self, file, bytes, passed).map_err(|why| Error::Garbled(file.to_owned(), why))?;
            }
            let mut read = self.all.split_off(before);
            read.retain(|dump| !dump.threads.is_empty());
            if !read.is_empty() {
                self.all.append(&mut read);
                break;
            }
        }
        if self.all.len() == before { Err(Error::NoDump(file.to_owned())) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DUMP: &str = r#"2026-03-01 12:00:00
Full thread dump OpenJDK 64-Bit Server VM (21.0.1+12 mixed mode):

"say "é"" #20 [77] daemon prio=5 os_prio=0 cpu=1,50ms elapsed=2.00s tid=0x01 nid=77 in Object.wait()  [0x02]
   java.lang.Thread.State: WAITING (on object monitor)
	at java.lang.Object.wait0(java.base@21.0.1/Native Method)
	- waiting on <no object reference available>
	at a.Queue.take(Queue.java:9)
	- locked <0x0a> (a a.Queue)
	at a.Main$$Lambda/0x0007.run(Unknown Source)
	- locked <0x0b> (a java.lang.Class for a.Main)

JNI global refs: 1, weak refs: 0
"#;

    fn described(bytes: &[u8]) -> String {
        let mut dumps = Dumps::default();
        dumps.read("x", bytes, &mut |_| ()).unwrap();
        let (dump, thread) = (&dumps.all[0], &dumps.all[0].threads[0]);
        let frames: Vec<_> = dumps.frames(thread.stack).map(ToString::to_string).collect();
        let held: Vec<_> = thread.holds().iter().map(|hold| (&dumps.lock(hold.lock).class, hold.depth)).collect();
        let wait = thread.wait().map(|wait| (wait.kind, &dumps.lock(wait.lock).class));
        format!(
            "{} {:?} {:?} {frames:?} {wait:?} {held:?} {:?} {}",
            thread.name, thread.id, thread.cpu_nanos, dump.time, dump.is_cut
        )
    }

    #[test]
    fn a_dump_reads_alike_however_it_was_saved() {
        let expected = r#"say "é" Some(20) Some(1500000) ["java.lang.Object.wait0", "a.Queue.take:9", "a.Main$$Lambda.run"] Some((Notification, "a.Queue")) [("a.Main.class", Some(2))] Some(1772366400000000000) false"#;
        let prefixed = |prefix: &str| {
            DUMP.lines().map(|line| format!("{prefix}{line}\nweb | GET \"/\" took 3 ms\n")).collect::<String>()
        };
        let utf16: Vec<u8> = format!("\u{feff}{DUMP}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let docker = DUMP
            .lines()
            .map(|line| format!("{{\"log\":{},\"stream\":\"stdout\"}}\n", serde_json::json!(format!("{line}\n"))));
        let texts = [
            DUMP.into(),
            DUMP.replace('\n', "\r\n"),
            DUMP.replace('\t', "    "),
            prefixed(""),
            prefixed("app-1 - at work | "),
            docker.collect(),
            serde_json::json!({ "level": "WARN", "message": format!("2026-03-01 12:00:00 {}", &DUMP[20..]) })
                .to_string()
                + "\n",
            DUMP.lines().map(|line| format!("\x1b[0m\x1b[1;32m{line}\x1b[0m\n")).collect(),
            DUMP.replace('\t', "\u{a0} \u{a0} "),
        ];
        for bytes in texts.map(String::into_bytes).iter().chain([&utf16]) {
            assert_eq!(described(bytes), expected);
        }
    }

    #[test]
    fn every_list_in_a_file_is_a_dump() {
        let mut dumps = Dumps::default();
        let list = r#"{"threads": [{"threadName": "main", "blockedCount": 0}]}"#;
        dumps.read("x", list.repeat(1000).as_bytes(), &mut |_| ()).unwrap();
        assert_eq!(dumps.all.len(), 1000);
    }

    #[test]
    fn a_dump_cut_in_a_mounted_thread_leaves_the_next_alone() {
        let cut = format!("{}   Mounted virtual thread #9\n", &DUMP[..DUMP.find("\tat a.Main").unwrap()]);
        assert_eq!(described(format!("{cut}{DUMP}").as_bytes()), described(DUMP.as_bytes()));
    }

    #[test]
    fn a_cut_anywhere_gives_only_whole_threads() {
        for length in 0..DUMP.find("JNI").unwrap() {
            let mut dumps = Dumps::default();
            if dumps.read("x", &DUMP.as_bytes()[..length], &mut |_| ()).is_ok() {
                assert!(dumps.all[0].is_cut && dumps.frames(dumps.all[0].threads[0].stack).count() == 3, "{length}");
            }
        }
    }
}
