//! Remembering a small number for a constant's key, in less time than a hash table takes.

const PLACES: usize = 1 << 14;
const VALUE_BITS: u32 = 22;

/// Each key has one place, which it may lose to another. A place holds the key and the value in one word.
pub struct Recent(Box<[u64; PLACES]>);

impl Default for Recent {
    fn default() -> Self {
        Self(Box::new([u64::MAX; PLACES]))
    }
}

/// Writers number methods in turn, within their class above bit 16 or not. Neighbours then share a cache line.
#[inline(always)]
fn place(key: u64) -> usize {
    key.wrapping_add((key >> 16).wrapping_mul(0x9e37)) as usize % PLACES
}

impl Recent {
    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<usize> {
        let word = self.0[place(key)];
        (word >> VALUE_BITS == key && word != u64::MAX).then_some(word as usize % (1 << VALUE_BITS))
    }

    pub fn put(&mut self, key: u64, value: usize) {
        if key >> (64 - VALUE_BITS) == 0 && value >> VALUE_BITS == 0 {
            self.0[place(key)] = key << VALUE_BITS | value as u64;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_never_gets_another_keys_value() {
        let keys = || (0..64).flat_map(|bit| [1 << bit, (1 << bit) - 1, u64::MAX << bit]);
        let (mut recent, value) = (Recent::default(), |key: u64| (key % 1009) as usize);
        assert!(keys().all(|key| recent.get(key).is_none()));
        keys().for_each(|key| recent.put(key, value(key)));
        assert!(keys().all(|key| recent.get(key).is_none_or(|found| found == value(key))));
        assert_eq!(recent.get(7), Some(7));
    }
}
