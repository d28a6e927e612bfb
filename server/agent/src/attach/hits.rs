//! The best hits for a message, which spare the model its first search.

use emendo_index::{Hit, Query, View};
use emendo_locale::Phrase;
use emendo_model::Message;
use emendo_permissions::Access;
use emendo_tools::clip;

use super::place::{Lines, Part};
use super::{Parcel, sized};
use crate::compact::size;

const MAX_HITS: usize = 4;
const SEARCHED: usize = 8;
const QUERY_BYTES: usize = 8000;
/// For a hit's heading and its last line, and for the number of each line.
const FRAME_BYTES: usize = 100;
const NUMBER_BYTES: usize = 6;
/// The start of a definition that is shorter than this says too little.
const LEAST_LINES: usize = 4;
/// A project may define any of these, and the user still does not mean that.
const SMALL_TALK: &str = "hi hello hey thanks thank you ok okay yes no sure good great go on ahead continue proceed \
    next please do it that again retry try stop done 你好 您好 谢谢 多谢 好 好的 是 是的 可以 继续 请继续 继续吧 重试";

impl Parcel<'_> {
    /// It uses only what the index has at hand, so that it never delays the chat.
    pub(super) async fn hits(&mut self, question: &str) {
        let context = self.context;
        let budget = size::bytes(context.config.index.context_tokens as usize).min(self.room);
        let question = clip(question, QUERY_BYTES);
        let mut words = question.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        if budget == 0 || words.all(|word| SMALL_TALK.split(' ').any(|small| small.eq_ignore_ascii_case(word))) {
            return;
        }
        let Some(view) = context.shared.index.at_hand() else { return };
        let focus = self.current_file();
        let mut hits = view.search(Query { text: question, limit: SEARCHED, focus: focus.as_slice() });
        hits.retain(|hit| hit.is_strong);
        let (mut left, listed) = (budget, self.items.len());
        for (index, hit) in hits.iter().enumerate() {
            let (name, share) =
                (context.workspace.name(&hit.path), if index + 1 < hits.len() { budget * 2 / 3 } else { budget });
            if self.items.len() - listed < MAX_HITS
                && let Some(lines) =
                    self.worth_sending(&view, hit, left.min(share).saturating_sub(FRAME_BYTES + name.len()))
                && let Ok(text) = self.read(&name, Some(lines)).await
            {
                let note = format!("[A search for the message found this in {name}:]\n{}", text.trim_end());
                left = left.saturating_sub(note.len());
                self.notes.push(note);
                let detail = sized(Phrase("found by search", "搜索所得"), lines.count());
                self.list(format!("{name}:{lines}"), detail, Some((&hit.path, Some(lines))));
            }
        }
    }

    /// As much of the hit in the live text as fits, unless the model has that already.
    fn worth_sending(&self, view: &View, hit: &Hit, mut room: usize) -> Option<Lines> {
        (room > 0 && self.context.is_free(&hit.path, Access::Read) && !self.turn.is_rule(&hit.path)).then_some(())?;
        let live = || self.context.workspace.read_for(&hit.path, &self.turn.origin.session).ok()?;
        let text = emendo_syntax::with_line_feeds(self.context.shared.index.document_text(&hit.path).or_else(live)?);
        let indexed = Lines { first: hit.line.max(1) as usize, last: hit.last_line.max(hit.line).max(1) as usize };
        // The index may be behind. Parsing takes time, so that is only done where it is seen to be.
        let symbols = view.symbols(view.file(&hit.path)?);
        let holder = symbols.iter().rfind(|symbol| symbol.name == hit.name && symbol.line <= hit.line);
        let is_in_place = holder.is_none_or(|symbol| {
            text.lines().nth(symbol.line as usize - 1).is_some_and(|line| line.contains(symbol.short_name()))
        });
        let lines = match is_in_place {
            true => indexed,
            false => {
                let namesakes = Part::Named(hit.name.clone()).lines(&hit.path, &text).into_iter();
                namesakes.min_by_key(|lines| lines.first.abs_diff(indexed.first))?
            }
        };
        let fits = |line: &&str| room.checked_sub(line.len() + NUMBER_BYTES).map(|left| room = left).is_some();
        let kept: Vec<&str> = text.lines().skip(lines.first - 1).take(lines.count()).take_while(fits).collect();
        let earlier = self.earlier.iter().filter_map(|message| match message {
            Message::User { text, .. } | Message::Tool { text, .. } => Some(text),
            Message::Assistant { .. } => None,
        });
        let mut told = self.notes.iter().chain(&self.task.notes).chain([&self.task.text]).chain(earlier);
        let is_new = !told.any(|told| kept.iter().all(|line| told.contains(line.trim())));
        (is_new && kept.len() >= LEAST_LINES.min(lines.count()))
            .then(|| Lines { last: lines.first + kept.len() - 1, ..lines })
    }
}
