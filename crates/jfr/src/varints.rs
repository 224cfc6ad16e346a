//! Skipping runs of variable-length integers, which is most of the work of reading a recording.
//!
//! A varint ends at the first byte without its top bit, so a run can be skipped by counting such bytes a vector at
//! a time. The exception is a ninth byte, which ends the varint whatever its top bit is.

const WINDOW: usize = 64;

/// The position after `count` varints from `position`, or `None` if the bytes end first.
#[inline]
pub(crate) fn skip(bytes: &[u8], position: usize, count: usize) -> Option<usize> {
    if count < 12 {
        return skip_portable(bytes, position, count);
    }
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt") {
        // SAFETY: the processor has the features that the function is compiled for.
        return unsafe { skip_avx2(bytes, position, count) };
    }
    skip_windows(bytes, position, count, top_bits)
}

#[inline]
fn skip_portable(bytes: &[u8], mut position: usize, count: usize) -> Option<usize> {
    for _ in 0..count {
        let ninth = position + 8;
        while *bytes.get(position)? >= 0x80 && position < ninth {
            position += 1;
        }
        position += 1;
    }
    Some(position)
}

/// Each window starts on a varint. `top_bits` gives one bit for each of its bytes, the first lowest.
#[inline(always)]
fn skip_windows(
    bytes: &[u8],
    mut position: usize,
    mut count: usize,
    top_bits: impl Fn(&[u8; WINDOW]) -> u64,
) -> Option<usize> {
    while count > 0 {
        let Some(window) = bytes.get(position..)?.first_chunk() else { break };
        let mut ends = sure_ends(top_bits(window));
        let found = ends.count_ones() as usize;
        if found == 0 {
            (position, count) = (position + 9, count - 1);
        } else if found <= count {
            (position, count) = (position + WINDOW - ends.leading_zeros() as usize, count - found);
        } else {
            for _ in 1..count {
                ends &= ends - 1;
            }
            return Some(position + ends.trailing_zeros() as usize + 1);
        }
    }
    skip_portable(bytes, position, count)
}

/// The bytes that end a varint, up to the first varint of nine bytes.
#[inline(always)]
fn sure_ends(continued: u64) -> u64 {
    let pairs = continued & (continued >> 1);
    let fours = pairs & (pairs >> 2);
    let eights = fours & (fours >> 4);
    !continued & eights.wrapping_sub(1) & !eights
}

/// The value of a varint of at most eight bytes, from a word in which all that follows it is cleared.
#[inline(always)]
pub(crate) fn gather(groups: u64) -> u64 {
    let pairs = (groups & 0x007f_007f_007f_007f) | (groups & 0x7f00_7f00_7f00_7f00) >> 1;
    let fours = (pairs & 0x0000_3fff_0000_3fff) | (pairs & 0x3fff_0000_3fff_0000) >> 2;
    (fours & 0x0fff_ffff) | (fours >> 32) << 28
}

/// Of the first `values.len()` varints, decodes those whose bit is in `wanted`, and gives the length of all.
/// `None` if they do not all fit one window, for the caller to read them one by one.
#[inline(always)]
pub(crate) fn pick(bytes: &[u8], wanted: u64, values: &mut [u64]) -> Option<usize> {
    let padded: &[u8; WINDOW + 8] = bytes.first_chunk()?;
    let (mut ends, mut start) = (sure_ends(top_bits(padded.first_chunk()?)), 0);
    for (index, value) in values.iter_mut().enumerate() {
        if ends == 0 {
            return None;
        }
        let last = ends.trailing_zeros() as usize;
        if wanted >> (index % 64) & 1 != 0 {
            let word = u64::from_le_bytes(*padded[start % WINDOW..].first_chunk()?);
            *value = gather(word & u64::MAX >> (56 - 8 * (last - start)));
        }
        (start, ends) = (last + 1, ends & (ends - 1));
    }
    Some(start)
}

/// Calls `visit` with the start of each of `count` items of `width` varints, as far as the bytes go.
#[inline(always)]
pub(crate) fn each_start(
    bytes: &[u8],
    mut position: usize,
    mut count: usize,
    width: usize,
    mut visit: impl FnMut(usize),
) {
    while count > 0 {
        let base = position;
        let mut ends = bytes.get(base..).and_then(<[u8]>::first_chunk).map_or(0, |window| sure_ends(top_bits(window)));
        while count > 0 {
            (1..width).for_each(|_| ends &= ends.wrapping_sub(1));
            if ends == 0 {
                break;
            }
            visit(position);
            (position, count, ends) = (base + ends.trailing_zeros() as usize + 1, count - 1, ends & (ends - 1));
        }
        if position == base {
            let Some(next) = skip_portable(bytes, position, width) else { return };
            visit(position);
            (position, count) = (next, count - 1);
        }
    }
}

#[cfg(not(target_arch = "x86_64"))]
use top_bits_portable as top_bits;

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn top_bits(window: &[u8; WINDOW]) -> u64 {
    use std::arch::x86_64::{_mm_loadu_si128, _mm_movemask_epi8};
    // SAFETY: every x86-64 processor has SSE2, and the load reads the part's 16 bytes without needing alignment.
    let gather = |part: &[u8; 16]| unsafe { _mm_movemask_epi8(_mm_loadu_si128(part.as_ptr().cast())) } as u64;
    window.as_chunks().0.iter().rev().fold(0, |bits, part| bits << 16 | gather(part))
}

#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline]
fn top_bits_portable(window: &[u8; WINDOW]) -> u64 {
    let gather =
        |word: &[u8; 8]| (u64::from_le_bytes(*word) & 0x8080_8080_8080_8080).wrapping_mul(0x0002_0408_1020_4081) >> 56;
    window.as_chunks().0.iter().rev().fold(0, |bits, word| bits << 8 | gather(word))
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,popcnt")]
fn skip_avx2(bytes: &[u8], position: usize, count: usize) -> Option<usize> {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch, _mm256_loadu_si256, _mm256_movemask_epi8};
    skip_windows(bytes, position, count, |window| {
        // The processor's own fetching ahead stops at the end of each page.
        _mm_prefetch::<_MM_HINT_T0>(window.as_ptr().wrapping_add(2048).cast());
        // SAFETY: each load reads 32 of the window's 64 bytes and needs no alignment.
        let (low, high) =
            unsafe { (_mm256_loadu_si256(window.as_ptr().cast()), _mm256_loadu_si256(window[32..].as_ptr().cast())) };
        u64::from(_mm256_movemask_epi8(low) as u32) | u64::from(_mm256_movemask_epi8(high) as u32) << 32
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn every_path_skips_alike(
            bytes in prop::collection::vec(prop_oneof![1 => 0..0x80u8, 4 => 0x80..=0xffu8], 0..600),
            position in 0..20usize,
            count in 1..150usize,
        ) {
            let expected = skip_portable(&bytes, position, count);
            prop_assert_eq!(skip(&bytes, position, count), expected);
            prop_assert_eq!(skip_windows(&bytes, position, count, top_bits_portable), expected);
            prop_assert_eq!(skip_windows(&bytes, position, count, top_bits), expected);

            let mut values = vec![0; count % 12];
            if let Some(length) = pick(&bytes, u64::MAX, &mut values) {
                let mut cursor = crate::cursor::Cursor::new(&bytes, 0);
                prop_assert_eq!(&values, &values.iter().map(|_| cursor.short_varint().unwrap()).collect::<Vec<_>>());
                prop_assert_eq!(length, cursor.position);
            }

            let (width, mut starts) = (count % 5 + 1, Vec::new());
            each_start(&bytes, position, count, width, |start| starts.push(start));
            let start_of = |item| skip_portable(&bytes, position, item * width);
            prop_assert_eq!(starts, (0..count).map_while(|item| start_of(item + 1).and(start_of(item))).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_ninth_byte_ends_a_varint() {
        assert_eq!(skip(&[0xff; 900], 0, 100), Some(900));
        assert_eq!(skip(&[0xff; 899], 0, 100), None);
    }
}
