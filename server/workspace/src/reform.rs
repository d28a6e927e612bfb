//! Hunks that change no line, but a file's mode, encoding or line endings. A command makes them, or a file
//! that takes the place of a deleted one.

use std::collections::HashSet;
use std::mem::discriminant;

use emendo_hunks::{Endings, Origin, Weave};
use emendo_locale::tr;
use emendo_protocol::HunkState;
use serde::{Deserialize, Serialize};

use crate::disk::Form;
use crate::encoding::Charset;
use crate::entry::Entry;

/// Each holds what was before, and after.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Reform {
    Mode([u32; 2]),
    Charset([Charset; 2]),
    Endings([Endings; 2]),
}

impl Reform {
    /// A change of endings counts if it leaves them all alike, and converts a line that otherwise stays.
    pub fn of_endings(old: &str, new: &str) -> Option<Self> {
        let [before, after] = [old, new].map(Endings::of);
        after.uniform().filter(|&crlf| before.uniform() != Some(crlf))?;
        let (converted, kept) = (after.apply(old), new.split_inclusive('\n').collect::<HashSet<_>>());
        let mut lines = old.split_inclusive('\n').zip(converted.split_inclusive('\n'));
        (lines.any(|(old, line)| old != line && kept.contains(line)) && before.apply(&converted) == old)
            .then_some(Self::Endings([before, after]))
    }

    /// `form` with this turned on or off. What the user has changed in another way since stays.
    pub fn turn(&self, form: Form, on: bool) -> Form {
        let to = usize::from(on);
        match self {
            Self::Mode(modes) => {
                let bits = modes[0] ^ modes[1];
                Form { mode: form.mode.map(|mode| (mode & !bits) | (modes[to] & bits)), ..form }
            }
            Self::Charset(charsets) if form.charset == charsets[1 - to] => Form { charset: charsets[to], ..form },
            _ => form,
        }
    }

    /// What the doors show in place of its old and new lines.
    pub fn texts(&self) -> [String; 2] {
        [0, 1].map(|side| match self {
            Self::Mode(modes) => tr!("(mode {:o})\n", "（权限 {:o}）\n", modes[side]),
            Self::Charset(charsets) => match (charsets[side].encoding.name(), charsets[side].bom) {
                (name, true) => tr!("(encoding {name} with BOM)\n", "（编码 {name}，带 BOM）\n"),
                (name, false) => tr!("(encoding {name})\n", "（编码 {name}）\n"),
            },
            Self::Endings(endings) => match endings[side].uniform().map(|crlf| if crlf { "CRLF" } else { "LF" }) {
                Some(name) => tr!("(line endings {name})\n", "（换行符 {name}）\n"),
                None => tr!("(mixed line endings)\n", "（混合换行符）\n"),
            },
        })
    }
}

fn is_on(state: Option<HunkState>) -> bool {
    state.is_some_and(HunkState::is_on)
}

impl Entry {
    /// What must be undone of a change of form, for the file's `old` content and that of its earlier hunks to come
    /// back as they were. `old` is `None` if there was no such file.
    pub fn reforms_between(&self, forms: [Form; 2], old: Option<&str>) -> Vec<Reform> {
        if old.is_none() && self.weave.is_empty() {
            return Vec::new();
        }
        let (modes, charsets) = (forms[0].mode.zip(forms[1].mode), forms.map(|form| form.charset));
        let mode = modes.filter(|(before, after)| before != after).map(|modes| Reform::Mode(modes.into()));
        // Plain ASCII is the same in all encodings that have no BOM.
        let shows = || {
            let mut texts = old.into_iter().chain(self.weave.all_lines());
            charsets.iter().any(|charset| charset.bom) || texts.any(|text| !text.is_ascii())
        };
        mode.into_iter().chain((charsets[0] != charsets[1] && shows()).then_some(Reform::Charset(charsets))).collect()
    }

    /// Records one that has been made.
    pub fn add_reform(&mut self, reform: Reform, origin: &Origin) {
        let id = self.weave.propose_lineless(origin);
        self.weave.set(&[id], HunkState::Applied);
        if let Reform::Endings([_, after]) = &reform {
            self.weave.set_endings(after);
        }
        self.reforms.insert(id, reform);
    }

    /// The file's form, and its endings if they change, once its hunks have gone from `staged` to `target`.
    pub fn reformed(&self, staged: &Weave, target: &Weave) -> (Form, Option<Endings>) {
        let turning = |on: bool| {
            let turns = move |id| is_on(staged.state(id)) != on && is_on(target.state(id)) == on;
            self.reforms.iter().filter(move |(id, _)| turns(**id)).map(move |(_, reform)| (reform, on))
        };
        let (mut form, mut endings) = (self.form, None);
        for (reform, on) in turning(false).rev().chain(turning(true)) {
            form = reform.turn(form, on);
            if let Reform::Endings(both) = reform {
                endings = Some(both[usize::from(on)].clone());
            }
        }
        (form, endings)
    }

    /// The latest of each kind is undone if the file, whose text on disk is `saved`, is back as it was.
    pub fn follow_form(&mut self, saved: Option<&str>) {
        let mut kinds = HashSet::new();
        for (&id, reform) in self.reforms.iter().rev() {
            let is_back = || match reform {
                Reform::Mode([before, _]) => self.form.mode == Some(*before),
                Reform::Charset([before, _]) => self.form.charset == *before,
                Reform::Endings([before, _]) => {
                    before.uniform().is_some()
                        && saved.is_some_and(|text| Endings::of(text).uniform() == before.uniform())
                }
            };
            if is_on(self.weave.state(id)) && kinds.insert(discriminant(reform)) && is_back() {
                self.weave.set(&[id], HunkState::Undone);
            }
        }
    }

    pub fn has_converted_endings(&self) -> bool {
        self.reforms.values().any(|reform| matches!(reform, Reform::Endings(_)))
    }

    /// An editor takes up converted endings late or never, so the weave goes by those of the text that it follows.
    /// Returns whether that changed them.
    pub fn match_endings(&mut self, text: &str) -> bool {
        let (wanted, own) = (Endings::of(text), self.weave.content().unwrap_or_default());
        let differ = wanted.uniform() != Endings::of(&own).uniform()
            && (wanted.uniform().is_some() || wanted.apply(&own) == text);
        if differ {
            self.weave.set_endings(&wanted);
        }
        differ
    }
}
