//! Giving back the pages that a reader has passed, so that memory does not follow a file's size.

use std::ops::Range;

use crate::Input;

const HUGE_PAGE: usize = 2 << 20;

impl Input {
    /// For a reader that moves forward from `start`.
    pub fn trail(&self, start: usize) -> Trail<'_> {
        Trail { input: self, unreleased: start..start }
    }

    /// Gives the pages of `range` back to the system. They stay readable.
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub fn release(&self, range: Range<usize>) {
        #[cfg(unix)]
        if let crate::Storage::Mapped { map, .. } = &self.storage {
            // The system maps whole huge pages, so what is touched at an edge brings in its neighbours.
            let range = range.start / HUGE_PAGE * HUGE_PAGE..range.end.next_multiple_of(HUGE_PAGE).min(map.len());
            // SAFETY: the mapping is read-only and backed by a file, so dropped pages come back unchanged.
            let _ = unsafe { map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, range.start, range.len()) };
        }
    }
}

/// Releases the pages behind a reader, now and then and when it is dropped.
pub struct Trail<'a> {
    input: &'a Input,
    unreleased: Range<usize>,
}

impl Trail<'_> {
    #[inline]
    pub fn up_to(&mut self, offset: usize) {
        if offset < self.unreleased.end {
            // The reader begins another pass.
            self.input.release(std::mem::replace(&mut self.unreleased, offset..offset));
        }
        self.unreleased.end = offset;
        if self.unreleased.len() > 4 * HUGE_PAGE {
            self.input.release(std::mem::replace(&mut self.unreleased, offset..offset));
        }
    }
}

impl Drop for Trail<'_> {
    fn drop(&mut self) {
        self.input.release(self.unreleased.clone());
    }
}
