//! `script`: runs code in a named interpreter, with no quoting to get wrong, and keeps a copy.

use emendo_locale::Phrase;
use emendo_permissions::Job;
use emendo_process::{script_command, script_extension};
use serde::Deserialize;
use serde_json::Value;

use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, fail, parse};

pub struct Script;

#[derive(Deserialize)]
struct Arguments {
    interpreter: String,
    code: String,
    timeout: Option<f64>,
}

#[async_trait::async_trait]
impl Tool for Script {
    fn info(&self) -> &'static Info {
        &Info {
            name: "script",
            description: "Run a script in the project folder, without adding a file to it.",
            parameters: &[
                ("interpreter", "string", "python, node, bash, pwsh..."),
                ("code", "string", ""),
                ("timeout?", "integer", "seconds"),
            ],
            group: Group::Shell,
            verb: Phrase("Running a script with", "运行脚本"),
            reach: Reach::Varies,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { interpreter, code, timeout } = parse(arguments)?;
        let copy = context.session_file(script_extension(&interpreter))?;
        let line = script_command(&interpreter, &copy).or_else(fail)?;
        let job = Job::Script { interpreter, code: code.clone() };
        let clearance = context.clear(&job).await?;
        // Windows PowerShell reads a script with no BOM in the legacy code page.
        let bom = if copy.extension().is_some_and(|extension| extension == "ps1") { "\u{feff}" } else { "" };
        std::fs::write(&copy, format!("{bom}{code}"))?;
        let mut output = context.run_job(&job, clearance, &line, timeout).await?;
        output.text += &format!("(The script is kept as {})", copy.display());
        Ok(output)
    }
}
