//! Writing a ledger: one pass over the events, which weighs each and decodes each distinct stack.

use jheft_jfr::Reader;
use jheft_profile::{FrameId, ProfileBuilder};
use rustc_hash::FxHashMap;

use super::Explorer;
use super::ledger::{Account, Entry, Ledger, Sheet};
use super::numbering::Numbering;
use crate::error::Error;
use crate::names;
use crate::query::{Groups, Scope, fold};
use crate::weights::plan::Plan;
use crate::weights::scale::{Sum, bind};
use crate::weights::stacks::StackReader;
use crate::weights::{ProfileRequest, Shape};

struct Clerk<'a> {
    scope: &'a Scope<'a>,
    plan: &'a Plan<'a>,
    shape: &'a Shape,
    frames: ProfileBuilder,
    stacks: Numbering<Vec<FrameId>>,
    threads: Numbering<Option<String>>,
    targets: Numbering<Option<String>>,
    accounts: Numbering<Account>,
}

impl<'a> Explorer<'a> {
    pub(super) fn write_ledger(&self, request: &ProfileRequest) -> Result<Ledger<'a>, Error> {
        let plan = Plan::new(self.recordings, request)?;
        let clerk = Clerk {
            scope: &Scope::new(self.recordings, &request.filter, |ty| plan.reads(ty))?,
            plan: &plan,
            shape: &request.shape,
            frames: ProfileBuilder::default(),
            stacks: Numbering::new(),
            threads: Numbering::new(),
            targets: Numbering::new(),
            accounts: Numbering::new(),
        };
        let sheets = self.recordings.map_chunks(|index, _| clerk.read(index, self.reader(index)));
        let Clerk { frames, stacks, threads, targets, accounts, .. } = clerk;
        Ok(Ledger {
            frames: frames.into_frames(),
            stacks: stacks.into_list(),
            threads: threads.into_list(),
            targets: targets.into_list(),
            accounts: accounts.into_list(),
            sheets: sheets.into_iter().flatten().collect(),
            plan,
        })
    }
}

impl Clerk<'_> {
    fn read<'r>(&'r self, chunk: usize, reader: &'r Reader<'r>) -> Vec<Sheet> {
        let plan = &self.plan.chunks[chunk];
        let (selectors, scales) = bind(self.scope, chunk, reader, plan, self.shape);
        // Until their keys are decoded, entries are booked to the number of their group.
        let pieces = fold(reader, &selectors, |(groups, entries): &mut (Groups<u32>, Vec<Entry>), at, event| {
            if let Some((Sum { amount, samples }, span)) = scales[at].weigh_within(&selectors[at], plan, event, true) {
                let next = groups.iter().len() as u32;
                let account = *groups.entry(at, &scales[at].key_fields, event, || next);
                entries.push(Entry { span, amount, samples: samples as u32, account });
            }
        });
        let (mut stack_reader, mut frames) = (StackReader::new(self.shape, &self.frames), Vec::new());
        let (mut stacks, mut threads, mut targets) = (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
        let sheets = pieces.into_iter().map(|(groups, mut entries)| {
            let mut groups: Vec<_> = groups.iter().collect();
            groups.sort_unstable_by_key(|(.., group)| **group);
            let accounts = groups.into_iter().map(|(at, key, _)| {
                let (scale, mut raw) = (&scales[at], key.iter().copied());
                let [thread, stack] = [scale.thread, scale.stack].map(|field| Some((field?, raw.next()?)));
                let object = |(field, raw): (usize, u64)| reader.value(&selectors[at].ty.fields[field], raw).object();
                let target = &key[key.len() - raw.len()..];
                self.accounts.number(&Account {
                    stack: *stacks.entry(stack.map(|(_, raw)| raw)).or_insert_with(|| {
                        frames.clear();
                        stack_reader.append(stack.and_then(object), &mut frames);
                        self.stacks.number(frames.as_slice())
                    }),
                    thread: *threads.entry((at, thread)).or_insert_with(|| {
                        self.threads.number(&thread.and_then(object).map(|it| names::thread_name(&it).into_owned()))
                    }),
                    target: *targets.entry((at, target.to_vec())).or_insert_with(|| {
                        self.targets.number(&(!target.is_empty()).then(|| scale.target_label(reader, target)))
                    }),
                }) as u32
            });
            let accounts: Vec<_> = accounts.collect();
            entries.iter_mut().for_each(|entry| entry.account = accounts[entry.account as usize]);
            entries.shrink_to_fit();
            let spans = entries.iter().map(|entry| entry.span.clone());
            let span = spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
            Sheet { run: self.scope.run_of(chunk), span, entries }
        });
        sheets.collect()
    }
}
