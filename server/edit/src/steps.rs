//! The steps by which a text indents one line further than the one before. They tell one indent width from another.

use crate::code::{is_comment, is_word, split_comment};
use crate::lines;
use crate::shape::toggles_string;

/// The bit for a step of tabs. Each other bit is for that many spaces.
const TAB: u64 = 1;

/// Sets of steps, by what they follow. A file may take two spaces into a block and four into a call.
#[derive(Clone, Copy, Default)]
pub struct Steps {
    block: u64,
    bracket: u64,
    /// Within a statement that goes on.
    hanging: u64,
}

impl Steps {
    /// Of lines given as their indent and their content. Comments and strings have their own layout, and do not count.
    pub fn of<'a, S: AsRef<str>>(lines: impl Iterator<Item = (S, &'a str)>) -> Self {
        let (mut steps, mut in_string) = (Self::default(), false);
        let mut above: Option<(S, &str)> = None;
        for (indent, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
            let step = above.as_ref().and_then(|(outer, above)| {
                Some((indent.as_ref().strip_prefix(outer.as_ref()).filter(|step| !step.is_empty())?, *above))
            });
            if let Some((step, above)) = step.filter(|(_, above)| !in_string && !is_comment(above)) {
                *steps.after(above) |= if step.contains('\t') { TAB } else { 1 << step.len().min(63) };
            }
            in_string ^= line.contains(['`', '"', '\'']) && toggles_string(line);
            above = Some((indent, line));
        }
        steps
    }

    pub fn in_text(text: &str) -> Self {
        Self::of(lines::each(text).map(|line| (line.indent(), line.content())))
    }

    fn after(&mut self, line: &str) -> &mut u64 {
        let code = split_comment(line).0;
        let starts_list = |before: &str| before.ends_with(is_word) || before.trim_end().ends_with(['=', '(', ',']);
        match code.strip_suffix('{') {
            Some(before) if starts_list(before) => &mut self.bracket,
            Some(_) => &mut self.block,
            None if code.ends_with(':') => &mut self.block,
            None if code.ends_with(['(', '[']) => &mut self.bracket,
            None => &mut self.hanging,
        }
    }

    /// How many of these steps `file` never takes. Within a statement, any step may be right.
    pub fn foreign_to(self, file: Self) -> u32 {
        let doubled = [2, 4].iter().filter(|&step| file.block >> step & 1 == 1).map(|step| 1 << (2 * step));
        let bracket = file.bracket | file.block | doubled.sum::<u64>();
        (self.block & !file.block).count_ones() + (self.bracket & !bracket).count_ones()
    }

    /// The step into a block, if there is only one.
    pub fn level(self) -> Option<String> {
        let spaces = self.block.trailing_zeros() as usize;
        self.block.is_power_of_two().then(|| if self.block == TAB { "\t".into() } else { " ".repeat(spaces) })
    }

    pub fn aligns_with_spaces(self) -> bool {
        self.hanging & !TAB != 0
    }

    pub fn only_hangs(self) -> bool {
        self.block | self.bracket == 0
    }
}
