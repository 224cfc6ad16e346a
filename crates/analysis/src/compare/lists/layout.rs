//! Which column of a table holds the latencies, and in what unit.

use csv::StringRecord;
use heck::ToSnakeCase;

use super::cells::value;
use crate::compare::Request;
use crate::quantity::nanos_in;

/// Parts of the headings that load tools give the whole latency, the surest first. JMeter's is `elapsed` and no more.
const HEADINGS: [&str; 6] = ["response_time", "responsetime", "latenc", "duration", "_rtt_", "elapsed"];
/// Parts of the headings that tell when a request ran, which may have a unit too: surely, and perhaps.
const MOMENTS: [&str; 2] = ["stamp", "epoch"];
const MAYBE_MOMENTS: [&str; 6] = ["_ts_", "_start_", "_started_", "_end_", "_offset_", "_at_"];
const OUTCOMES: [&str; 5] = ["success", "status-code", "status", "responsecode", "status_code"];
const SPELLINGS: [(&str, &str); 4] = [("nanos", "ns"), ("micros", "us"), ("millis", "ms"), ("seconds", "s")];
const MILLISECOND: f64 = 1e6;

/// Which columns matter, and the nanoseconds in a bare number.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub latency: usize,
    pub unit: f64,
    pub outcome: Option<usize>,
}

impl Layout {
    pub(super) fn of(
        heading: Option<&StringRecord>,
        typical: &StringRecord,
        request: &Request,
    ) -> Result<Self, String> {
        let latency = column(heading, typical, request)?;
        let unit = request.unit.or(heading.and_then(|row| unit_of(&row[latency]))).unwrap_or(MILLISECOND);
        let outcome = OUTCOMES.iter().find_map(|name| heading?.iter().position(|it| it.eq_ignore_ascii_case(name)));
        Ok(Self { latency, unit, outcome })
    }
}

fn column(heading: Option<&StringRecord>, typical: &StringRecord, request: &Request) -> Result<usize, String> {
    let names: Vec<_> = heading.iter().flat_map(|row| row.iter()).map(str::to_lowercase).collect();
    let numeric: Vec<_> = (0..typical.len()).filter(|&at| value(&typical[at]).is_some()).collect();
    let known = || if names.is_empty() { format!("1 to {}", typical.len()) } else { names.join(", ") };
    if let Some(given) = &request.column {
        let by_number = || given.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < typical.len());
        return names
            .iter()
            .position(|name| *name == given.to_lowercase())
            .or_else(by_number)
            .ok_or_else(|| format!("it has no column `{given}`; it has {}", known()));
    }
    // Each word stands between underscores, so that `startTime` has no `rtt`.
    let words: Vec<_> = heading.into_iter().flatten().map(|name| format!("_{}_", name.to_snake_case())).collect();
    let says = |at: usize, part: &str| words.get(at).is_some_and(|words| words.contains(part));
    let named = |part: &str| numeric.iter().copied().filter(|&at| says(at, part)).collect::<Vec<_>>();
    let with_unit = || {
        numeric
            .iter()
            .copied()
            .filter(|&at| !MOMENTS.iter().any(|part| says(at, part)))
            .filter(|&at| {
                value(&typical[at]).and_then(|it| it.1).or(heading.and_then(|row| unit_of(row.get(at)?))).is_some()
            })
            .collect()
    };
    let may_be_moment = |at| MAYBE_MOMENTS.iter().any(|part| says(at, part)) && !says(at, "_to_");
    let jmeters = names
        .iter()
        .position(|name| name == "elapsed")
        .filter(|_| names[0] == "timestamp" || named("latenc").is_empty());
    let apache_benchs = names.iter().position(|name| name == "ttime");
    let candidates = [Vec::from_iter(jmeters.or(apache_benchs))]
        .into_iter()
        .chain(HEADINGS.iter().map(|part| named(part)))
        .chain([with_unit()].into_iter().filter(|found: &Vec<_>| !matches!(found[..], [only] if may_be_moment(only))))
        .find(|found| !found.is_empty())
        .unwrap_or(numeric.clone());
    match candidates[..] {
        [only] => Ok(only),
        _ => Err(format!("it is not clear which column has the latencies; give --column, one of {}", known())),
    }
}

/// `latency_ms`, `Time (us)`, `durationMillis`, `durationNs`. The `hey` tool's heading means seconds.
fn unit_of(heading: &str) -> Option<f64> {
    let lower = heading.to_lowercase();
    let last = lower.rsplit(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty())?;
    // In `durationNs` the last word begins at the last capital.
    let hump = heading.rfind(char::is_uppercase).map_or(String::new(), |at| heading[at..].to_lowercase());
    let spelled = SPELLINGS.iter().find(|(word, _)| lower.contains(word)).map(|(_, unit)| *unit);
    let spelled = spelled.or((lower == "response-time").then_some("s"));
    let short = |word: &str| {
        let word = word.strip_suffix("ecs").or(word.strip_suffix("ec")).unwrap_or(word);
        nanos_in(word).filter(|_| word.ends_with('s'))
    };
    let is_camel = heading.contains(char::is_lowercase) && hump.len() > 1;
    spelled
        .and_then(nanos_in)
        .or(short(last))
        .or(short(&hump).filter(|_| is_camel))
        .or(lower.contains("secs").then_some(1e9))
}
