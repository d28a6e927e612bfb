//! Learns what mended an error, so that the model is told when the same error comes again.

use std::collections::HashSet;

/// A failure that stands for longer than this many calls was mended by more than can be told in a line.
const MAX_STEPS: usize = 6;

/// A call, as much of it as is worth remembering.
#[derive(Clone, PartialEq)]
pub(super) struct Step {
    pub tool: String,
    pub target: String,
}

/// Failures that have yet to be mended, each with the calls that have worked since.
#[derive(Default)]
pub(super) struct Unmended(Vec<(String, Step, Vec<Step>)>);

impl Unmended {
    pub fn failed(&mut self, error: &str, step: Step) {
        self.0.retain(|(known, ..)| known != error);
        self.0.push((error.into(), step, Vec::new()));
    }

    /// The errors that this call shows to be mended, each with its remedy.
    pub fn worked(&mut self, step: &Step) -> Vec<(String, String)> {
        let mut mended = Vec::new();
        self.0.retain_mut(|(error, failed, since)| {
            since.push(step.clone());
            let is_mended = step.does_the_job_of(failed);
            // The same call again, with nothing before it, teaches nothing.
            if is_mended && since[..] != [failed.clone()] {
                let steps: Vec<String> = since.iter().map(|step| format!("{} `{}`", step.tool, step.target)).collect();
                mended.push((error.clone(), steps.join(", then ")));
            }
            !is_mended && since.len() < MAX_STEPS
        });
        mended
    }
}

impl Step {
    /// `python -m pytest` does that of `pytest`, and `lib/util.py` that of `src/util.py`.
    fn does_the_job_of(&self, failed: &Step) -> bool {
        fn words(text: &str) -> HashSet<&str> {
            text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
        }
        let wanted = words(&failed.target);
        // To look at a script, or to remove it, is not to run it.
        let program = failed.target.split_whitespace().next().filter(|_| failed.tool == "shell").unwrap_or_default();
        self.tool == failed.tool
            && self.target.contains(program)
            && wanted.intersection(&words(&self.target)).count() * 2 > wanted.len()
    }
}
