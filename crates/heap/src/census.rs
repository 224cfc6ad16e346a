//! The first pass: classes, roots, and how many objects there are of each class and length.

use std::ops::Range;

use jheft_hprof::{Dump, Item, Malformed, Object, ObjectKind, Root, Type};
use jheft_input::{Input, progress};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Error;
use crate::classes::{Class, ClassId, Classes, Field};
use crate::enlarged::{Enlarged, may_be_enlarged};
use crate::layout::Layout;
use crate::tally::{BLOCKS_PER_PIECE, Seen, ShapeKey, Tally, shape_key};

const OTHER_FORMATS: [(&[u8], &str); 4] = [
    (b"FLR\0", "a JFR recording"),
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

impl<'a> Census<'a> {
    pub fn take(input: &'a Input) -> Result<Self, Error> {
        let (name, opening) = (|| input.name().to_owned(), &input.bytes()[..input.bytes().len().min(32)]);
        if let Some((_, format)) =
            OTHER_FORMATS.iter().find(|(mark, _)| opening.windows(mark.len()).any(|window| window == *mark))
        {
            return Err(Error::Refused(name(), format!("it is {format}, and not an HPROF heap dump")));
        }
        // Touching a segment's header may map megabytes around it.
        let mut passed = input.trail(0);
        let dump = Dump::parse(input.bytes(), |segment| passed.up_to(segment.end))
            .map_err(|fault| Error::Malformed(name(), fault))?;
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
        for class in self.classes.all.iter().filter(|class| may_be_enlarged(&self.classes, class)) {
            for &sample in seen.get(&(class.address, 0)).iter().flat_map(|seen| &seen.samples) {
                (0..2).for_each(|step| {
                    near.entry((sample >> NEAR_BITS) + step).or_default().push((sample, class.address))
                });
            }
        }
        let gaps = self.each_block("measuring", Vec::new, |gaps, _, block| {
            self.walk(block, |item| {
                let Some(address) = item.address() else { return };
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
        let mut mirrors: Vec<_> = classes.by_address.keys().copied().collect();
        mirrors.sort_unstable();
        // Classes are dumped apart from the objects among which they lie.
        let to_mirror =
            |&sample: &u64| Some(mirrors.get(mirrors.partition_point(|&mirror| mirror <= sample))? - sample);
        let enlarged = Enlarged::measure(*layout, classes, |class| {
            seen.get(&(class.address, 0)).map(|seen| seen.samples.iter().filter_map(to_mirror).fold(seen.gap, u64::min))
        });
        let mut seen: Vec<_> = seen.into_iter().collect();
        seen.sort_unstable_by_key(|(key, _)| *key);
        for (key @ (address, length), Seen { kind, count, samples, .. }) in seen {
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
                ObjectKind::Instance => (class, enlarged.instance(classes, described)),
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
