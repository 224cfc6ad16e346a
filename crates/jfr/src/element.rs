//! The element tree in a metadata record.

use std::borrow::Cow;
use std::ops::Range;

use crate::cursor::{Cursor, Text};
use crate::error::Parsed;

const DEEPEST: usize = 16;

/// Elements lie in preorder in one list, since there are thousands and each chunk may bring its own.
pub(crate) struct Tree<'a> {
    strings: Vec<Cow<'a, str>>,
    attributes: Vec<(usize, usize)>,
    nodes: Vec<Node>,
}

struct Node {
    name: usize,
    attributes: Range<usize>,
    /// The first node that is not below this one.
    end: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Element<'t> {
    tree: &'t Tree<'t>,
    index: usize,
}

impl<'a> Tree<'a> {
    pub fn parse(cursor: &mut Cursor<'a>) -> Parsed<Self> {
        let strings = (0..cursor.count()?).map(|_| match cursor.text()? {
            Text::Inline(text) => Ok(text),
            Text::Null => Ok("".into()),
            Text::Pooled(_) => Err(cursor.expected("metadata strings that need no constant pool")),
        });
        let mut tree = Self { strings: strings.collect::<Parsed<_>>()?, attributes: Vec::new(), nodes: Vec::new() };
        tree.parse_element(cursor, 0)?;
        Ok(tree)
    }

    fn parse_element(&mut self, cursor: &mut Cursor, depth: usize) -> Parsed<()> {
        if depth > DEEPEST {
            return Err(cursor.expected("metadata nested at most 16 deep"));
        }
        let (index, name, first) = (self.nodes.len(), self.string(cursor)?, self.attributes.len());
        for _ in 0..cursor.count()? {
            self.attributes.push((self.string(cursor)?, self.string(cursor)?));
        }
        self.nodes.push(Node { name, attributes: first..self.attributes.len(), end: 0 });
        for _ in 0..cursor.count()? {
            self.parse_element(cursor, depth + 1)?;
        }
        self.nodes[index].end = self.nodes.len();
        Ok(())
    }

    fn string(&self, cursor: &mut Cursor) -> Parsed<usize> {
        let index = cursor.varint()? as usize;
        if index < self.strings.len() {
            Ok(index)
        } else {
            Err(cursor.expected("an index into the metadata's strings"))
        }
    }

    pub fn root(&self) -> Element<'_> {
        Element { tree: self, index: 0 }
    }
}

impl<'t> Element<'t> {
    pub fn attributes(self) -> impl Iterator<Item = (&'t str, &'t str)> {
        let Tree { strings, attributes, nodes } = self.tree;
        attributes[nodes[self.index].attributes.clone()].iter().map(|&(key, value)| (&*strings[key], &*strings[value]))
    }

    pub fn attribute(self, name: &str) -> Option<&'t str> {
        self.attributes().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    pub fn number(self, name: &str) -> Option<i64> {
        self.attribute(name)?.parse().ok()
    }

    pub fn children(self, name: &str) -> impl Iterator<Item = Self> {
        let tree = self.tree;
        let within = move |index: usize| (index < tree.nodes[self.index].end).then_some(index);
        std::iter::successors(within(self.index + 1), move |&index| within(tree.nodes[index].end))
            .filter(move |&index| tree.strings[tree.nodes[index].name] == name)
            .map(move |index| Self { tree, index })
    }
}
