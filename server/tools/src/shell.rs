//! `shell`: runs a command line to its end.

use emendo_locale::Phrase;
use emendo_permissions::Job;
use serde::Deserialize;
use serde_json::Value;

use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, parse};

pub struct Shell;

#[derive(Deserialize)]
struct Arguments {
    command: String,
    timeout: Option<f64>,
}

#[async_trait::async_trait]
impl Tool for Shell {
    fn info(&self) -> &'static Info {
        &Info {
            name: "shell",
            description: "Run a command in the project folder, with no input.",
            parameters: &[("command", "string", ""), ("timeout?", "integer", "seconds")],
            group: Group::Shell,
            verb: Phrase("Running", "运行"),
            reach: Reach::Varies,
        }
    }

    fn only_reads(&self, arguments: &Value, context: &Context) -> bool {
        arguments["command"].as_str().is_some_and(|command| context.permissions.is_free_command(command))
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { command, timeout } = parse(arguments)?;
        let job = Job::Command(command.clone());
        context.run_job(&job, context.clear(&job).await?, &command, timeout).await
    }
}
