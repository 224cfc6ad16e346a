/// What a number means, from its field's annotations.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Unit {
    #[default]
    None,
    SpanTicks,
    /// A length of time in units of this many nanoseconds.
    Span(i64),
    TimeTicks,
    /// A moment in milliseconds since the epoch.
    TimeMillis,
    Bytes,
    Bits,
    BytesPerSecond,
    BitsPerSecond,
    Hertz,
    /// 1.0 is 100%.
    Fraction,
    Address,
}

impl Unit {
    /// The unit once one more annotation is taken into account.
    pub(crate) fn with(self, annotation: &str, value: Option<&str>) -> Self {
        match (annotation, value, self) {
            ("jdk.jfr.Timespan", Some("TICKS"), _) => Self::SpanTicks,
            ("jdk.jfr.Timespan", Some("MICROSECONDS"), _) => Self::Span(1_000),
            ("jdk.jfr.Timespan", Some("MILLISECONDS"), _) => Self::Span(1_000_000),
            ("jdk.jfr.Timespan", Some("SECONDS"), _) => Self::Span(1_000_000_000),
            ("jdk.jfr.Timespan", ..) => Self::Span(1),
            ("jdk.jfr.Timestamp", Some("TICKS"), _) => Self::TimeTicks,
            ("jdk.jfr.Timestamp", ..) => Self::TimeMillis,
            ("jdk.jfr.DataAmount", Some("BITS"), Self::Hertz) | ("jdk.jfr.Frequency", _, Self::Bits) => {
                Self::BitsPerSecond
            }
            ("jdk.jfr.DataAmount", _, Self::Hertz) | ("jdk.jfr.Frequency", _, Self::Bytes) => Self::BytesPerSecond,
            ("jdk.jfr.DataAmount", Some("BITS"), _) => Self::Bits,
            ("jdk.jfr.DataAmount", ..) => Self::Bytes,
            ("jdk.jfr.Frequency", ..) => Self::Hertz,
            ("jdk.jfr.Percentage", ..) => Self::Fraction,
            ("jdk.jfr.MemoryAddress", ..) => Self::Address,
            _ => self,
        }
    }

    /// That of a decoded value.
    pub fn name(self) -> Option<&'static str> {
        Some(match self {
            Self::None => return None,
            Self::SpanTicks | Self::Span(_) => "nanoseconds",
            Self::TimeTicks | Self::TimeMillis => "epoch nanoseconds",
            Self::Bytes => "bytes",
            Self::Bits => "bits",
            Self::BytesPerSecond => "bytes per second",
            Self::BitsPerSecond => "bits per second",
            Self::Hertz => "hertz",
            Self::Fraction => "fraction",
            Self::Address => "address",
        })
    }

    pub fn is_span(self) -> bool {
        matches!(self, Self::SpanTicks | Self::Span(_))
    }

    pub fn is_time(self) -> bool {
        matches!(self, Self::TimeTicks | Self::TimeMillis)
    }
}
