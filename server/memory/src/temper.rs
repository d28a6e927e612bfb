//! How the user likes to work, inferred from what they ask for, decline and undo.

use emendo_protocol::{StatsPreference, StatsTrait as Trait};

use crate::claim::PREFERS;
use crate::phrases::has_words;
use crate::said::own_words;
use crate::{Draft, Kind, Learnt, Memory, Origin, Result, Source, Triple};

/// Only the latest turns count, in whichever project.
const RECENT: &str = "(SELECT * FROM turns ORDER BY number DESC LIMIT 200)";
/// A preference is told to the model once the user has asked for it this much more often than for its opposite.
const TOLD_FROM: i32 = 3;
/// Each hides a sign, as "分别解释" does "别解释".
const OTHER_WORDS: &str = "分别|识别|个别|区别|特别|级别|类别|不小心|只改了";
const TRAITS: [Trait; 3] = [Trait::Brevity, Trait::Caution, Trait::Initiative];

/// For each trait, 1 if the words ask for more of it and -1 for less.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Signals(pub [i32; 3]);

/// For more of it and for less: what the user says, and what the model is told.
fn poles(of: Trait) -> [(&'static str, &'static str); 2] {
    match of {
        Trait::Brevity => [
            (
                "be brief|briefly|be concise|too verbose|too wordy|shorter answer|shorter answers|keep it short|short answer|short answers|tl;dr|no explanation|no explanations|don't explain|just the code|简短|简洁点|简洁一点|太啰嗦|别解释|不用解释|只要代码",
                "short answers",
            ),
            (
                "more detail|more details|in detail|explain more|elaborate|step by step|too terse|too brief|详细说|详细解释|详细讲|详细一点|详细点|再详细|展开说|一步一步",
                "detailed answers",
            ),
        ],
        Trait::Caution => [
            (
                "ask me first|ask first|ask before|ask me before|check with me|be careful|double-check|double check|先问我|先确认|小心|谨慎",
                "being asked before anything risky",
            ),
            (
                "just do it|don't ask|stop asking|no need to ask|without asking me|直接改|直接做|不用问|别问|不要问",
                "work to go on without questions",
            ),
        ],
        Trait::Initiative => [
            (
                "you decide|up to you|your call|feel free|whatever you think|anything else you|你看着办|你决定|自行决定",
                "related problems to be fixed too",
            ),
            (
                "didn't ask|did not ask|nothing else|only change|only what i|don't touch|do not touch|minimal change|minimal changes|只改|不要动|别动|没让你|最小改动",
                "no change beyond what was asked",
            ),
        ],
    }
}

impl Signals {
    pub fn in_message(message: &str) -> Signals {
        let words = &OTHER_WORDS.split('|').fold(own_words(message), |words, other| words.replace(other, " "));
        Signals(TRAITS.map(|of| {
            let [more, less] = poles(of).map(|(phrases, _)| i32::from(has_words(words, phrases)));
            more - less
        }))
    }
}

impl Memory {
    pub fn leanings(&self) -> Result<Vec<StatsPreference>> {
        let signs = |of: Trait| match of {
            Trait::Brevity => ("brevity > 0", "brevity < 0"),
            Trait::Caution => ("caution > 0 OR declined > 0", "caution < 0"),
            // To keep a part and undo the rest is to trim the work.
            Trait::Initiative => ("initiative > 0", "initiative < 0 OR undone BETWEEN 1 AND hunks - 1"),
        };
        let leaning = |of: Trait| {
            let (more, less) = signs(of);
            let sql = format!("SELECT count(*) FILTER (WHERE {more}), count(*) FILTER (WHERE {less}) FROM {RECENT}");
            let (more, less) = self.one(&sql, [], |row| row.try_into())?.unwrap_or_default();
            Ok(StatsPreference { of, more, less })
        };
        TRAITS.into_iter().map(leaning).collect()
    }

    /// `signals` are those of a turn that is not yet recorded.
    pub(crate) fn infer_preferences(&self, signals: Signals, origin: &Origin) -> Result<Vec<Learnt>> {
        let mut learnt = Vec::new();
        for (of, signal) in TRAITS.into_iter().zip(signals.0).filter(|(_, signal)| *signal != 0) {
            let column = format!("{of:?}").to_lowercase();
            let sql = format!("SELECT coalesce(sum({column}), 0) FROM {RECENT}");
            let so_far: i32 = self.one(&sql, [], |row| row.get(0))?.unwrap_or_default();
            if (so_far + signal) * signal >= TOLD_FROM {
                let wish = poles(of)[usize::from(signal < 0)].1;
                let lesson = Draft {
                    triple: Some(Triple::new(&format!("user ({column})"), PREFERS, wish)),
                    is_standing: true,
                    is_global: true,
                    ..Draft::new(Kind::Lesson, Source::Inferred, &format!("The user has often asked for {wish}."))
                };
                learnt.extend(self.learn(&lesson, Some(origin), self.now)?.filter(|learnt| learnt.is_new));
            }
        }
        Ok(learnt)
    }
}
