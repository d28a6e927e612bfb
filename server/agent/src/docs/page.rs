//! A written document as data. Comments in it say which code each section was written from, and which
//! paragraphs are Emendo's, so that it can be refreshed in any clone.

use serde::{Deserialize, Serialize};

use crate::session::text::fence_after;

const MARK: &str = "<!-- emendo:";
const OPENING: &str = "<!-- emendo:section ";
const CLOSING: &str = "<!-- emendo:end -->";

/// Its text, piece by piece.
pub(super) struct Page(Vec<Piece>);

enum Piece {
    Free(String),
    Section(Section),
}

#[derive(Clone)]
pub(super) struct Section {
    pub mark: Mark,
    /// All between the two comments.
    body: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Mark {
    /// Tells it from the page's other sections.
    pub id: usize,
    /// From the workspace's folder. The overview has none.
    pub files: Vec<String>,
    /// A hash of what it was written from. Empty until it is written.
    #[serde(default)]
    pub code: String,
    /// A hash of each paragraph that Emendo wrote. Any other is the user's.
    #[serde(default)]
    text: String,
}

/// FNV-1a, which no release of Rust changes. White space is left out, since formatters and git change it.
pub(super) fn hash<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    let bytes = texts.into_iter().flat_map(|text| text.bytes().chain([0])).filter(|byte| !byte.is_ascii_whitespace());
    format!("{:08x}", bytes.fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)))
}

/// A hash of source files, in which line breaks count, since citations go by line.
pub(super) fn hash_of_code<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let indented = |line: &'a str| [&"................"[..(line.len() - line.trim_start().len()).min(16)], line];
    hash(files.into_iter().flat_map(|(name, text)| [name].into_iter().chain(text.lines().flat_map(indented))))
}

/// Split at blank lines outside code blocks.
pub(super) fn paragraphs(markdown: &str) -> Vec<&str> {
    let (mut found, mut start, mut end, mut fence) = (Vec::new(), 0, 0, None);
    for line in markdown.split_inclusive('\n') {
        end += line.len();
        let text = line.trim();
        fence = fence_after(fence, text);
        if text.is_empty() && fence.is_none() {
            found.push(&markdown[std::mem::replace(&mut start, end)..end]);
        }
    }
    found.push(&markdown[start..]);
    found.into_iter().map(str::trim_end).filter(|paragraph| !paragraph.is_empty()).collect()
}

impl Page {
    /// Takes LF line endings. The error is the number of a line whose comment is damaged or has no partner.
    pub fn parse(text: &str) -> Result<Self, usize> {
        let (mut pieces, mut held, mut open) = (Vec::new(), String::new(), None);
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            if let Some(json) = line.strip_prefix(OPENING) {
                let mark = json.trim_end().strip_suffix("-->").and_then(|json| serde_json::from_str::<Mark>(json).ok());
                let is_new =
                    |mark: &Mark| !pieces.iter().any(|it| matches!(it, Piece::Section(it) if it.mark.id == mark.id));
                if let Some((_, earlier)) = open.replace((mark.filter(is_new).ok_or(number)?, number)) {
                    return Err(earlier);
                }
                pieces.push(Piece::Free(std::mem::take(&mut held)));
            } else if line.trim_end() == CLOSING {
                pieces.push(Piece::Section(Section {
                    mark: open.take().ok_or(number)?.0,
                    body: std::mem::take(&mut held),
                }));
            } else {
                held += line;
            }
        }
        pieces.push(Piece::Free(held));
        open.map_or(Ok(Self(pieces)), |(_, number)| Err(number))
    }

    pub fn text(&self) -> String {
        let text = |piece: &Piece| match piece {
            Piece::Free(text) => text.clone(),
            Piece::Section(Section { mark, body }) => {
                // A file's name must not end the comment.
                let json = serde_json::json!(mark).to_string().replace('>', "\\u003e");
                format!("{OPENING}{json} -->\n{body}{CLOSING}\n")
            }
        };
        self.0.iter().map(text).collect()
    }

    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        self.0.iter().filter_map(|piece| if let Piece::Section(section) = piece { Some(section) } else { None })
    }

    fn position(&self, id: usize) -> Option<usize> {
        self.0.iter().position(|piece| matches!(piece, Piece::Section(section) if section.mark.id == id))
    }

    pub fn section(&mut self, id: usize) -> Option<&mut Section> {
        let at = self.position(id)?;
        if let Piece::Section(section) = &mut self.0[at] { Some(section) } else { None }
    }

    /// An empty one with a heading, after the last. The overview goes before the first.
    pub fn add(&mut self, title: &str, files: Vec<String>) {
        let is_section = |piece: &Piece| matches!(piece, Piece::Section(_));
        let first = self.0.iter().position(is_section).filter(|_| files.is_empty());
        let id = self.sections().map(|section| section.mark.id).max().unwrap_or(0).saturating_add(1);
        let section =
            Piece::Section(Section { mark: Mark { id, files, ..Mark::default() }, body: format!("\n## {title}\n\n") });
        let (at, pieces) = match (first, self.0.iter().rposition(is_section)) {
            (Some(first), _) => (first, [section, Piece::Free("\n".into())]),
            (None, Some(last)) => (last + 1, [Piece::Free("\n".into()), section]),
            (None, None) => {
                let text = self.text();
                let breaks = text.len() - text.trim_end_matches('\n').len();
                (self.0.len(), [Piece::Free("\n".repeat(2_usize.saturating_sub(breaks))), section])
            }
        };
        self.0.splice(at..at, pieces);
    }

    /// What the user wrote in it stays, under its heading. Returns whether there was any.
    pub fn remove(&mut self, id: usize) -> bool {
        let Some((at, mut section)) = self.position(id).zip(self.section(id).cloned()) else { return false };
        let has_notes = !section.notes().is_empty();
        section.fill("", String::new());
        self.0[at] = Piece::Free(if has_notes { format!("{}\n", section.body.trim()) } else { String::new() });
        if let Some(Piece::Free(gap)) = self.0.get_mut(at.wrapping_sub(1)).filter(|_| !has_notes) {
            gap.truncate(gap.len() - usize::from(gap == "\n"));
        }
        has_notes
    }
}

impl Section {
    pub fn is_overview(&self) -> bool {
        self.mark.files.is_empty()
    }

    /// The user has deleted all between its comments, so that it stays away.
    pub fn is_emptied(&self) -> bool {
        self.body.trim().is_empty()
    }

    pub fn title(&self) -> &str {
        self.body.lines().find_map(|line| line.strip_prefix('#')).unwrap_or_default().trim_start_matches('#').trim()
    }

    fn is_own(&self, paragraph: &str) -> bool {
        let wanted = hash([paragraph]);
        self.mark.text.split(' ').any(|known| known == wanted)
    }

    fn is_heading(index: usize, paragraph: &str) -> bool {
        index == 0 && paragraph.starts_with('#') && !paragraph.contains('\n')
    }

    /// The paragraphs under the heading that Emendo wrote, or those that the user wrote or changed.
    fn written(&self, by_emendo: bool) -> Vec<&str> {
        let all = paragraphs(&self.body).into_iter().enumerate();
        all.filter(|(index, text)| !Self::is_heading(*index, text) && self.is_own(text) == by_emendo)
            .map(|it| it.1)
            .collect()
    }

    pub fn notes(&self) -> Vec<&str> {
        self.written(false)
    }

    pub fn earlier_text(&self) -> Vec<&str> {
        self.written(true)
    }

    /// Puts `markdown` in place of Emendo's paragraphs. Each of the user's stays behind as many of them as before.
    pub fn fill(&mut self, markdown: &str, code: String) {
        let markdown = markdown.replace(MARK, "<!-- emendo :");
        let notes: Vec<String> = self.notes().into_iter().map(|note| hash([note])).collect();
        let mut new = paragraphs(&markdown);
        new.retain(|paragraph| !notes.contains(&hash([*paragraph])));
        let (old, mut rest, mut all) = (paragraphs(&self.body), new.iter().copied(), Vec::new());
        let last = old.iter().rposition(|paragraph| self.is_own(paragraph));
        for (index, &paragraph) in old.iter().enumerate() {
            match last {
                Some(last) if last == index => all.extend(rest.by_ref()),
                _ if self.is_own(paragraph) => all.extend(rest.next()),
                _ => all.push(paragraph),
            }
        }
        all.extend(rest);
        let text = new.iter().map(|&paragraph| hash([paragraph])).collect::<Vec<_>>().join(" ");
        (self.body, self.mark.code, self.mark.text) = (format!("\n{}\n\n", all.join("\n\n")), code, text);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written() -> String {
        let mut page = Page::parse("# Mine").unwrap();
        page.add("One", vec!["a-->b.py".into()]);
        page.add("Two", vec!["c.py".into()]);
        page.section(1).unwrap().fill("First.\n\n```\nx\n\n<!-- emendo:end -->\n```\n\nLast.", "1".into());
        page.text()
    }

    #[test]
    fn a_page_reads_back_as_it_was_written() {
        let page = Page::parse(&written()).unwrap();
        assert_eq!(page.text(), written());
        let one = page.sections().next().unwrap();
        assert_eq!((one.title(), &*one.mark.files[0], one.earlier_text().len()), ("One", "a-->b.py", 3));
        assert_eq!(written().matches("-->").count(), 5);
    }

    #[test]
    fn the_users_paragraphs_outlive_a_refresh_and_a_removal() {
        let edited = written().replace("First.", "First.\n\nMine.").replace("Last.", "Last, reworded.");
        let mut page = Page::parse(&edited).unwrap();
        page.section(1).unwrap().fill("A.\n\nMine.\n\nB.\n\nC.", "2".into());
        assert!(
            page.text().contains("## One\n\nA.\n\nMine.\n\nB.\n\nC.\n\nLast, reworded.\n\n<!--"),
            "{}",
            page.text()
        );
        assert_eq!([page.remove(1), page.remove(2)], [true, false]);
        assert_eq!(page.text(), "# Mine\n\n## One\n\nMine.\n\nLast, reworded.\n");
    }

    #[test]
    fn damaged_comments_are_refused() {
        assert_eq!(Page::parse(&written().replacen("\n<!-- emendo:end -->", "", 1)).err(), Some(3));
        assert_eq!(Page::parse(&written().replacen("\"id\"", "id", 1)).err(), Some(3));
        assert_eq!(Page::parse("a\n<!-- emendo:end -->\n").err(), Some(2));
    }

    #[test]
    fn code_is_stale_when_lines_move_but_not_when_their_endings_change() {
        let of = |text| hash_of_code([("a.py", text)]);
        assert_eq!(of("a\n  b\n"), of("a\r\n  b\r\n"));
        assert!(of("a\n  b\n") != of("\na\n  b\n") && of("a\n  b\n") != of("a\nb\n"));
    }

    #[test]
    fn fuzzed_pages_keep_every_word() {
        fuzzer::fuzz(500, &[written()], |text, _| {
            let bare = |text: &str| text.replace(char::is_whitespace, "");
            assert_eq!(bare(&paragraphs(text).concat()), bare(text));
            let Ok(page) = Page::parse(text) else { return };
            assert_eq!(Page::parse(&page.text()).unwrap().text(), page.text());
        });
    }
}
