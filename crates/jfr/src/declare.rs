//! Writing metadata.

use rustc_hash::FxHashMap;

use crate::writer::{put_text, put_varint};

/// An element of the tree in a metadata record.
pub(crate) struct Node {
    name: &'static str,
    attributes: Vec<(String, String)>,
    children: Vec<Node>,
}

impl Node {
    pub fn new(name: &'static str) -> Self {
        Self { name, attributes: Vec::new(), children: Vec::new() }
    }

    pub fn with(mut self, key: impl ToString, value: impl ToString) -> Self {
        self.attributes.push((key.to_string(), value.to_string()));
        self
    }

    pub fn with_if(self, condition: bool, key: &str, value: impl ToString) -> Self {
        if condition { self.with(key, value) } else { self }
    }

    pub fn holding(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    fn write<'a>(&'a self, out: &mut Vec<u8>, strings: &mut FxHashMap<&'a str, u64>) {
        let mut put_string = |out: &mut Vec<u8>, text: &'a str| {
            let next = strings.len() as u64;
            put_varint(out, *strings.entry(text).or_insert(next));
        };
        put_string(out, self.name);
        put_varint(out, self.attributes.len() as u64);
        self.attributes.iter().flat_map(|(key, value)| [key, value]).for_each(|text| put_string(out, text));
        put_varint(out, self.children.len() as u64);
        self.children.iter().for_each(|child| child.write(out, strings));
    }

    /// The body of the metadata record that has this root. Its time is also its id, which must differ between chunks.
    pub fn into_record(self, ticks: i64) -> Vec<u8> {
        let (mut tree, mut strings, mut body) = Default::default();
        self.write(&mut tree, &mut strings);
        let mut strings: Vec<_> = strings.into_iter().collect();
        strings.sort_unstable_by_key(|&(_, index)| index);
        for number in [ticks as u64, 0, ticks as u64, strings.len() as u64] {
            put_varint(&mut body, number);
        }
        strings.iter().for_each(|(text, _)| put_text(&mut body, text));
        body.extend(tree);
        body
    }
}
