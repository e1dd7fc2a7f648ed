//! Where the checkout, the test tools and the `clscope` binary are.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, OnceLock};

static CLSCOPE: OnceLock<PathBuf> = OnceLock::new();

/// The root of the checkout. A binary that was built on another machine must be started there.
pub fn repository() -> &'static Path {
    static ROOT: LazyLock<PathBuf> = LazyLock::new(|| {
        let built_in = Path::new(env!("CARGO_MANIFEST_DIR")).parent().filter(|root| root.exists());
        built_in.map_or_else(|| env::current_dir().expect("a working folder"), Into::into)
    });
    &ROOT
}

/// The folder that `scripts/test` fills: `CLSCOPE_TEST_TOOLS`, or `.test-tools` in the checkout.
pub fn tools() -> PathBuf {
    repository().join(env::var_os("CLSCOPE_TEST_TOOLS").unwrap_or(".test-tools".into()))
}

/// Something that `scripts/test` installs. Its absence fails the test rather than skipping it.
pub(crate) fn installed(path: impl AsRef<Path>) -> PathBuf {
    let path = tools().join(path);
    assert!(path.exists(), "{} is missing: run scripts/test, which installs it", path.display());
    path
}

/// A folder that outlives the test run, for what is slow to make.
pub(crate) fn cache(name: impl AsRef<Path>) -> PathBuf {
    let path = tools().join("cache").join(name);
    fs::create_dir_all(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    path
}

/// The Python that has the packages of `tests/requirements.txt`, or `CLSCOPE_TEST_PYTHON`.
pub fn python() -> PathBuf {
    env::var_os("CLSCOPE_TEST_PYTHON").map_or_else(|| installed("python/bin/python"), Into::into)
}

/// Makes [`clscope`] return a prebuilt binary, for machines without cargo.
pub fn use_clscope(path: &Path) -> std::io::Result<()> {
    let path = fs::canonicalize(path)?;
    assert_eq!(CLSCOPE.get_or_init(|| path.clone()), &path, "another binary is already in use");
    Ok(())
}

/// The binary under test: `CLSCOPE_TEST_BINARY`, or one built from the checkout.
pub fn clscope() -> &'static Path {
    CLSCOPE.get_or_init(|| match env::var_os("CLSCOPE_TEST_BINARY") {
        Some(path) => repository().join(path),
        None => cargo_build(&["--package", "clscope", "--bin", "clscope"]),
    })
}

/// Builds a binary or an example of another package, which cargo does only for that one's own tests.
pub fn cargo_build(target: &[&str]) -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(repository()).arg("build").args(target);
    cargo.arg("--message-format=json-render-diagnostics");
    if !cfg!(debug_assertions) {
        cargo.arg("--release");
    }
    // Build scripts that watch these would run again after every build from a shell.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&name);
        }
    }
    let output = cargo.output().expect("cargo starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok())
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .expect("cargo names the binary that it built")
}
