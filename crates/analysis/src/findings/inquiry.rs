//! The report on one JVM: gathering what the rules want, and asking each of them.

use super::case::{Case, Dumps, IN_NATIVE};
use super::recorded::{Recorded, Wanted};
use super::{FAILURES, Finding, HeapFacts, Profiler, Report, Request, caveats, charts, fold, more, rules, waits};
use crate::error::Error;
use crate::overview::Overview;
use crate::query::Filter;
use crate::recordings::Recordings;
use crate::threads::ThreadReport;
use crate::weights::ProfileKind;

/// What is given beside the recording.
pub(super) struct Inquiry<'a> {
    pub threads: Option<&'a ThreadReport<'a>>,
    pub heaps: &'a [HeapFacts],
    pub request: &'a Request,
}

pub(super) fn nothing_passes(recordings: &Recordings) -> Error {
    Error::NoData(format!("{}: nothing passes the filters", recordings.title()))
}

impl Inquiry<'_> {
    pub fn of_dumps(&self) -> Report {
        self.judge(&Recorded::default(), None)
    }

    /// With its charts and the top of each profile.
    pub fn in_full(
        &self,
        number: usize,
        run: &Recordings,
        filter: &Filter,
        profiler: Option<Profiler>,
    ) -> Result<Report, Error> {
        let recorded = self.gather(number, run, filter, profiler)?;
        let profiles =
            ProfileKind::ALL.into_iter().filter_map(|kind| Some((kind, recorded.profile(Wanted::profile(kind))?)));
        let (report, profiles) = rayon::join(|| self.judge(&recorded, Some(run)), || Overview::tops(profiles));
        let charts = charts::charts(&recorded);
        let overview =
            Overview { runs: Vec::from_iter(recorded.run), gc: Vec::from_iter(recorded.gc), profiles: profiles? };
        Ok(Report { overview, charts, ..report })
    }

    /// `number` is that of the run among all that were given.
    pub fn gather(
        &self,
        number: usize,
        run: &Recordings,
        filter: &Filter,
        profiler: Option<Profiler>,
    ) -> Result<Recorded, Error> {
        let mut wanted: Vec<_> = ProfileKind::ALL.map(Wanted::profile).into();
        let for_every_case = &[IN_NATIVE, waits::HOSTS, waits::PATHS, waits::PORTS];
        for more in rules::all().flat_map(|rule| rule.profiles).chain(for_every_case) {
            wanted.extend((!wanted.contains(more)).then_some(more));
        }
        let by_rules = rules::all().flat_map(|rule| rule.reads);
        let wishes: Vec<_> = by_rules.chain(caveats::READS).chain(charts::READS).chain(FAILURES).copied().collect();
        let may_condense = self.request.app.iter().all(|package| jheft_profile::is_site(&format!("{package}.")));
        let mut recorded = Recorded::read(run, filter, &wanted, &wishes, may_condense, profiler, |_, _| ())?;
        if !filter.is_empty() && (recorded.span == (0..0) || recorded.is_partial && recorded.profiles.is_empty()) {
            return Err(nothing_passes(run));
        }
        recorded.run.iter_mut().for_each(|run| run.run = number);
        recorded.gc.iter_mut().for_each(|gc| gc.run = number);
        Ok(recorded)
    }

    /// Only the findings and the caveats.
    pub fn judge(&self, recorded: &Recorded, run: Option<&Recordings>) -> Report {
        let mut files: Vec<_> = run.iter().flat_map(|it| it.chunks()).map(|chunk| chunk.file()).collect();
        files.dedup();
        let own = recorded.thread_dumps(files.first().unwrap_or(&""));
        let own = own.report();
        let given = self.threads.map(|report| Dumps { report, is_given: true });
        let dumps = given.into_iter().chain([Dumps { report: &own, is_given: false }]);
        let dumps: Vec<_> = dumps.filter(|dumps| !dumps.report.dumps.is_empty()).collect();
        let code = recorded.code(&self.request.app);
        let arguments = more::arguments(&files) + &more::time_options(&self.request.filter, &recorded.span);
        let case = Case::new(recorded, &code, &dumps, self.heaps, &arguments);
        let findings = rules::all()
            .flat_map(|rule| (rule.check)(&case).into_iter().map(|finding| Finding { rule: rule.name, ..finding }));
        let findings = fold::fold(findings.collect());
        Report { caveats: caveats::of(&case, run, &findings), findings, ..Report::default() }
    }
}
