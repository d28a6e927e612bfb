//! Takes the code out of a reply, while it streams and once it is whole.

const MAX_BLOCKS: usize = 8;

#[derive(Default)]
pub(crate) struct Unfencer {
    /// The whole reply so far.
    pub reply: String,
    /// The code to rewrite has fences of its own, so only the last one can close the block.
    nested: bool,
    /// Where the line that is still arriving starts.
    line_start: usize,
    /// The opening fence's length, and where the code starts.
    opened: Option<(usize, usize)>,
    /// The character that the fences are made of.
    mark: Option<char>,
    /// Where the code ends, once a closing fence has been seen.
    closed: Option<usize>,
    shown: usize,
}

fn fence_length(line: &str) -> usize {
    let line = line.trim_start();
    ['`', '~'].iter().map(|&mark| line.len() - line.trim_start_matches(mark).len()).sum()
}

impl Unfencer {
    pub fn for_code(code: &str) -> Self {
        Self { nested: code.lines().any(|line| fence_length(line) >= 3), ..Self::default() }
    }

    /// The code that `delta` adds. A line is held back while it could still be a fence.
    pub fn feed(&mut self, delta: &str) -> &str {
        for piece in delta.split_inclusive('\n') {
            self.reply += piece;
            if piece.ends_with('\n') {
                self.end_line();
            }
        }
        let Some((_, start)) = self.opened else { return "" };
        let could_be_fence =
            self.reply[self.line_start..].trim_start().bytes().all(|byte| matches!(byte, b'`' | b'~' | b'\r' | b' '));
        let arrived = if could_be_fence { self.line_start } else { self.reply.len() };
        let from = self.shown.max(start);
        self.shown = self.closed.unwrap_or(arrived).max(from);
        &self.reply[from..self.shown]
    }

    /// `None` if the reply has no code block.
    pub fn code(&mut self) -> Option<&str> {
        self.end_line();
        let code = &self.reply[self.opened?.1..self.closed.unwrap_or(self.reply.len())];
        // Small models put the closing fence on the last line of code.
        Some(code.trim_end().strip_suffix("```").filter(|_| self.closed.is_none()).unwrap_or(code))
    }

    pub fn is_closed(&self) -> bool {
        self.closed.is_some()
    }

    /// One for each code block of a whole reply. A reply with none gives itself.
    pub fn blocks(mut self) -> Vec<Self> {
        self.end_line();
        let mut blocks = vec![self];
        while let Some(last) = blocks.last()
            && let Some((_, rest)) = last.closed.and_then(|closed| last.reply[closed..].split_once('\n'))
        {
            let mut next = Self::default();
            next.feed(rest);
            next.end_line();
            if next.opened.is_none() || blocks.len() == MAX_BLOCKS {
                break;
            }
            blocks.push(next);
        }
        blocks
    }

    fn end_line(&mut self) {
        let start = std::mem::replace(&mut self.line_start, self.reply.len());
        let line = &self.reply[start..];
        let (length, mark) = (fence_length(line), line.trim_start().chars().next());
        match self.opened {
            None if length >= 3 && !line.trim_start()[length..].contains('`') => {
                (self.opened, self.mark) = (Some((length, self.reply.len())), mark);
            }
            Some((opening, _))
                if mark == self.mark
                    && length >= opening
                    && line.trim().len() == length
                    && (self.nested || self.closed.is_none()) =>
            {
                self.closed = Some(start);
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(selected: &str, reply: &str, wanted: Option<&str>) {
        for step in 1..=reply.len() {
            let (mut unfencer, mut shown) = (Unfencer::for_code(selected), String::new());
            for piece in reply.chars().collect::<Vec<_>>().chunks(step) {
                shown += unfencer.feed(&String::from_iter(piece));
            }
            assert_eq!(unfencer.code(), wanted);
            assert_eq!(shown, wanted.unwrap_or_default(), "in steps of {step}");
        }
    }

    #[test]
    fn talk_around_the_block_is_dropped() {
        check("x", "Sure:\n```py\n  `a` = '中'\n\n```\nAlso:\n```\nno\n```", Some("  `a` = '中'\n\n"));
        check("x", "```\nunclosed\n", Some("unclosed\n"));
        check("x", "I cannot ```do``` that.", None);
    }

    #[test]
    fn fences_in_the_code_are_kept() {
        check("```\na\n```", "```md\n```sh\nls\n```\nend\n```\n", Some("```sh\nls\n```\nend\n"));
    }

    #[test]
    fn fuzzed_replies_give_the_same_code_in_any_pieces() {
        let samples =
            ["Here:\n```py\na = 1\n```\nand\n~~~~\n中\n~~~~\n", "  ````md\r\n```\r\nx\r\n```\r\n````", "```\nb```"];
        fuzzer::fuzz(1000, &samples, |reply, random| {
            let code = ["a", "```"][random.usize(..2)];
            let (mut whole, mut streamed) = (Unfencer::for_code(code), Unfencer::for_code(code));
            whole.feed(reply);
            let shown: String = fuzzer::pieces(random, reply).iter().map(|it| streamed.feed(it).to_owned()).collect();
            assert!(reply.contains(&shown));
            assert_eq!(streamed.code(), whole.code());
            assert!(whole.blocks().iter_mut().all(|block| reply.contains(block.code().unwrap_or_default())));
        });
    }
}
