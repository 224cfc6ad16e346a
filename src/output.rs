//! Results go to standard output or a file, and everything else to standard error.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, bail};
use jheft_input::Input;
use jheft_share::drafts;
use serde::Serialize;

use crate::{progress, text};

static PROTECTED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub type Out<'a> = &'a mut (dyn Write + Send);

/// The result was given, and is one that the user asked to fail on.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct FailedGate(pub String);

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Give the result as JSON
    #[arg(long)]
    json: bool,
    /// Write to this file, as JSON if its name ends in .json
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl ReportArgs {
    pub fn is_json(&self) -> bool {
        self.json || ending(self.output.as_deref()) == "json"
    }

    /// Writes `result` as JSON, or as `render` does.
    pub fn write<T: Serialize>(
        &self,
        result: &T,
        render: impl FnOnce(&T, Out) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        write(self.output.as_deref(), |out| if self.is_json() { json(result, out) } else { render(result, out) })
    }
}

/// What follows the last dot of a file's name, in lower case.
pub fn ending(path: Option<&Path>) -> String {
    path.and_then(Path::extension).unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn json(result: &impl Serialize, out: Out) -> io::Result<()> {
    serde_json::to_writer_pretty(NoControls(&mut *out), result)?;
    writeln!(out)
}

/// JSON may hold U+007F to U+009F as they are, and a terminal would obey them.
struct NoControls<W>(W);

impl<W: Write> Write for NoControls<W> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match bytes.iter().any(|byte| matches!(byte, 0x7f | 0xc2)).then(|| str::from_utf8(bytes)) {
            Some(Ok(text)) => text.chars().try_for_each(|c| match c {
                '\u{7f}'..='\u{9f}' => write!(self.0, "\\u{:04x}", u32::from(c)),
                _ => write!(self.0, "{c}"),
            }),
            _ => self.0.write_all(bytes),
        }
        .map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A line on standard error. A closed standard error is no reason to stop.
pub fn tell(level: &str, message: &str) {
    progress::hide();
    let _ = writeln!(io::stderr(), "jheft: {level}: {}", text::printable(message));
}

pub fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| tell("warning", warning));
}

/// Writes to standard output, or replaces a file whole or not at all.
pub fn write(path: Option<&Path>, content: impl FnOnce(Out) -> io::Result<()>) -> anyhow::Result<()> {
    match path.filter(|&path| path != Path::new("-")) {
        Some(path) => write_file(path, content).with_context(|| format!("cannot write {}", path.display())),
        None => {
            progress::hide();
            Ok(buffered(io::stdout(), content)?)
        }
    }
}

fn buffered(out: impl Write + Send, content: impl FnOnce(Out) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    content(&mut out)?;
    out.flush()
}

/// Keeps a file that this command reads or adds to from being replaced by its result.
pub fn protect(path: &Path) {
    PROTECTED.lock().expect("no panic under the lock").push(path.to_owned());
}

/// The same for any name of one file, also before it exists.
pub fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}

fn write_file(path: &Path, content: impl FnOnce(Out) -> io::Result<()>) -> anyhow::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe cannot be replaced, only written to.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Ok(buffered(File::options().write(true).open(path)?, content)?);
    }
    if existing.is_some() && Input::open(path).iter().flatten().any(|input| is_evidence(input.bytes())) {
        bail!("it is a recording or a dump, which jheft never overwrites");
    }
    let path = &identity(path);
    if PROTECTED.lock().expect("no panic under the lock").iter().any(|it| identity(it) == *path) {
        bail!("this command also reads it");
    }
    // Made as any new file is, not private as a temporary one.
    let folder = path.parent().unwrap_or(Path::new(""));
    drafts::remove_on_signal()?;
    let (draft, _watch) =
        drafts::watched(|| tempfile::Builder::new().prefix(".jheft").make_in(folder, |draft| File::create_new(draft)))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    buffered(draft.as_file(), content)?;
    jheft_input::check_none_shrank()?;
    draft.persist(path)?;
    Ok(())
}

/// What `jheft print` wrote may quote a thread dump, and is known by the brace after its first event's name.
pub fn is_evidence(bytes: &[u8]) -> bool {
    let is_printed = || bytes.split(|&byte| byte == b'\n').next().is_some_and(|line| line.ends_with(b" {"));
    jheft_jfr::Recording::recognises(bytes)
        || jheft_hprof::Dump::recognises(bytes)
        || !is_printed() && jheft_analysis::threads::is_dump(bytes)
}
