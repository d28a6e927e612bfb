//! Work that bad input could crash or bloat, done by a second copy of Emendo that has limits and may die.

use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, process, thread};

use emendo_locale::{Language, os_error, tr};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Ending;
use crate::finish::finish_with;

const FLAG: &str = "--worker";
const MAX_MEMORY_BYTES: usize = 2 << 30;
const STACK_BYTES: usize = 16 << 20;
const REFUSED: i32 = 3;

/// The test programs of crates cannot be workers, and do the work themselves.
static CAN_BE_WORKER: AtomicBool = AtomicBool::new(false);

/// A request that a worker can answer. Errors are worded for the user.
pub trait Work: Serialize + DeserializeOwned + Send + 'static {
    const NAME: &str;

    /// `scratch` is an empty folder, which is removed however the work ends.
    fn perform(self, scratch: &Path) -> Result<String, String>;
}

#[derive(Debug)]
pub enum Failure {
    Refused(String),
    TimedOut,
    /// It panicked, or ran out of memory or stack.
    Crashed,
}

/// Dropping the future ends the worker, and all that it started.
pub async fn isolated<W: Work>(work: W, limit: Duration) -> Result<String, Failure> {
    let cannot = |error| Failure::Refused(tr!("Cannot start a worker: {}", "无法启动工作进程：{}", os_error(&error)));
    let scratch = tempfile::Builder::new().prefix("emendo-").tempdir().map_err(cannot)?;
    if !CAN_BE_WORKER.load(Ordering::Relaxed) {
        let done = tokio::task::spawn_blocking(move || work.perform(scratch.path())).await;
        return done.map_err(|_| Failure::Crashed)?.map_err(Failure::Refused);
    }
    // This path holds even after an update has replaced the file.
    let own = if cfg!(target_os = "linux") { Ok(PathBuf::from("/proc/self/exe")) } else { env::current_exe() };
    let mut command = Command::new(own.map_err(cannot)?);
    command.args([FLAG, W::NAME, &tr!("en", "zh")]).current_dir(scratch.path());
    // The worker does not know the workspace, whose programs it must not run.
    command.env("PATH", crate::programs::trusted_path());
    for (name, _) in env::vars_os().filter(|(name, _)| name.as_encoded_bytes().ends_with(b"_KEY")) {
        command.env_remove(name);
    }
    // Not as an argument, which other users can see: it may hold a password.
    let request = serde_json::to_string(&work).map_err(|error| cannot(error.into()))? + "\n";
    let finished = finish_with(command, request.as_bytes(), limit).await.map_err(Failure::Refused)?;
    match (finished.ending, String::from_utf8(finished.output)) {
        (Ending::Exited(0), Ok(answer)) => Ok(answer),
        (Ending::Exited(REFUSED), Ok(why)) => Err(Failure::Refused(why)),
        (Ending::TimedOut, _) => Err(Failure::TimedOut),
        _ => Err(Failure::Crashed),
    }
}

/// If this process was started for such work, does it and exits. `main` calls it first, for each kind of work.
pub fn work_if_asked<W: Work>() {
    CAN_BE_WORKER.store(true, Ordering::Relaxed);
    let arguments: Vec<_> = env::args_os().skip(1).take(3).collect();
    let [flag, name, language] = &arguments[..] else { return };
    if flag != FLAG || name != W::NAME {
        return;
    }
    emendo_locale::follow_setting(language.to_str().map(Language::of_tag));
    limit_memory();
    let status = answer::<W>().unwrap_or(1);
    process::exit(status);
}

fn answer<W: Work>() -> io::Result<i32> {
    let mut request = String::new();
    io::stdin().lock().read_line(&mut request)?;
    let (work, scratch): (W, _) = (serde_json::from_str(&request)?, env::current_dir()?);
    thread::spawn(end_with_parent);
    let working = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || work.perform(&scratch))?;
    let (status, text) = match working.join().map_err(|_| io::ErrorKind::Other)? {
        Ok(answer) => (0, answer),
        Err(why) => (REFUSED, why),
    };
    io::stdout().write_all(text.as_bytes())?;
    io::stdout().flush().map(|()| status)
}

/// The input closes when Emendo ends, also by a kill.
fn end_with_parent() {
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    // SAFETY: neither takes pointers. Only a group that this process leads is signalled.
    #[cfg(unix)]
    unsafe {
        libc::killpg(libc::getpid(), libc::SIGKILL)
    };
    process::exit(1);
}

/// The programs that it starts inherit the limit.
#[cfg(unix)]
fn limit_memory() {
    for (resource, most) in [(libc::RLIMIT_DATA, MAX_MEMORY_BYTES as libc::rlim_t), (libc::RLIMIT_CORE, 0)] {
        // SAFETY: the pointer is to a whole `rlimit`. It fails where a lower limit holds already.
        unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) };
    }
}

#[cfg(windows)]
fn limit_memory() {
    use windows_sys::Win32::System::JobObjects::{
        AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_PROCESS_MEMORY,
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
    };
    use windows_sys::Win32::System::Threading::GetCurrentProcess;

    // SAFETY: zeroes are valid limits, the size is theirs, and a null handle only makes the calls fail.
    unsafe {
        let mut limits: JOBOBJECT_EXTENDED_LIMIT_INFORMATION = std::mem::zeroed();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_PROCESS_MEMORY;
        limits.ProcessMemoryLimit = MAX_MEMORY_BYTES;
        let (job, size) = (CreateJobObjectW(std::ptr::null(), std::ptr::null()), size_of_val(&limits) as u32);
        SetInformationJobObject(job, JobObjectExtendedLimitInformation, (&raw const limits).cast(), size);
        AssignProcessToJobObject(job, GetCurrentProcess());
    }
}
