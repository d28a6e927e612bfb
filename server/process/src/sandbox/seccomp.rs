//! The system calls that a sandboxed command is refused on Linux.

use std::collections::BTreeMap;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::{LazyLock, OnceLock};
use std::{env, io};

use emendo_locale::tr;
use libc::{c_int, c_long};
use seccompiler::SeccompCmpOp::{self, Eq, Gt, Lt, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
    sock_filter,
};

use super::{Listening, unenforceable};

/// These have the same number on every architecture.
const FCHMODAT2: c_long = 452;
const LAST_REVIEWED: u32 = 462;

/// io_uring would get around this filter, and the kernel's keyrings hold secrets.
const ALWAYS: &[c_long] = &[
    libc::SYS_io_uring_setup,
    libc::SYS_io_uring_enter,
    libc::SYS_io_uring_register,
    libc::SYS_keyctl,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_bpf,
];

const METADATA: &[c_long] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    FCHMODAT2,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    libc::SYS_truncate,
];

#[cfg(target_arch = "x86_64")]
const OLD_METADATA: &[c_long] =
    &[libc::SYS_chmod, libc::SYS_chown, libc::SYS_lchown, libc::SYS_utime, libc::SYS_utimes, libc::SYS_futimesat];
#[cfg(not(target_arch = "x86_64"))]
const OLD_METADATA: &[c_long] = &[];

/// Calls that open a file, each with the place of its flags.
const OPENS: &[(c_long, u8)] = &[
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, 1),
    (libc::SYS_openat, 2),
];

const OTHER_PROCESSES: &[c_long] = &[
    libc::SYS_connect,
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_pidfd_getfd,
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgget,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_semget,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_semctl,
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
];

/// An argument's place, and how it is compared with a value.
type Condition = (u8, SeccompCmpOp, u64);
/// A call is refused if all the conditions of one of its entries hold.
type Refusals = Vec<(c_long, Vec<Condition>)>;
type Compiled = LazyLock<Result<BpfProgram, BackendError>>;

pub fn read_only() -> io::Result<&'static BpfProgram> {
    static FILTER: Compiled = LazyLock::new(|| compile([changes(), vec![(libc::SYS_socket, vec![])]].concat()));
    available(&FILTER)
}

/// The only sockets are Unix streams, which cannot connect.
pub fn sealed(listening: Listening) -> io::Result<&'static BpfProgram> {
    static FILTER: Compiled = LazyLock::new(|| {
        let kinds = [libc::SOCK_DGRAM, libc::SOCK_RAW].map(|kind| masked(1, 0xf, kind));
        let sockets = kinds.into_iter().chain([(0, Ne, libc::AF_UNIX as u64)]).map(|it| (libc::SYS_socket, vec![it]));
        compile(changes().into_iter().chain(sockets).collect())
    });
    static FEIGNING: OnceLock<BpfProgram> = OnceLock::new();
    let filter = available(&FILTER)?;
    let feigned = [libc::SYS_bind, libc::SYS_listen].map(|call| (libc::BPF_JEQ, call as u32));
    Ok(match listening {
        Listening::Feigned => FEIGNING.get_or_init(|| [answer(feigned, 0), filter.clone()].concat()),
        Listening::InScratch => filter,
    })
}

/// Ways to change a file that Landlock does not see, and to reach other processes.
fn changes() -> Refusals {
    let calls = [METADATA, OLD_METADATA, OTHER_PROCESSES].concat();
    let mut refusals: Refusals = calls.into_iter().map(|call| (call, vec![])).collect();
    // Before Linux 6.2, Landlock lets a file be emptied by opening it without write access.
    for &(call, flags) in OPENS {
        for access in [libc::O_RDONLY, 3] {
            refusals.push((call, vec![masked(flags, 3 | libc::O_TRUNC, access | libc::O_TRUNC)]));
        }
    }
    // Only the requests of terminals pass. Others can change a file that is open for reading.
    let newer = [0x802c_542a, 0x402c_542b, 0x402c_542c, 0x402c_542d].map(|termios2| (1, Ne, termios2));
    refusals.push((libc::SYS_ioctl, vec![(1, Lt, 0x5400)]));
    refusals.push((libc::SYS_ioctl, [&[(1, Gt, 0x54ff)], &newer[..]].concat()));
    refusals.push((libc::SYS_prlimit64, vec![(0, Ne, 0)]));
    refusals
}

/// A network namespace confines these three families. Unix sockets, such as Docker's, lead out of it.
pub fn workspace() -> io::Result<&'static BpfProgram> {
    static FILTER: Compiled = LazyLock::new(|| only_sockets(&[libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK]));
    available(&FILTER)
}

/// For a command that has a network namespace, and may use this machine's services.
pub fn own_network() -> io::Result<&'static BpfProgram> {
    static FILTER: Compiled =
        LazyLock::new(|| only_sockets(&[libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK, libc::AF_UNIX]));
    available(&FILTER)
}

/// Leaves a command no way to open a socket that could lead off the machine.
pub fn cut_off(mut command: Command) -> io::Result<Command> {
    static FILTER: Compiled = LazyLock::new(|| only_sockets(&[libc::AF_UNIX, libc::AF_NETLINK]));
    let filter = available(&FILTER)?;
    let restrict =
        move || seccompiler::apply_filter(filter).map_err(|_| io::Error::from_raw_os_error(libc::EOPNOTSUPP));
    // SAFETY: the closure makes system calls, and neither allocates nor takes a lock.
    unsafe { command.pre_exec(restrict) };
    Ok(command)
}

fn only_sockets(families: &[c_int]) -> Result<BpfProgram, BackendError> {
    compile(vec![(libc::SYS_socket, families.iter().map(|&family| (0, Ne, family as u64)).collect())])
}

fn available(filter: &'static Compiled) -> io::Result<&'static BpfProgram> {
    filter
        .as_ref()
        .map_err(|error| unenforceable(tr!("seccomp cannot be used here: {error}", "此处无法使用 seccomp：{error}")))
}

fn masked(argument: u8, mask: c_int, value: c_int) -> Condition {
    (argument, MaskedEq(mask as u64), value as u64)
}

fn compile(mut refusals: Refusals) -> Result<BpfProgram, BackendError> {
    refusals.extend(ALWAYS.iter().map(|&call| (call, vec![])));
    // A pair of stream sockets is only a pipe, but a datagram socket can send to any address.
    refusals.push((libc::SYS_socketpair, vec![(0, Ne, libc::AF_UNIX as u64)]));
    refusals.extend([libc::SOCK_DGRAM, libc::SOCK_RAW].map(|kind| (libc::SYS_socketpair, vec![masked(1, 0xf, kind)])));
    // TIOCSTI and TIOCLINUX type into a terminal.
    refusals.extend([0x5412, 0x541c].map(|request| (libc::SYS_ioctl, vec![(1, Eq, request)])));

    let mut rules: BTreeMap<i64, Vec<SeccompRule>> = BTreeMap::new();
    for (call, conditions) in refusals {
        let rules = rules.entry(call as _).or_default();
        if !conditions.is_empty() {
            let condition = |(place, test, value)| SeccompCondition::new(place, SeccompCmpArgLen::Dword, test, value);
            rules.push(SeccompRule::new(conditions.into_iter().map(condition).collect::<Result<_, _>>()?)?);
        }
    }
    let refuse = SeccompAction::Errno(libc::EPERM as u32);
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refuse, env::consts::ARCH.try_into()?)?;
    Ok([unknown_calls(), filter.try_into()?].concat())
}

/// Answers as an older kernel would to `openat2`, whose flags a filter cannot see, and to all calls that are newer
/// than these lists. Their x32 aliases have high numbers too.
fn unknown_calls() -> BpfProgram {
    answer([(libc::BPF_JGT, LAST_REVIEWED), (libc::BPF_JEQ, libc::SYS_openat2 as u32)], libc::ENOSYS)
}

/// Answers with `error`, and does not make the call, if its number passes either comparison.
fn answer([first, second]: [(u32, u32); 2], error: c_int) -> BpfProgram {
    let step = |code: u32, k, jt, jf| sock_filter { code: code as u16, jt, jf, k };
    vec![
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0, 0),
        step(libc::BPF_JMP | first.0 | libc::BPF_K, first.1, 1, 0),
        step(libc::BPF_JMP | second.0 | libc::BPF_K, second.1, 0, 1),
        step(libc::BPF_RET | libc::BPF_K, libc::SECCOMP_RET_ERRNO | error as u32, 0, 0),
    ]
}
