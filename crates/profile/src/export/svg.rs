//! A still flame graph without scripts, for documents and tickets.

use std::hash::BuildHasher;
use std::io::{self, Write};

use super::Export;
use crate::frame::{Frame, FrameKind};

const WIDTH: f64 = 1200.0;
const MARGIN: f64 = 10.0;
const ROW: f64 = 16.0;
const CHARACTER: f64 = 6.7;
const NARROWEST: f64 = 0.1;

pub(super) fn write(export: &Export, out: &mut dyn Write) -> io::Result<()> {
    let (profile, total) = (export.profile, export.profile.total().amount);
    let scale = (WIDTH - 2.0 * MARGIN) / total as f64;
    let mut nodes = profile.tree();
    nodes.retain(|node| node.total as f64 * scale >= NARROWEST);
    let rows = nodes.iter().map(|node| node.depth + 1).max().unwrap_or(0);
    let height = f64::from(rows) * ROW + (export.notes.len() + 3) as f64 * ROW;
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="monospace" font-size="11">"#
    )?;
    writeln!(out, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
    let heading = format!("{}, {} in all", export.title, profile.unit.format(total));
    writeln!(out, r#"<text x="{MARGIN}" y="20" font-size="14" font-weight="bold">{}</text>"#, escape(&heading))?;
    for (line, note) in export.notes.iter().enumerate() {
        writeln!(out, r#"<text x="{MARGIN}" y="{}">{}</text>"#, 36.0 + line as f64 * ROW, escape(note))?;
    }
    for node in nodes {
        let frame = &profile.frames()[node.frame.index()];
        let (x, y) = (MARGIN + node.start as f64 * scale, height - MARGIN - f64::from(node.depth + 1) * ROW);
        let (name, width, share) =
            (export.name(frame), node.total as f64 * scale, node.total as f64 * 100.0 / total as f64);
        write!(
            out,
            "<g><title>{}</title>",
            escape(&format!("{name} ({}, {share:.2}%)", profile.unit.format(node.total)))
        )?;
        write!(out, r#"<rect x="{x:.1}" y="{y}" width="{width:.1}" height="15" fill="{}"/>"#, colour(frame))?;
        if let room @ 3.. = ((width - 4.0) / CHARACTER) as usize {
            write!(out, r#"<text x="{:.1}" y="{}">{}</text>"#, x + 2.0, y + 11.0, escape(&fit(&name, room)))?;
        }
        writeln!(out, "</g>")?;
    }
    writeln!(out, "</svg>")
}

/// Keeps the end of a name, which says the most.
fn fit(name: &str, room: usize) -> String {
    match name.chars().count().saturating_sub(room) {
        0 => name.to_owned(),
        excess => std::iter::once('…').chain(name.chars().skip(excess + 1)).collect(),
    }
}

fn colour(frame: &Frame) -> String {
    let (hue, saturation) = match frame.kind {
        FrameKind::Label => (0, 0),
        FrameKind::Kernel => (280, 50),
        FrameKind::Native | FrameKind::Cpp => (130, 40),
        _ if frame.is_application() => (30, 90),
        _ => (210, 55),
    };
    format!("hsl({hue},{saturation}%,{}%)", 68 + rustc_hash::FxBuildHasher.hash_one(&frame.name) % 14)
}

/// XML has no way to write most control characters.
fn escape(text: &str) -> String {
    let forbidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(forbidden, "\u{fffd}")
}
