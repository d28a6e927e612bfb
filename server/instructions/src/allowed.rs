//! A skill's `allowed-tools`: what it would like to use unasked. Only the user can grant that.

use emendo_locale::is_invisible;

const MAX_ALLOWED: usize = 40;
/// These work unasked in the workspace, and no skill takes them further.
const FREE: [&str; 11] =
    ["read", "write", "edit", "multiedit", "grep", "glob", "ls", "search", "todowrite", "task", "skill"];

#[derive(Debug, Clone, PartialEq)]
pub enum Allowed {
    /// A command pattern.
    Command(String),
    Host(String),
    /// A tool of an MCP server or a plugin.
    Tool(String),
}

/// Also returns the entries that stand for none of those, such as a bare `Bash`.
pub(crate) fn read(text: &str) -> (Vec<Allowed>, Vec<&str>) {
    let mut depth = 0_usize;
    let parts_entries = |c: char| {
        depth = (depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
        depth == 0 && (c.is_whitespace() || ",，、".contains(c))
    };
    let (mut allowed, mut unused) = (Vec::new(), Vec::new());
    for entry in text.split(parts_entries).filter(|entry| !entry.is_empty()) {
        match Allowed::of(entry) {
            Some(found) if allowed.len() < MAX_ALLOWED => allowed.push(found),
            _ if FREE.iter().any(|free| free.eq_ignore_ascii_case(entry)) => {}
            _ => unused.push(entry),
        }
    }
    (allowed, unused)
}

impl Allowed {
    fn of(entry: &str) -> Option<Allowed> {
        // What the user approves must be all that they see.
        if entry.contains(|c: char| c.is_control() || is_invisible(c) || c == '`') {
            return None;
        }
        let Some((tool, scope)) = entry.strip_suffix(')').and_then(|entry| entry.split_once('(')) else {
            let name = entry.strip_prefix("mcp__").or(entry.strip_prefix("plugin__"))?;
            return (name.contains("__") && !name.contains('*')).then(|| Allowed::Tool(entry.into()));
        };
        match &*tool.to_lowercase() {
            "bash" | "shell" | "powershell" => {
                let wide = scope.trim().strip_suffix(":*").or(scope.trim().strip_suffix(" *"));
                let words =
                    Some(wide.unwrap_or(scope).trim()).filter(|words| !words.is_empty() && !words.contains('*'))?;
                Some(Allowed::Command(if wide.is_some() { format!("{words} *") } else { words.into() }))
            }
            "webfetch" | "fetch" => {
                let host = scope.strip_prefix("domain:").filter(|host| !host.contains('*'))?;
                Some(Allowed::Host(host.trim().to_lowercase()))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Allowed::*;
    use super::*;

    #[test]
    fn each_assistants_spelling_is_read_and_nothing_stands_for_everything() {
        let (allowed, unused) = read(
            "Bash(git add:*) bash(npm test)，shell(jq *), Read WebFetch(domain:Docs.rs) mcp__db__query \
            Bash Bash(*) Bash(:*) mcp__db Read(/etc/**) Bash(ls\u{202e})",
        );
        let commands = ["git add *", "npm test", "jq *"].map(|pattern| Command(pattern.into()));
        assert_eq!(allowed, [&commands[..], &[Host("docs.rs".into()), Tool("mcp__db__query".into())]].concat());
        assert_eq!(unused, ["Bash", "Bash(*)", "Bash(:*)", "mcp__db", "Read(/etc/**)", "Bash(ls\u{202e})"]);
    }
}
