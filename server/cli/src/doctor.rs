//! `emendo doctor`, drawn.

use std::process::ExitCode;

use emendo_doctor::Status;
use emendo_locale::Phrase;

use crate::style::{self, BOLD, ERROR, GOOD, PLAIN, WARNING, paint};

/// Fails if anything would stop Emendo from working.
pub async fn run(offline: bool) -> anyhow::Result<ExitCode> {
    let findings = emendo_doctor::check(offline).await;
    for finding in &findings {
        let mark = match finding.status {
            Status::Ok => paint(GOOD, "✓"),
            Status::Warning => paint(WARNING, "!"),
            Status::Problem => paint(ERROR, "✗"),
        };
        let remedy = finding.remedy.as_ref().map(|remedy| format!("\n  → {remedy}")).unwrap_or_default();
        style::print(&format!(
            "{mark} {}{}{}\n",
            paint(BOLD, &finding.area),
            Phrase(": ", "："),
            paint(PLAIN, &(finding.message.clone() + &remedy))
        ))?;
    }
    Ok(if findings.iter().any(|finding| matches!(finding.status, Status::Problem)) {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}
