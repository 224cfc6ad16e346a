//! What someone needs who looks around: the same question again for another range, and lists a page at a time.

mod clerk;
mod collections;
mod cut;
mod dumps;
mod event_detail;
mod event_index;
mod event_list;
mod heap;
mod lanes;
mod ledger;
mod locks;
mod numbering;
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
pub use event_index::EventPlace;
pub use event_list::{EventQuestion, EventRow, EventTable};
pub use heap::HeapExplorer;
pub use lanes::Lanes;
pub use locks::LockClass;
pub use page::{Page, Window};
pub use profiles::Breakdown;
pub use recent::Recent;
pub use watch::Watch;

/// There is room for this many ledgers of a few events, and besides for every event this many times.
const LEDGERS: usize = 64;
const COPIES: usize = 3;
const EVENTS_PER_UNIT: usize = 1 << 16;

/// Recordings, with what the last few questions about them took to answer. Call it from outside rayon's pool.
pub struct Explorer<'a> {
    pub recordings: &'a Recordings,
    /// How many they hold.
    pub events: usize,
    /// Kept, since a page of sorted events may come from every chunk, and a new reader indexes its constants anew.
    readers: Vec<OnceLock<Reader<'a>>>,
    ledgers: Recent<ledger::Ledger<'a>>,
    profiles: Recent<Weighed>,
    tops: Recent<Top>,
    event_indices: Recent<event_index::EventIndex>,
    /// Positions in an index.
    event_lists: Recent<Vec<u32>>,
    views: Recent<ViewTable>,
    collections: Recent<crate::gc::GcReport>,
}

impl<'a> Explorer<'a> {
    pub fn new(recordings: &'a Recordings) -> Self {
        let events = recordings.summary().events.iter().map(|row| row.count as usize).sum::<usize>();
        Self {
            recordings,
            events,
            readers: recordings.chunks().map(|_| OnceLock::new()).collect(),
            ledgers: Recent::within(LEDGERS + COPIES * events / EVENTS_PER_UNIT, |ledger| {
                ledger.events() / EVENTS_PER_UNIT
            }),
            profiles: Recent::keeping(6),
            tops: Recent::keeping(8),
            event_indices: Recent::keeping(2),
            event_lists: Recent::keeping(2),
            views: Recent::keeping(2),
            collections: Recent::keeping(2),
        }
    }

    fn reader(&self, chunk: usize) -> &Reader<'a> {
        self.readers[chunk].get_or_init(|| self.recordings.chunk(chunk).reader())
    }
}
