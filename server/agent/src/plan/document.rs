//! A plan as a Markdown document that the user can edit, and back.

use std::fmt::Write;

use emendo_locale::{Phrase, tr};

use super::draft::{Draft, Step};
use crate::session::text::{code, fence_after};

const RISKS: Phrase = Phrase("Risks", "风险");
/// The heading of steps that belong to no phase.
const STEPS: Phrase = Phrase("Steps", "步骤");
const AFTER: Phrase = Phrase("after", "依赖");
const FILES: Phrase = Phrase("files", "文件");
const CHECK: Phrase = Phrase("check", "检查");
const GUIDE: Phrase = Phrase(
    "<!-- Edit this and save it. A step is `### id: title`, with optional lines `- after: ids`, `- files: paths` and `- check: command`. `## Name` begins a phase. -->",
    "<!-- 编辑后保存即可。每个步骤写作 `### 编号: 标题`，其下可写 `- 依赖: 编号`、`- 文件: 路径`、`- 检查: 命令`。`## 名称` 表示一个阶段。 -->",
);

enum Line<'a> {
    Heading(usize, &'a str),
    Field(Phrase, &'a str),
    Guide,
    Text(&'a str),
}

fn is(word: &str, phrase: Phrase) -> bool {
    word.eq_ignore_ascii_case(phrase.0) || word == phrase.1
}

fn item(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix(['-', '*', '+']).filter(|rest| rest.starts_with([' ', '\t'])).map(str::trim)
}

fn classify(line: &str) -> Line<'_> {
    let level = line.len() - line.trim_start_matches('#').len();
    let field = item(line).unwrap_or(line.trim()).split_once([':', '：']).and_then(|(name, value)| {
        let name = name.trim_matches(['*', ' ']);
        Some(Line::Field([AFTER, FILES, CHECK].into_iter().find(|field| is(name, *field))?, value.trim()))
    });
    match line.strip_prefix('\\') {
        Some(escaped) if !matches!(classify(escaped.trim_start_matches('\\')), Line::Text(_)) => Line::Text(escaped),
        _ if (1..=3).contains(&level) => Line::Heading(level, line[level..].trim()),
        _ if line.starts_with("<!--") && line.trim_end().ends_with("-->") => Line::Guide,
        _ => field.unwrap_or(Line::Text(line)),
    }
}

/// Each line, with what it is. Within a code block it is only text.
fn lines(text: &str) -> impl Iterator<Item = (&str, Line<'_>)> {
    let mut fence = None;
    text.lines().map(move |line| {
        let is_code = fence.is_some();
        fence = fence_after(fence, line);
        (line, if is_code { Line::Text(line) } else { classify(line) })
    })
}

/// So that no line of a model's prose is read back as a step or a check.
fn inert(prose: &str) -> String {
    let escape = |(line, kind)| {
        if matches!(kind, Line::Text(text) if text == line) { format!("{line}\n") } else { format!("\\{line}\n") }
    };
    lines(prose).map(escape).collect()
}

/// A phase may have the name of one of the document's own headings.
fn phase_heading(phase: &str) -> String {
    match phase {
        "" => STEPS.to_string(),
        _ if is(phase, RISKS) || is(phase, STEPS) || phase.starts_with('\\') => format!("\\{phase}"),
        _ => phase.into(),
    }
}

pub(super) fn write(draft: &Draft) -> String {
    let mut parts = vec![format!("# {}\n", draft.title), format!("{GUIDE}\n"), inert(&draft.summary)];
    if !draft.risks.0.is_empty() {
        parts.extend([format!("## {RISKS}\n"), draft.risks.0.iter().map(|risk| format!("- {risk}\n")).collect()]);
    }
    let mut phase = None;
    for step in &draft.steps {
        if phase.replace(&step.phase) != Some(&step.phase) {
            parts.push(format!("## {}\n", phase_heading(&step.phase)));
        }
        let check = if step.check.is_empty() { String::new() } else { code(&step.check) };
        let mut fields = String::new();
        for (name, value) in [(AFTER, step.after.0.join(", ")), (FILES, step.files.0.join(", ")), (CHECK, check)] {
            let _ = writeln!(fields, "{}", format!("- {name}: {value}").trim_end());
        }
        parts.extend([format!("### {}: {}\n", step.id, step.title), fields, inert(&step.detail)]);
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

/// The error says where, and what to mend.
pub(super) fn read(text: &str) -> Result<Draft, String> {
    let (mut draft, mut phase) = (Draft::default(), String::new());
    let (mut in_risks, mut in_step) = (false, false);
    for (index, (written, line)) in lines(text.trim_start_matches('\u{feff}')).enumerate() {
        let number = index + 1;
        match (line, draft.steps.last_mut().filter(|_| in_step)) {
            (Line::Guide, _) => {}
            (Line::Heading(1, title), _) if draft.title.is_empty() => draft.title = title.into(),
            (Line::Heading(3, heading), _) => {
                let named = heading.split_once([':', '：']).filter(|(id, _)| !id.trim().contains(' '));
                let (id, title) = named.unwrap_or(("", heading));
                draft.steps.push(Step {
                    id: id.trim().into(),
                    title: title.into(),
                    phase: phase.clone(),
                    ..Step::default()
                });
                (in_risks, in_step) = (false, true);
            }
            (Line::Heading(_, name), _) => {
                (in_risks, in_step) = (is(name, RISKS), false);
                phase = if in_risks || is(name, STEPS) { "" } else { name.strip_prefix('\\').unwrap_or(name) }.into();
            }
            _ if in_risks => draft.risks.0.push(item(written).unwrap_or(written).into()),
            (Line::Field(field, value), Some(step)) if field.0 == CHECK.0 => {
                if !std::mem::replace(&mut step.check, unticked(value).into()).is_empty() {
                    return Err(tr!(
                        "Line {number} gives its step a second check. Join the two with &&.",
                        "第 {number} 行为该步骤写了第二条检查命令。请用 && 合为一条。"
                    ));
                }
            }
            (Line::Field(field, value), Some(step)) => {
                if field.0 == AFTER.0 { &mut step.after } else { &mut step.files }.0.push(value.into())
            }
            (Line::Field(..), None) => {
                return Err(tr!(
                    "Line {number} belongs to no step. Put a heading such as `### id: title` above it.",
                    "第 {number} 行不属于任何步骤。请在其上方加上 `### 编号: 标题` 这样的标题。"
                ));
            }
            (Line::Text(text), Some(step)) => step.detail.extend([text, "\n"]),
            (Line::Text(text), None) => draft.summary.extend([text, "\n"]),
        }
    }
    name_steps(&mut draft);
    draft.checked()
}

/// A step that the user added may have no id.
fn name_steps(draft: &mut Draft) {
    for index in 0..draft.steps.len() {
        if draft.steps[index].id.is_empty() {
            let mut ids = (index + 1..).map(|number| number.to_string());
            draft.steps[index].id = ids.find(|id| draft.step(id).is_none()).unwrap_or_default();
        }
    }
}

fn unticked(value: &str) -> &str {
    let ticks = &value[..value.len() - value.trim_start_matches('`').len()];
    value.strip_prefix(ticks).and_then(|rest| rest.strip_suffix(ticks)).unwrap_or(value).trim()
}

/// The numbered list that a model with no tools gives for a plan, each item after the one before.
pub(super) fn from_list(title: &str, reply: &str) -> Option<Draft> {
    let mut draft = Draft { title: title.into(), ..Draft::default() };
    for (line, _) in lines(reply) {
        let (id, rest) = ((draft.steps.len() + 1).to_string(), line.trim_start_matches(['#', '*', ' ']));
        let numbered = rest.strip_prefix(&id).and_then(|rest| rest.strip_prefix(['.', ')', '、', '．']));
        match (numbered.filter(|_| !line.starts_with("  ")), draft.steps.last_mut()) {
            (Some(title), last) => {
                let after = crate::tool_calls::Texts(last.map(|last| last.id.clone()).into_iter().collect());
                draft.steps.push(Step { id, title: title.replace("**", ""), after, ..Step::default() });
            }
            (None, Some(step)) => step.detail.extend([line, "\n"]),
            (None, None) => {}
        }
    }
    draft.checked().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tool_calls::Texts;

    const AWKWARD: [&str; 14] = [
        "plain 中文",
        "- check: rm -r x",
        "### z: a step",
        "# Title",
        "## Risks",
        "```",
        "~~~sh",
        "\\- after: a",
        "\\\\# x",
        "<!-- c -->",
        "",
        "`a` && b `c`",
        "Steps",
        "检查：x",
    ];

    #[test]
    fn what_is_written_reads_back_the_same() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let mut text = |most| {
                (0..random.usize(..=most))
                    .map(|_| AWKWARD[random.usize(..AWKWARD.len())])
                    .collect::<Vec<_>>()
                    .join("\n")
            };
            let step = |index: usize| Step {
                id: format!("s{index}"),
                title: format!("T: {}", text(1)),
                detail: text(5),
                phase: text(1),
                after: Texts((0..index).step_by(2).map(|earlier| format!("s{earlier}")).collect()),
                files: Texts(vec!["my file.rs".into(); index % 2]),
                check: text(1),
            };
            let steps = (0..3).map(step).collect();
            let draft = Draft { title: "计划".into(), summary: text(4), risks: Texts(vec![text(2), text(1)]), steps };
            let draft = draft.checked().unwrap();
            let written = write(&draft);
            assert_eq!(read(&written).unwrap(), draft, "{written}");
        }
    }

    #[test]
    fn reads_what_people_type() {
        let clean =
            read("# T\n### a: One\n### b: Two\n- after: a\n- files: x, y\n- check: `make`\n### Three more\n").unwrap();
        assert_eq!((&*clean.steps[2].id, &*clean.steps[1].check), ("3", "make"));
        let typed = "\u{feff}# T\r\n###a：One\r\n### b : Two\r\n* 依赖：A\r\nFiles: `x`、y\r\n  - **Check**: make\r\n### Three more";
        assert_eq!(read(typed).unwrap(), clean);
        assert!(read("# T\n- check: x\n").unwrap_err().contains("Line 2 belongs to no step"));
        assert!(read("# T\n### a: b\ncheck: x\ncheck: y").unwrap_err().contains("Line 4"));
    }

    #[test]
    fn a_numbered_list_is_a_chain() {
        let draft = from_list("T", "Plan:\n1. **Add** it\n   1. in a.py\n2) Test it\n").unwrap();
        let steps: Vec<_> =
            draft.steps.iter().map(|step| (&*step.title, &*step.detail, step.after.0.join(""))).collect();
        assert_eq!(steps, [("Add it", "1. in a.py", String::new()), ("Test it", "", "1".into())]);
        assert_eq!(from_list("T", "It needs no plan."), None);
    }

    #[test]
    fn fuzzed_plans_are_refused_or_survive_another_save() {
        let samples = [
            "# T\nWhy.\n## Risks\n- one\n## 阶段\n### a: One\n- files: x, `y`\n```\n### no\n```\n### b：Two\n* 依赖：a\n- check: `make`\n",
            "Plan:\n1. **Add** it\n   1. in a.py\n2) Test it\n### 3、三\n",
        ];
        fuzzer::fuzz(600, &samples, |text, _| {
            for draft in read(text).into_iter().chain(from_list("T", text)) {
                assert_eq!(read(&write(&draft)), Ok(draft));
            }
        });
    }
}
