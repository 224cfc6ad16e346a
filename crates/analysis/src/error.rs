#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Input(#[from] jheft_input::Error),
    #[error(transparent)]
    Recording(#[from] jheft_jfr::Error),
    #[error(transparent)]
    Threads(#[from] jheft_threaddump::Error),
    #[error(transparent)]
    Heap(#[from] jheft_heap::Error),
    #[error("{0}: there is no JFR recording in it")]
    NoRecording(String),
    #[error("there is no {what} `{name}`{}", suggestion(.nearest))]
    Unknown { what: String, name: String, nearest: Vec<String> },
    /// A request that cannot be met as it is written.
    #[error("{0}")]
    Invalid(String),
    /// A sound request for which the recordings hold nothing.
    #[error("{0}")]
    NoData(String),
}

impl Error {
    pub fn is_no_dump(&self) -> bool {
        matches!(self, Self::Threads(jheft_threaddump::Error::NoDump(_)))
    }

    /// Offers the candidates that are nearest to the name.
    pub fn unknown<'a>(what: impl Into<String>, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        let wanted = name.to_lowercase();
        let likeness = |candidate: &str| {
            let candidate = candidate.to_lowercase();
            let last = candidate.rsplit('.').next().unwrap_or_default();
            let spelling = [&candidate, last].map(|text| strsim::normalized_damerau_levenshtein(text, &wanted));
            spelling[0].max(spelling[1]) + if candidate.contains(&wanted) { 0.5 } else { 0.0 }
        };
        let mut ranked: Vec<_> = candidates.into_iter().map(|candidate| (likeness(candidate), candidate)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        ranked.dedup();
        let nearest = ranked.iter().take(4).take_while(|(likeness, _)| *likeness >= (ranked[0].0 * 0.7).max(0.3));
        Self::Unknown {
            what: what.into(),
            name: name.to_owned(),
            nearest: nearest.map(|(_, name)| (*name).to_owned()).collect(),
        }
    }
}

/// For results that are written while they are computed.
impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

fn suggestion(nearest: &[String]) -> String {
    if nearest.is_empty() { String::new() } else { format!("; nearest: {}", nearest.join(", ")) }
}
