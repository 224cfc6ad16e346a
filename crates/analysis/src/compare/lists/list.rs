//! Reading one file of latencies.

use csv::StringRecord;

use super::cells::{Commas, delimiter, each_row, value};
use super::layout::Layout;
use crate::compare::Request;

/// One file's content.
#[derive(Default)]
pub(super) struct List {
    /// Of the requests that succeeded.
    pub nanos: Vec<f64>,
    pub failures: usize,
    pub commas: Commas,
}

/// The delimiter, and a row with a number from near the middle.
fn typical_row(text: &str, request: &Request) -> Result<(u8, StringRecord), String> {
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
    Ok((delimiter, typical.ok_or("it is no recording, heap dump, JMH result or list of latencies")?))
}

/// Lines before the first row and after the last are passed over. One between them that is no row is an error.
pub(super) fn read(text: &str, request: &Request) -> Result<List, String> {
    let (delimiter, typical) = typical_row(text, request)?;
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

fn is_failure(outcome: &str) -> bool {
    ["false", "ko"].iter().any(|word| outcome.eq_ignore_ascii_case(word))
        || outcome.parse::<u16>().is_ok_and(|status| status >= 400)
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
    fn what_is_ambiguous_is_refused() {
        for (text, cause) in
            [("1,12\n2,3\n3,7", "decimal commas"), ("1\n2\nx\n3\n4\n5", "line 3"), ("a,b\n1,2\n5,3", "--column")]
        {
            assert!(millis(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
