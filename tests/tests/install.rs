//! Each way to install gives a `clscope` that an ordinary user can record with, far from the
//! checkout.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use clscope_tests::{Lab, Run, case, clscope, repository};
use tempfile::TempDir;

const NOBODY: u32 = 65534;

/// A folder that every user can enter, with a home and a place to work for an ordinary one.
struct Machine {
    root: TempDir,
    lab: Lab,
}

impl Machine {
    fn new() -> Self {
        let root = tempfile::Builder::new().prefix("clscope-install-").tempdir().unwrap();
        fs::set_permissions(&root, Permissions::from_mode(0o755)).unwrap();
        let machine = Self { root, lab: Lab::new() };
        machine.shell(
            "mkdir -m 755 vendors && install -m 644 \"$OCL_ICD_VENDORS\"/* vendors/ &&
             mkdir -m 700 home work && mkdir -m 555 locked-home",
        );
        machine.shell(&format!("install {:?} app", case("plain")));
        for folder in ["home", "work", "locked-home"] {
            std::os::unix::fs::chown(machine.path(folder), machine.user(), None).unwrap();
        }
        machine
    }

    /// Root may write anywhere, so it has to become someone else.
    fn user(&self) -> Option<u32> {
        (self.root.path().metadata().unwrap().uid() == 0).then_some(NOBODY)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn shell(&self, line: &str) -> String {
        self.lab.shell(line).env("CHECKOUT", repository()).current_dir(&self.root).succeed().stdout
    }

    fn as_user(&self, prefix: &str, home: &str, args: &[&str]) -> Command {
        let mut command = Command::new(self.path(prefix).join("bin/clscope"));
        command.args(args).current_dir(self.path("work")).env_clear();
        command.env("PATH", "/usr/bin:/bin").env("HOME", self.path(home));
        command.env("TMPDIR", self.path("work")).env("POCL_CACHE_DIR", self.path("work"));
        command.env("OCL_ICD_VENDORS", self.path("vendors/"));
        if let Some(user) = self.user() {
            command.uid(user).gid(user);
        }
        command
    }

    /// Records with either home, and returns the library that was used with each.
    fn assert_records(&self, prefix: &str) -> [PathBuf; 2] {
        ["home", "locked-home"].map(|home| {
            let run = |args: &[&str]| self.as_user(prefix, home, args).succeed();
            let trace = format!("{home}.clscope");
            run(&["record", "-o", &trace, "--", "../app"]);
            let kernel = &run(&["report", "--json", &trace]).json()["kernels"][0];
            assert!(kernel["name"] == "bump" && kernel["timed"] == 100, "{kernel}");
            PathBuf::from(run(&["lib"]).stdout.trim_end())
        })
    }

    fn package(&self) {
        self.shell(&format!("\"$CHECKOUT/scripts/package\" --binary {:?} packages", clscope()));
    }

    fn assert_package_works(&self, prefix: &str) {
        let packaged = self.path(prefix).join("lib/clscope/libclscope.so").canonicalize().unwrap();
        assert_eq!(self.assert_records(prefix), [packaged.clone(), packaged]);

        let in_prefix = |line: &str| self.shell(&format!("set -e; cd {prefix}; {line}"));
        in_prefix("cmp include/clscope.h \"$CHECKOUT/include/clscope.h\"");
        in_prefix("bin/clscope generate header | cmp - include/clscope.h");
        in_prefix("ls share/zsh/*/_clscope share/fish/*/clscope.fish share/doc/clscope/docs/*.md");
        let page = in_prefix("zcat share/man/man1/clscope-export.1.gz");
        assert!(page.contains(".SH EXAMPLES") && page.contains(r"\-\-format"), "{page}");
        let pages = in_prefix("zcat share/man/man1/*");
        assert_eq!(pages.matches(".SH EXAMPLES").count(), pages.matches(".SH NAME").count());
        assert!(pages.contains("CLSCOPE_SAMPLE") && !pages.contains(".SH EXTRA"));
        let completed = in_prefix(
            "set +e; source share/bash-completion/completions/clscope
             COMP_WORDS=(clscope expo) COMP_CWORD=1; _clscope clscope expo clscope; echo $COMPREPLY",
        );
        assert_eq!(completed, "export\n");
    }
}

#[test]
fn from_the_deb() {
    let machine = Machine::new();
    machine.package();
    let depends = machine.shell("dpkg-deb --field packages/*.deb Depends");
    assert!(depends.contains("libc6 (>= "), "{depends}");
    // The empty root has no libc6 of its own, and the machine's is the one that runs.
    machine.shell(
        "mkdir -p system/var/lib/dpkg/{info,updates} && touch system/var/lib/dpkg/status &&
         PATH=$PATH:/usr/sbin:/sbin dpkg --root=$PWD/system --log=$PWD/dpkg.log \
             --force-not-root --force-depends --install packages/*.deb",
    );
    machine.assert_package_works("system/usr");
}

#[test]
fn from_the_tarball() {
    let machine = Machine::new();
    machine.package();
    machine.shell("mkdir -m 755 opt && tar -C opt --strip-components=1 -xpf packages/*.tar.gz");
    machine.assert_package_works("opt");
}

#[test]
fn from_a_git_url_with_the_sources_gone() {
    let machine = Machine::new();
    // Both last between runs, so that the dependencies are compiled once.
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join("install");
    let (home, target) = (kept.join("home"), kept.join("target"));
    fs::create_dir_all(&home).unwrap();
    let usual = std::env::var_os("CARGO_HOME")
        .map_or_else(|| std::env::home_dir().unwrap().join(".cargo"), PathBuf::from);
    for name in ["registry", "config.toml"].into_iter().filter(|name| usual.join(name).exists()) {
        symlink(usual.join(name), home.join(name)).ok();
    }

    machine.shell(
        "set -eo pipefail; umask 022; mkdir source
         (cd \"$CHECKOUT\" && git ls-files -z --cached --others --exclude-standard |
             tar --null --ignore-failed-read -T - -c) | tar -x -C source
         cd source && git init -q && git add -A
         git -c user.name=test -c user.email= -c commit.gpgsign=false commit -qm Snapshot",
    );
    let mut cargo = machine.lab.command(env!("CARGO"));
    cargo.args(["install", "--locked", "--debug", "--git"]);
    cargo.arg(format!("file://{}", machine.path("source").display()));
    cargo.arg("--root").arg(machine.path("cargo")).arg("--target-dir").arg(&target);
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
    // A first build may outlast the harness's patience.
    let output = cargo.env("CARGO_HOME", &home).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    machine.shell(&format!("rm -rf source {home:?}/git {target:?}/debug/{{build,deps}}/*clscope*"));
    assert_eq!(machine.shell("chmod -R a+rX cargo && ls cargo/bin"), "clscope\n");

    let [cached, fallback] = machine.assert_records("cargo");
    assert!(cached.starts_with(machine.path("home")), "{cached:?}");
    assert!(!fallback.starts_with(machine.path("locked-home")), "{fallback:?}");
    for place in [&cached, &fallback].into_iter().flat_map(|path| path.ancestors().take(2)) {
        assert_eq!(place.metadata().unwrap().mode() & 0o022, 0, "others can write to {place:?}");
    }
}
