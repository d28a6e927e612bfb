//! What the model is told after a failure: a little at first, and more if it fails the same way again.

use emendo_tools::{Fault, Registry};

const CHANGE_COURSE: &str = "This has failed the same way several times. Stop, work out why, and take another \
    approach. If there is none, tell the user what is in the way.";

/// `times` counts this failure. The first needs little, since the error itself says what is wrong.
pub(super) fn advice(fault: Fault, tool: &str, times: usize) -> Option<String> {
    let (short, fuller) = match fault {
        Fault::Arguments if times == 2 => {
            let schema = Registry::schema(tool).map(|schema| format!("{tool} takes exactly this: {schema}"));
            return schema.or_else(|| Some("Use only the tools that you were given, or look with find_tools.".into()));
        }
        Fault::Arguments => ("Mend the call, and send it again.", ""),
        Fault::CutOff => {
            ("", "Keep each call under 100 lines: `write` the first part, then `append` the rest in several calls.")
        }
        Fault::Missing => {
            ("Check the path.", "Do not guess at paths. List the folder with `read`, or find the file with `grep`.")
        }
        Fault::Mismatch => (
            "The file is unchanged.",
            "Read those lines again, then copy a short, unique `old` from them exactly. \
             To replace a whole definition, give `symbol` and no `old`.",
        ),
        Fault::Stale => ("", "Read the file, wait for the result, and only then change it, with `edit`."),
        Fault::Declined | Fault::Forbidden => {
            ("", "It will not be allowed. Do what you can without it, or ask the user.")
        }
        Fault::Command => {
            ("", "It failed with the same error as before, so the cause is still there. Find it in the output first.")
        }
        Fault::Timeout => ("", "Run a smaller part of it, or start it with the process tool."),
        Fault::Other => ("", "Read the error, and change what it names before you try again."),
    };
    let words = match times {
        1 => short,
        2 => fuller,
        _ => CHANGE_COURSE,
    };
    (!words.is_empty()).then(|| words.into())
}
