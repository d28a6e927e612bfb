//! Splits PowerShell into commands and words.
//!
//! It is exact for a small subset: bare words, quoted text with nothing expanded in it, lists with commas,
//! `|`, `;`, `&&`, `||`, and redirection to `$null` or another stream. Anything else is marked, and is cut up
//! only well enough to recognise a destructive command in it.

const DISCARDS: [&str; 7] = ["2>&1", "2>$null", "2> $null", "*>$null", "*> $null", ">$null", "> $null"];

#[derive(Default)]
pub struct Script {
    pub commands: Vec<Command>,
    /// It is all within the subset.
    pub is_literal: bool,
}

#[derive(Default)]
pub struct Command {
    /// Never empty.
    pub words: Vec<Word>,
    pub is_piped: bool,
    /// It follows `&&` or `||`.
    pub is_conditional: bool,
    pub is_redirected: bool,
}

#[derive(Default)]
pub struct Word {
    pub text: String,
    pub is_quoted: bool,
    /// A comma joins it to the word before.
    pub continues_list: bool,
}

pub fn script(text: &str) -> Script {
    // PowerShell takes typographic quotes and dashes, and any Unicode space, for the plain ones.
    let plain = text.replace(['‘', '’', '‚', '‛'], "'").replace(['“', '”', '„'], "\"").replace(['–', '—', '―'], "-");
    let is_odd = |c: char| (c.is_whitespace() || c.is_control()) && !" \t\r\n".contains(c);
    let mut script = Script { commands: Vec::new(), is_literal: plain == text && !text.contains(is_odd) };
    let mut command = Command::default();
    let mut after_comma = false;
    let mut rest = plain.as_str();
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() && c != '\n' && c != '\r');
        let discard = DISCARDS.iter().find_map(|discard| rest.strip_prefix(discard)).filter(|after| ends_word(after));
        if let Some(after) = discard {
            script.is_literal &= !command.words.is_empty() && !after_comma;
            command.is_redirected = true;
            rest = after;
        } else if let Some(after) = rest.strip_prefix(',') {
            script.is_literal &= command.words.len() > 1 && !after_comma;
            (rest, after_comma) = (after, true);
        } else if rest.is_empty() || rest.starts_with(is_separator) {
            let length = if rest.starts_with("&&") || rest.starts_with("||") { 2 } else { rest.len().min(1) };
            let (separator, after) = rest.split_at(length);
            let ends_statement = matches!(separator, "" | ";" | "\n" | "\r");
            let is_complete =
                !command.words.is_empty() || (ends_statement && !command.is_piped && !command.is_conditional);
            script.is_literal &=
                is_complete && !after_comma && (ends_statement || matches!(separator, "|" | "&&" | "||"));
            let next = Command { is_piped: separator == "|", is_conditional: length == 2, ..Command::default() };
            script.commands.extend(Some(std::mem::replace(&mut command, next)).filter(|done| !done.words.is_empty()));
            if separator.is_empty() {
                return script;
            }
            (rest, after_comma) = (after, false);
        } else {
            let (word, is_literal) = word(&mut rest);
            // Anything else at the start is an expression.
            let is_name = !word.is_quoted
                && (word.text.starts_with(char::is_alphabetic)
                    || word.text.trim_start_matches('.').starts_with(['/', '\\']));
            script.is_literal &= is_literal && (is_name || !command.words.is_empty());
            command.words.push(Word { continues_list: std::mem::take(&mut after_comma), ..word });
        }
    }
}

fn is_separator(c: char) -> bool {
    "|&;\n\r(){}".contains(c)
}

fn ends_word(rest: &str) -> bool {
    rest.chars().next().is_none_or(|c| c.is_whitespace() || c == ',' || is_separator(c))
}

/// Takes one word off `rest`, and tells whether it is within the subset.
fn word(rest: &mut &str) -> (Word, bool) {
    let mut word = Word { is_quoted: rest.starts_with(['\'', '"']), ..Word::default() };
    let mut is_literal = !rest.starts_with(['@', ']']);
    let mut chars = rest.chars();
    while !ends_word(chars.as_str()) {
        match chars.next() {
            Some(quote @ ('\'' | '"')) => {
                // As in `--format="%h %s"`. Inside other words, a quote may start a new one.
                is_literal &= word.is_quoted || (word.text.starts_with("--") && word.text.ends_with('='));
                loop {
                    match chars.next() {
                        Some(c) if c == quote && !chars.as_str().starts_with(quote) => break,
                        Some(c) if c == quote => word.text.extend(chars.next()),
                        Some(c) => {
                            is_literal &= quote == '\'' || !"$`".contains(c);
                            word.text.push(c);
                        }
                        None => {
                            is_literal = false;
                            break;
                        }
                    }
                }
                // Text straight after a quoted word is another word.
                is_literal &= !word.is_quoted || ends_word(chars.as_str());
            }
            Some('`') => is_literal = false,
            Some('$') if chars.as_str().starts_with('{') => {
                let (name, after) = chars.as_str()[1..].split_once('}').unwrap_or_default();
                word.text.push_str(&format!("${name}"));
                (chars, is_literal) = (after.chars(), false);
            }
            c => {
                is_literal &= !c.is_some_and(|c| "$<>#".contains(c));
                word.text.extend(c);
            }
        }
    }
    *rest = chars.as_str();
    // `-a.b` and `-a:b` are two words.
    let is_split = !word.is_quoted
        && word.text.starts_with('-')
        && !word.text.starts_with("--")
        && word.text.contains(['.', ':', '[']);
    let is_literal = is_literal && !is_split && word.text != "--%";
    (word, is_literal)
}
