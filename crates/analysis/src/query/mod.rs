//! The query engine: choose events, group them, and aggregate. Queries are plain data.
//!
//! Work happens per chunk, in parallel, on raw values. Only the groups that result are decoded.

mod aggregate;
mod cell;
mod condition;
mod during;
mod filter;
mod groups;
mod path;
mod pattern;
mod scan;
mod scope;
mod table;

pub use aggregate::{Aggregate, percentile};
pub(crate) use aggregate::{Number, percentile_of_sorted};
pub use cell::Cell;
pub use condition::{Comparison, Condition};
pub use during::{During, DuringSummary, Slowest};
pub use filter::{Filter, Moment};
pub(crate) use groups::Groups;
pub(crate) use path::{Path, thread_field};
pub use pattern::Pattern;
pub use scan::Memory;
pub(crate) use scan::{Selector, fold};
pub(crate) use scope::{Scope, check_field};
pub use table::{Column, Heading, Query, Source, Table};
