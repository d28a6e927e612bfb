//! How LibreOffice, poppler and tesseract are started. They parse files that anyone may have made.

use std::path::Path;
use std::process::Command;

use emendo_locale::Phrase;
use emendo_process::{Listening, read_only_sandbox, sealed, unsealed};

use crate::{Result, io_fault};

const NO_SANDBOX: Phrase = Phrase(
    "It needs an outside program, which was not run, since there is no sandbox for it here.",
    "它需要外部程序，但此处没有沙箱可用，因此没有运行。",
);

#[derive(Clone, Copy)]
pub struct Programs<'a> {
    pub scratch: &'a Path,
    /// The user lets them run where there is no sandbox.
    pub has_consent: bool,
}

/// Whether a text or an error says that more could be read with the user's consent.
pub fn needs_consent(outcome: &Result<String>) -> bool {
    let (Ok(said) | Err(said)) = outcome;
    (said.contains(NO_SANDBOX.0) || said.contains(NO_SANDBOX.1)) && read_only_sandbox().is_err()
}

impl Programs<'_> {
    /// `input` is all that it can read of the user's files.
    pub fn command(&self, program: &Path, input: &Path) -> Result<Command> {
        if read_only_sandbox().is_ok() {
            return sealed(program, input, self.scratch, Listening::Feigned).map_err(io_fault);
        }
        let mut command = unsealed(program, self.scratch);
        command.env("TMPDIR", self.scratch);
        if self.has_consent { Ok(command) } else { Err(NO_SANDBOX.to_string()) }
    }
}
