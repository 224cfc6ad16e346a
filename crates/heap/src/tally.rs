//! Counting a dump's objects before anything is known of their classes.

use std::ops::Range;

use jheft_hprof::{ClassRecord, Dump, Item, Malformed, Object, ObjectKind, Root};
use jheft_input::{Input, progress};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::classes::Field;

pub(crate) const REGION_BITS: u32 = 18;
/// Finding one object again means walking its block.
const BLOCK_SIZE: usize = 64 << 10;
/// Pages are given back after so many blocks.
pub(crate) const BLOCKS_PER_PIECE: usize = 64;
const SAMPLES: usize = 16;

/// The class's address, then the kind above the length.
pub(crate) type ShapeKey = (u64, u64);

#[derive(Default)]
pub(crate) struct Tally {
    pub shapes: FxHashMap<ShapeKey, Seen>,
    pub classes: Vec<ClassRecord>,
    pub roots: Vec<Root>,
    pub blocks: Vec<Range<usize>>,
    pub regions: FxHashSet<u64>,
    pub address_bits: u64,
    pub backward_steps: u64,
    pub damage: Option<Malformed>,
}

pub(crate) struct Seen {
    pub kind: ObjectKind,
    pub count: u64,
    /// The least distance from one of them to a later address, which its size cannot exceed.
    pub gap: u64,
    pub samples: Vec<u64>,
}

/// A virtual thread's stack is an instance whose length is in a field.
#[inline(always)]
pub(crate) fn shape_key(object: &Object, chunk_size: &Option<(u64, Field)>) -> ShapeKey {
    match (object.kind, chunk_size) {
        (ObjectKind::Array(ty), _) => (object.class, (ty as u64) << 32 | u64::from(object.length)),
        (_, Some((class, size))) if *class == object.class => {
            (*class, size.read(object.data).and_then(|it| it.integer()).unwrap_or(0) as u32 as u64)
        }
        _ => (object.class, 0),
    }
}

impl Tally {
    pub fn of(input: &Input, dump: &Dump, chunk_size: &Option<(u64, Field)>) -> Self {
        progress::begin("counting", dump.segments.iter().map(|segment| segment.len() as u64).sum());
        // Android writes very many small segments.
        let pieces = dump.segments.par_chunks(dump.segments.len().div_ceil(8 * rayon::current_num_threads()));
        let tallies = pieces.map(|segments| {
            let (mut tally, mut passed) = (Self::default(), input.trail(segments[0].start));
            for segment in segments {
                let mut start = segment.start;
                while let Some(end) = tally.add_block(dump, start..segment.end, chunk_size) {
                    progress::advance((end - start) as u64);
                    start = end;
                    passed.up_to(end);
                }
            }
            tally
        });
        tallies.reduce(Self::default, Self::merge)
    }

    /// Gives where the block ends, if there is more to read.
    fn add_block(&mut self, dump: &Dump, rest: Range<usize>, chunk_size: &Option<(u64, Field)>) -> Option<usize> {
        // An object is counted once the next address is known.
        let mut previous: Option<(u64, ObjectKind, ShapeKey)> = None;
        let walked = dump.walk(
            rest.clone(),
            rest.start + BLOCK_SIZE,
            #[inline(always)]
            |item| match item {
                Item::Object(object) => {
                    let last = previous.replace((object.address, object.kind, shape_key(&object, chunk_size)));
                    if last.is_none_or(|(address, ..)| (address ^ object.address) >> REGION_BITS != 0) {
                        self.regions.insert(object.address >> REGION_BITS);
                    }
                    self.count(last, object.address);
                }
                Item::Class(class) => {
                    self.regions.insert(class.address >> REGION_BITS);
                    self.address_bits |= class.address;
                    self.classes.push(*class);
                }
                Item::Root(root) => self.roots.push(root),
            },
        );
        self.count(previous, u64::MAX);
        let end = walked.unwrap_or_else(|damage| damage.offset);
        self.blocks.extend((end > rest.start).then_some(rest.start..end));
        self.damage = self.damage.or(walked.err());
        walked.ok().filter(|_| end > rest.start)
    }

    #[inline(always)]
    fn count(&mut self, object: Option<(u64, ObjectKind, ShapeKey)>, next: u64) {
        let Some((address, kind, key)) = object else { return };
        let seen =
            self.shapes.entry(key).or_insert_with(|| Seen { kind, count: 0, gap: u64::MAX, samples: Vec::new() });
        (seen.count, seen.gap) = (seen.count + 1, seen.gap.min(next.wrapping_sub(address)));
        if seen.count <= SAMPLES as u64 && kind == ObjectKind::Instance {
            seen.samples.push(address);
        }
        self.address_bits |= address;
        self.backward_steps += u64::from(next < address);
    }

    fn merge(mut self, later: Self) -> Self {
        for (key, seen) in later.shapes {
            let total = self.shapes.entry(key).or_insert(Seen { count: 0, samples: Vec::new(), ..seen });
            (total.count, total.gap) = (total.count + seen.count, total.gap.min(seen.gap));
            total.samples.extend(seen.samples);
        }
        self.classes.extend(later.classes);
        self.roots.extend(later.roots);
        self.blocks.extend(later.blocks);
        self.regions.extend(later.regions);
        Self {
            address_bits: self.address_bits | later.address_bits,
            backward_steps: self.backward_steps + later.backward_steps,
            damage: self.damage.or(later.damage),
            ..self
        }
    }
}
