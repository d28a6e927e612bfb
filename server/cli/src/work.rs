//! Draws what can outlast a turn: a plan, tasks, indexing, and the microphone.

use anstyle::Style;
use emendo_locale::tr;
use emendo_protocol::{Plan, PlanStatus, StepStatus, TaskInfo, TaskStatus};

use crate::frame::fit;
use crate::markdown::paint_markdown;
use crate::style::{self, BOLD, DIM, ERROR, GOOD, PLAIN, WARNING, paint};

/// Of a running plan, and of tasks, so many rows stay below the output.
const STEP_ROWS: usize = 10;

#[derive(Default)]
pub struct Work {
    pub plan: Option<Plan>,
    pub tasks: Vec<TaskInfo>,
    pub progress: Option<String>,
    /// That it is recording or speaking, or nothing.
    pub voice: String,
}

impl Work {
    /// For the frame.
    pub fn rows(&self, width: usize) -> Vec<String> {
        let running = self.plan.iter().filter(|plan| plan.status == PlanStatus::Running);
        let steps = running.flat_map(|plan| {
            let over = plan.steps.iter().take_while(|step| step.status == StepStatus::Done).count();
            graph(plan).skip(over.min(plan.steps.len().saturating_sub(STEP_ROWS))).take(STEP_ROWS)
        });
        let tasks = self.tasks.iter().filter(|task| task.status == TaskStatus::Running).map(task_row).take(STEP_ROWS);
        let rows = steps
            .map(|(style, row)| (style, row.clone()))
            .chain(tasks)
            .chain(self.progress.clone().map(|text| (DIM, text)))
            .chain((!self.voice.is_empty()).then(|| (WARNING, format!("● {}", self.voice))));
        let rows: Vec<String> = rows.map(|(style, row)| paint(style, &fit(&row, width))).collect();
        rows.first().map(|_| String::new()).into_iter().chain(rows).collect()
    }

    /// Gives the lines that stay. While it runs, each step gets one as it begins. Otherwise the whole graph is drawn.
    pub fn set_plan(&mut self, plan: &Plan, is_chat: bool) -> String {
        let before = self.plan.replace(plan.clone());
        if plan.status == PlanStatus::Running {
            let earlier = || before.iter().flat_map(|plan| &plan.steps);
            let was_running = |id: &String| earlier().any(|step| step.id == *id && step.status == StepStatus::Running);
            let begun = plan.steps.iter().filter(|step| step.status == StepStatus::Running && !was_running(&step.id));
            return begun.map(|step| format!("\n{}", line(BOLD, &format!("● {}: {}", step.id, step.title)))).collect();
        } else if before.as_ref() == Some(plan) {
            return String::new();
        }
        let labels = style::dotted(plan.actions.iter().map(|action| &action.label));
        let offer = (is_chat && !labels.is_empty())
            .then(|| line(DIM, &tr!("/steps offers: {labels}", "/steps 可选：{labels}")));
        whole(plan) + &offer.unwrap_or_default()
    }

    /// Gives a line for each that has ended.
    pub fn set_tasks(&mut self, tasks: &[TaskInfo]) -> String {
        let before = std::mem::replace(&mut self.tasks, tasks.into());
        let was_running =
            |task: &&TaskInfo| before.iter().any(|known| known.id == task.id && known.status == TaskStatus::Running);
        let ended = tasks.iter().filter(|task| task.status != TaskStatus::Running).filter(was_running);
        ended.map(task_row).map(|(style, row)| line(style, &row)).collect()
    }
}

fn line(style: Style, text: &str) -> String {
    paint(style, text) + "\n"
}

/// The graph's lines.
fn graph(plan: &Plan) -> impl Iterator<Item = (Style, &String)> {
    let style = |status| match status {
        StepStatus::Pending => PLAIN,
        StepStatus::Running => BOLD,
        StepStatus::Done => GOOD,
        StepStatus::Failed => ERROR,
        StepStatus::Blocked | StepStatus::Skipped | StepStatus::Undone => DIM,
    };
    plan.steps.iter().zip(&plan.lines).map(move |(step, line)| (style(step.status), line))
}

/// The graph and how it stands. A plan that awaits approval also shows all that is approved with it.
pub fn whole(plan: &Plan) -> String {
    let is_proposed = plan.status == PlanStatus::Proposed;
    let mut painted = format!("\n{}", line(BOLD, &plan.title));
    if is_proposed && !plan.summary.is_empty() {
        painted += &paint_markdown(&plan.summary);
    }
    painted += "\n";
    painted.extend(graph(plan).map(|(style, row)| line(style, row)));
    let mut phase = "";
    for step in plan.steps.iter().filter(|_| is_proposed) {
        let files = (!step.files.is_empty()).then(|| (DIM, tr!("files: {}", "文件：{}", step.files.join(", "))));
        let check = step.check.as_ref().map(|check| (WARNING, tr!("check: {check}", "检查：{check}")));
        let details: Vec<_> =
            step.detail.lines().map(|text| (PLAIN, text.to_owned())).chain(files).chain(check).collect();
        if std::mem::replace(&mut phase, &step.phase) != step.phase && !phase.is_empty() {
            painted += &format!("\n{}", line(BOLD, &format!("── {phase}")));
        }
        if !details.is_empty() || !phase.is_empty() {
            painted += &format!("\n{}", line(BOLD, &format!("{}: {}", step.id, step.title)));
            painted.extend(details.iter().map(|(style, text)| line(*style, &format!("  {text}"))));
        }
    }
    if is_proposed && !plan.risks.is_empty() {
        painted += &format!("\n{}", line(BOLD, &tr!("Risks", "风险")));
        painted.extend(plan.risks.iter().map(|risk| line(PLAIN, &format!("  - {risk}"))));
    }
    painted + "\n" + &line(if plan.status == PlanStatus::Done { GOOD } else { PLAIN }, &plan.message)
}

fn task_row(task: &TaskInfo) -> (Style, String) {
    let (style, mark) = match task.status {
        TaskStatus::Running => (PLAIN, '●'),
        TaskStatus::Done => (DIM, '✓'),
        TaskStatus::Failed => (ERROR, '✗'),
        TaskStatus::Cancelled => (DIM, '–'),
    };
    (style, format!("{mark} {}", style::dotted([&format!("{} {}", task.id, task.agent), &task.title, &task.activity])))
}
