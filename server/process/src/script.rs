//! Command lines that run a script in a named interpreter.

use std::path::{self, Path};

use emendo_locale::tr;

use crate::shell;

struct Interpreter {
    /// Each selects it. Those that are programs come in order of preference.
    names: &'static [&'static str],
    extension: &'static str,
    options: &'static str,
}

/// On Windows `python3` is often a stub that opens the store.
const PYTHON: &[&str] = if cfg!(windows) { &["py", "python", "python3"] } else { &["python3", "python"] };

const INTERPRETERS: [Interpreter; 14] = [
    Interpreter { names: PYTHON, extension: "py", options: "-u " },
    Interpreter { names: &["node", "nodejs", "javascript"], extension: "js", options: "" },
    Interpreter { names: &["deno"], extension: "ts", options: "run --allow-all " },
    Interpreter { names: &["bun"], extension: "ts", options: "run " },
    Interpreter { names: &["bash"], extension: "sh", options: "" },
    Interpreter { names: &["sh"], extension: "sh", options: "" },
    Interpreter { names: &["zsh"], extension: "zsh", options: "" },
    Interpreter {
        names: &["pwsh", "powershell"],
        extension: "ps1",
        options: "-NoLogo -NoProfile -NonInteractive -ExecutionPolicy Bypass -File ",
    },
    Interpreter { names: &["ruby"], extension: "rb", options: "" },
    Interpreter { names: &["perl"], extension: "pl", options: "" },
    Interpreter { names: &["lua", "luajit"], extension: "lua", options: "" },
    Interpreter { names: &["php"], extension: "php", options: "" },
    Interpreter { names: &["Rscript", "r"], extension: "R", options: "" },
    Interpreter { names: &["julia"], extension: "jl", options: "" },
];
/// Names of a language alone.
const NOT_PROGRAMS: [&str; 2] = ["javascript", "r"];

impl Interpreter {
    fn named(name: &str) -> Option<&'static Interpreter> {
        INTERPRETERS.iter().find(|known| known.names.iter().any(|known| known.eq_ignore_ascii_case(name.trim())))
    }

    fn program(&self) -> Option<&'static str> {
        self.names.iter().copied().find(|name| !NOT_PROGRAMS.contains(name) && which::which_global(name).is_ok())
    }
}

/// A line for the current shell. The error lists the interpreters that are installed.
pub fn script_command(interpreter: &str, script: &Path) -> Result<String, String> {
    let known = Interpreter::named(interpreter);
    let Some((known, program)) = known.zip(known.and_then(Interpreter::program)) else {
        let at_hand: Vec<_> = INTERPRETERS.iter().filter_map(Interpreter::program).collect();
        let fault = if known.is_some() {
            tr!("is not installed", "未安装")
        } else {
            tr!("is not a known interpreter", "不是已知的解释器")
        };
        return Err(tr!(
            "{interpreter} {fault}. At hand: {}.",
            "{interpreter} {fault}。可用的有：{}。",
            at_hand.join(", ")
        ));
    };
    // A full path cannot be taken for an option.
    let full = path::absolute(script).ok().and_then(|full| full.into_os_string().into_string().ok());
    let full =
        full.ok_or_else(|| tr!("{} cannot be written in a command line.", "{} 无法写入命令行。", script.display()))?;
    Ok(format!("{program} {}{}", known.options, shell::quote(&full)))
}

/// Without a dot; `txt` for an unknown interpreter.
pub fn script_extension(interpreter: &str) -> &'static str {
    Interpreter::named(interpreter).map_or("txt", |known| known.extension)
}
