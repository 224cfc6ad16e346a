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

#[derive(Default, Serialize)]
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

pub(super) fn is_box(class: &str) -> bool {
    class.strip_prefix("java.lang.").is_some_and(|name| BOXES.contains(&name))
}

impl Heap<'_> {
    pub fn waste(&self, values: bool, limit: usize) -> Waste {
        let collections: Vec<_> = self.census.class_ids().map(|class| self.is_collection_class(class)).collect();
        let mut all = Found::default();
        for mut found in self.census.scan(|found: &mut Found, object, shape| {
            self.inspect(found, object, shape, collections[shape.class.index()]).unwrap_or(())
        }) {
            all.arrays.append(&mut found.arrays);
            all.strings.append(&mut found.strings);
            for (key, (count, bytes)) in found.collections {
                let total = all.collections.entry(key).or_default();
                *total = (total.0 + count, total.1 + bytes);
            }
        }
        all.arrays.par_sort_unstable();
        all.strings.par_sort_unstable();
        let string_of = |array: ObjectId| {
            all.strings.binary_search_by_key(&array, |(array, _)| *array).ok().map(|index| all.strings[index].1)
        };
        // For strings and for other arrays: the wasted bytes, the copies, one array and what stands for it.
        let mut groups = [Vec::new(), Vec::new()];
        for equal in all.arrays.chunk_by(|a, b| a.0 == b.0).filter(|equal| equal.len() > 1) {
            let (texts, plain): (Vec<_>, Vec<_>) =
                equal.iter().map(|&(_, array)| (array, string_of(array))).partition(|(_, string)| string.is_some());
            for (group, copies) in groups.iter_mut().zip([texts, plain]).filter(|(_, copies)| copies.len() > 1) {
                let (array, string) = copies[0];
                let each = self.graph.shape(array).bytes + string.map_or(0, |string| self.graph.shape(string).bytes);
                group.push((each * (copies.len() as u64 - 1), copies.len(), array, string.unwrap_or(array)));
            }
        }
        let [(duplicate_string_bytes, duplicate_strings), (duplicate_array_bytes, duplicate_arrays)] =
            groups.map(|mut group| {
                group.sort_unstable_by(|a, b| b.cmp(a));
                let rows = group.iter().take(limit).map(|&(wasted_bytes, copies, array, object)| {
                    let (length, text) =
                        (self.graph.shape(array).length, values.then(|| self.short_text(object)).flatten());
                    Duplicate {
                        class: self.describe(object),
                        address: self.address(object),
                        length,
                        copies,
                        wasted_bytes,
                        text,
                    }
                });
                (group.iter().map(|(bytes, ..)| bytes).sum(), rows.collect())
            });
        let rows = |counted: &mut dyn Iterator<Item = (ClassId, (u64, u64))>| {
            let mut rows: Vec<_> = counted
                .map(|(class, (instances, wasted_bytes))| WasteRow {
                    class: self.name(class).into(),
                    instances,
                    wasted_bytes,
                })
                .collect();
            rows.sort_by_key(|row| std::cmp::Reverse(row.wasted_bytes));
            rows.into_iter().take(limit).collect()
        };
        let [empty_collections, sparse_collections] = [true, false].map(|wanted| {
            rows(
                &mut all
                    .collections
                    .iter()
                    .filter(|((is_empty, _), _)| *is_empty == wanted)
                    .map(|((_, class), totals)| (*class, *totals)),
            )
        });
        let boxes = self.census.shapes.iter().filter(|shape| is_box(self.name(shape.class)));
        let boxed_values = rows(&mut boxes.map(|shape| (shape.class, (shape.count, shape.count * shape.bytes))));
        Waste {
            duplicate_strings,
            duplicate_string_bytes,
            duplicate_arrays,
            duplicate_array_bytes,
            empty_collections,
            sparse_collections,
            boxed_values,
        }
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
                let total = found.collections.entry((size == 0, shape.class)).or_default();
                *total = (total.0 + 1, total.1 + wasted);
            }
            _ => {}
        }
        Some(())
    }
}
