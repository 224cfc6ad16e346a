//! Arrays with an entry for every object.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64};

use bytemuck::Pod;
use memmap2::MmapMut;

/// Zeros straight from the system: untouched parts cost nothing, huge pages make random access cheaper, and dropping
/// it gives the memory back at once.
pub(crate) struct Column<T> {
    map: MmapMut,
    length: usize,
    item: PhantomData<T>,
}

impl<T: Pod> Column<T> {
    pub fn zeros(length: usize) -> Self {
        let layout = std::alloc::Layout::array::<T>(length.max(1)).expect("counts are checked against the limits");
        let map = MmapMut::map_anon(layout.size()).unwrap_or_else(|_| std::alloc::handle_alloc_error(layout));
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Self { map, length, item: PhantomData }
    }

    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    /// For threads to fill together.
    pub fn shared(&mut self) -> &[T::Atomic]
    where
        T: HasAtomic,
    {
        // SAFETY: an atomic has its integer's layout, the mapping is aligned to a page, and the borrow is exclusive.
        unsafe { std::slice::from_raw_parts(self.map.as_mut_ptr().cast(), self.length) }
    }
}

impl<T: Pod> Default for Column<T> {
    fn default() -> Self {
        Self::zeros(0)
    }
}

pub(crate) trait HasAtomic {
    type Atomic;
}

impl HasAtomic for u16 {
    type Atomic = AtomicU16;
}

impl HasAtomic for u32 {
    type Atomic = AtomicU32;
}

impl HasAtomic for u64 {
    type Atomic = AtomicU64;
}

impl<T: Pod> Deref for Column<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the mapping holds at least `length` items, is aligned to a page, and any bytes are a `Pod`.
        unsafe { std::slice::from_raw_parts(self.map.as_ptr().cast(), self.length) }
    }
}

impl<T: Pod> DerefMut for Column<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and the borrow is exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.map.as_mut_ptr().cast(), self.length) }
    }
}

/// A set of numbers that also tells how many of its members lie below one.
pub(crate) struct RankedBits {
    /// Each word of bits, then the count of those before it, so that both come in one fetch.
    pub pairs: Column<u64>,
}

impl RankedBits {
    pub fn new(capacity: usize) -> Self {
        Self { pairs: Column::zeros(capacity.div_ceil(64) * 2) }
    }

    /// The position in `pairs` of a number's word, and its bit.
    #[inline(always)]
    pub fn place(number: usize) -> (usize, u64) {
        (number / 64 * 2, 1 << (number % 64))
    }

    #[inline(always)]
    pub fn insert(&mut self, number: usize) {
        let (word, bit) = Self::place(number);
        self.pairs[word] |= bit;
    }

    /// Call it once all members are in. Gives their number.
    pub fn count(&mut self) -> usize {
        self.pairs.as_chunks_mut().0.iter_mut().fold(0, |count, [bits, before]| {
            *before = count;
            count + u64::from(bits.count_ones())
        }) as usize
    }

    #[inline(always)]
    pub fn contains(&self, number: usize) -> bool {
        let (word, bit) = Self::place(number);
        self.pairs[word] & bit != 0
    }

    #[inline(always)]
    pub fn rank(&self, number: usize) -> Option<u32> {
        let (word, bit) = Self::place(number);
        let &[bits, before] = self.pairs.get(word..)?.first_chunk()?;
        (bits & bit != 0).then(|| before as u32 + (bits & (bit - 1)).count_ones())
    }

    pub fn members(&self) -> impl Iterator<Item = usize> {
        self.pairs.iter().step_by(2).enumerate().flat_map(|(word, &bits)| {
            let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| word * 64 + rest.trailing_zeros() as usize)
        })
    }

    /// The member with this rank.
    pub fn select(&self, rank: u32) -> usize {
        let pairs = self.pairs.as_chunks().0;
        let word = pairs.partition_point(|[_, before]| *before <= rank.into()) - 1;
        let [bits, before] = pairs[word];
        word * 64 + (before..rank.into()).fold(bits, |bits, _| bits & (bits - 1)).trailing_zeros() as usize
    }
}
