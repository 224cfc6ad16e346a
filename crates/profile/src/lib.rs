//! Weighted stacks, and the tables and flame graph formats made from them. It does not know where stacks come from.
//!
//! ```
//! use jheft_profile::{Frame, FrameKind, ProfileBuilder, Unit, Weight};
//!
//! let builder = ProfileBuilder::default();
//! let main = builder.frame(&Frame::method("shop.Main", "main", FrameKind::Java));
//! let mut batch = builder.batch();
//! batch.add(&[main], Weight { amount: 64, samples: 1 });
//! drop(batch);
//! assert_eq!(builder.finish(Unit::Bytes).total().amount, 64);
//! ```

mod builder;
mod differential;
mod export;
mod frame;
mod ordered;
mod packages;
mod profile;
mod ranking;
mod sort;
mod tree;
mod unit;

pub use builder::{Batch, ProfileBuilder};
pub use differential::Differential;
pub use export::{Export, FlamePage, Format, collapsed_name, write_report};
pub use frame::{Frame, FrameId, FrameKind};
pub use ordered::write_in_order;
pub use packages::{is_library, is_site};
pub use profile::{Profile, Weight};
pub use ranking::{Grouping, Row};
pub use tree::Node;
pub use unit::{Unit, counted, format_bytes, format_count, format_nanos};
