//! Memory that holds nothing new: equal strings and arrays, empty and sparse collections, and boxed values.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};

use jheft_heap::hprof::{Object, ObjectKind, Type};
use jheft_heap::{ClassId, ObjectId, Shape};
use rayon::prelude::*;
use serde::Serialize;

use super::Heap;

const BOXES: [&str; 8] = ["Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double"];
const SIZE_FIELDS: [&str; 4] = ["size", "elementCount", "baseCount", "count"];
const ARRAY_FIELDS: [&str; 3] = ["elementData", "table", "queue"];
/// A collection is sparse if it fills under a quarter of an array that is larger than the default one.
const SPARSE: u64 = 4;
const DEFAULT_CAPACITY: u32 = 16;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Waste {
    pub duplicate_strings: Vec<Duplicate>,
    pub duplicate_string_bytes: u64,
    pub duplicate_arrays: Vec<Duplicate>,
    pub duplicate_array_bytes: u64,
    pub empty_collections: Vec<WasteRow>,
    /// With the bytes of their unused places.
    pub sparse_collections: Vec<WasteRow>,
    pub boxed_values: Vec<WasteRow>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Duplicate {
    pub class: String,
    /// One of them.
    pub address: String,
    pub length: u32,
    pub copies: usize,
    /// All but one copy.
    pub wasted_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WasteRow {
    pub class: String,
    pub instances: u64,
    pub wasted_bytes: u64,
}

#[derive(Default)]
struct Found {
    /// Each array of primitives, by the hash of its type and content.
    arrays: Vec<(u64, ObjectId)>,
    /// Each string's array, with the string.
    strings: Vec<(ObjectId, ObjectId)>,
    /// By whether they are empty, and their class: their number and wasted bytes.
    collections: BTreeMap<(bool, ClassId), (u64, u64)>,
}

/// Equal arrays, with one of them and the string that it belongs to, if any.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Copies {
    wasted_bytes: u64,
    count: usize,
    array: ObjectId,
    string: Option<ObjectId>,
}

impl Found {
    fn add_collections(&mut self, key: (bool, ClassId), (count, bytes): (u64, u64)) {
        let total = self.collections.entry(key).or_default();
        *total = (total.0 + count, total.1 + bytes);
    }
}

pub(super) fn is_box(class: &str) -> bool {
    class.strip_prefix("java.lang.").is_some_and(|name| BOXES.contains(&name))
}

impl Heap<'_> {
    pub fn waste(&self, values: bool, limit: usize) -> Waste {
        let found = self.find_waste();
        let [strings, arrays] = self.copies(&found);
        let duplicates = |all: &[Copies]| all.iter().take(limit).map(|it| self.duplicate(it, values)).collect();
        let collections = |are_empty: bool| {
            let chosen = found.collections.iter().filter(|((is_empty, _), _)| *is_empty == are_empty);
            self.waste_rows(chosen.map(|(&(_, class), &totals)| (class, totals)), limit)
        };
        let boxes = self.census.shapes.iter().filter(|shape| is_box(self.name(shape.class)));
        Waste {
            duplicate_strings: duplicates(&strings),
            duplicate_string_bytes: strings.iter().map(|it| it.wasted_bytes).sum(),
            duplicate_arrays: duplicates(&arrays),
            duplicate_array_bytes: arrays.iter().map(|it| it.wasted_bytes).sum(),
            empty_collections: collections(true),
            sparse_collections: collections(false),
            boxed_values: self.waste_rows(boxes.map(|it| (it.class, (it.count, it.count * it.bytes))), limit),
        }
    }

    /// One pass over the dump. The lists are sorted.
    fn find_waste(&self) -> Found {
        let collections: Vec<_> = self.census.class_ids().map(|class| self.is_collection_class(class)).collect();
        let parts = self.census.scan(|found: &mut Found, object, shape| {
            self.inspect(found, object, shape, collections[shape.class.index()]);
        });
        let mut all = Found::default();
        for mut found in parts {
            all.arrays.append(&mut found.arrays);
            all.strings.append(&mut found.strings);
            found.collections.into_iter().for_each(|(key, totals)| all.add_collections(key, totals));
        }
        all.arrays.par_sort_unstable();
        all.strings.par_sort_unstable();
        all
    }

    /// Of strings, and of other arrays. The most wasteful come first.
    fn copies(&self, found: &Found) -> [Vec<Copies>; 2] {
        let string_of = |array: ObjectId| {
            found.strings.binary_search_by_key(&array, |(array, _)| *array).ok().map(|index| found.strings[index].1)
        };
        let mut groups = [Vec::new(), Vec::new()];
        for equal in found.arrays.chunk_by(|a, b| a.0 == b.0).filter(|equal| equal.len() > 1) {
            let (texts, plain): (Vec<_>, Vec<_>) =
                equal.iter().map(|&(_, array)| (array, string_of(array))).partition(|(_, string)| string.is_some());
            for (group, copies) in groups.iter_mut().zip([texts, plain]).filter(|(_, copies)| copies.len() > 1) {
                let ((array, string), count) = (copies[0], copies.len());
                let each = self.graph.shape(array).bytes + string.map_or(0, |string| self.graph.shape(string).bytes);
                group.push(Copies { wasted_bytes: each * (count as u64 - 1), count, array, string });
            }
        }
        groups.iter_mut().for_each(|group| group.sort_unstable_by(|a, b| b.cmp(a)));
        groups
    }

    fn duplicate(&self, copies: &Copies, values: bool) -> Duplicate {
        let object = copies.string.unwrap_or(copies.array);
        Duplicate {
            class: self.describe(object),
            address: self.address(object),
            length: self.graph.shape(copies.array).length,
            copies: copies.count,
            wasted_bytes: copies.wasted_bytes,
            text: values.then(|| self.short_text(object)).flatten(),
        }
    }

    /// The most wasteful classes, from each one's instances and wasted bytes.
    fn waste_rows(&self, classes: impl Iterator<Item = (ClassId, (u64, u64))>, limit: usize) -> Vec<WasteRow> {
        let row =
            |(class, (instances, wasted_bytes))| WasteRow { class: self.name(class).into(), instances, wasted_bytes };
        let mut rows: Vec<_> = classes.map(row).collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.wasted_bytes));
        rows.truncate(limit);
        rows
    }

    fn inspect(&self, found: &mut Found, object: &Object, shape: &Shape, is_collection: bool) -> Option<()> {
        let class = self.census.class(shape.class);
        let value = |name: &&str| class.field(name)?.read(object.data);
        match object.kind {
            ObjectKind::Array(ty) if ty != Type::Reference && !object.data.is_empty() => {
                let mut hasher = DefaultHasher::new();
                hasher.write_u8(ty as u8);
                hasher.write(object.data);
                found.arrays.push((hasher.finish(), self.graph.id(object.address)?));
            }
            _ if class.name == "java.lang.String" => {
                found.strings.push((self.graph.id(value(&"value")?.address()?)?, self.graph.id(object.address)?))
            }
            // A concurrent map under contention keeps most of its count elsewhere.
            _ if is_collection && value(&"counterCells").and_then(|cells| cells.address()).is_none() => {
                let size = u64::try_from(SIZE_FIELDS.iter().find_map(|name| value(name)?.integer())?).ok()?;
                let array = ARRAY_FIELDS
                    .iter()
                    .find_map(|name| self.graph.id(value(name)?.address()?))
                    .map(|array| self.graph.shape(array));
                let wasted = match array.filter(|array| array.length > 0) {
                    array if size == 0 => shape.bytes + array.map_or(0, |array| array.bytes),
                    Some(array) if array.length > DEFAULT_CAPACITY && size < u64::from(array.length) / SPARSE => {
                        (u64::from(array.length) - size) * self.census.reference_size()
                    }
                    _ => return None,
                };
                found.add_collections((size == 0, shape.class), (1, wasted));
            }
            _ => {}
        }
        Some(())
    }
}
