//! A reply as it arrives. What later text cannot change is given out for good, and the rest is painted afresh.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::{OPTIONS, Pen};

/// A block that grows past this is given out as it is, so that a frame never costs more.
const OPEN_BYTES: usize = 16 << 10;

#[derive(Default)]
pub struct Streamed {
    keeps_marks: bool,
    /// What has not been given out. Within a block of code, it starts with the opening fence again.
    open: String,
    place: Place,
}

#[derive(Default, Clone, Copy, PartialEq)]
enum Place {
    #[default]
    Start,
    AfterBlock,
    /// With the number of the next item.
    InList(Option<u64>),
    InCode,
}

impl Streamed {
    pub fn new(keeps_marks: bool) -> Self {
        Self { keeps_marks, ..Self::default() }
    }

    /// Returns the whole lines that are final now.
    pub fn push(&mut self, text: &str, width: usize) -> String {
        self.open += text;
        let mut done = String::new();
        if text.contains('\n') {
            while let Some(more) = self.cut(width) {
                done += &more;
            }
        }
        if self.open.len() > OPEN_BYTES && self.place != Place::InCode {
            let end = self.open.rfind('\n').map_or(self.open.len(), |end| end + 1);
            done += &self.give(end, Place::AfterBlock, width);
        }
        done
    }

    /// The rest, as whole lines.
    pub fn rest(&self, width: usize) -> String {
        self.paint(&self.open, width)
    }

    /// As [`Self::rest`], of no more than can be on a screen.
    pub fn growing(&self, width: usize) -> String {
        self.paint(&self.open[..self.open.floor_char_boundary(2 * OPEN_BYTES)], width)
    }

    /// Whether any of it is on the screen for good.
    pub fn has_shown(&self) -> bool {
        self.place != Place::Start
    }

    /// Gives out the first block if another follows, or else the items or lines of code that it has so far.
    fn cut(&mut self, width: usize) -> Option<String> {
        let whole = &self.open[..self.open.rfind('\n')? + 1];
        let line_of = |span: &Range<usize>| whole[..span.start].rfind('\n').map_or(0, |end| end + 1);
        let (mut first, mut items, mut code_end, mut depth) = (None, Vec::new(), 0, 0);
        for (event, span) in Parser::new_ext(whole, OPTIONS).into_offset_iter() {
            match &event {
                Event::Start(_) | Event::Rule if depth == 0 && first.is_some() => {
                    let end = line_of(&span);
                    return (end > 0).then(|| self.give(end, Place::AfterBlock, width));
                }
                Event::Start(_) | Event::Rule if depth == 0 => first = Some((event.clone(), line_of(&span))),
                Event::Start(Tag::Item) if depth == 1 => items.push(line_of(&span)),
                Event::Text(_) => code_end = span.end,
                _ => {}
            }
            depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
        }
        match first? {
            (Event::Start(Tag::List(number)), 0) if items.len() > 1 => {
                let number = if let Place::InList(next) = self.place { next } else { number };
                let end = items.pop().filter(|end| *end > 0)?;
                Some(self.give(end, Place::InList(number.map(|number| number + items.len() as u64)), width))
            }
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))), 0) if code_end == whole.len() => {
                let fence = whole[..=whole.find('\n')?].to_owned();
                let mut painted = self.give(code_end, Place::InCode, width);
                self.open.insert_str(0, &fence);
                // Without the closing rule.
                painted.truncate(painted.trim_end().rfind('\n').map_or(0, |end| end + 1));
                Some(painted)
            }
            (_, 0) => None,
            (_, start) => Some(self.give(start, self.place, width)),
        }
    }

    fn give(&mut self, end: usize, next: Place, width: usize) -> String {
        let painted = self.paint(&self.open[..end], width);
        self.open.drain(..end);
        if !painted.is_empty() {
            self.place = if next == Place::Start { Place::AfterBlock } else { next };
        }
        painted
    }

    fn paint(&self, text: &str, width: usize) -> String {
        let number = if let Place::InList(number) = self.place { number } else { None };
        let painted = Pen { number, ..Pen::for_reply(Some(width), self.keeps_marks) }.paint(text);
        match self.place {
            _ if painted.is_empty() => painted,
            Place::Start | Place::InList(_) => painted + "\n",
            Place::AfterBlock => format!("\n{painted}\n"),
            // Without the opening rule.
            Place::InCode => format!("{}\n", painted.split_once('\n').unwrap_or_default().1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BLOCKS: [&str; 11] = [
        "# 标题 one",
        "Some **bold** words that run past the edge,\nand 一段很长的中文，也要换行。",
        "Setext\n---",
        "1. one\n1. two\n   - inner\n\n1. three\n\n   ```\n   x\n   ```",
        "- a\n- [x] b `c`",
        "```rust\nfn a() {\n\n    # not a heading\n}\n```",
        "````diff\n-a\n+```\n````",
        "| a | 名 |\n|---|--:|\n| 1 | 很长很长很长很长很长很长 |\n| 2 | b |",
        "> quoted\n> - item",
        "***",
        "<div>\nx\n</div>",
    ];

    #[test]
    fn any_pieces_come_to_the_same_as_the_whole() {
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let blocks: Vec<&str> = (0..5).map(|_| BLOCKS[random.usize(..BLOCKS.len())]).collect();
            let (text, width) = (blocks.join("\n\n") + ["", "\n"][random.usize(..2)], random.usize(12..60));
            let (mut streamed, mut shown, mut rest) = (Streamed::default(), String::new(), &*text);
            while !rest.is_empty() {
                let (piece, later) = rest.split_at(rest.ceil_char_boundary(random.usize(1..25)));
                shown += &streamed.push(piece, width);
                streamed.growing(width);
                rest = later;
            }
            assert_eq!(shown + &streamed.rest(width), Pen::for_reply(Some(width), false).paint(&text) + "\n", "{text}");
        }
    }

    #[test]
    fn long_code_is_given_out_as_it_comes() {
        let mut streamed = Streamed::default();
        streamed.push("```\n", 80);
        assert!((0..10_000).all(|_| streamed.push("line\n", 80).ends_with("line\n")));
        assert_eq!(streamed.open, "```\n");
    }

    #[test]
    fn fuzzed_replies_send_the_terminal_only_colours() {
        let inline = "[a](http://a.test \"t\") ![b](c) <http://d.test> ~~e~~ **“中”**文 &amp; `f`  \ng\n\n[h]: i\n";
        let samples = Vec::from_iter(BLOCKS.chunks(3).map(|blocks| blocks.join("\n\n")).chain([inline.into()]));
        fuzzer::fuzz(300, &samples, |text, random| {
            let (mut streamed, width) = (Streamed::new(random.bool()), [0, 1, 2, 7, 30, 200][random.usize(..6)]);
            let mut shown: String = fuzzer::pieces(random, text).iter().map(|it| streamed.push(it, width)).collect();
            shown += &(streamed.growing(width) + &streamed.rest(width));
            let is_colour =
                |code: &str| code.trim_start_matches(|c: char| "[;".contains(c) || c.is_ascii_digit()).starts_with('m');
            assert!(shown.split('\x1b').skip(1).all(is_colour), "{shown:?}");
            assert!(!shown.contains(|c: char| c.is_control() && !"\x1b\n\t".contains(c)), "{shown:?}");
        });
    }
}
