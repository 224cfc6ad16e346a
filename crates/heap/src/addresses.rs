//! From addresses to dense ids by rank in a bitmap, which keeps neighbours together where hashing would not.

use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use crate::census::Census;
use crate::column::RankedBits;
use crate::tally::REGION_BITS;

pub(crate) struct Addresses {
    regions: Regions,
    bits: RankedBits,
    pub count: usize,
}

/// Only the regions of the address space that hold objects have bits, since ZGC spreads them over terabytes.
struct Regions {
    sorted: Vec<u64>,
    positions: FxHashMap<u64, usize>,
    /// The same from the middle region's neighbourhood, without hashing: one more than each position, or zero.
    near: Vec<u32>,
    first_near: u64,
    /// The low bits that are zero in every address.
    shift: u32,
}

impl Regions {
    fn new(sorted: Vec<u64>, shift: u32) -> Self {
        const REACH: u64 = 1 << 18;
        let (positions, middle): (FxHashMap<_, _>, _) =
            (sorted.iter().copied().zip(0..).collect(), sorted[sorted.len() / 2]);
        let near = sorted[0].max(middle.saturating_sub(REACH))..=sorted[sorted.len() - 1].min(middle + REACH);
        let entry = |region| positions.get(&region).map_or(0, |&position| position as u32 + 1);
        Self { first_near: *near.start(), near: near.map(entry).collect(), sorted, positions, shift }
    }

    #[inline(always)]
    fn slot(&self, address: u64) -> Option<usize> {
        let (region, offset) = (address >> REGION_BITS, address as usize % (1 << REGION_BITS));
        let position = match self.near.get(region.wrapping_sub(self.first_near) as usize) {
            Some(&entry) => (entry as usize).checked_sub(1)?,
            None => *self.positions.get(&region)?,
        };
        (address.trailing_zeros() >= self.shift).then_some((position << REGION_BITS | offset) >> self.shift)
    }
}

impl Addresses {
    pub fn bytes_needed(census: &Census) -> u64 {
        (census.regions.len() as u64) << (REGION_BITS - census.address_shift - 2)
    }

    pub fn index(census: &Census) -> Self {
        let regions = Regions::new(census.regions.clone(), census.address_shift);
        let mut bits = RankedBits::new(regions.sorted.len() << (REGION_BITS - regions.shift));
        let words = bits.pairs.shared();
        census.each_block(
            "indexing",
            || (),
            |(), _, block| {
                // Neighbours share a word, which is then written once.
                let mut pending = (0, 0);
                census.walk(block, |item| {
                    let Some(address) = item.address() else { return };
                    let (word, bit) = regions.slot(address).map_or((0, 0), RankedBits::place);
                    if word != pending.0 {
                        words[pending.0].fetch_or(std::mem::take(&mut pending.1), Relaxed);
                    }
                    pending = (word, pending.1 | bit);
                });
                words[pending.0].fetch_or(pending.1, Relaxed);
            },
        );
        Self { count: bits.count(), regions, bits }
    }

    /// `None` for a dangling reference, which is normal.
    #[inline(always)]
    pub fn id(&self, address: u64) -> Option<u32> {
        self.bits.rank(self.regions.slot(address)?)
    }

    pub fn address(&self, id: u32) -> u64 {
        let offset = (self.bits.select(id) as u64) << self.regions.shift;
        self.regions.sorted[(offset >> REGION_BITS) as usize] << REGION_BITS | (offset % (1 << REGION_BITS))
    }
}
