//! Reading one file of latencies.

use csv::StringRecord;

use super::cells::{Commas, delimiter, each_row, value};
use super::layout::Layout;
use crate::compare::{Request, jmh};

const NEAR_ROWS: usize = 16;
/// How a spreadsheet's last rows begin.
const TOTALS: [&str; 5] = ["total", "sum", "average", "mean", "median"];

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
    let cells = |line: &str| {
        let cells = line.split([',', ';', '\t', ' ', '"']);
        (cells.clone().count(), cells.filter(|cell| value(cell).is_some()).count())
    };
    // A line may be part of a quoted cell, or lack one of its numbers.
    let is_row = |line: &&str| cells(line).1 > 0 && line.matches('"').count().is_multiple_of(2);
    let rows: Vec<_> = later.iter().chain(earlier.iter().rev()).copied().filter(is_row).take(NEAR_ROWS).collect();
    let alike = rows.iter().rev().filter(|line| cells(line).0 == cells(rows[0]).0);
    let typical = alike.max_by_key(|line| cells(line).1).copied().unwrap_or_default();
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
    if jmh::is_table(text) {
        return Err("it is JMH's text or CSV, which lacks the forks' scores; run JMH with -rf json".into());
    }
    let (delimiter, typical) = typical_row(text, request)?;
    let is_like_typical = |row: &StringRecord| {
        row.len() == typical.len() && row.iter().zip(&typical).any(|(a, b)| value(a).and(value(b)).is_some())
    };
    let is_total = |row: &StringRecord| TOTALS.iter().any(|word| row[0].eq_ignore_ascii_case(word));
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
        if heading.as_ref() == Some(row) || is_total(row) && !is_total(&typical) {
            return Ok(());
        }
        match (row.get(latency).filter(|_| row.len() >= typical.len()).and_then(value), &stray) {
            (None, None) => {
                stray = Some((line, row.get(latency).unwrap_or_default().chars().take(40).collect::<String>()))
            }
            (None, Some(_)) => {}
            (Some(_), Some((line, cell))) => {
                return Err(format!(
                    "line {line} has no latency, though the lines around it do: \"{cell}\" is no plain number"
                ));
            }
            (Some((number, _)), _) if number < 0.0 => return Err(format!("line {line} has a negative latency")),
            _ if outcome.is_some_and(|at| is_failure(&row[at])) => list.failures += 1,
            (Some((number, own_unit)), None) => {
                list.commas.note(&row[latency], number, delimiter);
                list.nanos.push(number * own_unit.unwrap_or(unit));
            }
        }
        Ok(())
    })?;
    if list.commas.points_may_group() {
        return Err(
            "its points may mark thousands; save it without such marks, or with decimals in every number".into()
        );
    }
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
            "id,latency\n1,12.5\nid,latency\n2,3\n3,7.25\nTotal,22.75",
            "startTime,took_ms\n17,12.5\n18,3\n19,7.25",
            "timestamp_ms,took_ms\n17,12.5\n18,3\n19,7.25",
            "n,end_to_end_ms\n1,12.5\n2,3\n3,7.25",
            "n,avgRtt\n1,12.5\n2,3\n3,7.25",
            "n,Response Time\n1,12.5\n2,3\n3,7.25",
            "durationNs\n12500000\n3000000\n7250000",
            "latency usec\n12500\n3000\n7250",
            "msecs\n12.5\n3\n7.25",
            "seconds\tctime\tttime\n1700000000\t0\t12.5\n1700000000\t0\t3\n1700000001\t0\t7.25",
            "elapsed,message,code\n12.5,,7\n3,\"a\nb\",7\n7.25,,7",
            "GET  12.5\nGET  3\nPUT  7.25",
        ] {
            assert_eq!(millis(text), Ok(vec![12.5, 3.0, 7.25]), "{text}");
        }
    }

    #[test]
    fn what_is_ambiguous_is_refused() {
        for (text, cause) in [
            ("1,12\n2,3\n3,7", "decimal commas"),
            ("1\n2\nx\n3\n4\n5", "line 3"),
            ("a,b\n1,2\n5,3", "--column"),
            ("timestamp_ms,took\n17,2\n18,3", "--column"),
            ("start_ms,took\n17,2\n18,3", "--column"),
            ("cold_start_ms,gc_ms\n17,2\n18,3", "--column"),
            ("896\n1.931\n750", "thousands"),
            ("Benchmark  Mode  Cnt  Score  Error  Units\nB.c  avgt  25  12.3 ± 0.1  ns/op", "-rf json"),
            ("id,latency\n1,9\n2,\n3,8", "line 3"),
        ] {
            assert!(millis(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
