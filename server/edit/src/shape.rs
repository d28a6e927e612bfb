//! What indentation a line calls for, judged from the line before it.

use std::cmp::Ordering;

use crate::code::{depth, first_word, is_comment, split_comment};
use crate::lines::{self, Line, width};
use crate::steps::Steps;

/// How a file indents.
#[derive(Clone, Copy)]
pub struct Style {
    /// Whether lines start with tabs or with spaces. Neither, if they do both or none is indented.
    pub tabs: bool,
    pub spaces: bool,
    /// The columns in one level.
    pub unit: usize,
    pub steps: Steps,
}

impl Style {
    pub fn near(text: &str, at: usize) -> Self {
        let is_indented = |text: &str| text.contains("\n\t") || text.contains("\n  ");
        let elsewhere = || ["\n\t", "\n  "].iter().filter_map(|start| text.find(start)).min().unwrap_or(at);
        let at = if is_indented(lines::neighbourhood(text, at)) { at } else { elsewhere() };
        let lines = || lines::neighbourhood(text, at).lines().filter(|line| !line.trim().is_empty());
        let [tabs, spaces] = ["\t", "  "].map(|start| lines().skip(1).any(|line| line.starts_with(start)));
        let steps = Steps::in_text(lines::neighbourhood(text, at));
        Self { tabs: tabs && !spaces, spaces: spaces && !tabs, unit: unit(lines()).unwrap_or(4), steps }
    }

    /// One level of indentation, if the file is clear about it.
    pub fn level(&self) -> Option<String> {
        let usual = || (self.tabs || self.spaces).then(|| if self.tabs { "\t".into() } else { " ".repeat(self.unit) });
        self.steps.level().or_else(usual)
    }
}

/// The commonest step in indentation from one line to the next.
pub fn unit<'a>(lines: impl Iterator<Item = &'a str>) -> Option<usize> {
    let widths: Vec<_> = lines.filter(|line| !line.trim().is_empty()).map(|line| width(lines::indent(line))).collect();
    let count = |unit: usize| widths.windows(2).filter(|pair| pair[0].abs_diff(pair[1]) == unit).count();
    [3, 2, 4].into_iter().max_by_key(|&unit| count(unit)).filter(|&unit| count(unit) > 0)
}

pub fn opens(line: &str) -> bool {
    let code = split_comment(line).0;
    let is_tag = code.starts_with('<') && code.ends_with('>') && !code.contains("</") && !code.ends_with("/>");
    let is_lua_function = code.ends_with(')') && code.trim_start_matches("local ").starts_with("function ");
    code.ends_with(['{', '(', '[', ':'])
        || [" then", " do"].iter().any(|word| code.ends_with(word))
        || code == "else"
        || is_tag
        || is_lua_function
}

pub fn closes(line: &str) -> bool {
    let words = ["end", "else", "elif", "elseif", "except", "finally", "fi", "done"];
    let (line, word) = (line.trim_start(), first_word(line));
    line.starts_with(['}', ')', ']']) || line.starts_with("</") || (words.contains(&word) && !line.contains(" = "))
}

/// Whether a line opens a block that the next one is in.
pub fn has_block(lines: &[Line]) -> bool {
    lines.windows(2).any(|pair| opens(pair[0].body) && !closes(pair[1].body) && !pair[1].is_blank())
}

/// Whether `line` carries on the statement in `above`, which opens no block.
pub fn continues(above: &str, line: &str) -> bool {
    let (code, line) = (split_comment(above).0, line.trim_start());
    let lacks_braces =
        ["if", "for", "while"].contains(&first_word(code)) && code.ends_with(')') && !line.starts_with('{');
    let leads = line.starts_with(['.', '?', ':', '|', '&', '+']) || line.starts_with("* ") || line.starts_with("*/");
    !opens(above)
        && (leads
            || lacks_braces
            || depth(code) > 0
            || code.ends_with(['=', '\\', '|', '&', '+', '.'])
            || code.ends_with("=>"))
}

/// Whether a line starts or ends a string of several lines.
pub fn toggles_string(line: &str) -> bool {
    ["\"\"\"", "'''", "`"].iter().any(|mark| line.matches(mark).count() % 2 == 1) && !is_comment(line)
}

/// How badly the indentation of these lines suits what they say. Zero is flawless.
pub fn awkwardness<'a>(lines: impl Iterator<Item = (usize, &'a str)>, unit: usize) -> usize {
    let (mut cost, mut in_string, mut apart) = (0, false, false);
    // The line before, and the level and first word of its statement.
    let mut above: Option<(&str, usize, &str)> = None;
    let (mut open, mut hanging) = (Vec::new(), 0);
    for (level, line) in lines {
        let was_in_string = in_string;
        in_string ^= toggles_string(line);
        let is_directive = line.starts_with('#') && !line.starts_with("#[") && !is_comment(line);
        if line.trim().is_empty() || was_in_string || is_directive {
            apart |= line.trim().is_empty();
            continue;
        }
        let mut statement = (level, first_word(line));
        match above {
            Some((above, start, word)) if !closes(line) && (hanging > 0 || continues(above, line)) => {
                let is_head = hanging > 0 || ["if", "for", "while", "return"].contains(&word);
                cost += 2 * usize::from(level < start) + usize::from(level == start && is_head);
                if !opens(line) || line.ends_with(") {") {
                    statement = (start, word);
                }
            }
            Some((above, start, word)) => {
                let leaves = ["return", "raise", "break", "continue", "pass", "throw"].contains(&word);
                let defines = apart && (line.starts_with('@') || ["def", "class", "async"].contains(&first_word(line)));
                cost += match (opens(above), closes(line), level.cmp(&start)) {
                    (true, true, order) => 2 * usize::from(order.is_ne()),
                    (true, false, Ordering::Greater) => {
                        usize::from(level - start != unit && !(above.ends_with('(') && level - start == 2 * unit))
                    }
                    (true, false, _) | (false, false, Ordering::Greater) => 2,
                    (false, true, order) => 2 * usize::from(order.is_ge()),
                    (false, false, Ordering::Equal) => usize::from(leaves),
                    (false, false, Ordering::Less) if leaves || defines => 0,
                    (false, false, Ordering::Less) => 1 + usize::from(above.ends_with([';', '}', ','])),
                };
            }
            None => {}
        }
        if line.starts_with(['}', ')', ']']) {
            cost += 2 * usize::from(open.pop().is_some_and(|opener| opener != level));
        }
        let code = split_comment(line).0;
        // The last argument may close the call, and then the statement is the one that opened it.
        if hanging == 0 && !closes(line) && depth(code.trim_end_matches('{')) < 0 {
            statement.0 = open.pop().unwrap_or(statement.0);
        }
        if code.ends_with(['{', '(', '[']) {
            open.push(statement.0);
        }
        hanging = if opens(line) { 0 } else { (hanging + depth(line)).max(0) };
        (above, apart) = (Some((line, statement.0, statement.1)), false);
    }
    cost
}
