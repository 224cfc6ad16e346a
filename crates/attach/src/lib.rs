//! Finding running JVMs, and recording or dumping them, with no JDK and no harm.
//!
//! ```
//! for jvm in jheft_attach::Jvm::all() {
//!     println!("{} {}", jvm.pid, jvm.main);
//! }
//! ```

mod dumps;
mod engine;
mod error;
mod flight;
mod harvest;
pub mod interrupt;
mod jvm;
mod launch;
mod perfdata;
mod platform;
mod profiler;
mod schedule;
mod settings;
mod workspace;

pub use engine::{Engine, Session};
pub use error::Error;
pub use jvm::Jvm;
pub use launch::{Launch, Launched};
pub use profiler::{AsyncOptions, Library};
pub use settings::{Override, Settings};
pub use workspace::Product;
