//! The flags that say how to compare, for `compare` and `open`.

use std::time::Duration;

use jheft_analysis::compare::Request;
use jheft_analysis::quantity::{nanos_in, parse_fraction};

use crate::args::parse_duration;

#[derive(clap::Args)]
pub struct RequestArgs {
    /// Your event for one request or task; costs are then per operation
    #[arg(long, value_name = "EVENT")]
    operation: Option<String>,
    /// Leave out this much of each recording's start
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    skip: Option<Duration>,
    /// The metric that decides, such as p99, cpu or gc.alloc.rate.norm [default: by the input, such as p50 and p95]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    metric: Vec<String>,
    /// A change within this is no change [default: 5%]
    #[arg(long, value_name = "PERCENT", value_parser = parse_share)]
    tolerance: Option<f64>,
    /// The application's package, where the guess is wrong
    #[arg(long, value_name = "PACKAGE", value_delimiter = ',')]
    app: Vec<String>,
    /// The column with the latencies, by its heading or its number from 1
    #[arg(long, help_heading = "Lists of latencies")]
    column: Option<String>,
    /// Of bare numbers: ns, us, ms or s [default: as the heading says, or ms]
    #[arg(long, value_parser = |unit: &str| nanos_in(unit).ok_or("write ns, us, ms or s"), help_heading = "Lists of latencies")]
    unit: Option<f64>,
    /// Read 12,5 as one number, where that is not clear
    #[arg(long, help_heading = "Lists of latencies")]
    decimal_comma: bool,
}

impl RequestArgs {
    /// `usual` is the tolerance unless one is given.
    pub fn request(self, usual: f64) -> Request {
        let Self { operation, skip, metric: metrics, tolerance, app, column, unit, decimal_comma } = self;
        let tolerance = tolerance.unwrap_or(usual);
        Request { operation, skip, metrics, tolerance, column, unit, decimal_comma, app, ..Request::default() }
    }
}

/// A bare 5 could mean 5% or five times as much.
pub fn parse_share(text: &str) -> Result<f64, &'static str> {
    parse_fraction(text)
        .filter(|&share| share >= 0.0 && (share < 1.0 || text.ends_with('%')))
        .ok_or("write a percentage, such as 5%")
}
