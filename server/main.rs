//! The `emendo` program: chooses a door.

use std::process::ExitCode;

use clap::Parser;
use emendo_cli::{Arguments, Command};

/// One thread can be in a long parse or write while the other keeps the events flowing.
const WORKER_THREADS: usize = 2;

fn main() -> std::io::Result<ExitCode> {
    let arguments = Arguments::parse();
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(WORKER_THREADS).enable_all().build()?;
    let status = runtime.block_on(async {
        if let Some(Command::Lsp { .. }) = arguments.command {
            emendo_lsp::serve().await;
            return ExitCode::SUCCESS;
        }
        emendo_cli::run(arguments).await
    });
    // A read of standard input would otherwise hold the exit up.
    runtime.shutdown_background();
    Ok(status)
}
