//! `calculate`.

use emendo_locale::Phrase;
use serde::Deserialize;
use serde_json::Value;

use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, clip, fail, parse};

pub struct Calculate;

#[derive(Deserialize)]
struct Arguments {
    expression: String,
}

#[async_trait::async_trait]
impl Tool for Calculate {
    fn info(&self) -> &'static Info {
        &Info {
            name: "calculate",
            description: "A calculator for exact math, units, dates and time zones. One expression a line: `2^70 / 3`, \
                `x = 3 GiB`, `x / (100 Mbit/s) to s`, `255 to hex`, `now`, `2025-01-31 + 1 month`, `today + 10 workdays`, \
                `2025-12-25 - today to weeks`, `2025-01-31 09:00 Asia/Shanghai to UTC`, `unix 1700000000`.",
            parameters: &[("expression", "string", "")],
            group: Group::Tools,
            verb: Phrase("Calculating", "计算"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { expression } = parse(arguments)?;
        let answer = context.unless_cancelled(emendo_data::calculate(expression)).await?.or_else(fail)?;
        Ok(clip(&answer, context.room).to_owned().into())
    }
}
