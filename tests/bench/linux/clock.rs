//! What a process has spent.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: Duration,
    pub cpu: Duration,
}

impl Cost {
    /// The CPU time is the server's until it rests, or else that of the programs that `work` runs to their end.
    pub fn of<T>(server: Option<u32>, work: impl FnOnce() -> T) -> (T, Self) {
        let spent = || server.inspect(|&id| wait_for_rest(id)).map_or_else(cpu_of_children, cpu_with_children);
        let (before, began) = (spent(), Instant::now());
        let (outcome, wall) = (work(), began.elapsed());
        (outcome, Self { wall, cpu: spent() - before })
    }

    pub fn least(self, other: Self) -> Self {
        Self { wall: self.wall.min(other.wall), cpu: self.cpu.min(other.cpu) }
    }
}

pub fn cpu(process: u32) -> Duration {
    // SAFETY: both calls only fill in plain data.
    let time = unsafe {
        let (mut clock, mut time) = (0, std::mem::zeroed());
        assert_eq!(libc::clock_getcpuclockid(process as _, &mut clock), 0);
        assert_eq!(libc::clock_gettime(clock, &mut time), 0);
        time
    };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// How often each thread has gone to sleep, and so been woken.
pub fn sleeps(process: u32) -> impl Iterator<Item = (PathBuf, u64)> {
    threads(process).filter_map(|thread| {
        let status = fs::read_to_string(thread.join("status")).ok()?;
        let count = status.lines().find_map(|line| line.strip_prefix("voluntary_ctxt_switches:"))?;
        Some((thread, count.trim().parse().ok()?))
    })
}

/// Linux counts the children that have ended in hundredths of a second.
fn cpu_with_children(process: u32) -> Duration {
    let ticks = status_fields(format!("/proc/{process}").into()).into_iter().skip(13).take(2);
    cpu(process) + Duration::from_millis(ticks.map(|ticks| 10 * ticks.parse::<u64>().unwrap()).sum())
}

fn cpu_of_children() -> Duration {
    // SAFETY: the call only fills in plain data.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        assert_eq!(libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), 0);
        usage
    };
    let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    duration(usage.ru_utime) + duration(usage.ru_stime)
}

fn wait_for_rest(process: u32) {
    let works = |thread| status_fields(thread).first().is_some_and(|state| state == "R" || state == "D");
    while threads(process).any(works) {
        std::thread::sleep(Duration::from_micros(300));
    }
}

fn threads(process: u32) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(format!("/proc/{process}/task")).unwrap().flatten().map(|thread| thread.path())
}

/// Those of `stat` after the name. A thread that has ended has none.
fn status_fields(folder: PathBuf) -> Vec<String> {
    let stat = fs::read_to_string(folder.join("stat")).unwrap_or_default();
    stat.rsplit(')').next().unwrap().split_whitespace().map(String::from).collect()
}
