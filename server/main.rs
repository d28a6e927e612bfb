//! The `emendo` program: chooses a door.

use std::process::ExitCode;
use std::time::Duration;

use emendo_cli::{Arguments, Command};
use tokio::runtime::{Builder, Runtime};

/// One thread can be in a long parse or write while the other keeps the editor's events flowing.
const SERVER_THREADS: usize = 2;
/// Idle threads for blocking work are woken in turn, so typing would keep them all, each with its allocator's cache.
const IDLE_THREAD_LIFE: Duration = Duration::from_millis(5);

fn main() -> std::io::Result<ExitCode> {
    emendo_tools::work_if_asked();
    let arguments = Arguments::read();
    let (runtime, status);
    if let Some(door @ (Command::Lsp { .. } | Command::Acp)) = &arguments.command {
        runtime = server_runtime()?;
        status = match door {
            Command::Acp => runtime.block_on(emendo_acp::serve(arguments.offline)),
            _ => runtime.block_on(emendo_lsp::serve(arguments.offline)),
        };
    } else {
        runtime = match arguments.command {
            Some(Command::Serve(_) | Command::Host { .. }) => server_runtime()?,
            // A terminal does one thing at a time, and waking a second thread for each delta costs more than it does.
            _ => Builder::new_current_thread().enable_all().build()?,
        };
        status = runtime.block_on(emendo_cli::run(arguments));
    }
    // A read of standard input would otherwise hold the exit up.
    runtime.shutdown_background();
    Ok(status)
}

fn server_runtime() -> std::io::Result<Runtime> {
    emendo_process::keep_heap_small();
    Builder::new_multi_thread().worker_threads(SERVER_THREADS).thread_keep_alive(IDLE_THREAD_LIFE).enable_all().build()
}
