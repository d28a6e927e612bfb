//! Tools for plans, questions, sub-agents and skills. The conversation carries them out.

use emendo_locale::Phrase;
use serde_json::Value;

use crate::{Company, Context, Group, Info, Output, Reach, Tool, ToolError};

pub(crate) const OFFERED: &[&dyn Tool] = &[&Delegated::Plan];
pub(crate) const TOOLS: &[&dyn Tool] = &[&Delegated::Ask, &Delegated::Task, &Delegated::Tasks, &Delegated::Skill];

const TEXTS: &str = r#"{"type":"array","items":{"type":"string"}}"#;
const STEPS: &str = r#"{"type":"array","items":{"type":"object","properties":{
    "id":{"type":"string"},"title":{"type":"string"},"detail":{"type":"string"},"phase":{"type":"string"},
    "after":{"type":"array","items":{"type":"string"}},"files":{"type":"array","items":{"type":"string"}},
    "check":{"type":"string"}},"required":["id","title"]}}"#;

#[derive(Clone, Copy, PartialEq)]
pub enum Delegated {
    Plan,
    Ask,
    Task,
    Tasks,
    Skill,
}

#[async_trait::async_trait]
impl Tool for Delegated {
    fn info(&self) -> &'static Info {
        match self {
            Self::Plan => &Info {
                name: "plan",
                description: "Propose a plan, in plan mode.",
                parameters: &[
                    ("title", "string", ""),
                    ("summary?", "string", ""),
                    ("steps", STEPS, ""),
                    ("risks?", TEXTS, ""),
                ],
                group: Group::Tools,
                verb: Phrase("Planning", "制定计划"),
                reach: Reach::Varies,
            },
            Self::Ask => &Info {
                name: "ask",
                description: "Ask the user a clarifying question, and wait for the answer. They can also answer in their own words.",
                parameters: &[
                    ("question", "string", ""),
                    ("options?", TEXTS, ""),
                    ("recommended?", "string", "one of the options"),
                ],
                group: Group::Tools,
                verb: Phrase("Asking:", "提问："),
                reach: Reach::Varies,
            },
            Self::Task => &Info {
                name: "task",
                description: "Delegate work to a sub-agent, which sees only `prompt` and gives a report. Several in one reply run in parallel.",
                parameters: &[
                    ("prompt", "string", "the whole job, with a short first line"),
                    ("agent?", "string", ""),
                    ("background?", "boolean", "go on at once, and be told when it ends"),
                ],
                group: Group::Tasks,
                verb: Phrase("Delegating", "委派"),
                reach: Reach::Varies,
            },
            Self::Skill => &Info {
                name: "skill",
                description: "Load a skill: instructions for a kind of work, such as to profile a slow command's performance or to drive a browser.",
                parameters: &[("name", "string", ""), ("arguments?", "string", "")],
                group: Group::Tools,
                verb: Phrase("Loading the skill", "加载技能"),
                reach: Reach::Varies,
            },
            Self::Tasks => &Info {
                name: "tasks",
                description: "List sub-agents' background tasks, read one's timeline and result, send it a directive, wait for it, or cancel it.",
                parameters: &[
                    ("action", "string", "list, read, direct, wait or cancel"),
                    ("id?", "string", ""),
                    ("text?", "string", "the directive"),
                ],
                group: Group::Tasks,
                verb: Phrase("Tasks:", "任务："),
                reach: Reach::Varies,
            },
        }
    }

    fn company(&self, _: &Value, _: &Context) -> Company {
        if *self == Self::Task { Company::Tasks } else { Company::Alone }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        context.conversation.carry_out(*self, arguments, context).await
    }
}
