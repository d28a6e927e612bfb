//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use emendo_protocol::Mode;

/// An AI coding assistant for people who live in an editor. With no command, it chats in the terminal.
#[derive(Parser)]
#[command(name = "emendo", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Continue this session
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// Keep tools and commands off the network. Requests to the model still go out
    #[arg(long, global = true)]
    pub offline: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run one turn. Piped text is added to the prompt, and the reply goes to standard output
    Run {
        #[arg(long, value_enum, default_value_t = ModeName::Agent)]
        mode: ModeName,
        /// Approve whatever needs approval
        #[arg(long, short)]
        yes: bool,
        /// Print one event a line
        #[arg(long)]
        json: bool,
        /// Wait for standard input, however late its text begins
        #[arg(long)]
        stdin: bool,
        /// Continue this session
        #[arg(long, value_name = "ID")]
        session: Option<String>,
        #[arg(required = true)]
        prompt: Vec<String>,
    },
    /// Rewrite some lines, show the diff, and ask whether to apply it
    Edit {
        /// Apply it without asking
        #[arg(long, short)]
        yes: bool,
        /// FILE, FILE:FIRST-LAST, or FILE:LINE for the definition around that line
        place: String,
        #[arg(required = true)]
        instruction: Vec<String>,
    },
    /// Show the hunks that await review
    Changes(Hunks),
    /// Keep the hunks that await review
    Keep(Hunks),
    /// Apply proposed hunks, or undone ones that you name
    Apply {
        #[command(flatten)]
        hunks: Hunks,
        /// Merge the code on standard input into this file instead
        #[arg(long, value_name = "FILE", conflicts_with = "Hunks")]
        block: Option<PathBuf>,
        /// Apply the merged code without asking
        #[arg(long, short, requires = "block")]
        yes: bool,
    },
    /// Undo the latest turn that changed this workspace, or the hunks that you name
    Undo {
        #[command(flatten)]
        hunks: Hunks,
        /// Undo every hunk that awaits review
        #[arg(long)]
        all: bool,
    },
    /// Take back the latest undo
    Redo,
    /// List what you have allowed in this project
    Permissions {
        /// Take these back
        #[arg(long, value_name = "ID", num_args = 1..)]
        revoke: Vec<String>,
        /// Also those of this session
        #[arg(long, value_name = "ID")]
        session: Option<String>,
    },
    /// Show this project's own settings, and trust them
    Trust {
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
        /// Stop trusting them
        #[arg(long, conflicts_with = "yes")]
        revoke: bool,
    },
    /// Store an API key in the system's keychain, typed or from standard input. With no ID, list the keys
    Key {
        /// A provider, or brave
        id: Option<String>,
        /// Remove the stored key
        #[arg(long, requires = "id")]
        remove: bool,
    },
    /// Watch a model mend a sample file, setting up a local one first if there is none
    Demo {
        /// Set up a local model without asking
        #[arg(long, short)]
        yes: bool,
    },
    /// Install a local model
    Setup(Setup),
    /// Check the settings, the model and the editors
    Doctor,
    /// Serve an editor on standard input and output
    Lsp {
        /// Some clients pass this
        #[arg(long, hide = true)]
        stdio: bool,
    },
}

#[derive(Args)]
pub struct Hunks {
    /// Only these hunks, by the ids that `emendo changes` shows
    #[arg(value_name = "HUNK")]
    pub ids: Vec<String>,
    /// Only in this file
    #[arg(long)]
    pub file: Option<PathBuf>,
    /// All the hunks of this turn, whatever their state
    #[arg(long, value_name = "ID")]
    pub turn: Option<String>,
    /// All the hunks of this session, whatever their state
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
}

#[derive(Args, Default)]
pub struct Setup {
    /// Do not ask first
    #[arg(long, short)]
    pub yes: bool,
    /// Use this GGUF file instead of downloading a model
    #[arg(long, value_name = "FILE")]
    pub gguf: Option<PathBuf>,
    /// Download this Hugging Face repository instead of the default
    #[arg(long, value_name = "REPOSITORY", conflicts_with = "gguf")]
    pub model: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ModeName {
    Ask,
    Plan,
    Agent,
}

impl From<ModeName> for Mode {
    fn from(name: ModeName) -> Self {
        match name {
            ModeName::Ask => Self::Ask,
            ModeName::Plan => Self::Plan,
            ModeName::Agent => Self::Agent,
        }
    }
}
