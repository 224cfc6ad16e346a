//! Latencies from a load tool: one to a line, or in a column.

use csv::StringRecord;
use jheft_input::Input;
use rayon::prelude::*;

use super::latency::Latencies;
use super::{Comparison, Request};
use crate::error::Error;
use crate::findings::Caveat;
use crate::findings::words::percent;
use crate::quantity::{nanos_in, split};

/// Parts of the headings that load tools give the whole latency, the surest first. JMeter's is `elapsed` and no more.
const HEADINGS: [&str; 8] =
    ["response-time", "responsetime", "response_time", "response time", "latenc", "duration", "rtt", "elapsed"];
const OUTCOMES: [&str; 5] = ["success", "status-code", "status", "responsecode", "status_code"];
const MILLISECOND: f64 = 1e6;

/// One file's content.
#[derive(Default)]
struct List {
    /// Of the requests that succeeded.
    nanos: Vec<f64>,
    failures: usize,
    commas: Commas,
}

pub(super) fn compare(sides: &[Vec<Input>; 2], request: &Request) -> Result<Comparison, Error> {
    let run = |input: &Input| {
        let list =
            read(&encoding_rs::UTF_8.decode(input.bytes()).0, request).and_then(|List { nanos, failures, commas }| {
                let failed = failures as f64 / (failures + nanos.len()) as f64;
                Ok((Latencies::of(nanos).ok_or("it has no latency of a request that succeeded")?, (failed, commas)))
            });
        list.map_err(|cause| Error::Invalid(format!("{}: {cause}", input.name())))
    };
    let [before, after] = sides.each_ref().map(|inputs| {
        inputs.par_iter().map(run).collect::<Vec<_>>().into_iter().collect::<Result<(Vec<_>, (Vec<_>, Vec<_>)), _>>()
    });
    let ((before, (failed, commas)), (after, (later_failed, later_commas))) = (before?, after?);
    let all = || sides.iter().flatten().zip(commas.iter().chain(&later_commas));
    // As in `987` and `1,234`, in one file or in two.
    let doubtful = all().find(|(_, commas)| commas.before_three_digits && !commas.surely_decimal);
    if let Some((input, _)) = doubtful
        .filter(|_| !request.decimal_comma && all().any(|(_, commas)| commas.has_whole && !commas.surely_decimal))
    {
        return Err(Error::Invalid(format!(
            "{}: its commas may mark thousands or decimals; take them out, or give --decimal-comma",
            input.name()
        )));
    }
    let [failed, later_failed] = [failed, later_failed].map(|shares| shares.iter().sum::<f64>() / shares.len() as f64);
    let title = format!(
        "The sides fail differently: {} of the requests before, and {} after",
        percent(failed),
        percent(later_failed)
    );
    let failures = ((failed - later_failed).abs() >= 0.01).then(|| {
        Caveat::new("failures-differ", title, "Only those that succeeded are compared. Find why the others fail.")
    });
    let runs = [before, after];
    let (metrics, distribution) = (Latencies::metrics(&runs), Some(Latencies::distribution(&runs)));
    Ok(Comparison {
        metrics,
        distribution,
        caveats: failures.into_iter().collect(),
        ..Comparison::of("latencies", runs.each_ref().map(Vec::len))
    })
}

/// The number, and its unit if it has one.
fn value(cell: &str) -> Option<(f64, Option<f64>)> {
    let with_unit = |text: &str| {
        let with_unit = || split(text).and_then(|(number, unit)| Some((number, Some(nanos_in(unit)?))));
        text.parse()
            .ok()
            .map(|number| (number, None))
            .or_else(with_unit)
            .filter(|(number, _): &(f64, _)| number.is_finite())
    };
    if cell.contains(',') { with_unit(&cell.replace(',', ".")) } else { with_unit(cell) }
}

/// Calls `visit` with each row that has anything in it, and its line.
fn each_row(
    text: &str,
    delimiter: u8,
    mut visit: impl FnMut(u64, &StringRecord) -> Result<(), String>,
) -> Result<(), String> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader =
        builder.has_headers(false).flexible(true).delimiter(delimiter).comment(Some(b'#')).from_reader(text.as_bytes());
    let (mut raw, mut row) = (StringRecord::new(), StringRecord::new());
    while reader.read_record(&mut raw).map_err(|error| error.to_string())? {
        row.clear();
        row.extend(raw.iter().map(str::trim).filter(|cell| delimiter != b' ' || !cell.is_empty()));
        if !row.as_slice().is_empty() {
            visit(raw.position().map_or(0, csv::Position::line), &row)?;
        }
    }
    Ok(())
}

/// `12,5` is one number or two. A heading with a comma says two; a first part that counts up or never changes may be two.
fn are_commas_decimal(lines: &[&str], request: &Request) -> Result<bool, String> {
    let first = lines.iter().position(|line| value(line).is_some()).unwrap_or(0);
    let heading = first.checked_sub(1).map(|at| lines[at]);
    if heading.is_some_and(|heading| heading.split(',').count() == 2 && !heading.contains(", "))
        || request.column.as_ref().is_some_and(|it| it.parse() == Ok(2))
    {
        return Ok(request.decimal_comma);
    }
    let wholes: Vec<_> = lines.iter().filter_map(|line| line.split_once(',')?.0.parse::<i64>().ok()).collect();
    let is_in_all = lines.iter().all(|line| line.contains(',') || value(line).is_none());
    let is_counter = wholes.is_sorted_by(|a, b| a < b)
        || wholes.iter().all(|whole| (100..600).contains(whole) && *whole == wholes[0]);
    if is_in_all && is_counter && !request.decimal_comma && heading.is_none() {
        return Err(
            "its commas may be decimal commas or may separate two columns; give --decimal-comma or --column 2".into()
        );
    }
    Ok(true)
}

fn delimiter(lines: &[&str], typical: &str, request: &Request) -> Result<u8, String> {
    let is_one_number = value(typical.trim_matches('"')).is_some();
    Ok(match b"\t;,".iter().copied().find(|&mark| typical.contains(char::from(mark))) {
        Some(b',') if is_one_number && (typical.starts_with('"') || are_commas_decimal(lines, request)?) => 0,
        Some(b',')
            if typical.split_whitespace().count() > 1
                && typical.split_whitespace().all(|it| value(it).is_some() && !it.ends_with(',')) =>
        {
            b' '
        }
        Some(mark) => mark,
        None if is_one_number => 0,
        None => b' ',
    })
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
    let named = |part: &str| {
        numeric.iter().copied().filter(|&at| names.get(at).is_some_and(|name| name.contains(part))).collect::<Vec<_>>()
    };
    let with_unit = || {
        numeric
            .iter()
            .copied()
            .filter(|&at| {
                value(&typical[at]).and_then(|it| it.1).or(names.get(at).and_then(|it| unit_of(it))).is_some()
            })
            .collect()
    };
    let jmeters = names
        .iter()
        .position(|name| name == "elapsed")
        .filter(|_| names[0] == "timestamp" || named("latenc").is_empty());
    let candidates = [Vec::from_iter(jmeters)]
        .into_iter()
        .chain(HEADINGS.iter().map(|part| named(part)))
        .chain([with_unit()])
        .find(|found| !found.is_empty())
        .unwrap_or(numeric.clone());
    match candidates[..] {
        [only] => Ok(only),
        _ => Err(format!("it is not clear which column has the latencies; give --column, one of {}", known())),
    }
}

/// `latency_ms`, `Time (us)`, `durationMillis`. The `hey` tool's heading means seconds.
fn unit_of(heading: &str) -> Option<f64> {
    let spelled = [("nanos", "ns"), ("micros", "us"), ("millis", "ms"), ("seconds", "s"), ("secs", "s")];
    let spelled = spelled.iter().find(|(word, _)| heading.contains(word)).map(|(_, unit)| *unit);
    let last = || {
        heading.rsplit(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).filter(|word| word.ends_with('s'))
    };
    nanos_in(spelled.or((heading == "response-time").then_some("s")).or_else(last)?)
}

/// Lines before the first row and after the last are passed over. One between them that is no row is an error.
fn read(text: &str, request: &Request) -> Result<List, String> {
    let lines: Vec<_> =
        text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let (earlier, later) = lines.split_at(lines.len() / 2);
    let has_number = |line: &&&str| line.split([',', ';', '\t', ' ', '"']).any(|cell| value(cell).is_some());
    let typical = later.iter().chain(earlier.iter().rev()).find(has_number).copied().unwrap_or_default();
    let delimiter = delimiter(&lines, typical, request)?;
    let mut cells = StringRecord::new();
    each_row(typical, delimiter, |_, row| {
        cells = row.clone();
        Ok(())
    })?;
    let typical = Some(cells).filter(|row| row.iter().any(|cell| value(cell).is_some()));
    let typical = typical.ok_or("it is no recording, heap dump, JMH result or list of latencies")?;
    let is_like_typical = |row: &StringRecord| {
        row.len() == typical.len() && row.iter().zip(&typical).any(|(a, b)| value(a).and(value(b)).is_some())
    };
    let (mut list, mut heading, mut layout, mut stray) = (List::default(), None, None, None);
    each_row(text, delimiter, |line, row| {
        let Layout { latency, unit, outcome } = match layout {
            Some(layout) => layout,
            None if is_like_typical(row) => *layout.insert(Layout::of(heading.as_ref(), &typical, request)?),
            None => {
                heading = (row.len() == typical.len()).then(|| row.clone());
                return Ok(());
            }
        };
        match (row.get(latency).filter(|_| row.len() >= typical.len()).and_then(value), stray) {
            (None, _) => stray = stray.or(Some(line)),
            (Some(_), Some(line)) => return Err(format!("line {line} has no latency, though the lines around it do")),
            (Some((number, _)), _) if number < 0.0 => return Err(format!("line {line} has a negative latency")),
            _ if outcome.is_some_and(|at| is_failure(&row[at])) => list.failures += 1,
            (Some((number, own_unit)), None) => {
                list.commas.note(&row[latency], delimiter);
                list.nanos.push(number * own_unit.unwrap_or(unit));
            }
        }
        Ok(())
    })?;
    Ok(list)
}

/// Which columns matter, and the nanoseconds in a bare number.
#[derive(Clone, Copy)]
struct Layout {
    latency: usize,
    unit: f64,
    outcome: Option<usize>,
}

impl Layout {
    fn of(heading: Option<&StringRecord>, typical: &StringRecord, request: &Request) -> Result<Self, String> {
        let latency = column(heading, typical, request)?;
        let unit =
            request.unit.or(heading.and_then(|row| unit_of(&row[latency].to_lowercase()))).unwrap_or(MILLISECOND);
        let outcome = OUTCOMES.iter().find_map(|name| heading?.iter().position(|it| it.eq_ignore_ascii_case(name)));
        Ok(Self { latency, unit, outcome })
    }
}

fn is_failure(outcome: &str) -> bool {
    ["false", "ko"].iter().any(|word| outcome.eq_ignore_ascii_case(word))
        || outcome.parse::<u16>().is_ok_and(|status| status >= 400)
}

/// What a file's numbers say about its commas.
#[derive(Default)]
struct Commas {
    before_three_digits: bool,
    surely_decimal: bool,
    has_whole: bool,
}

impl Commas {
    /// Where commas are decimal, spreadsheets put semicolons between the columns.
    fn note(&mut self, cell: &str, delimiter: u8) {
        let may_group = |whole: &str, rest: &str| {
            whole.len() <= 3 && !whole.starts_with('0') && rest.bytes().take_while(u8::is_ascii_digit).count() == 3
        };
        match cell.split_once(',') {
            Some((whole, rest)) if delimiter != b';' && may_group(whole, rest) => self.before_three_digits = true,
            Some(_) => self.surely_decimal = true,
            None => self.has_whole |= !cell.contains('.'),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn millis(text: &str) -> Result<Vec<f64>, String> {
        read(text, &Request::default()).map(|list| list.nanos.iter().map(|it| (it / 1e3).round() / 1e3).collect())
    }

    #[test]
    fn every_way_to_save_a_list_reads_alike() {
        for text in [
            "12.5\n3\n7.25\n",
            "12,5\r\n3\r\n7,25\r\n",
            "Starting, with 8 threads\n12,5\n3,0\n7,25\ndone\n",
            "# run 1\n12.5ms\n3000 us\n\n0.00725s",
            "id,latency\n1,12.5\n2,3\n3,7.25",
            "timeStamp;elapsed;label;Latency\n17;12,5;\"a;b\";1\n18;3;a;1\n19;7,25;a;1",
            "\"Time (us)\"\n\"12500\"\n\"3000\"\n\"7250\"",
            "n,duration_s\n1,\"0,0125\"\n2,\"0,003\"\n3,\"0,00725\"",
            "elapsed_s,latency_ms,status\n1,12.5,200\n2,0.1,500\n3,3,200\n4,7.25,200",
            "GET  12.5\nGET  3\nPUT  7.25",
        ] {
            assert_eq!(millis(text), Ok(vec![12.5, 3.0, 7.25]), "{text}");
        }
    }

    #[test]
    fn thousands_in_one_file_are_not_taken_for_decimals() {
        let sides =
            ["\"850\"\n\"860\"", "\"1,850\"\n\"1,860\""].map(|text| vec![Input::from_bytes("list", text.into())]);
        assert!(compare(&sides, &Request::default()).err().unwrap().to_string().contains("thousands"));
    }

    #[test]
    fn what_is_ambiguous_is_refused() {
        for (text, cause) in
            [("1,12\n2,3\n3,7", "decimal commas"), ("1\n2\nx\n3\n4\n5", "line 3"), ("a,b\n1,2\n5,3", "--column")]
        {
            assert!(millis(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
