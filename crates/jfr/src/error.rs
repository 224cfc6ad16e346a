/// A file with nothing readable in it.
#[derive(Debug, thiserror::Error)]
#[error("{file}: at byte {offset}: {cause}")]
pub struct Error {
    pub file: String,
    pub offset: usize,
    pub cause: String,
}

/// Bytes that are not what the format requires there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected} at byte {offset}")]
pub(crate) struct Malformed {
    pub offset: usize,
    pub expected: &'static str,
}

pub(crate) type Parsed<T> = Result<T, Malformed>;
