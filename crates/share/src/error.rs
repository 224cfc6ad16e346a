#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Analysis(#[from] jheft_analysis::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl From<jheft_input::Error> for Error {
    fn from(error: jheft_input::Error) -> Self {
        Self::Analysis(error.into())
    }
}

/// Keeps the kind of a failed write, by which a closed pipe is known.
impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Analysis(error) => error.into(),
            Error::Io(error) => error,
        }
    }
}

impl From<arrow_schema::ArrowError> for Error {
    fn from(error: arrow_schema::ArrowError) -> Self {
        Self::Io(match error {
            arrow_schema::ArrowError::IoError(_, cause) => cause,
            other => std::io::Error::other(other),
        })
    }
}

impl From<parquet::errors::ParquetError> for Error {
    fn from(error: parquet::errors::ParquetError) -> Self {
        Self::Io(match error {
            parquet::errors::ParquetError::External(cause) => std::io::Error::other(cause),
            other => std::io::Error::other(other),
        })
    }
}
