use std::io;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// With the cause and the way out.
    #[error("{0}")]
    Refused(String),
    #[error("JVM {pid} answered {command} with: {reply}")]
    Failed { pid: u32, command: String, reply: String },
    #[error("{doing}: {cause}")]
    Io { doing: String, cause: io::Error },
}

pub(crate) trait Doing<T> {
    fn doing(self, what: impl FnOnce() -> String) -> Result<T, Error>;
}

impl<T> Doing<T> for io::Result<T> {
    fn doing(self, what: impl FnOnce() -> String) -> Result<T, Error> {
        self.map_err(|cause| Error::Io { doing: what(), cause })
    }
}
