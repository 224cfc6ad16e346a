//! One file for each format that other tools or people read.

mod collapsed;
mod firefox;
mod html;
mod pprof;
mod speedscope;
mod svg;

use std::io::{self, Write};

use crate::frame::{Frame, FrameKind};
use crate::profile::Profile;
pub use collapsed::collapsed_name;
pub use html::{FlamePage, write_report};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Html,
    Svg,
    Collapsed,
    Speedscope,
    Pprof,
    Firefox,
}

/// A profile with what its reader must be told about it.
pub struct Export<'a> {
    pub profile: &'a Profile,
    pub title: &'a str,
    pub notes: &'a [String],
    /// The page opens with leaves merged at the root. For other formats, reverse the profile.
    pub inverted: bool,
    /// Names end in `_[j]`, `_[i]` and so on by their kind, as FlameGraph colours them.
    pub kind_suffixes: bool,
}

impl Export<'_> {
    pub fn write(&self, format: Format, out: &mut (dyn Write + Send)) -> io::Result<()> {
        match format {
            Format::Html => FlamePage::of(self).write(out),
            Format::Svg => svg::write(self, out),
            Format::Collapsed => collapsed::write(self, out),
            Format::Speedscope => speedscope::write(self, out),
            Format::Pprof => pprof::write(self, out),
            Format::Firefox => firefox::write(self, out),
        }
    }

    fn name(&self, frame: &Frame) -> String {
        format!("{frame}{}", self.suffix(frame))
    }

    fn suffix(&self, frame: &Frame) -> &'static str {
        match frame.kind {
            _ if !self.kind_suffixes => "",
            FrameKind::Interpreted => "_[0]",
            FrameKind::C1 => "_[1]",
            FrameKind::Compiled => "_[j]",
            FrameKind::Inlined => "_[i]",
            FrameKind::Kernel => "_[k]",
            FrameKind::Java | FrameKind::Native | FrameKind::Cpp | FrameKind::Label => "",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::builder::tests::profile;

    fn written(format: Format, stacks: &[(&str, u64)]) -> String {
        let mut bytes = Vec::new();
        let export =
            Export { profile: &profile(stacks), title: "<b>", notes: &[], inverted: false, kind_suffixes: false };
        export.write(format, &mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    #[test]
    fn names_cannot_break_a_collapsed_line() {
        assert_eq!(written(Format::Collapsed, &[("A.a;b B.c\nd\x1b", 3), ("A.a;b", 1)]), "A.a_b 1\nA.a_b;B.c_d_ 3\n");
    }

    #[test]
    fn names_stay_text_in_markup() {
        for format in [Format::Html, Format::Svg] {
            let page = written(format, &[("A.</script><img/src=x>", 1)]);
            assert!(page.contains("img/src=x") && !page.contains("<img/") && !page.contains("<b>"));
        }
    }

    #[test]
    fn firefox_weights_may_pass_32_bits() {
        let json: serde_json::Value = serde_json::from_str(&written(Format::Firefox, &[("A.a", 5 << 32)])).unwrap();
        assert_eq!(json["threads"][0]["samples"]["weight"], serde_json::json!([5u64 << 32]));
    }
}
