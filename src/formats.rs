//! What a profile's export formats are called, and their files.

use std::path::{Path, PathBuf};

use anyhow::Context;
use jheft_profile::Format;

use crate::evidence;

#[derive(Clone, Copy)]
pub struct FileFormat {
    pub format: Format,
    pub name: &'static str,
    /// The usual one first.
    endings: &'static [&'static str],
}

pub const HTML: FileFormat = FileFormat { format: Format::Html, name: "html", endings: &[".html", ".htm"] };

/// The first ending that fits a file's name decides.
pub const FORMATS: [FileFormat; 6] = [
    HTML,
    FileFormat { format: Format::Svg, name: "svg", endings: &[".svg"] },
    FileFormat { format: Format::Collapsed, name: "collapsed", endings: &[".collapsed", ".folded", ".txt"] },
    FileFormat { format: Format::Firefox, name: "firefox", endings: &[".firefox.json", ".firefox"] },
    FileFormat {
        format: Format::Speedscope,
        name: "speedscope",
        endings: &[".speedscope.json", ".speedscope", ".json"],
    },
    FileFormat { format: Format::Pprof, name: "pprof", endings: &[".pb.gz", ".pprof", ".pprof.gz", ".pb"] },
];

impl FileFormat {
    pub fn of(path: &Path) -> anyhow::Result<Self> {
        let name = path.to_string_lossy().to_lowercase();
        let known = FORMATS.into_iter().find(|it| it.endings.iter().any(|ending| name.ends_with(ending)));
        let usual = || FORMATS.map(|it| it.endings[0]).join(", ");
        known.with_context(|| format!("{}: give --format, or a name that ends in {}", path.display(), usual()))
    }

    /// In the current folder, named after the input.
    pub fn default_path(self, input: &Path, what: &str) -> PathBuf {
        format!("{}-{what}{}", evidence::stem(input), self.endings[0]).into()
    }
}
