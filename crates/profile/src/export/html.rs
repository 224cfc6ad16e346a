//! Self-contained pages. Their renderers are built from `web/`.

use std::io::{self, Write};

use serde::Serialize;

use super::Export;
use crate::frame::FrameKind;
use crate::profile::Profile;
use crate::tree::Node;

/// A call tree in preorder, as the flame graph in a page takes it.
#[derive(Serialize)]
pub struct FlamePage<W = u64> {
    pub title: String,
    unit: String,
    pub notes: Vec<String>,
    inverted: bool,
    names: Vec<String>,
    kinds: Vec<FrameKind>,
    frame: Vec<u32>,
    depth: Vec<u32>,
    #[serde(rename = "self")]
    own: Vec<W>,
    /// In a differential graph, where `own` is the weight after.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) before: Vec<W>,
}

impl FlamePage {
    pub(super) fn of(export: &Export) -> Self {
        let page = Self::new(export.profile, &export.profile.tree(), |node| node.own);
        Self { title: export.title.into(), notes: export.notes.into(), inverted: export.inverted, ..page }
    }

    /// Small enough to attach to a ticket: a frame under `least` of the whole counts as part of its caller.
    pub fn pruned(export: &Export, least: f64) -> Self {
        let (least, mut kept) = (export.profile.total().amount as f64 * least, Vec::<Node>::new());
        let mut open = Vec::new();
        for node in export.profile.tree() {
            open.truncate(node.depth as usize);
            match open.last() {
                Some(&caller) if (node.total as f64) < least => {
                    kept.get_mut(caller).into_iter().for_each(|caller: &mut Node| caller.own += node.own)
                }
                _ => {
                    open.push(kept.len());
                    kept.push(node);
                }
            }
        }
        Self {
            title: export.title.into(),
            notes: export.notes.into(),
            ..Self::new(export.profile, &kept, |node| node.own)
        }
    }
}

impl<W: Serialize> FlamePage<W> {
    pub(crate) fn new(profile: &Profile, tree: &[Node], own: impl Fn(&Node) -> W) -> Self {
        let (mut places, mut used) = (vec![None; profile.frames().len()], Vec::new());
        let place = |node: &Node| {
            *places[node.frame.index()].get_or_insert_with(|| {
                used.push(&profile.frames()[node.frame.index()]);
                used.len() as u32 - 1
            })
        };
        Self {
            frame: tree.iter().map(place).collect(),
            title: String::new(),
            unit: profile.unit.name().into(),
            notes: Vec::new(),
            inverted: false,
            names: used.iter().map(ToString::to_string).collect(),
            kinds: used.iter().map(|frame| frame.kind).collect(),
            depth: tree.iter().map(|node| node.depth).collect(),
            own: tree.iter().map(own).collect(),
            before: Vec::new(),
        }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        write_page(include_str!("../../assets/flame.html"), "__FLAME_DATA__", self, out)
    }
}

/// The page of findings, with its charts and flame graphs.
pub fn write_report(data: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    write_page(include_str!("../../assets/report.html"), "__REPORT_DATA__", data, out)
}

fn write_page(page: &str, mark: &str, data: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let (before, after) = page.split_once(mark).expect("the page has a place for its data");
    // Without `<`, no name can end the script element.
    write!(out, "{before}{}{after}", serde_json::to_string(data)?.replace('<', "\\u003c"))
}
