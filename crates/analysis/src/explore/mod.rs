//! What someone needs who looks around: the same question again for another range, and lists a page at a time.

mod collections;
mod cut;
mod dumps;
mod event_detail;
mod event_list;
mod heap;
mod lanes;
mod ledger;
mod locks;
mod page;
mod profiles;
mod recent;
mod views;
mod watch;

use std::sync::OnceLock;

use jheft_jfr::Reader;

use crate::recordings::Recordings;
use crate::top::Top;
use crate::views::ViewTable;
use crate::weights::Weighed;
pub use collections::{GcOverview, Series};
pub use cut::{CutTree, FlameView, Neighbours};
pub use dumps::DumpExplorer;
pub use event_detail::{EventDetail, EventType};
pub use event_list::{EventPlace, EventQuestion, EventRow, EventTable};
pub use heap::HeapExplorer;
pub use lanes::Lanes;
pub use locks::LockClass;
pub use page::{Page, Window};
pub use profiles::Breakdown;
pub use recent::Recent;
pub use watch::Watch;

/// Recordings, with what the last few questions about them took to answer. Call it from outside rayon's pool.
pub struct Explorer<'a> {
    pub recordings: &'a Recordings,
    /// Kept, since a page of sorted events may come from every chunk, and a new reader indexes its constants anew.
    readers: Vec<OnceLock<Reader<'a>>>,
    ledgers: Recent<ledger::Ledger<'a>>,
    profiles: Recent<Weighed>,
    tops: Recent<Top>,
    event_lists: Recent<Vec<event_list::Listed>>,
    views: Recent<ViewTable>,
    collections: Recent<crate::gc::GcReport>,
}

impl<'a> Explorer<'a> {
    pub fn new(recordings: &'a Recordings) -> Self {
        Self {
            recordings,
            readers: recordings.chunks().map(|_| OnceLock::new()).collect(),
            ledgers: Recent::keeping(16),
            profiles: Recent::keeping(6),
            tops: Recent::keeping(8),
            event_lists: Recent::keeping(2),
            views: Recent::keeping(2),
            collections: Recent::keeping(2),
        }
    }

    fn reader(&self, chunk: usize) -> &Reader<'a> {
        self.readers[chunk].get_or_init(|| self.recordings.chunk(chunk).reader())
    }
}
