//! A profile as a table.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::frame::{Frame, FrameId, FrameKind};
use crate::packages::{is_mechanism, is_site};
use crate::profile::Profile;

/// What a row stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grouping {
    /// A frame as the profile has it: a method, a line or a label.
    Frame,
    Class,
    Package,
    /// The application frame nearest the leaf, which takes the weight of the library code that it calls.
    Site,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Row {
    pub name: String,
    /// The weight of the stacks that end here.
    #[serde(rename = "self")]
    pub own: u64,
    /// The weight of the stacks that pass through here, each counted once.
    pub total: u64,
    /// The samples behind `own`.
    pub samples: u64,
    /// Only in a call tree, whose roots have depth 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
}

impl Grouping {
    fn name(self, frame: &Frame) -> Cow<'_, str> {
        match self {
            Self::Class | Self::Package if frame.class_length == 0 && frame.kind != FrameKind::Label => {
                "[native]".into()
            }
            Self::Class if frame.class_length > 0 => frame.class().into(),
            Self::Package if frame.class_length > 0 => {
                frame.class().rsplit_once('.').map_or("[default package]", |(package, _)| package).into()
            }
            _ if frame.line == 0 => frame.name.as_str().into(),
            _ => frame.to_string().into(),
        }
    }
}

/// Rows by name, with each frame's row found once.
struct Table {
    rows: Vec<Row>,
    row_of_frame: Vec<usize>,
    /// For each row, the last stack that counted towards its total, since recursion must not count twice.
    last_stack: Vec<usize>,
}

impl Table {
    fn new(profile: &Profile, grouping: Grouping) -> Self {
        let (mut rows, mut by_name) = (Vec::new(), FxHashMap::default());
        let row_of_frame = profile.frames.iter().map(|frame| {
            *by_name.entry(grouping.name(frame)).or_insert_with_key(|name| {
                rows.push(Row { name: name.to_string(), ..Row::default() });
                rows.len() - 1
            })
        });
        Self { row_of_frame: row_of_frame.collect(), last_stack: vec![usize::MAX; rows.len()], rows }
    }

    fn row(&mut self, frame: FrameId) -> &mut Row {
        &mut self.rows[self.row_of_frame[frame.index()]]
    }

    #[inline]
    fn pass(&mut self, frame: FrameId, stack: usize, amount: u64) {
        let row = self.row_of_frame[frame.index()];
        if std::mem::replace(&mut self.last_stack[row], stack) != stack {
            self.rows[row].total = self.rows[row].total.saturating_add(amount);
        }
    }

    fn end(&mut self, frame: FrameId, weight: crate::Weight) {
        let row = self.row(frame);
        (row.own, row.samples) = (row.own.saturating_add(weight.amount), row.samples.saturating_add(weight.samples));
    }

    fn sorted(mut self, key: fn(&Row) -> (u64, u64)) -> Vec<Row> {
        self.rows.retain(|row| row.total > 0);
        self.rows.sort_by(|a, b| key(b).cmp(&key(a)).then_with(|| a.name.cmp(&b.name)));
        self.rows
    }
}

impl Profile {
    /// Largest own weight first.
    pub fn ranking(&self, grouping: Grouping) -> Vec<Row> {
        let mut table = Table::new(self, grouping);
        let is_site: Vec<bool> = self
            .frames
            .iter()
            .map(|frame| grouping == Grouping::Site && frame.class_length > 0 && is_site(&frame.name))
            .collect();
        let is_code = |frame: &Frame| frame.kind != FrameKind::Label && !is_mechanism(&frame.name);
        for (index, (stack, weight)) in self.stacks().enumerate() {
            let site = if grouping == Grouping::Site {
                stack
                    .iter()
                    .rposition(|id| is_site[id.index()])
                    .or_else(|| stack.iter().rposition(|id| is_code(&self.frames[id.index()])))
            } else {
                None
            };
            let stack = site.map_or(stack, |site| &stack[..=site]);
            table.end(stack[stack.len() - 1], weight);
            stack.iter().for_each(|&frame| table.pass(frame, index, weight.amount));
        }
        table.sorted(|row| (row.own, row.total))
    }

    /// The frames that call a chosen one, largest total first. `own` is spent in the chosen frame itself.
    pub fn callers(&self, is_chosen: impl Fn(&Frame) -> bool) -> Vec<Row> {
        self.neighbours(is_chosen, |caller, callee| (callee, caller))
    }

    /// The frames that a chosen one calls, largest total first. `own` is spent in the callee itself.
    pub fn callees(&self, is_chosen: impl Fn(&Frame) -> bool) -> Vec<Row> {
        self.neighbours(is_chosen, |caller, callee| (caller, callee))
    }

    fn neighbours(
        &self,
        is_chosen: impl Fn(&Frame) -> bool,
        orient: fn(FrameId, FrameId) -> (FrameId, FrameId),
    ) -> Vec<Row> {
        let mut table = Table::new(self, Grouping::Frame);
        let is_chosen: Vec<bool> = self.frames.iter().map(is_chosen).collect();
        for (index, (stack, weight)) in self.stacks().enumerate() {
            for (depth, call) in stack.windows(2).enumerate() {
                let (chosen, neighbour) = orient(call[0], call[1]);
                if is_chosen[chosen.index()] {
                    table.pass(neighbour, index, weight.amount);
                    if depth + 2 == stack.len() {
                        table.end(neighbour, weight);
                    }
                }
            }
        }
        table.sorted(|row| (row.total, row.own))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::builder::tests::profile;

    fn figures(rows: &[Row]) -> Vec<(&str, u64, u64)> {
        rows.iter().map(|row| (row.name.as_str(), row.own, row.total)).collect()
    }

    fn example() -> Profile {
        profile(&[
            ("a.A.main a.A.walk a.A.walk", 1),
            ("a.A.main a.A.walk java.util.Map.get", 2),
            ("a.A.main b.B.run", 4),
        ])
    }

    #[test]
    fn recursion_counts_once() {
        let expected = [("b.B.run", 4, 4), ("java.util.Map.get", 2, 2), ("a.A.walk", 1, 3), ("a.A.main", 0, 7)];
        assert_eq!(figures(&example().ranking(Grouping::Frame)), expected);
        assert_eq!(figures(&example().ranking(Grouping::Package)), [("b", 4, 4), ("java.util", 2, 2), ("a", 1, 7)]);
    }

    #[test]
    fn a_site_takes_the_weight_of_its_library_calls() {
        assert_eq!(
            figures(&example().ranking(Grouping::Site)),
            [("b.B.run", 4, 4), ("a.A.walk", 3, 3), ("a.A.main", 0, 7)]
        );
    }

    #[test]
    fn callers_and_callees() {
        let walk = |frame: &Frame| frame.name == "a.A.walk";
        assert_eq!(figures(&example().callers(walk)), [("a.A.main", 0, 3), ("a.A.walk", 1, 1)]);
        assert_eq!(figures(&example().callees(walk)), [("java.util.Map.get", 2, 2), ("a.A.walk", 1, 1)]);
    }
}
