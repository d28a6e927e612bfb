//! What a command's output says about why it stands still or failed. All phrases are in lower case.

use crate::Confinement;

const SECRETS: [&str; 8] =
    ["password", "passphrase", "pass phrase", "passcode", "pin", "verification code", "密码", "口令"];
const LONGEST_PROMPT: usize = 300;
/// A program that gives up says why in its last lines.
const LAST_LINES: usize = 6;

/// Each entry lists the parts that one line must hold.
const COULD_NOT_ASK: [&[&str]; 19] = [
    &["sudo", "a password is required"],
    &["sudo", "terminal is required"],
    &["sudo", "no tty present"],
    &["sudo", "authentication is required"],
    &["sudo", "需要密码"],
    &["sudo", "终端", "密码"],
    &["su:", "must be run from a terminal"],
    &["password: su:"],
    &["fatal:", "could not read username"],
    &["fatal:", "could not read password"],
    &["permission denied (", "password"],
    &["permission denied (", "keyboard-interactive"],
    &["read_passphrase", "/dev/tty"],
    &["incorrect passphrase supplied"],
    &["gpg:", "ioctl"],
    &["gpg:", "/dev/tty"],
    &["gpg:", "pinentry"],
    &["fe_sendauth: no password supplied"],
    &["getpass.py", "in _raw_input"],
];

const DENIALS: [&str; 30] = [
    "permission denied",
    "operation not permitted",
    "read-only file system",
    "device or resource busy",
    "access to the path",
    "readonly database",
    "eacces",
    "eperm",
    "erofs",
    "network is unreachable",
    "connection refused",
    "failed to connect",
    "couldn't connect",
    "could not connect",
    "cannot connect",
    "could not resolve",
    "couldn't resolve",
    "failure in name resolution",
    "temporary failure resolving",
    "nodename nor servname",
    "getaddrinfo",
    "econnrefused",
    "enetunreach",
    "权限不够",
    "不允许的操作",
    "只读文件系统",
    "设备或资源忙",
    "网络不可达",
    "拒绝连接",
    "域名解析",
];

/// An empty folder stands in for a protected file that does not exist.
const FOLDER_IN_THE_WAY: [&str; 3] = ["is a directory", "eisdir", "是一个目录"];

/// Whether the last line is unfinished and asks for a secret.
pub fn ends_in_password_prompt(text: &str) -> bool {
    text.rsplit(['\n', '\r']).next().is_some_and(is_password_prompt)
}

/// Whether a command that failed did so for want of a password.
pub fn lacked_password(text: &str) -> bool {
    let tells = |line: &str| {
        let line = line.to_lowercase();
        COULD_NOT_ASK.iter().any(|parts| parts.iter().all(|part| line.contains(part)))
    };
    let text = text.trim_end();
    ends_in_password_prompt(text) || text.lines().rev().take(LAST_LINES).any(tells)
}

/// Whether a command that failed was refused a file or the network.
pub fn shows_denial(text: &str, confinement: &Confinement) -> bool {
    let protected = match confinement {
        Confinement::None => return false,
        Confinement::Offline | Confinement::ReadOnly => &[][..],
        Confinement::Workspace { protected, .. } => protected,
    };
    let text = text.to_lowercase();
    let names: Vec<_> = protected.iter().filter_map(|path| Some(path.file_name()?.to_str()?.to_lowercase())).collect();
    let met_placeholder = |line: &str| {
        FOLDER_IN_THE_WAY.iter().any(|phrase| line.contains(phrase)) && names.iter().any(|name| line.contains(name))
    };
    // `eperm` is also in `filepermissions`.
    let starts_word = |at| !text[..at].ends_with(|before: char| before.is_ascii_alphabetic());
    DENIALS.iter().any(|denial| text.match_indices(denial).any(|(at, _)| starts_word(at)))
        || text.lines().any(met_placeholder)
}

fn is_password_prompt(line: &str) -> bool {
    let Some(prompt) = line.trim().strip_suffix([':', '：']).filter(|prompt| prompt.len() < LONGEST_PROMPT) else {
        return false;
    };
    let prompt = prompt.to_lowercase();
    // Such as "Hashing password: ", before a long computation.
    let first = prompt.split(' ').next().unwrap_or_default();
    let is_verb = first.ends_with("ing") && first != "existing" && first.chars().all(char::is_alphabetic);
    if is_verb || first == "test" || first.starts_with("正在") {
        return false;
    }
    let asks_for = |(at, secret): (usize, &str)| {
        let after = prompt[at + secret.len()..].trim();
        !prompt[..at].ends_with(|before: char| before.is_ascii_alphanumeric() && secret.is_ascii() || before == '_')
            && (matches!(after, "" | "again") || ["for ", "(", "（", "["].iter().any(|next| after.starts_with(next)))
    };
    prompt.starts_with("username for '") || SECRETS.iter().any(|secret| prompt.match_indices(secret).any(asks_for))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prompts_are_told_from_talk_about_passwords() {
        for prompt in [
            "Password:",
            "done\n[sudo] password for li: ",
            "[sudo] li 的密码：",
            "li@example.org's password: ",
            "test@example.org's password: ",
            "Enter passphrase for key '/home/li/.ssh/id_ed25519': ",
            "Enter passphrase (empty for no passphrase): ",
            "Enter same passphrase again: ",
            "Enter PEM pass phrase:",
            "Username for 'https://example.org': ",
            "Enter PIN for authenticator: ",
            "请输入root密码: ",
            "用户 li 的口令：",
        ] {
            assert!(ends_in_password_prompt(prompt), "{prompt}");
        }
        for other in [
            "Password:\n",
            "password: hunter2",
            "Hashing password: ",
            "test_password: ",
            "Password strength: ",
            "Time to spin: ",
            "正在校验密码：",
            "",
        ] {
            assert!(!ends_in_password_prompt(other), "{other}");
        }
    }

    #[test]
    fn giving_up_on_a_password_is_told_from_other_failures() {
        for text in [
            "sudo: a password is required\n",
            "sudo: 需要密码\n",
            "fatal: could not read Username for 'https://example.org': terminal prompts disabled\n",
            "li@example.org: Permission denied (publickey,password).\r\nfatal: Could not read from remote\n",
            "gpg: signing failed: Inappropriate ioctl for device\nfatal: failed to write commit object\n",
            "gpg: 签名时失败： 对设备不适当的 ioctl 操作\n",
            "Enter password: \n",
        ] {
            assert!(lacked_password(text), "{text}");
        }
        let long_ago = format!("sudo: a password is required\n{}", "ok\n".repeat(20));
        for text in ["git@example.org: Permission denied (publickey).\n", "error: a password is required\n", &long_ago]
        {
            assert!(!lacked_password(text), "{text}");
        }
    }

    #[test]
    fn denials_are_told_from_other_failures() {
        assert!(!shows_denial("a: Permission denied", &Confinement::None));
        let shows_denial = |text| shows_denial(text, &Confinement::ReadOnly);
        assert!(shows_denial("Error: EROFS: open 'a'") && shows_denial("touch: 无法创建 'a': 只读文件系统"));
        assert!(!shows_denial("FAILED testFilePermissions") && !shows_denial("cat: a: No such file or directory"));
    }
}
