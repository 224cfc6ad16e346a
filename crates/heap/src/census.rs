//! The first pass: classes, roots, and how many objects there are of each class and length.

use std::ops::Range;

use jheft_hprof::{ClassRecord, Dump, Item, Malformed, Object, ObjectKind, Root, Type};
use jheft_input::{Input, progress};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Error;
use crate::classes::{Class, ClassId, Classes, Field};
use crate::layout::Layout;

pub(crate) const REGION_BITS: u32 = 18;
/// Finding one object again means walking its block.
const BLOCK_SIZE: usize = 64 << 10;
/// Pages are given back after so many blocks.
const BLOCKS_PER_PIECE: usize = 64;
const SAMPLES: usize = 16;
const OTHER_FORMATS: [(&[u8], &str); 3] = [
    (b"portable heap dump", "an OpenJ9 portable heap dump (PHD)"),
    (b"// Version:", "an OpenJ9 classic heap dump"),
    (b"\x7fELF", "a core dump"),
];

pub struct Census<'a> {
    pub input: &'a Input,
    pub dump: Dump<'a>,
    pub shapes: Vec<Shape>,
    pub roots: Vec<Root>,
    /// The first place where a segment could not be read on.
    pub damage: Option<Malformed>,
    pub(crate) classes: Classes,
    pub(crate) layout: Layout,
    pub(crate) shape_ids: FxHashMap<ShapeKey, u32>,
    /// Where the shapes of the classes' own objects begin, in the order of the classes.
    pub(crate) first_mirror: usize,
    pub(crate) chunk_size: Option<(u64, Field)>,
    pub(crate) blocks: Vec<Range<usize>>,
    /// The addresses that occur, without their low bits, sorted.
    pub(crate) regions: Vec<u64>,
    pub(crate) address_shift: u32,
}

/// Objects of one class and size. There are few shapes, so an object's class and size are one small number.
pub struct Shape {
    pub class: ClassId,
    pub bytes: u64,
    pub count: u64,
    /// Of an array.
    pub length: u32,
    /// For a class's own object, that class.
    pub mirror_of: Option<ClassId>,
    /// The addresses of some instances.
    pub(crate) examples: Vec<u64>,
}

/// The class's address, then the kind above the length.
pub(crate) type ShapeKey = (u64, u64);

#[derive(Default)]
struct Tally {
    shapes: FxHashMap<ShapeKey, Seen>,
    classes: Vec<ClassRecord>,
    roots: Vec<Root>,
    blocks: Vec<Range<usize>>,
    regions: FxHashSet<u64>,
    address_bits: u64,
    backward_steps: u64,
    damage: Option<Malformed>,
}

struct Seen {
    kind: ObjectKind,
    count: u64,
    /// The least distance from one of them to a later address, which its size cannot exceed.
    gap: u64,
    samples: Vec<u64>,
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
    fn of(input: &Input, dump: &Dump, chunk_size: &Option<(u64, Field)>) -> Self {
        progress::begin("counting", dump.segments.iter().map(|segment| segment.len() as u64).sum());
        // Android writes very many small segments.
        let pieces = dump.segments.par_chunks(dump.segments.len().div_ceil(8 * rayon::current_num_threads()));
        let tallies = pieces.map(|segments| {
            let (mut tally, mut released) = (Self::default(), segments[0].start);
            for segment in segments {
                let mut start = segment.start;
                while let Some(end) = tally.add_block(dump, start..segment.end, chunk_size) {
                    progress::advance((end - start) as u64);
                    start = end;
                    if end - released > BLOCK_SIZE * BLOCKS_PER_PIECE {
                        input.release(std::mem::replace(&mut released, end)..end);
                    }
                }
            }
            input.release(released..segments[segments.len() - 1].end);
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

impl<'a> Census<'a> {
    pub fn take(input: &'a Input) -> Result<Self, Error> {
        let (name, opening) = (|| input.name().to_owned(), &input.bytes()[..input.bytes().len().min(32)]);
        if let Some((_, format)) =
            OTHER_FORMATS.iter().find(|(mark, _)| opening.windows(mark.len()).any(|window| window == *mark))
        {
            return Err(Error::Refused(name(), format!("it is {format}, and jheft reads only HPROF")));
        }
        let dump = Dump::parse(input.bytes()).map_err(|fault| Error::Malformed(name(), fault))?;
        input.release(0..input.bytes().len());
        let mut tally = Tally::of(input, &dump, &None);
        if tally.shapes.is_empty() {
            return Err(Error::Malformed(
                name(),
                tally.damage.unwrap_or(Malformed { offset: input.bytes().len(), expected: "some objects" }),
            ));
        }
        let classes = Classes::new(&dump, std::mem::take(&mut tally.classes));
        let chunk = classes
            .named("jdk.internal.vm.StackChunk")
            .map(|id| &classes.all[id.index()])
            .filter(|it| tally.shapes.contains_key(&(it.address, 0)));
        let chunk_size = chunk.and_then(|class| Some((class.address, class.field("size")?.clone())));
        if chunk_size.is_some() {
            tally = Tally::of(input, &dump, &chunk_size);
        }
        let Tally { shapes: mut seen, roots, blocks, regions, address_bits, backward_steps, damage, .. } = tally;
        let address_shift = address_bits.trailing_zeros().min(8);
        let layout = Layout::infer(&classes, dump.id_size, address_shift, |layout| {
            classes
                .all
                .iter()
                .filter(|class| {
                    seen.get(&(class.address, 0)).is_some_and(|seen| seen.gap == layout.instance(&classes, class))
                })
                .count()
        });
        let mut regions: Vec<_> = regions.into_iter().collect();
        regions.sort_unstable();
        let (shapes, shape_ids) = Default::default();
        let mut census = Self {
            input,
            dump,
            shapes,
            roots,
            damage,
            classes,
            layout,
            shape_ids,
            first_mirror: 0,
            chunk_size,
            blocks,
            regions,
            address_shift,
        };
        if backward_steps > seen.values().map(|seen| seen.count).sum::<u64>() / 100 {
            census.narrow_gaps(&mut seen);
        }
        census.add_shapes(seen);
        Ok(census)
    }

    /// Where the dump is not in the order of addresses, looks for what follows the objects whose size is in doubt.
    fn narrow_gaps(&self, seen: &mut FxHashMap<ShapeKey, Seen>) {
        const NEAR_BITS: u32 = 10;
        let mut near: FxHashMap<u64, Vec<(u64, u64)>> = FxHashMap::default();
        for class in self.classes.all.iter().filter(|class| Layout::slack(&self.classes, class) > 0) {
            for &sample in seen.get(&(class.address, 0)).iter().flat_map(|seen| &seen.samples) {
                (0..2).for_each(|step| {
                    near.entry((sample >> NEAR_BITS) + step).or_default().push((sample, class.address))
                });
            }
        }
        let gaps = self.each_block("measuring", Vec::new, |gaps, _, block| {
            self.walk(block, |item| {
                let address = match item {
                    Item::Object(object) => object.address,
                    Item::Class(class) => class.address,
                    Item::Root(_) => return,
                };
                let before =
                    near.get(&(address >> NEAR_BITS)).into_iter().flatten().filter(|(sample, _)| *sample < address);
                gaps.extend(before.map(|(sample, class)| (*class, address - sample)));
            });
        });
        for (class, gap) in gaps.into_iter().flatten() {
            seen.entry((class, 0)).and_modify(|seen| seen.gap = seen.gap.min(gap));
        }
    }

    fn add_shapes(&mut self, seen: FxHashMap<ShapeKey, Seen>) {
        let Self { classes, layout, dump, .. } = self;
        let mut seen: Vec<_> = seen.into_iter().collect();
        seen.sort_unstable_by_key(|(key, _)| *key);
        for (key @ (address, length), Seen { kind, count, gap, samples }) in seen {
            let class = match kind {
                ObjectKind::Array(ty) if ty != Type::Reference => classes
                    .named(&format!("{}[]", ty.name()))
                    .unwrap_or_else(|| classes.named_or_new(&format!("[{}", ty.letter()))),
                _ => classes.at_or_new(dump, address),
            };
            let described = &classes.all[class.index()];
            let (class, bytes) = match kind {
                // The oldest dumps give an array the class of its elements.
                ObjectKind::Array(ty) if !described.is_array() => {
                    (classes.named_or_new(&format!("[L{};", described.name)), layout.array(ty, length as u32))
                }
                ObjectKind::Array(ty) => (class, layout.array(ty, length as u32)),
                ObjectKind::Instance if length > 0 => (class, layout.stack_chunk(length as u32)),
                ObjectKind::Instance => {
                    let declared = layout.instance(classes, described);
                    (
                        class,
                        if (declared..=declared + Layout::slack(classes, described)).contains(&gap) {
                            gap
                        } else {
                            declared
                        },
                    )
                }
            };
            self.shape_ids.insert(key, self.shapes.len() as u32);
            self.shapes.push(Shape { class, bytes, count, length: length as u32, mirror_of: None, examples: samples });
        }
        let class = classes.named_or_new("java.lang.Class");
        let declared = layout.instance(classes, &classes.all[class.index()]);
        self.first_mirror = self.shapes.len();
        self.shapes.extend((0..).zip(&classes.all).map(|(id, it)| Shape {
            class,
            bytes: layout.mirror(declared, it),
            count: (it.address != 0).into(),
            length: 0,
            mirror_of: Some(ClassId(id)),
            examples: Vec::new(),
        }));
    }

    pub fn classes(&self) -> &[Class] {
        &self.classes.all
    }

    pub fn class(&self, id: ClassId) -> &Class {
        &self.classes.all[id.index()]
    }

    pub fn class_ids(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.classes.all.len() as u32).map(ClassId)
    }

    /// Whether the class is, or is a subclass of, the one with this name.
    pub fn extends(&self, id: ClassId, ancestor: &str) -> bool {
        self.classes.extends(self.class(id), ancestor)
    }

    /// In the JVM.
    pub fn reference_size(&self) -> u64 {
        self.layout.reference
    }

    #[inline(always)]
    pub(crate) fn shape_id(&self, object: &Object) -> Option<u32> {
        self.shape_ids.get(&shape_key(object, &self.chunk_size)).copied()
    }

    #[inline(always)]
    pub(crate) fn walk<'s>(&'s self, block: &Range<usize>, visit: impl FnMut(Item<'s>)) {
        // The first pass has read every block to its end.
        let _ = self.dump.walk(block.clone(), usize::MAX, visit);
    }

    /// Visits the blocks in parallel, each with its position and a state that it shares with its neighbours.
    pub(crate) fn each_block<T: Send>(
        &self,
        stage: &'static str,
        new: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, usize, &Range<usize>) + Sync,
    ) -> Vec<T> {
        progress::begin(stage, self.blocks.len() as u64);
        let states = self.blocks.par_chunks(BLOCKS_PER_PIECE).enumerate().fold(&new, |mut state, (piece, blocks)| {
            (piece * BLOCKS_PER_PIECE..).zip(blocks).for_each(|(position, block)| visit(&mut state, position, block));
            self.input.release(blocks[0].start..blocks[blocks.len() - 1].end);
            progress::advance(blocks.len() as u64);
            state
        });
        states.collect()
    }

    /// Visits every instance and array in parallel, and gives the states that the threads kept.
    pub fn scan<'s, T: Default + Send>(&'s self, visit: impl Fn(&mut T, &Object<'s>, &'s Shape) + Sync) -> Vec<T> {
        self.each_block("reading", T::default, |state, _, block| {
            self.walk(block, |item| {
                if let Item::Object(object) = item {
                    self.shape_id(&object)
                        .into_iter()
                        .for_each(|shape| visit(state, &object, &self.shapes[shape as usize]));
                }
            });
        })
    }
}
