//! Judges one simple command whose words have been expanded, in either dialect.

use std::path::{Path, PathBuf};

use emendo_locale::tr;

use crate::inquiry::{Check, Doubt, Inquiry, quoted};
use crate::pattern::Command;
use crate::wrappers::{self, Inner};
use crate::{Dialect, destructive, programs};

#[derive(Clone, PartialEq)]
pub struct Word {
    pub text: String,
    pub origin: Origin,
}

#[derive(Clone, PartialEq)]
pub enum Origin {
    Literal,
    /// A name that this glob may match.
    Glob(String),
    /// The name of a pipe from a process substitution.
    Pipe,
    /// Only known when it runs; the text is as it was written.
    Unknown,
}

impl Word {
    pub fn literal(text: impl Into<String>) -> Self {
        Self { text: text.into(), origin: Origin::Literal }
    }
}

#[derive(Clone, Default, PartialEq)]
pub enum Input {
    #[default]
    Nothing,
    /// Straight from the command before, with its text if that can be told.
    Pipe(Option<String>),
    /// Straight from this `find`, run in this folder, and from nothing else.
    Found { find: Vec<Word>, folder: PathBuf },
    /// From a redirection, or shared with other commands.
    Other(Option<String>),
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// Never empty.
    pub words: &'a [Word],
    pub input: &'a Input,
    pub folder: &'a Path,
    pub dialect: Dialect,
}

impl Call<'_> {
    /// The program without its folder, case or ending, to recognise harm by.
    pub fn program(&self) -> String {
        let name = self.words[0].text.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
        name.strip_suffix(".exe").or(name.strip_suffix(".com")).unwrap_or(&name).into()
    }

    pub fn arguments(&self) -> Vec<&str> {
        self.words[1..].iter().map(|word| word.text.as_str()).collect()
    }
}

pub fn judge(inquiry: &mut Inquiry, call: Call) {
    inquiry.refuse(destructive::harm(call, inquiry.place(call.folder, call.dialect)));
    if let Some(words) = wrappers::see_through(call, inquiry.place(call.folder, call.dialect)) {
        return judge_inner(inquiry, call, Inner::Words(words));
    }
    let before = inquiry.concerns.len();
    for inner in wrappers::inner(call) {
        judge_inner(inquiry, call, inner);
    }
    // A wrapper is approved as a whole, but not so widely as to cover what is exposed inside it.
    let exposed = inquiry.concerns.drain(before..).find(|concern| concern.exposes);
    let check = match exposed {
        Some(concern) => Err(Doubt::Exposes(concern.reason)),
        None => programs::check(call, inquiry.place(call.folder, call.dialect)),
    };
    record(inquiry, call, check);
}

fn judge_inner(inquiry: &mut Inquiry, call: Call, inner: Inner) {
    match inner {
        Inner::Script(text, dialect) => inquiry.script(&text, dialect, call.folder),
        Inner::Words([]) => {}
        Inner::Words(words) => {
            if inquiry.descend() {
                judge(inquiry, Call { words, ..call });
                inquiry.ascend();
            }
        }
    }
}

/// Records why `call` is not free, with what it would take for a pattern to cover it.
pub fn record(inquiry: &mut Inquiry, call: Call, check: Check) {
    let Err(mut doubt) = check else { return };
    let mut spelled = usize::MAX;
    if let Doubt::Runs(reason) | Doubt::Acts(reason) = &doubt {
        let place = inquiry.place(call.folder, call.dialect);
        let mut arguments = call.words.iter().enumerate().skip(1).rev();
        let guarded = arguments.find_map(|(at, word)| Some((at, place.guarded_name(&word.text)?)));
        spelled = guarded.map_or(0, |(at, _)| at + 1);
        if let Some((_, name)) = guarded {
            doubt = Doubt::Exposes(tr!("{reason} on {}", "{reason}，涉及 {}", quoted(name)));
        }
    }
    let is_known = call.words.iter().all(|word| matches!(word.origin, Origin::Literal | Origin::Glob(_)));
    // In a pattern, such a name would be taken for a variable.
    let is_misleading = call.words[0].text.contains('=');
    let command = (is_known && !is_misleading).then(|| Command {
        words: call.words.iter().map(|word| word.text.clone()).collect(),
        spelled,
        is_plain: *call.input == Input::Nothing && call.words.iter().all(|word| word.origin == Origin::Literal),
    });
    inquiry.doubt(doubt, command);
}
