//! The read-only and sealed sandboxes of Linux. Landlock guards files, and seccomp what Landlock does not see.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use emendo_locale::tr;
use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    RulesetError, RulesetStatus, Scope, path_beneath_rules,
};
use seccompiler::BpfProgram;

use super::{Listening, seccomp, unenforceable};

/// What programs need of the system: libraries, settings, fonts and languages.
const SYSTEM: &str = "/usr /bin /lib /lib64 /etc /opt /nix/store /gnu/store /proc /sys /dev/urandom /dev/random \
    /var/cache/fontconfig /var/lib/libreoffice /var/spool/libreoffice /var/lib/ghostscript /mnt/c/Windows/Fonts";

pub fn restrict(command: &mut Command, temporary: &Path, terminal: Option<&Path>) -> io::Result<()> {
    let devices = [Path::new("/dev/tty")].into_iter().chain(terminal);
    apply(command, ruleset(AccessFs::from_write, temporary, devices), seccomp::read_only()?)
}

pub fn sealed(program: &Path, readable: &[PathBuf], scratch: &Path, listening: Listening) -> io::Result<Command> {
    let readable = SYSTEM.split(' ').map(Path::new).chain(readable.iter().map(PathBuf::as_path));
    let rules = ruleset(AccessFs::from_all, scratch, [])
        .and_then(|rules| rules.add_rules(path_beneath_rules(readable, AccessFs::from_read(ABI::V6))));
    let mut command = Command::new(program);
    apply(&mut command, rules, seccomp::sealed(listening)?).map(|()| command)
}

fn apply(
    command: &mut Command,
    ruleset: Result<RulesetCreated, RulesetError>,
    filter: &'static BpfProgram,
) -> io::Result<()> {
    let mut ruleset = Some(ruleset.map_err(|error| {
        unenforceable(tr!("Landlock is not available ({error}). It takes Linux 5.13 or later, with `landlock` in the kernel's `lsm=` list", "Landlock 不可用（{error}）。它需要 Linux 5.13 或更高版本，且内核的 `lsm=` 列表中含有 `landlock`"
        ))
    })?);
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

/// Refuses the `governed` kinds of access, but for `temporary` and the devices.
fn ruleset<'a>(
    governed: fn(ABI) -> BitFlags<AccessFs>,
    temporary: &Path,
    devices: impl IntoIterator<Item = &'a Path>,
) -> Result<RulesetCreated, RulesetError> {
    let access = governed(ABI::V6);
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(governed(ABI::V1))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(access)?
        .scope(Scope::from_all(ABI::V6))?
        .create()?
        .add_rules(path_beneath_rules(devices.into_iter().chain([Path::new("/dev/null")]), access))?
        .add_rules(path_beneath_rules([temporary], access & !(AccessFs::MakeChar | AccessFs::MakeBlock)))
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
