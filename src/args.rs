//! The flags that several commands share.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use jheft_analysis::query::{Condition, During, Filter, Moment, Pattern, Slowest};
use jheft_analysis::top::By;
use jheft_analysis::{EventTypes, Events, Measure, ProfileKind, ProfileRequest, Recordings, Shape};

use crate::output;

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct FilterArgs {
    /// Start at 10s (after the recording's start), -10s (before its end), 14:30:05 or 2026-03-01T14:30:05Z
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    from: Option<Moment>,
    /// End at this time
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    to: Option<Moment>,
    /// Only threads whose whole name matches this glob or regular expression
    #[arg(long, value_name = "NAME", value_parser = Pattern::whole)]
    thread: Vec<Pattern>,
    /// No threads with such a name
    #[arg(long, value_name = "NAME", value_parser = Pattern::whole)]
    exclude_thread: Vec<Pattern>,
    /// Only stacks with a frame that contains this text or regular expression
    #[arg(long, value_name = "FRAME", value_parser = Pattern::part)]
    include: Vec<Pattern>,
    /// No stacks with such a frame
    #[arg(long, value_name = "FRAME", value_parser = Pattern::part)]
    exclude: Vec<Pattern>,
    /// Only events where FIELD=VALUE, or !=, <, <=, >, >=: gcId=11, 'duration>20ms', 'path=*.log'
    #[arg(long = "where", value_name = "CONDITION")]
    conditions: Vec<Condition>,
    /// Only the Nth JVM, where the files hold several
    #[arg(long, value_name = "N")]
    run: Option<usize>,
}

impl FilterArgs {
    pub fn filter(self) -> Filter {
        let Self { from, to, thread, exclude_thread, include, exclude, conditions, run } = self;
        Filter {
            from,
            to,
            run,
            threads: thread,
            excluded_threads: exclude_thread,
            include,
            exclude,
            conditions,
            during: None,
        }
    }
}

#[derive(clap::Args)]
pub struct TypeArgs {
    /// Only these event types, with commas between; the package may be left out, and * stands for any text
    #[arg(long, value_delimiter = ',', value_name = "TYPES")]
    events: Vec<String>,
    /// Only event types in these categories, such as GC or "Java Application"
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    categories: Vec<String>,
}

impl TypeArgs {
    pub fn is_given(&self) -> bool {
        !(self.events.is_empty() && self.categories.is_empty())
    }

    /// As for the JDK, a list may name types that only some recordings have; those get a warning.
    pub fn resolve(&self, recordings: &Recordings) -> anyhow::Result<EventTypes> {
        let types = recordings.event_types(&self.events, &self.categories)?;
        let unknown = self.events.chunks(1).filter_map(|name| recordings.event_types(name, &[]).err());
        unknown.for_each(|error| output::tell("warning", &error.to_string()));
        Ok(types)
    }
}

#[derive(clap::Args)]
pub struct ProfileArgs {
    /// What to weigh [default: cpu, or else the first that the recording has]
    #[arg(short, long, value_parser = one_of(ProfileKind::ALL, ProfileKind::name))]
    pub profile: Option<ProfileKind>,
    /// Make the profile from this event type instead
    #[arg(long, value_name = "TYPE", conflicts_with = "profile")]
    event: Option<String>,
    /// `samples` to count as Mission Control does, `bytes` for I/O, or any numeric field
    #[arg(long, value_name = "FIELD")]
    weight: Option<String>,
    /// With -p native: only memory that was not freed
    #[arg(long)]
    unfreed: bool,
    /// Tell overloads apart: total(int, Item)
    #[arg(long)]
    signatures: bool,
    /// Leave out the innermost frame that matches, and all that calls it
    #[arg(long, value_name = "FRAME", value_parser = Pattern::part)]
    trim: Vec<Pattern>,
    #[command(flatten)]
    filter: FilterArgs,
    /// Only samples of threads in these states, such as runnable or sleeping
    #[arg(long, value_delimiter = ',')]
    state: Vec<String>,
    /// Only what a thread did inside an event of this type; --where then chooses among those events
    #[arg(long, value_name = "TYPE")]
    during: Option<String>,
    /// With --during: only the slowest share (1%) or number (10) of those events
    #[arg(long, value_name = "SHARE", requires = "during")]
    slowest: Option<Slowest>,
}

pub fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let nanos = jheft_analysis::quantity::parse_nanos(text).and_then(|nanos| u64::try_from(nanos).ok());
    nanos.map(Duration::from_nanos).ok_or("write a time with its unit, such as 30s or 5m")
}

/// Takes one of `values` by its name, and lists the names in the help.
pub fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    values: [T; N],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let named = move |given: String| values.into_iter().find(|&value| name(value) == given).ok_or("no such value");
    PossibleValuesParser::new(values.map(name)).try_map(named)
}

/// What `--by` means. The fields of the user's own event go before the names for a target.
pub fn key_named(name: &str, is_custom: bool) -> By {
    match name {
        "method" => By::Method,
        "line" => By::Line,
        "class" => By::Class,
        "package" => By::Package,
        "site" => By::Site,
        "thread" => By::Thread,
        "source" => By::Source,
        "target" | "type" | "allocated" | "allocated-class" | "exception" | "lock" if !is_custom => By::Target,
        "file" if !is_custom => By::Field("path".into()),
        "host" if !is_custom => By::Field("host|address".into()),
        field => By::Field(field.to_owned()),
    }
}

impl ProfileArgs {
    /// Where nothing was chosen, a profile whose events turn out to weigh nothing gives way to the next.
    pub fn with_first<T>(
        self,
        recordings: &Recordings,
        shape: Shape,
        work: impl Fn(ProfileRequest) -> Result<T, jheft_analysis::Error>,
    ) -> Result<T, jheft_analysis::Error> {
        let (kinds, is_open) = (recordings.profile_kinds(), self.profile.is_none() && self.event.is_none());
        let request = self.request(&kinds, shape);
        let others = kinds.iter().skip(1).filter(|_| is_open && request.filter.is_empty() && request.states.is_empty());
        let mut others = others.map(|&kind| work(ProfileRequest { events: Events::Profile(kind), ..request.clone() }));
        work(request.clone()).or_else(|error| match error {
            jheft_analysis::Error::NoData(_) => others.find(Result::is_ok).unwrap_or(Err(error)),
            _ => Err(error),
        })
    }

    /// `available` are the profiles that the input has.
    pub fn request(self, available: &[ProfileKind], shape: Shape) -> ProfileRequest {
        let kind = self.profile.or(available.first().copied()).unwrap_or(ProfileKind::Cpu);
        let events = self.event.map_or(Events::Profile(kind), Events::Type);
        let mut filter = self.filter.filter();
        filter.during = self.during.map(|event| During {
            event,
            conditions: std::mem::take(&mut filter.conditions),
            slowest: self.slowest,
        });
        let measure = match self.weight.as_deref() {
            None => Measure::Cost,
            Some("samples") => Measure::Samples,
            Some("bytes") => Measure::Bytes,
            Some(field) => Measure::Field(field.to_owned()),
        };
        let shape = Shape { signatures: self.signatures, trim: self.trim, ..shape };
        ProfileRequest {
            measure,
            unfreed: self.unfreed,
            states: self.state,
            filter,
            shape,
            ..ProfileRequest::new(events)
        }
    }
}
