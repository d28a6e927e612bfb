//! What a plan says, whether the model or the user wrote it, and the rules that it must keep.

use std::collections::HashSet;

use emendo_locale::{is_invisible, tr};
use serde::{Deserialize, Serialize};

use crate::session::text::{closed, line};
use crate::tool_calls::{Texts, lenient};

const MAX_STEPS: usize = 100;
const MAX_ITEMS: usize = 100;
const MAX_TEXT_BYTES: usize = 8000;
const MAX_CHECK_BYTES: usize = 1000;
const ID_CHARACTERS: usize = 40;
const LINE_CHARACTERS: usize = 300;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Draft {
    #[serde(deserialize_with = "lenient")]
    pub title: String,
    #[serde(deserialize_with = "lenient")]
    pub summary: String,
    pub risks: Texts,
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Step {
    #[serde(deserialize_with = "lenient")]
    pub id: String,
    #[serde(deserialize_with = "lenient")]
    pub title: String,
    #[serde(deserialize_with = "lenient")]
    pub detail: String,
    #[serde(deserialize_with = "lenient")]
    pub phase: String,
    pub after: Texts,
    pub files: Texts,
    /// Empty if it has none.
    #[serde(deserialize_with = "lenient")]
    pub check: String,
}

/// Ids and paths are listed with these between them.
pub(super) const SEPARATORS: [char; 5] = [',', '，', '、', ';', '；'];

fn prose(text: &str) -> String {
    closed(text.replace("\r\n", "\n").replace('\r', "\n").trim())
}

fn tidy(texts: impl IntoIterator<Item = String>) -> Texts {
    let mut seen = HashSet::new();
    let lines = texts.into_iter().map(|text| line(&text, LINE_CHARACTERS));
    Texts(lines.filter(|text| !text.is_empty() && seen.insert(text.clone())).collect())
}

fn listed(texts: &Texts) -> Texts {
    tidy(texts.0.iter().flat_map(|text| text.split(SEPARATORS)).map(|item| item.trim().trim_matches('`').to_owned()))
}

/// Models add remarks, as in "a.py (new)" and "a.py:10-20". A name can have the same signs, as "report (1).md" has.
fn file_names(texts: &Texts) -> Texts {
    let items = texts.0.iter().map(|text| without_asides(text));
    tidy(listed(&Texts(items.collect())).0.iter().map(|item| file_name(item).trim_matches(['`', ' ']).to_owned()))
}

/// Without each remark in brackets that ends an item. It may hold separators itself.
fn without_asides(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some((before, after)) = text.find([')', '）']).map(|at| text.split_at(text.ceil_char_boundary(at + 1))) {
        let ends_item = after.trim_start().chars().next().is_none_or(|c| SEPARATORS.contains(&c));
        let opening = before.rfind(['(', '（']).filter(|at| ends_item && !before[..*at].ends_with(['/', '\\']));
        kept += &before[..opening.unwrap_or(before.len())];
        text = after;
    }
    kept + text
}

fn file_name(item: &str) -> &str {
    let is_whole = |name: &str| {
        let extension = name.trim_end_matches('`').rsplit_once('.').map_or("", |(_, extension)| extension);
        extension.starts_with(|c: char| c.is_ascii_alphabetic()) && extension.chars().all(char::is_alphanumeric)
    };
    let begins_remark = |&(at, sign): &(usize, &str)| {
        let (name, rest) = (&item[..at], &item[at + sign.len()..]);
        match sign {
            " " => is_whole(name) && !is_whole(rest) || rest.starts_with("- ") && is_whole(name),
            _ => {
                is_whole(name)
                    || at > 1
                        && rest.trim_start_matches('L').starts_with(|c: char| c.is_ascii_digit())
                        && !is_whole(rest)
            }
        }
    };
    item.match_indices([' ', ':', '：', '#']).find(begins_remark).map_or(item, |(at, _)| &item[..at])
}

impl Step {
    fn checked(self) -> Result<Self, String> {
        let step = Self {
            id: self.id.trim().into(),
            title: line(&self.title, LINE_CHARACTERS),
            detail: prose(&self.detail),
            phase: line(&self.phase, LINE_CHARACTERS),
            after: listed(&self.after),
            files: file_names(&self.files),
            check: self.check.trim().into(),
        };
        let id = line(&step.id, ID_CHARACTERS);
        // What the user approves must be all that they see: no second line, and nothing that reorders text.
        let is_hidden = |c: char| c.is_control() || is_invisible(c) || matches!(c, '\u{2028}' | '\u{2029}');
        if id.is_empty() || id != step.id || !id.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) {
            Err(tr!(
                "The step id {id:?} is not one word of up to {ID_CHARACTERS} letters, digits, _, - and dots.",
                "步骤编号 {id:?} 应为一个词，由不超过 {ID_CHARACTERS} 个字母、数字、_、- 或点组成。"
            ))
        } else if step.title.is_empty() {
            Err(tr!("Step {id} has no title.", "步骤 {id} 没有标题。"))
        } else if step.check.len() > MAX_CHECK_BYTES || step.check.contains(is_hidden) {
            Err(tr!(
                "The check of step {id} must be one plain line of up to {MAX_CHECK_BYTES} bytes.",
                "步骤 {id} 的检查命令必须是不超过 {MAX_CHECK_BYTES} 字节的单行文本。"
            ))
        } else if step.detail.len() > MAX_TEXT_BYTES || step.files.0.len() > MAX_ITEMS {
            Err(tr!(
                "Step {id} has over {MAX_TEXT_BYTES} bytes of detail or over {MAX_ITEMS} files. Split it.",
                "步骤 {id} 的说明超过 {MAX_TEXT_BYTES} 字节，或文件超过 {MAX_ITEMS} 个。请拆分。"
            ))
        } else {
            Ok(step)
        }
    }
}

impl Draft {
    /// Tidied, with each step after all that it depends on. The error says what to mend.
    pub fn checked(self) -> Result<Self, String> {
        let (title, summary, risks) = (line(&self.title, LINE_CHARACTERS), prose(&self.summary), tidy(self.risks.0));
        if title.is_empty() {
            return Err(tr!("The plan has no title.", "计划没有标题。"));
        } else if !(1..=MAX_STEPS).contains(&self.steps.len()) {
            return Err(tr!("A plan has from 1 to {MAX_STEPS} steps.", "计划应有 1 到 {MAX_STEPS} 个步骤。"));
        } else if summary.len() > MAX_TEXT_BYTES || risks.0.len() > MAX_ITEMS {
            return Err(tr!(
                "The summary is over {MAX_TEXT_BYTES} bytes, or there are over {MAX_ITEMS} risks.",
                "概要超过 {MAX_TEXT_BYTES} 字节，或风险超过 {MAX_ITEMS} 条。"
            ));
        }
        let mut steps: Vec<Step> = self.steps.into_iter().map(Step::checked).collect::<Result<_, _>>()?;
        let ids: Vec<String> = steps.iter().map(|step| step.id.clone()).collect();
        for (index, Step { id, after, .. }) in steps.iter_mut().enumerate() {
            if ids[..index].iter().any(|earlier| earlier.eq_ignore_ascii_case(id)) {
                return Err(tr!("Two steps have the id {id}.", "有两个步骤的编号都是 {id}。"));
            }
            for wanted in &mut after.0 {
                let Some(known) = ids.iter().find(|known| known.eq_ignore_ascii_case(wanted)) else {
                    let ids = ids.join(", ");
                    return Err(tr!(
                        "Step {id} comes after the unknown step {wanted}. The steps are {ids}.",
                        "步骤 {id} 依赖未知的步骤 {wanted}。现有步骤：{ids}。"
                    ));
                };
                wanted.clone_from(known);
            }
            *after = tidy(std::mem::take(&mut after.0));
        }
        Ok(Self { title, summary, risks, steps: ordered(steps)? })
    }

    pub fn step(&self, id: &str) -> Option<&Step> {
        self.steps.iter().find(|step| step.id.eq_ignore_ascii_case(id))
    }

    pub fn checks(&self) -> impl Iterator<Item = &String> {
        self.steps.iter().map(|step| &step.check).filter(|check| !check.is_empty())
    }

    /// All the steps that depend on `id`, however indirectly.
    pub fn dependents(&self, id: &str) -> Vec<&str> {
        let mut found = Vec::new();
        for step in &self.steps {
            if step.after.0.iter().any(|earlier| earlier == id || found.contains(&&**earlier)) {
                found.push(&*step.id);
            }
        }
        found
    }
}

/// As near to the written order as the dependencies allow.
fn ordered(mut left: Vec<Step>) -> Result<Vec<Step>, String> {
    let mut placed: Vec<Step> = Vec::new();
    while !left.is_empty() {
        let is_placed = |id: &String| placed.iter().any(|step| step.id == *id);
        let Some(next) = left.iter().position(|step| step.after.0.iter().all(is_placed)) else {
            let cycle = cycle(&left).join(" → ");
            return Err(tr!(
                "These steps form a cycle: {cycle}. Take one of those dependencies out.",
                "这些步骤构成循环（cycle）：{cycle}。请去掉其中一个依赖。"
            ));
        };
        placed.push(left.remove(next));
    }
    Ok(placed)
}

/// Each of `steps` waits for another of them, so following that must come round.
fn cycle(steps: &[Step]) -> Vec<&str> {
    let waits_for = |step: &&Step| steps.iter().find(|other| step.after.0.contains(&other.id));
    let mut path = Vec::new();
    for step in std::iter::successors(steps.first(), waits_for) {
        let start = path.iter().position(|id| *id == step.id);
        path.push(&*step.id);
        if let Some(start) = start {
            return path.split_off(start);
        }
    }
    path
}

#[cfg(test)]
pub(super) mod tests {
    use serde_json::{Value, json};

    use super::*;

    pub fn draft(steps: Value) -> Result<Draft, String> {
        let mut draft: Draft = serde_json::from_value(json!({"title": "T", "steps": steps})).unwrap();
        draft
            .steps
            .iter_mut()
            .filter(|step| step.title.is_empty())
            .for_each(|step| step.title = format!("Do {}", step.id));
        draft.checked()
    }

    #[test]
    fn takes_steps_as_models_write_them_and_orders_them() {
        let found =
            draft(json!([{"id": 3, "after": "1, B", "check": null}, {"id": "1"}, {"id": "b", "after": [1, 1]}]))
                .unwrap();
        let steps: Vec<String> =
            found.steps.iter().map(|step| format!("{}<{}", step.id, step.after.0.join(""))).collect();
        assert_eq!(steps, ["1<", "b<1", "3<1b"]);
        assert_eq!(found.dependents("1"), ["b", "3"]);
    }

    #[test]
    fn a_remark_is_no_part_of_a_files_name() {
        let files = |written: &str| draft(json!([{"id": "a", "files": written}])).unwrap().steps.remove(0).files.0;
        for remark in
            [" (new, see b/c.py)", "（新建）", ":10-20", "#L3", "::main", " - like b.py", " new file", "：改名"]
        {
            assert_eq!(files(&format!("`src/a.py`{remark}, Makefile (new), Makefile:3")), ["src/a.py", "Makefile"]);
        }
        for name in ["report (1).md", "app/(auth)", "C:\\my docs\\a.py", "Node.js guide.md", "C#/a.cs", "第#1章.md"] {
            assert_eq!(files(name), [name]);
        }
    }

    #[test]
    fn says_what_is_wrong() {
        for (steps, said) in [
            (
                json!([{"id": "z", "after": "a"}, {"id": "a", "after": "b"}, {"id": "b", "after": "a"}]),
                "cycle: a → b → a.",
            ),
            (json!([{"id": "a", "after": "a"}]), "cycle: a → a."),
            (json!([{"id": "a", "after": "x"}]), "unknown step x"),
            (json!([{"id": "a"}, {"id": "A"}]), "Two steps"),
            (json!([{"id": "a b"}]), "not one word"),
            (json!([{"id": "a", "check": "true\nrm -r x"}]), "one plain line"),
            (json!([{"id": "a", "check": "echo \u{202e}x"}]), "one plain line"),
            (json!([]), "from 1 to"),
        ] {
            let error = draft(steps).unwrap_err();
            assert!(error.contains(said), "{error}");
        }
    }
}
