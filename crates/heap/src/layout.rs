//! How large objects are in the JVM. A dump does not say, but it shows enough to work it out.

use jheft_hprof::Type;

use crate::classes::{Class, Classes};

/// What the JVM puts on each side of fields that it guards against false sharing.
pub(crate) const PADDING: u64 = 128;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Layout {
    header: u64,
    pub reference: u64,
    /// Where the elements of a `byte[]` begin. Wider ones begin at the next multiple of their size.
    array_base: u64,
    pub alignment: u64,
    /// Since JDK 15 a field may fill any hole, also one in a superclass.
    is_packed: bool,
}

impl Layout {
    /// `fit` tells how many classes a layout gives the size that their objects' addresses show.
    pub fn infer(classes: &Classes, id_size: usize, address_shift: u32, fit: impl Fn(&Self) -> usize) -> Self {
        let class = |name| classes.named(name).map(|id| &classes.all[id.index()]);
        let constant = |name: &str| {
            let mut statics = ["jdk.internal.misc.Unsafe", "sun.misc.Unsafe"]
                .into_iter()
                .filter_map(class)
                .flat_map(|class| &class.statics);
            statics
                .find_map(|(field, _, value)| {
                    value.integer().filter(|value| **field == *name && (4..=32).contains(value))
                })
                .map(|it| it as u64)
        };
        let is_packed = class("java.lang.Class").is_some_and(|class| class.field("classData").is_some());
        let layout = |header, reference, array_base| Self {
            header,
            reference,
            array_base,
            alignment: 1 << address_shift.clamp(3, 8),
            is_packed,
        };
        match (constant("ARRAY_BYTE_BASE_OFFSET"), constant("ARRAY_OBJECT_INDEX_SCALE")) {
            // Android declares an object's header as fields.
            _ if class("java.lang.Object").is_some_and(|class| !class.fields.is_empty()) => {
                Self { is_packed: true, ..layout(0, 4, 12) }
            }
            (Some(base), Some(reference)) => layout((base - 4).min(16), reference, base),
            _ if id_size == 4 => layout(8, 4, 12),
            _ => [layout(12, 4, 16), layout(16, 8, 24)].into_iter().max_by_key(fit).expect("there are two"),
        }
    }

    pub fn array(&self, ty: Type, length: u32) -> u64 {
        let element = ty.size(self.reference as usize) as u64;
        (self.array_base.next_multiple_of(element) + element * u64::from(length)).next_multiple_of(self.alignment)
    }

    /// By its declared fields.
    pub fn instance(&self, classes: &Classes, class: &Class) -> u64 {
        let own_fields =
            class.lineage.iter().rev().map(|id| classes.all[id.index()].record.fields.iter().map(|&(_, ty)| ty));
        own_fields.fold(self.header, |end, fields| self.place(end, fields)).max(1).next_multiple_of(self.alignment)
    }

    /// Where one class's fields end, if its superclass's end at `start`.
    fn place(&self, start: u64, fields: impl Iterator<Item = Type>) -> u64 {
        let (mut wide, mut narrow, mut references) = (0, Vec::new(), 0);
        for ty in fields {
            match ty.size(0) as u64 {
                0 => references += self.reference,
                8 => wide += 8,
                size => narrow.push(size),
            }
        }
        // Before JDK 15, only small fields fill the hole before the first wide one, and references come last.
        let mut hole = if self.is_packed || wide == 0 { 0 } else { start % 8 };
        let end = start + hole + wide;
        narrow.sort_unstable_by(|a, b| b.cmp(a));
        narrow.retain(|&size| hole.checked_sub(size).map(|rest| hole = rest).is_none());
        let end = end + narrow.iter().sum::<u64>() + references
            - if hole == self.reference { references.min(hole) } else { 0 };
        if self.is_packed { end } else { end.next_multiple_of(self.reference) }
    }

    /// Of a class below a padded one of this size, given each class between them and then itself.
    pub fn below_padded<'a>(&self, size: u64, descent: impl Iterator<Item = &'a Class>) -> u64 {
        let (mut end, mut has_new_fields) = (size, false);
        for class in descent {
            let fields = class.record.fields.iter().map(|&(_, ty)| ty);
            // Since JDK 15, each class's fields are kept away from those of its ancestors.
            end = if self.is_packed {
                self.append(end + PADDING * u64::from(has_new_fields), fields)
            } else {
                self.place(end, fields)
            };
            has_new_fields = !class.record.fields.is_empty();
        }
        end.next_multiple_of(self.alignment)
    }

    /// Like [`Self::place`] where no hole is filled: the widest first, and references last.
    fn append(&self, start: u64, fields: impl Iterator<Item = Type>) -> u64 {
        let mut fields: Vec<_> = fields.collect();
        fields.sort_by_key(|ty| std::cmp::Reverse(ty.size(0)));
        let sizes = fields.iter().map(|ty| ty.size(self.reference as usize) as u64);
        sizes.fold(start, |end, size| end.next_multiple_of(size) + size)
    }

    /// A virtual thread's saved stack of so many words, with a bit for each place that may hold a reference.
    pub fn stack_chunk(&self, words: u32) -> u64 {
        let (words, fields) = (u64::from(words), self.header + 2 * self.reference + 26);
        (fields.next_multiple_of(8) + 8 * words + (words * 8 / self.reference).div_ceil(64) * 8)
            .next_multiple_of(self.alignment)
    }

    /// A class's own object: a `Class` of this size, the JVM's fields, and the static ones.
    pub fn mirror(&self, declared: u64, class: &Class) -> u64 {
        let statics = class
            .statics
            .iter()
            .filter(|(name, ..)| !name.starts_with('<'))
            .map(|(_, ty, _)| ty.size(self.reference as usize) as u64);
        (declared + 24 + 2 * self.reference + statics.sum::<u64>()).next_multiple_of(self.alignment)
    }
}
