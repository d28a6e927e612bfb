//! `emendo demo`: a real model mends a sample file.

use std::process::ExitCode;

use anyhow::{Result, bail};
use emendo_config::Config;
use emendo_locale::{Phrase, tr};

use crate::setup::Setup;
use crate::style::{self, BOLD, DIM};
use crate::terminal::Terminal;

const SAMPLE: &str = "def average(numbers):\n    return sum(numbers) / len(numbers)\n";
const SAMPLE_NAME: &str = "average.py";
const SAMPLE_INSTRUCTION: Phrase = Phrase("Return 0 when the list is empty.", "列表为空时返回 0。");

pub async fn run(yes: bool) -> Result<ExitCode> {
    // Held to the end, so that a local model is started only once.
    let _connection = match emendo_local::connect(&Config::load()?, &|text| style::say(DIM, &text)).await {
        Err(error) if error.is_no_model() => {
            crate::setup::run(Setup { yes, ..Setup::default() }).await?;
            None
        }
        connection => {
            Some(connection?).inspect(|found| style::say(DIM, &tr!("Using {}.", "使用 {}。", found.model.name)))
        }
    };
    let folder = tempfile::Builder::new().prefix("emendo-demo-").tempdir()?.keep();
    let file = folder.join(SAMPLE_NAME);
    std::fs::write(&file, SAMPLE)?;
    style::say(BOLD, &format!("\n$ emendo edit {SAMPLE_NAME} \"{SAMPLE_INSTRUCTION}\""));

    let mut terminal = Terminal::open(folder.clone(), false)?;
    terminal.yes = true;
    let outcome = terminal.edit(&file.to_string_lossy(), SAMPLE_INSTRUCTION.to_string()).await;
    terminal.agent.stop().await;
    if std::fs::read(&file)? == SAMPLE.as_bytes() {
        outcome?;
        bail!(tr!(
            "The sample was not changed. `emendo doctor` checks the model.",
            "示例没有被修改。可用 `emendo doctor` 检查模型。"
        ));
    }
    style::say(
        DIM,
        &tr!(
            "The sample is in {}. There, `emendo undo` takes the change back.",
            "示例位于 {}。在那里运行 `emendo undo` 可撤销修改。",
            folder.display()
        ),
    );
    outcome
}
