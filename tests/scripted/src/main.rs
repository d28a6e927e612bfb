//! The scripted model as a program, for the editors' tests.

use std::io::{self, Write};

use scripted_model::ScriptedModel;

fn main() -> io::Result<()> {
    let model = ScriptedModel::start();
    writeln!(io::stdout(), "{}", model.url())?;
    io::copy(&mut io::stdin(), &mut io::sink())?;
    Ok(())
}
