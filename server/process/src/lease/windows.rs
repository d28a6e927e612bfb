//! A lease is a handle to a named job, which kills its processes when its last handle closes.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::process::Stdio;
use std::{io, ptr};

use tokio::process::{Child, Command};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

pub struct Lease {
    job: OwnedHandle,
}

impl Lease {
    /// Opens the folder's job, which is new and empty if no server runs.
    pub fn join(folder: &Path) -> io::Result<Lease> {
        let mut hasher = DefaultHasher::new();
        folder.canonicalize()?.hash(&mut hasher);
        let name: Vec<u16> = format!("Local\\emendo-{:x}\0", hasher.finish()).encode_utf16().collect();
        // SAFETY: the name ends with a zero and outlives the call.
        let job = unsafe { CreateJobObjectW(ptr::null(), name.as_ptr()) };
        check(!job.is_null())?;
        // SAFETY: the handle is open, and nothing else owns it.
        Ok(Lease { job: unsafe { OwnedHandle::from_raw_handle(job) } })
    }

    pub fn spawn(folder: &Path, program: &Path, configure: impl FnOnce(&mut Command)) -> io::Result<(Lease, Child)> {
        let lease = Lease::join(folder)?;
        let job = lease.job.as_raw_handle();
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (data, size) = (ptr::from_ref(&limits).cast(), size_of_val(&limits) as u32);
        // SAFETY: `data` points to `size` bytes of the type that the class names.
        check(unsafe { SetInformationJobObject(job, JobObjectExtendedLimitInformation, data, size) } != 0)?;

        let mut command = Command::new(program);
        configure(&mut command);
        let mut child =
            command.stdin(Stdio::null()).creation_flags(CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP).spawn()?;
        let process = child.raw_handle().ok_or(io::ErrorKind::NotFound)?;
        // SAFETY: both handles are open.
        if let Err(error) = check(unsafe { AssignProcessToJobObject(job, process) } != 0) {
            child.start_kill()?;
            return Err(error);
        }
        Ok((lease, child))
    }
}

fn check(succeeded: bool) -> io::Result<()> {
    if succeeded { Ok(()) } else { Err(io::Error::last_os_error()) }
}
