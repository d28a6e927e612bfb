//! `/commit`: drafts a message in the style of the latest ones.

use emendo_locale::tr;
use emendo_tools::clip;

use super::{Call, Effects};
use crate::attach::diff::{Changes, STAGED};
use crate::refuse;

const COMMITS_SHOWN: &str = "--max-count=10";
const COMMIT_BYTES: usize = 400;

/// The turn only reads, so it cannot commit.
pub(super) fn commit(call: &Call) -> Effects {
    let root = call.agent.workspace.root();
    let has = |against| {
        let changes = Changes::of(&root, against).map(|changes| !changes.files.is_empty());
        changes.or_else(|why| refuse(tr!("There is nothing to describe: {why}", "没有可描述的内容：{why}")))
    };
    let mention = match () {
        () if has(Some(STAGED))? => format!("@diff:{STAGED}"),
        () if has(None)? => "@diff".into(),
        () => return refuse(tr!("Nothing has changed since the last commit.", "自上次提交以来没有任何修改。")),
    };
    let log =
        emendo_process::git(&root, &["log", COMMITS_SHOWN, "--no-merges", "-z", "--format=%B", "--encoding=UTF-8"]);
    let log = String::from_utf8_lossy(&log.unwrap_or_default()).into_owned();
    let examples: Vec<&str> = log.split_terminator('\0').map(|message| clip(message, COMMIT_BYTES).trim()).collect();
    let style = match examples.is_empty() {
        true => "Give it a short imperative subject.]".into(),
        false => format!("Match the language, form and length of the latest ones:]\n{}", examples.join("\n---\n")),
    };
    let guidance = format!("[Reply with the message alone, in a code block. Say why, where the diff does not. {style}");
    let text = tr!("Draft a commit message for {mention}\n{}", "为 {mention} 起草提交说明\n{}", call.text);
    call.start(text.trim_end().into(), guidance, None, false)
}
