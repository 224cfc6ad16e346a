//! Finding async-profiler's library.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Context;
use jheft_attach::Library;
use jheft_input::Input;

const FETCH: &str = "mvn dependency:get -Dartifact=tools.profiler:async-profiler:4.5";

/// `given` is the library, its Maven jar, or the folder of a release.
pub fn find(given: Option<PathBuf>) -> anyhow::Result<Library> {
    let path = given.or_else(in_maven_repository).or_else(beside_asprof);
    let path = path
        .with_context(|| format!("async-profiler 4 was not found; fetch it with `{FETCH}`, or name it with --lib"))?;
    if path.is_dir() {
        return in_release(&path)
            .map(Library::File)
            .with_context(|| format!("{}: there is no lib/libasyncProfiler in it", path.display()));
    }
    let inputs = Input::open(&path)?;
    if path.extension().is_none_or(|extension| extension != "jar") {
        return Ok(Library::File(path));
    }
    let platform = match (env::consts::OS, env::consts::ARCH) {
        ("linux", "x86_64") => "linux-x64",
        ("linux", "aarch64") => "linux-arm64",
        (system, _) => system,
    };
    let library = inputs.iter().find(|input| input.name().ends_with(&format!("{platform}/libasyncProfiler.so")));
    Ok(Library::Bytes(
        library.with_context(|| format!("{}: it has no library for {platform}", path.display()))?.bytes().to_vec(),
    ))
}

fn in_maven_repository() -> Option<PathBuf> {
    let folder = env::home_dir()?.join(".m2/repository/tools/profiler/async-profiler");
    let jars = folder.read_dir().ok()?.flatten().filter_map(|entry| {
        let version = entry.file_name().into_string().ok()?;
        let numbers: Vec<u32> = version.split('.').map_while(|part| part.parse().ok()).collect();
        Some((numbers, entry.path().join(format!("async-profiler-{version}.jar"))))
    });
    jars.filter(|(numbers, jar)| numbers.first() == Some(&4) && jar.is_file()).max().map(|(_, jar)| jar)
}

fn beside_asprof() -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .find_map(|folder| in_release(folder.join("asprof").canonicalize().ok()?.parent()?.parent()?))
}

fn in_release(home: &Path) -> Option<PathBuf> {
    Some(home.join(format!("lib/libasyncProfiler{}", env::consts::DLL_SUFFIX))).filter(|library| library.is_file())
}
