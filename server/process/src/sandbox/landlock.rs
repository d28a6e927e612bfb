//! The read-only sandbox of Linux. Landlock stops writes to files, and seccomp what Landlock does not see.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use emendo_locale::tr;
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    RulesetError, RulesetStatus, Scope, path_beneath_rules,
};

use super::{seccomp, unenforceable};

pub fn restrict(command: &mut Command, temporary: &Path, terminal: Option<&Path>) -> io::Result<()> {
    let mut ruleset = Some(ruleset(temporary, terminal).map_err(|error| {
        unenforceable(tr!("Landlock is not available ({error}). It takes Linux 5.13 or later, with `landlock` in the kernel's `lsm=` list", "Landlock 不可用（{error}）。它需要 Linux 5.13 或更高版本，且内核的 `lsm=` 列表中含有 `landlock`"
        ))
    })?);
    let filter = seccomp::read_only()?;
    let restrict = move || {
        drop_capabilities()?;
        let status = ruleset.take().and_then(|ruleset| ruleset.restrict_self().ok());
        let enforced = status.is_some_and(|status| status.ruleset != RulesetStatus::NotEnforced && status.no_new_privs);
        if enforced && seccompiler::apply_filter(filter).is_ok() {
            Ok(())
        } else {
            Err(io::Error::from_raw_os_error(libc::EOPNOTSUPP))
        }
    };
    // SAFETY: the closure makes system calls, and neither allocates nor takes a lock.
    unsafe { command.pre_exec(restrict) };
    Ok(())
}

fn ruleset(temporary: &Path, terminal: Option<&Path>) -> Result<RulesetCreated, RulesetError> {
    let writes = AccessFs::from_write(ABI::V6);
    let devices = [Path::new("/dev/null"), Path::new("/dev/tty")].into_iter().chain(terminal);
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(ABI::V1))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(writes)?
        .scope(Scope::from_all(ABI::V6))?
        .create()?
        .add_rules(path_beneath_rules(devices, writes))?
        .add_rules(path_beneath_rules([temporary], writes & !(AccessFs::MakeChar | AccessFs::MakeBlock)))
}

/// Root keeps only its access to other users' files. With `no_new_privs`, starting a program brings nothing back.
fn drop_capabilities() -> io::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    const DAC_OVERRIDE_AND_READ_SEARCH: u32 = 0b110;
    let mut header = [VERSION_3, 0];
    // The effective, permitted and inheritable sets of the first 32 capabilities, and of the rest.
    let mut sets = [[0u32; 3]; 2];
    // SAFETY: both arrays have the layout that this version of the calls takes.
    let failed = unsafe {
        libc::syscall(libc::SYS_capget, header.as_mut_ptr(), sets.as_mut_ptr()) != 0 || {
            sets = [sets[0].map(|set| set & DAC_OVERRIDE_AND_READ_SEARCH), [0; 3]];
            libc::syscall(libc::SYS_capset, header.as_mut_ptr(), sets.as_ptr()) != 0
        }
    };
    if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
}
