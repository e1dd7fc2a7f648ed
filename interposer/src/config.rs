//! The settings, read when the library loads: the program may later clear its environment or
//! change its directory.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use clscope_format::host::Rank;
use clscope_format::names::DEFAULT_OUTPUT;
use clscope_format::settings::{self, Settings};
use wildmatch::WildMatch;

use crate::os;

pub struct Config {
    pub settings: Settings,
    /// The output's name, with its `%` fields still in it.
    pub output: PathBuf,
    /// What a relative name starts from.
    pub directory: PathBuf,
    pub rank: Option<Rank>,
    /// The moment from which a delay counts.
    pub epoch_ns: u64,
    under_record: bool,
    /// A variable that could not be read, and why.
    pub complaint: Option<String>,
    kernels: Vec<WildMatch>,
}

impl Config {
    pub fn get() -> &'static Self {
        static CONFIG: OnceLock<Config> = OnceLock::new();
        CONFIG.get_or_init(Self::read)
    }

    fn read() -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let (mut settings, mut complaint) = (Settings::default(), None);
        for name in settings::STORED {
            let value = variable(name).unwrap_or_default();
            if let Err(why) = settings.set(name, &value.to_string_lossy()) {
                complaint = Some(format!("ignoring {name}={value:?}: {why}"));
            }
        }
        let epoch = variable(settings::EPOCH).and_then(|epoch| epoch.to_str()?.parse().ok());
        Self {
            output: variable(settings::OUTPUT).map_or(DEFAULT_OUTPUT.into(), PathBuf::from),
            directory: std::env::current_dir().unwrap_or_default(),
            rank: Rank::from_environment(),
            under_record: epoch.is_some(),
            epoch_ns: epoch.unwrap_or_else(os::clock::raw_ns),
            kernels: settings
                .kernels
                .iter()
                .flat_map(|list| list.split(','))
                .map(WildMatch::new)
                .collect(),
            complaint,
            settings,
        }
    }

    /// Whether a process that writes to `part` starts paused. The user may have changed their mind
    /// since `record` set the variable.
    pub fn starts_paused(&self, part: &Path) -> bool {
        if self.under_record {
            part.with_file_name(settings::PAUSE_FILE).exists()
        } else {
            self.settings.paused
        }
    }

    pub fn selects_kernel(&self, name: &[u8]) -> bool {
        self.kernels.is_empty()
            || self.kernels.iter().any(|pattern| pattern.matches(&String::from_utf8_lossy(name)))
    }
}
