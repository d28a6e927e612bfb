//! Skills and prompt files as slash commands. Such a command is sent as it was typed, and its turn fills it in.

use emendo_instructions::{Entry, Skill};
use emendo_locale::{SLASHES, tr};

use super::input::keyword;
use super::table::commands;
use crate::session::text::line;
use crate::{Agent, Error, Result};

const HELP_CHARACTERS: usize = 100;

/// What follows the slash. Emendo's own commands keep their names.
pub(super) fn typed_name(name: &str) -> String {
    if commands().any(|command| command.name == name) { format!("my:{name}") } else { name.into() }
}

/// The one that the input starts by naming, and its arguments.
pub(crate) fn invoked<'s, 't>(skills: &'s [Entry<Skill>], input: &'t str) -> Option<(&'s Entry<Skill>, &'t str)> {
    let after = input.trim_start().strip_prefix(SLASHES)?;
    let named = |entry: &'s Entry<Skill>| {
        let name = typed_name(&entry.name);
        let (typed, rest) =
            after.split_at(after.char_indices().nth(name.chars().count()).map_or(after.len(), |(at, _)| at));
        // Chinese needs no space before it.
        let ends = rest.chars().next().is_none_or(|c| c.is_whitespace() || (!c.is_ascii() && name.is_ascii()));
        (ends && keyword(typed) == name).then_some((entry, rest))
    };
    skills.iter().filter_map(named).min_by_key(|(_, rest)| rest.len())
}

pub(crate) fn runnable(entry: &Entry<Skill>) -> Result<&Skill> {
    let (name, manager) = (&entry.name, entry.kind.folder());
    entry.usable().filter(|skill| skill.for_user).ok_or_else(|| {
        Error::Refused(entry.fault().unwrap_or_else(|| match entry.is_on {
            true => tr!(
                "Only the model loads {name}, since it has user-invocable: false.",
                "{name} 设置了 user-invocable: false，只能由模型加载。"
            ),
            false => tr!(
                "{name} is off. `/{manager} on {name}` switches it on.",
                "{name} 已停用。可用 `/{manager} on {name}` 启用。"
            ),
        }))
    })
}

impl Agent {
    /// With those that await trust, which their turn asks for. A turn also reports faulty settings.
    pub(super) fn skills(&self) -> Vec<Entry<Skill>> {
        self.places().map(|places| places.unless_refused().skills()).unwrap_or_default()
    }

    /// The name, the arguments and the help of each skill and prompt file that the user can run.
    pub fn own_commands(&self) -> Vec<[String; 3]> {
        let listed = |entry: &Entry<Skill>| {
            let hint = line(&runnable(entry).ok()?.hint, HELP_CHARACTERS);
            let hint = if hint.is_empty() { tr!("[WORDS]", "[说明]") } else { hint };
            Some([typed_name(&entry.name), hint, line(&entry.help(), HELP_CHARACTERS)])
        };
        self.skills().iter().filter_map(listed).collect()
    }
}
