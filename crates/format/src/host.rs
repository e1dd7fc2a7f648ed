//! What every writer says about the process that it runs in.

use std::hash::{BuildHasher, RandomState};

use crate::key;

/// Open MPI, MPICH and its relatives, PMIx, and Slurm: the rank's variable, and the job's size.
const LAUNCHERS: [(&str, &str); 4] = [
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("PMI_RANK", "PMI_SIZE"),
    ("PMIX_RANK", "SLURM_NTASKS"),
    ("SLURM_PROCID", "SLURM_NTASKS"),
];

/// This process's place in an MPI job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rank {
    pub rank: u64,
    pub of: Option<u64>,
}

impl Rank {
    pub fn from_environment() -> Option<Self> {
        let number = |name| std::env::var(name).ok()?.parse().ok();
        LAUNCHERS
            .iter()
            .find_map(|(rank, size)| Some(Self { rank: number(rank)?, of: number(size) }))
    }
}

/// A number for the `process` field of chunks.
pub fn new_process_id() -> u64 {
    RandomState::new().hash_one((std::process::id(), std::time::SystemTime::now()))
}

/// Reads one of the system's clocks.
#[inline]
pub fn nanoseconds(clock: libc::clockid_t) -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

fn line(path: &str) -> Option<Vec<u8>> {
    std::fs::read(path).ok().map(|text| text.trim_ascii().to_vec())
}

pub fn host_name() -> Vec<u8> {
    line("/proc/sys/kernel/hostname").unwrap_or_default()
}

/// Field `number` of `/proc/PID/stat`, as proc(5) counts them.
pub fn process_status(process: &str, number: usize) -> Option<u64> {
    let text = std::fs::read(format!("/proc/{process}/stat")).ok()?;
    let after_name = text.rsplit(|byte| *byte == b')').next()?;
    String::from_utf8_lossy(after_name).split_whitespace().nth(number.checked_sub(3)?)?.parse().ok()
}

/// When the kernel started a process. With its id, that tells it from all others of one boot.
pub fn start_time(process: &str) -> Option<u64> {
    process_status(process, 22)
}

/// The model name of the host's processor.
pub fn processor() -> Option<Vec<u8>> {
    use std::io::BufRead;
    // The kernel describes each core as it is read, so this stops within the first.
    let file = std::io::BufReader::with_capacity(512, std::fs::File::open("/proc/cpuinfo").ok()?);
    let model =
        file.lines().map_while(Result::ok).take(16).find(|line| line.starts_with("model name"))?;
    Some(model.split_once(':')?.1.trim().into())
}

/// The facts of this process and its machine.
pub fn facts(rank: Option<Rank>) -> impl Iterator<Item = (u32, Vec<u8>)> {
    let number = |value: Option<u64>| value.map(|value| value.to_le_bytes().to_vec());
    let all = [
        (key::PID, number(Some(std::process::id().into()))),
        (key::PARENT_PID, number(Some(std::os::unix::process::parent_id().into()))),
        (key::STARTED, number(start_time("self"))),
        (key::HOST, Some(host_name())),
        (key::BOOT_ID, line("/proc/sys/kernel/random/boot_id")),
        (key::PROCESSOR, processor()),
        (key::RANK, number(rank.map(|rank| rank.rank))),
        (key::RANKS, number(rank.and_then(|rank| rank.of))),
        (key::WRITER, Some(env!("CARGO_PKG_VERSION").into())),
    ];
    all.into_iter().filter_map(|(key, value)| Some((key, value?)))
}
