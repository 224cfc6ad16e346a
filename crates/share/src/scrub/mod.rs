//! Copies of recordings and heap dumps that can be attached to a ticket.

mod heap;
mod known;
mod recording;

pub use heap::heap_dump;
pub use recording::{Choice, Request, Scrubbed, recording};
