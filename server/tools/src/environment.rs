//! `environment`: what this machine has.

use emendo_locale::Phrase;
use serde_json::Value;

use crate::{Context, Group, Info, Output, Reach, Tool, ToolError};

pub struct Environment;

#[async_trait::async_trait]
impl Tool for Environment {
    fn info(&self) -> &'static Info {
        &Info {
            name: "environment",
            description: "The OS, shell, toolchains and their versions.",
            parameters: &[],
            group: Group::Read,
            verb: Phrase("Looking at the environment", "查看环境"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, _: Value, context: &Context) -> Result<Output, ToolError> {
        let hidden = context.config.secret_variables();
        Ok(context.unless_cancelled(emendo_process::describe_environment(&hidden)).await?.into())
    }
}
