//! Events and effects as Markdown that is only ever added to.

use emendo_locale::{Phrase, tr};
use emendo_protocol::{Attached, EventBody, FileChanges, Mode, PickOption, Plan, PlanStatus, Step, StepStatus};

use crate::session::text;
pub use crate::session::text::{block, closed, escaped, line};

/// A line of Emendo's own words, which put commands in backticks. It can hold no link, image or HTML.
pub fn inline(text: &str) -> String {
    if text.contains(['<', '[', '\n', '\r']) { escaped(text) } else { text.to_owned() }
}

/// Emendo's own words, set apart from the model's.
pub fn aside(text: &str) -> String {
    text::quoted(&text.lines().map(inline).collect::<Vec<_>>().join("\n"))
}

pub fn mode_name(mode: Mode) -> Phrase {
    match mode {
        Mode::Ask => Phrase("Ask", "问答"),
        Mode::Plan => Phrase("Plan", "计划"),
        Mode::Agent => Phrase("Agent", "智能体"),
    }
}

/// The events that need nothing but to be read.
pub fn remark(event: &EventBody) -> Option<String> {
    Some(match event {
        EventBody::Notice { text } => aside(text),
        EventBody::PermissionStatus { text } if !text.is_empty() => aside(text),
        EventBody::ContextAttached { items } if !items.is_empty() => {
            let labels: Vec<&str> = items.iter().map(|Attached { label, .. }| label.as_str()).collect();
            aside(&tr!("Attached: {}", "已附加：{}", labels.join(Phrase(", ", "、").get())))
        }
        EventBody::SecondOpinion { model, text } => {
            format!("**{}**\n\n{}", tr!("Second opinion from {}", "{} 的第二意见", escaped(model)), closed(text))
        }
        EventBody::Card(card) => {
            let labels: Vec<&str> = card.actions.iter().map(|action| action.label.as_str()).collect();
            let offer = tr!("/buttons offers: {}", "/buttons 可选：{}", labels.join(" · "));
            let offer = if labels.is_empty() { String::new() } else { format!("\n\n{}", aside(&offer)) };
            format!("**{}**\n\n{}{offer}", escaped(&card.title), closed(&card.text))
        }
        _ => return None,
    })
}

pub fn numbered(options: &[PickOption]) -> String {
    let item = |(number, PickOption { label, detail, .. }): (usize, &PickOption)| match detail.as_str() {
        "" => format!("{number}. {}", escaped(label)),
        detail => format!("{number}. {} · {}", escaped(label), escaped(detail)),
    };
    (1..).zip(options).map(item).collect::<Vec<_>>().join("\n")
}

pub fn changes(files: &[FileChanges]) -> String {
    let file = |file: &FileChanges| {
        format!("{}\n\n{}", text::code(&file.path), block("diff", file.diff.as_deref().unwrap_or_default()))
    };
    match files {
        [] => aside(&tr!("That step changed nothing.", "该步骤没有改动。")),
        files => files.iter().map(file).collect::<Vec<_>>().join("\n\n"),
    }
}

/// In place of asking for a key, which would stay in a file or a thread.
pub fn key_elsewhere(command: &str) -> String {
    aside(&tr!(
        "A key typed here would be kept with the conversation. Run `emendo` in a terminal, and send {} there.",
        "在这里输入的密钥会随对话一起保存。请在终端中运行 `emendo`，并在那里发送 {}。",
        text::code(command.split(' ').next().unwrap_or_default())
    ))
}

/// The whole plan if it is new, and otherwise what has happened to it.
pub fn plan_news(known: Option<&Plan>, plan: &Plan) -> Option<String> {
    let is_same = |known: &&Plan| {
        let is_proposed_anew = plan.status == PlanStatus::Proposed && known.status != PlanStatus::Proposed;
        known.revision == plan.revision && known.title == plan.title && !is_proposed_anew
    };
    let Some(known) = known.filter(is_same) else { return Some(whole(plan)) };
    let has_moved = |step: &&Step| known.steps.iter().any(|was| was.id == step.id && was.status != step.status);
    let mut news: Vec<String> = plan.steps.iter().filter(has_moved).filter_map(outcome).collect();
    news.extend((known.status != plan.status && !plan.message.is_empty()).then(|| plan.message.clone()));
    (!news.is_empty()).then(|| aside(&news.join("\n\n")))
}

/// `None` for a step that has yet to end.
pub fn outcome(step: &Step) -> Option<String> {
    let status = match step.status {
        StepStatus::Pending | StepStatus::Running => return None,
        StepStatus::Done => Phrase("done", "已完成"),
        StepStatus::Failed => Phrase("failed", "失败"),
        StepStatus::Blocked => Phrase("blocked", "受阻"),
        StepStatus::Skipped => Phrase("skipped", "已跳过"),
        StepStatus::Undone => Phrase("undone", "已撤销"),
    };
    let note = if step.note.is_empty() { String::new() } else { format!(" · {}", step.note) };
    Some(tr!("{}: {status}{note}", "{}：{status}{note}", step.title))
}

fn whole(plan: &Plan) -> String {
    let step = |step: &Step| {
        let list = |name: Phrase, items: &[String]| (!items.is_empty()).then(|| format!("{name}{}", items.join(", ")));
        let details = [
            Some(step.detail.clone()).filter(|detail| !detail.is_empty()),
            list(Phrase("After: ", "前置步骤："), &step.after),
            list(Phrase("Files: ", "文件："), &step.files),
        ];
        let mut lines =
            vec![format!("- {} {}", text::code(&step.id), escaped(&outcome(step).unwrap_or(step.title.clone())))];
        lines.extend(details.into_iter().flatten().map(|detail| format!("  - {}", inline(&detail))));
        // Approval allows it, so every line of it is shown as it is.
        if let Some(check) = &step.check {
            lines.push(tr!("  - Check:", "  - 检查："));
            lines.extend(block("sh", check).split(['\n', '\r']).map(|line| format!("    {line}")));
        }
        lines.join("\n")
    };
    let risks = plan.risks.iter().map(|risk| tr!("- Risk: {}", "- 风险：{}", escaped(risk)));
    let parts = [
        tr!("### Plan: {}", "### 计划：{}", escaped(&plan.title)),
        closed(&plan.summary),
        plan.steps.iter().map(step).chain(risks).collect::<Vec<_>>().join("\n"),
        if plan.message.is_empty() { String::new() } else { aside(&plan.message) },
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
