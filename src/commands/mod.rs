//! One file for each command: its flags, and its result as text.

pub mod flame;
pub mod overview;
pub mod summary;
pub mod top;
