//! What each confinement adds to a command that does nothing.

use std::time::{Duration, Instant};

use emendo_process::{Confinement, Ending, ShellCommand, run};
use tokio_util::sync::CancellationToken;

const ROUNDS: usize = 10;
/// The kernel takes namespaces down in the background, which slows the next few runs.
const RUNS_IN_A_ROW: usize = 30;

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let workspace = tempfile::tempdir()?;
    let folder = workspace.path();
    let protected = (0..30).map(|number| folder.join(format!("missing-{number}"))).collect();
    let confined = Confinement::Workspace { writable: vec![folder.into()], protected, hidden: vec![] };
    let mut cases = [("none", Confinement::None), ("read-only", Confinement::ReadOnly), ("workspace", confined)]
        .map(|(name, confinement)| (name, confinement, Vec::new()));
    for _ in 0..ROUNDS {
        for (_, confinement, times) in &mut cases {
            let command = ShellCommand {
                line: "exit 0",
                folder,
                timeout: Duration::MAX,
                idle_timeout: Duration::MAX,
                hidden_variables: &[],
                confinement,
                spill: None,
                on_output: &|_| {},
            };
            for _ in 0..RUNS_IN_A_ROW {
                let start = Instant::now();
                assert_eq!(run(command, &CancellationToken::new()).await?.ending, Ending::Exited(0));
                times.push(start.elapsed());
            }
        }
    }
    for (name, _, mut times) in cases {
        times.sort();
        eprintln!("{name:10} {:.2?}", times[times.len() / 2]);
    }
    Ok(())
}
