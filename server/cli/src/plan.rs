//! `emendo plan`.

use std::process::ExitCode;

use anyhow::{Context, Result};
use emendo_locale::tr;
use emendo_protocol::{EventBody, HistoryParams, InputParams, Plan, PlanStatus, Request, RunPlanParams, StepStatus};

use crate::args::Start;
use crate::input::is_attended;
use crate::style;
use crate::terminal::{Terminal, answer};
use crate::work::whole;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[arg(help = tr!("By default, the latest", "默认为最近的会话"))]
    // A global option's value also reaches the program's own option of the same id.
    #[arg(id = "plan_session", long = "session", value_name = "ID", global = true)]
    session: Option<String>,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(about = tr!("Approve the plan and run it, or go on with it", "批准并运行计划，或继续运行"))]
    Run {
        #[arg(help = tr!("Approve it, and whatever else needs approval", "批准计划，以及其他所有需要批准的操作"))]
        #[arg(long, short)]
        yes: bool,
        #[arg(help = tr!("Stop after one step", "运行一个步骤后停下"))]
        #[arg(long)]
        stepwise: bool,
        #[arg(help = tr!("Print one event a line", "每行输出一个事件"))]
        #[arg(long)]
        json: bool,
    },
    #[command(about = tr!("Write the plan as Markdown for you to edit, and print the file's path", "把计划写成 Markdown 供你编辑，并输出文件路径"))]
    Edit,
    #[command(about = tr!("Leave a step out", "跳过一个步骤"))]
    Skip(OneStep),
    #[command(about = tr!("Run a step again, and go on", "重新运行一个步骤，然后继续"))]
    Retry {
        #[command(flatten)]
        step: OneStep,
        #[arg(help = tr!("Approve whatever needs approval", "自动批准所有需要批准的操作"))]
        #[arg(long, short)]
        yes: bool,
    },
    #[command(about = tr!("Reject the plan", "拒绝计划"))]
    Reject,
}

#[derive(clap::Args)]
struct OneStep {
    #[arg(help = tr!("The step's id", "步骤编号"))]
    step: String,
}

impl Terminal {
    pub async fn plan(&mut self, Arguments { command, session }: Arguments) -> Result<ExitCode> {
        let session = self.session_or_latest(session).await?;
        let words = match command {
            Some(Command::Run { yes, stepwise, json }) => {
                (self.yes, self.json) = (yes, json);
                return self.run_plan(session, stepwise).await;
            }
            Some(Command::Edit) => return self.command("/steps edit".into(), Some(session)).await?.report_file(),
            Some(Command::Retry { step, yes }) => {
                self.yes = yes;
                format!("retry {}", step.step)
            }
            Some(Command::Skip(step)) => format!("skip {}", step.step),
            Some(Command::Reject) => "reject".into(),
            None => String::new(),
        };
        if self.command(format!("/steps {words}"), Some(session.clone())).await?.has_turn {
            return self.follow_plan(&session).await;
        }
        style::print(&whole(&self.current_plan(&session).await?))?;
        Ok(ExitCode::SUCCESS)
    }

    pub async fn session_or_latest(&self, session: Option<String>) -> Result<String> {
        Ok(self.prepare(Start { latest: session.is_none(), session, ..Start::default() }).await?.unwrap_or_default())
    }

    /// With the user's edits taken in.
    async fn current_plan(&mut self, session: &str) -> Result<Plan> {
        let input = InputParams { text: "/steps".into(), session_id: Some(session.into()), ..InputParams::default() };
        self.request(Request::Command(input)).await?;
        self.events.waiting();
        let history = answer!(History, self.request(Request::History(HistoryParams::whole(session.into()))).await?);
        history.plan.with_context(|| tr!("This session has no plan.", "此会话还没有计划。"))
    }

    async fn run_plan(&mut self, session: String, stepwise: bool) -> Result<ExitCode> {
        let plan = self.current_plan(&session).await?;
        if plan.status == PlanStatus::Proposed && !self.json {
            self.renderer.write(&whole(&plan))?;
        }
        if plan.status == PlanStatus::Proposed
            && !self.yes
            && is_attended()
            && self.input.confirm(&tr!("Run it?", "运行吗？")).await != Some(true)
        {
            return Ok(ExitCode::FAILURE);
        }
        let params =
            RunPlanParams { session_id: session.clone(), revision: Some(plan.revision), stepwise: Some(stepwise) };
        self.renderer.work.plan = Some(plan);
        self.request(Request::RunPlan(params)).await?;
        self.follow_plan(&session).await
    }

    /// Fails if a step has failed, or needs the user.
    async fn follow_plan(&mut self, session: &str) -> Result<ExitCode> {
        let mut is_stuck = false;
        let stop = self
            .follow(session, |event| {
                if let EventBody::PlanUpdated { plan } = &event.body {
                    is_stuck = plan.steps.iter().any(|step| !step.note.is_empty() || step.status == StepStatus::Undone);
                }
            })
            .await?;
        Ok(if is_stuck { ExitCode::FAILURE } else { crate::terminal::status(stop) })
    }
}
