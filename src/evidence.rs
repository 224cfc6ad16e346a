//! Saving recordings and dumps: private, whole or not at all, and never over an existing file unasked.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use jheft_analysis::Recordings;
use jheft_attach::{Engine, Jvm, Product};
use jheft_jfr::Chunk;
use jheft_share::drafts::{self, Watch};
use tempfile::NamedTempFile;

use crate::output;

#[derive(clap::Args)]
pub struct DestinationArgs {
    /// The file to write [default: NAME-PID-TIME, in the current folder]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub struct Destination {
    path: PathBuf,
    force: bool,
}

impl DestinationArgs {
    pub fn for_jvm(&self, jvm: &Jvm, ending: &str) -> anyhow::Result<Destination> {
        self.named(&format!("{}-{}", short_name(&jvm.main), jvm.pid), ending)
    }

    /// Fails now if the file could not be written later.
    pub fn named(&self, name: &str, ending: &str) -> anyhow::Result<Destination> {
        let file = || format!("{name}-{}{ending}", jiff::Zoned::now().strftime("%Y%m%d-%H%M%S"));
        let path = match &self.output {
            Some(folder) if folder.is_dir() => folder.join(file()),
            given => given.clone().unwrap_or_else(|| file().into()),
        };
        let destination = Destination { path, force: self.force };
        destination.check()?;
        Ok(destination)
    }
}

/// `shop.Shop` and `/opt/shop.jar` as `Shop` and `shop`, in characters that every file system takes.
pub fn short_name(main: &str) -> String {
    let file = main.rsplit(['/', '\\']).next().unwrap_or_default();
    let stem = [".jar", ".war", ".java", ".sh"]
        .iter()
        .find_map(|ending| file.strip_suffix(ending))
        .or(file.rsplit('.').next());
    stem.unwrap_or_default()
        .trim_start_matches('-')
        .chars()
        .take(60)
        .map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' })
        .collect()
}

/// `logs/shop.jfr.gz` as `shop`, to name what is made from it.
pub fn stem(input: &Path) -> String {
    let name = input.file_name().map_or("recording".into(), |name| name.to_string_lossy());
    let endings = [".gz", ".zip", ".zst", ".lz4", ".tgz", ".tar", ".jfr", ".hprof"];
    let stem = endings.iter().fold(&*name, |name, ending| name.strip_suffix(ending).unwrap_or(name));
    if stem == "-" { "stdin" } else { stem }.to_owned()
}

impl Destination {
    /// A file that must not exist yet.
    pub fn new(path: PathBuf) -> anyhow::Result<Self> {
        ensure!(fs::symlink_metadata(&path).is_err(), "{} exists; give another name", path.display());
        Ok(Self { path, force: false })
    }

    pub fn check(&self) -> anyhow::Result<()> {
        let existing = fs::symlink_metadata(&self.path).ok();
        ensure!(
            self.force || existing.is_none(),
            "{} exists; give another name, or --force to replace it",
            self.path.display()
        );
        ensure!(
            existing.is_none_or(|it| it.is_file() || it.is_symlink()),
            "{} is not an ordinary file",
            self.path.display()
        );
        self.draft().map(drop)
    }

    /// A sibling whose name has `suffix` in place of this one's ending.
    pub fn beside(&self, suffix: &str) -> Self {
        let mut name = self.path.file_stem().unwrap_or_default().to_owned();
        name.push(suffix);
        Self { path: self.path.with_file_name(name), force: self.force }
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    fn draft(&self) -> anyhow::Result<(NamedTempFile, Watch)> {
        drafts::watched(|| tempfile::Builder::new().prefix("jheft-").tempfile_in(self.folder()))
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Gives where the content went, which is elsewhere if the name was taken meanwhile.
    pub fn save(&self, fill: impl FnOnce(&mut NamedTempFile) -> anyhow::Result<()>) -> anyhow::Result<PathBuf> {
        let (mut draft, _watch) = self.draft()?;
        fill(&mut draft).with_context(|| format!("cannot write {}", self.path.display()))?;
        jheft_input::check_none_shrank()?;
        let path = match if self.force { draft.persist(&self.path) } else { draft.persist_noclobber(&self.path) } {
            Ok(_) => self.path.clone(),
            Err(refused) => {
                output::tell("warning", &format!("cannot write {}: {}", self.path.display(), refused.error));
                refused.file.keep()?.1
            }
        };
        output::tell("wrote", &path.display().to_string());
        Ok(path)
    }

    pub fn save_chunks<'a>(&self, chunks: impl IntoIterator<Item = &'a Chunk>) -> anyhow::Result<()> {
        self.save(|draft| Ok(chunks.into_iter().try_for_each(|chunk| chunk.write_to(draft))?)).map(drop)
    }

    pub fn save_product(&self, product: Product) -> anyhow::Result<PathBuf> {
        self.save(|draft| take(product, draft))
    }

    /// Recordings that run at the same time share their events, so another's may have brought secrets into ours.
    pub fn save_recording(&self, product: Product, engine: &Engine) -> anyhow::Result<PathBuf> {
        self.save(|draft| {
            take(product, draft)?;
            if let Engine::Flight(settings) = engine
                && settings.is_private()
                && let Ok(secrets) = Recordings::open(&[draft.path().to_owned()]).map(|it| it.environment_texts())
            {
                mask(draft.path(), secrets)?;
            }
            Ok(())
        })
    }

    /// Saves each as it is asked for. Of several JVMs, each one's file has its pid in the name.
    pub fn save_launched(
        &self,
        recordings: BTreeMap<u32, Product>,
        engine: &Engine,
    ) -> impl Iterator<Item = anyhow::Result<PathBuf>> {
        let is_single = recordings.len() == 1;
        recordings.into_iter().map(move |(pid, product)| {
            let own = (!is_single).then(|| self.beside(&format!("-{pid}.jfr")));
            own.as_ref().unwrap_or(self).save_recording(product, engine)
        })
    }
}

/// Moves the JVM's file in place of the draft where it can, and copies it where not.
fn take(mut product: Product, draft: &mut NamedTempFile) -> anyhow::Result<()> {
    let private = draft.as_file().metadata()?.permissions();
    if product
        .movable
        .is_none_or(|path| fs::set_permissions(&path, private).and_then(|()| fs::rename(path, draft.path())).is_err())
    {
        product.file.rewind()?;
        io::copy(&mut product.file, draft.as_file_mut())?;
    }
    Ok(())
}

/// Overwrites parts of a file with asterisks.
fn mask(path: &Path, ranges: Vec<std::ops::Range<usize>>) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    ranges.into_iter().try_for_each(|range| {
        file.seek(io::SeekFrom::Start(range.start as u64)).and_then(|_| file.write_all(&vec![b'*'; range.len()]))
    })
}
