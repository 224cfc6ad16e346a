//! One self-contained page. Its renderer is built from `web/`.

use std::io::{self, Write};

use serde::Serialize;

use super::Export;
use crate::frame::FrameKind;

const PAGE: &str = include_str!("../../assets/flame.html");

#[derive(Serialize)]
struct Data<'a> {
    title: &'a str,
    unit: &'a str,
    notes: &'a [String],
    inverted: bool,
    names: Vec<String>,
    kinds: Vec<FrameKind>,
    frame: Vec<u32>,
    depth: Vec<u32>,
    #[serde(rename = "self")]
    own: Vec<u64>,
}

pub(super) fn write(export: &Export, out: &mut dyn Write) -> io::Result<()> {
    let (frames, tree) = (export.profile.frames(), export.profile.tree());
    let data = Data {
        title: export.title,
        unit: export.profile.unit.name(),
        notes: export.notes,
        inverted: export.inverted,
        names: frames.iter().map(ToString::to_string).collect(),
        kinds: frames.iter().map(|frame| frame.kind).collect(),
        frame: tree.iter().map(|node| node.frame.0).collect(),
        depth: tree.iter().map(|node| node.depth).collect(),
        own: tree.iter().map(|node| node.own).collect(),
    };
    let (before, after) = PAGE.split_once("__FLAME_DATA__").expect("the page has a place for its data");
    // Without `<`, no name can end the script element.
    write!(out, "{before}{}{after}", serde_json::to_string(&data)?.replace('<', "\\u003c"))
}
