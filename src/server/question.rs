//! A request's parameters, read as the flags of a command, so that filters are spelled as on the command line.

use clap::{Args, Command, FromArgMatches, value_parser};
use jheft_analysis::explore::Window;

use super::answer::Failure;

#[derive(Clone)]
pub struct Question(pub Vec<(String, String)>);

#[derive(Args)]
struct WindowArgs {
    #[arg(long, default_value_t = 0)]
    offset: usize,
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u16).range(..=1000))]
    limit: u16,
    #[arg(long)]
    sort: Option<String>,
    #[arg(long)]
    descending: bool,
    #[arg(long, default_value = "")]
    find: String,
}

impl Question {
    /// Takes the parameters that `A` has flags for, and leaves the others. A switch is on if its value is `true`.
    pub fn read<A: Args + FromArgMatches>(&self) -> Result<A, Failure> {
        let command = A::augment_args(Command::new("").no_binary_name(true));
        let flags = self.0.iter().filter_map(|(name, value)| {
            let flag = command.get_arguments().find(|flag| flag.get_long() == Some(name))?;
            let switch = || (value == "true").then(|| format!("--{name}"));
            flag.get_action().takes_values().then(|| format!("--{name}={value}")).or_else(switch)
        });
        let flags: Vec<_> = flags.collect();
        let read = command.try_get_matches_from(flags).and_then(|matches| A::from_arg_matches(&matches));
        read.map_err(|error| {
            let text = error.to_string();
            Failure::Invalid(text.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned())
        })
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn required(&self, name: &str) -> Result<&str, Failure> {
        self.text(name).ok_or_else(|| Failure::Invalid(format!("`{name}` is missing")))
    }

    pub fn number<T: std::str::FromStr>(&self, name: &str) -> Result<Option<T>, Failure> {
        let parse =
            |text: &str| text.parse().map_err(|_| Failure::Invalid(format!("`{text}` is no number for `{name}`")));
        self.text(name).map(parse).transpose()
    }

    pub fn window(&self) -> Result<Window, Failure> {
        let WindowArgs { offset, limit, sort, descending, find } = self.read()?;
        Ok(Window { offset, limit: limit.into(), sort, descending, find })
    }

    pub fn filter(&self) -> Result<jheft_analysis::query::Filter, Failure> {
        Ok(self.read::<crate::args::FilterArgs>()?.filter())
    }
}
