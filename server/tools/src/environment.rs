//! `environment`: what this machine has.

use serde_json::Value;

use crate::{Context, Info, Output, Tool, ToolError};

pub struct Environment;

#[async_trait::async_trait]
impl Tool for Environment {
    fn info(&self) -> &'static Info {
        &Info {
            name: "environment",
            description: "The OS, shell, toolchains and their versions.",
            parameters: &[],
            group: "Read",
            verb: "Looking at the environment",
            writes: false,
        }
    }

    async fn run(&self, _: Value, context: &Context) -> Result<Output, ToolError> {
        let hidden = context.config.secret_variables();
        Ok(context.unless_cancelled(emendo_process::describe_environment(&hidden)).await?.into())
    }
}
