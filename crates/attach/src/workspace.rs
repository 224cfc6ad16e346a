//! A private folder that both jheft and the JVM can reach, with a name that every JVM and locale can take.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use crate::error::{Doing, Error};
use crate::jvm::Jvm;
use crate::platform;

/// Removed when it and its products are dropped.
#[derive(Clone)]
pub(crate) struct Workspace {
    folder: Arc<TempDir>,
    /// The JVM's name for it.
    inner: PathBuf,
}

/// A file that a JVM wrote. It is open, since a container's files vanish with it.
pub struct Product {
    pub file: File,
    /// Where it may be moved from, if it is our own user's.
    pub movable: Option<PathBuf>,
    _workspace: Workspace,
}

impl Workspace {
    pub fn for_launch() -> Result<Self, Error> {
        Self::create(&std::env::temp_dir(), &std::env::temp_dir())
    }

    /// In `near` if the JVM can write there, which saves copying a large file.
    pub fn for_jvm(jvm: &Jvm, near: Option<&Path>) -> Result<Self, Error> {
        if let Some(obstacle) = &jvm.obstacle {
            return Err(jvm.refusal(obstacle));
        }
        let is_plain = |path: &PathBuf| {
            path.to_str().is_some_and(|text| text.is_ascii() && text.len() < 500 && !text.contains(['"', '%']))
        };
        let near = near
            .filter(|_| jvm.access.root.is_none() && jvm.access.owner.is_none())
            .and_then(|near| std::path::absolute(near).ok());
        let parent = near.filter(is_plain).unwrap_or_else(|| jvm.access.temp.clone());
        let workspace = Self::create(&jvm.access.host_path(&parent), &parent)?;
        workspace.hand_over(Some(jvm), workspace.path())?;
        Ok(workspace)
    }

    fn create(parent: &Path, inner_parent: &Path) -> Result<Self, Error> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder
            .prefix("jheft-")
            .tempdir_in(parent)
            .doing(|| format!("cannot make a folder in {}", parent.display()))?;
        Ok(Self { inner: inner_parent.join(folder.path().file_name().unwrap_or_default()), folder: Arc::new(folder) })
    }

    fn hand_over(&self, jvm: Option<&Jvm>, path: &Path) -> Result<(), Error> {
        jvm.map_or(Ok(()), |jvm| platform::hand_over(&jvm.access, path))
            .doing(|| format!("cannot give {} to the JVM's user", path.display()))
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Unique on the machine.
    pub fn name(&self) -> String {
        self.inner.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The JVM's name for a file in it.
    pub fn inner(&self, name: &str) -> String {
        self.inner.join(name).to_string_lossy().into_owned()
    }

    /// Gives the JVM's name for the new file.
    pub fn write(&self, jvm: Option<&Jvm>, name: &str, content: &[u8]) -> Result<String, Error> {
        let path = self.path().join(name);
        File::create_new(&path)
            .and_then(|mut file| file.write_all(content))
            .doing(|| format!("cannot write {}", path.display()))?;
        self.hand_over(jvm, &path)?;
        Ok(self.inner(name))
    }

    pub fn open(&self, jvm: Option<&Jvm>, name: impl AsRef<Path>) -> Result<Product, Error> {
        let path = self.path().join(name);
        let mut options = File::options();
        // The folder may be another user's, who must not lead root to some other file.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW | libc::O_NONBLOCK);
        let file = options.read(true).open(&path).doing(|| format!("the JVM did not write {}", path.display()))?;
        Ok(Product {
            file,
            movable: jvm.is_none_or(|jvm| jvm.access.owner.is_none()).then_some(path),
            _workspace: self.clone(),
        })
    }

    /// For processes that still depend on it.
    pub fn keep(&self) {
        std::mem::forget(self.clone());
    }

    pub fn list(&self, folder: &str) -> Vec<PathBuf> {
        let mut paths: Vec<_> =
            fs::read_dir(self.path().join(folder)).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        paths.sort();
        paths
    }
}

impl Product {
    pub fn size(&self) -> io::Result<u64> {
        Ok(self.file.metadata()?.len())
    }
}
