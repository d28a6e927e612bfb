//! From a reply to edits of a file. Of the reply, only the definition that was asked for, and what it needs, is taken.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use emendo_edit::{Splice, apply, rewrite};
use emendo_locale::tr;
use emendo_protocol::Review;

use super::part::{Kind, Part, Source, comments_above, last_name};
use super::prompts::surroundings;
use super::words::{has_any, is_among, mentions, names};
use crate::block::merge;
use crate::echo::without_redefinitions;
use crate::fence::Unfencer;
use crate::inline::Rewrite;

const REMOVING: &str = "remove delete drop simplify shorten rename replace 删 去掉 简化 重命名 改名 替换";

/// What is wrong with a reply.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Flaw {
    NoCode,
    CutOff,
    Incomplete,
    Unchanged,
    Syntax(String),
    Redefines(String),
}

impl Flaw {
    pub fn for_model(&self) -> String {
        match self {
            Self::NoCode => "Your last reply lacked the code. Put it in a code block, from its first line.\n".into(),
            Self::CutOff => "Your last reply was too long. Be brief.\n".into(),
            Self::Incomplete => "Your last reply left lines out. Write every line, changed or not.\n".into(),
            Self::Unchanged => {
                "Your last reply repeated the code as it is. It must change: think about which line is wrong.\n".into()
            }
            Self::Syntax(error) => {
                format!("Your last reply had a syntax error ({error}). Check brackets and quotes.\n")
            }
            Self::Redefines(name) => {
                format!("Your last reply defined {name}, which the file has already. Change only the lines shown.\n")
            }
        }
    }

    pub fn for_user(&self) -> String {
        match self {
            Self::NoCode => tr!("the model gave no code for it", "模型没有给出相应的代码"),
            Self::CutOff => tr!("the model's reply was cut off", "模型的回复被截断了"),
            Self::Incomplete => tr!("the model left lines out", "模型漏掉了部分代码"),
            Self::Unchanged => tr!("the model changed nothing", "模型没有做任何改动"),
            Self::Syntax(_) => tr!("the model's code has a syntax error", "模型给出的代码有语法错误"),
            Self::Redefines(name) => tr!("the model defined {name} a second time", "模型重复定义了 {name}"),
        }
    }
}

pub(super) struct Fitted {
    /// Sorted and disjoint.
    pub splices: Vec<Splice>,
    /// The definition as the model wrote it. A passage has none.
    pub written: Option<Part>,
    /// It goes beside the old one.
    pub is_added: bool,
}

/// `words` are the user's.
pub(super) fn rewritten(part: &Part, block: &mut Unfencer, words: &str) -> Result<Fitted, Flaw> {
    if part.kind == Kind::Passage {
        return passage(part, block, words);
    }
    let reply = Reply::of(part, block);
    let is_namesake = |piece: &&Part| {
        piece.short_name() == part.short_name()
            && piece.is_type() == part.is_type()
            && piece.name.contains(' ') == part.name.contains(' ')
    };
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    // A reply may show the code before and after.
    let likeness = |piece: &&Part| {
        (
            piece.name == part.name,
            squeezed(piece.text()) != squeezed(part.text()),
            piece.header().trim() == part.header().trim(),
        )
    };
    let namesake = reply.pieces.iter().filter(is_namesake).max_by_key(likeness);
    let asked_for = reply.new_pieces(part).find(|piece| mentions(words, piece.short_name()));
    let piece = match (namesake, asked_for) {
        (_, Some(renamed)) if has_any(words, "rename 重命名 改名") && mentions(words, part.short_name()) => {
            renamed
        }
        (Some(namesake), _) => namesake,
        (None, Some(new)) => return reply.add(part, new),
        (None, None) => return Err(Flaw::NoCode),
    };
    // A remark on the change is not documentation, and a comment that the model leaves out stays.
    let has_comments = piece.extent() != piece.range
        && has_any(words, "comment comments doc docs document documentation javadoc jsdoc 注释 文档");
    let (range, code) =
        if has_comments { (part.extent(), piece.commented()) } else { (part.range.clone(), piece.text()) };
    let splice = rewrite(&part.source.text, range, code).map_err(|_| Flaw::Incomplete)?;
    let fitted = reply.finish(part, piece, splice, false)?;
    let after = Source::new(part.source.path.clone(), String::new(), apply(&part.source.text, &fitted.splices));
    let mut members =
        part.source.definitions.iter().filter(|member| part.is_type() && part.range.contains(&member.range.start));
    let loses_member = members.any(|member| after.definitions.iter().all(|kept| kept.name != member.name));
    if loses_member && !has_any(words, REMOVING) { Err(Flaw::Incomplete) } else { Ok(fitted) }
}

pub(super) fn added(neighbour: &Part, block: &mut Unfencer, words: &str) -> Result<Fitted, Flaw> {
    let reply = Reply::of(neighbour, block);
    let piece = reply
        .new_pieces(neighbour)
        .min_by_key(|piece| (!mentions(words, piece.short_name()), !piece.header().contains('(')));
    reply.add(neighbour, piece.ok_or(Flaw::NoCode)?)
}

pub(super) fn created(path: &Path, block: &mut Unfencer) -> Result<String, Flaw> {
    let code = block.code().filter(|code| !code.trim().is_empty()).ok_or(Flaw::NoCode)?.trim_end().to_owned() + "\n";
    sound(path, "", &code).map(|()| code)
}

fn passage(part: &Part, block: &mut Unfencer, words: &str) -> Result<Fitted, Flaw> {
    let Source { path, text, .. } = &*part.source;
    let inline = Rewrite {
        path: path.clone(),
        text: text.clone(),
        lines: part.range.clone(),
        instruction: String::new(),
        review: Review::Before,
    };
    block.code().ok_or(Flaw::NoCode)?;
    let mut splice = inline.splice(block, &surroundings(part)).map_err(|_| Flaw::Incomplete)?;
    without_redefinitions(path, text, &mut splice);
    // A second definition of a name is the model's rewrite of other code, and one of the two would never run.
    let after = Source::new(path.clone(), String::new(), apply(text, std::slice::from_ref(&splice)));
    let count = |source: &Source, name: &str| source.definitions.iter().filter(|known| known.name == name).count();
    let mut names = part.source.definitions.iter().map(|known| &known.name);
    if let Some(name) = names.find(|name| count(&after, name) > count(&part.source, name)) {
        return Err(Flaw::Redefines(name.clone()));
    }
    // With no name to go by, only its length tells the passage from an excerpt or an example.
    let filled = |text: &str| text.lines().filter(|line| !line.trim().is_empty()).count();
    if 4 * filled(&splice.text) < 3 * filled(part.text()) && !has_any(words, REMOVING) {
        return Err(Flaw::Incomplete);
    }
    checked(&part.source, Fitted { splices: vec![splice], written: None, is_added: false })
}

fn checked(source: &Source, fitted: Fitted) -> Result<Fitted, Flaw> {
    let after = apply(&source.text, &fitted.splices);
    let filled = |text| str::lines(text).map(str::trim_end).filter(|line| !line.is_empty());
    if filled(&after).eq(filled(&source.text)) {
        return Err(Flaw::Unchanged);
    }
    sound(&source.path, &source.text, &after).map(|()| fitted)
}

fn sound(path: &Path, before: &str, after: &str) -> Result<(), Flaw> {
    emendo_syntax::new_errors(path, before, after)
        .into_iter()
        .next()
        .map_or(Ok(()), |error| Err(Flaw::Syntax(error.message)))
}

struct Reply {
    source: Arc<Source>,
    /// Its definitions, at every depth.
    pieces: Vec<Part>,
}

impl Reply {
    fn of(place: &Part, block: &mut Unfencer) -> Self {
        let (path, mut code) =
            (&place.source.path, block.code().map(str::to_owned).unwrap_or_else(|| block.reply.clone()));
        // In some languages, a method does not parse without its class.
        if let Some(owner) = place.owner().filter(|_| sound(path, "", &code).is_err()) {
            let wrapped = format!("class {} {{\n{}\n}};\n", owner.short_name(), code.trim_end());
            code = if sound(path, "", &wrapped).is_ok() { wrapped } else { code };
        }
        let source = Source::new(path.clone(), String::new(), code);
        let piece = |definition: &emendo_syntax::Definition| Part {
            source: source.clone(),
            kind: Kind::Definition,
            name: definition.name.clone(),
            range: definition.range.clone(),
        };
        Self { pieces: source.definitions.iter().map(piece).collect(), source }
    }

    /// The definitions that the file lacks, other than those inside a function or inside each other.
    fn new_pieces(&self, place: &Part) -> impl Iterator<Item = &Part> {
        let is_new = |piece: &Part| {
            let is_twin = |known: &emendo_syntax::Definition| {
                let is_in_scope =
                    !known.name.contains('.') || known.name.rsplit('.').nth(1) == place.name.rsplit('.').nth(1);
                last_name(&known.name) == piece.short_name() && is_in_scope
            };
            !place.source.definitions.iter().any(is_twin) && !is_among("main", piece.short_name())
        };
        self.pieces.iter().filter(move |piece| {
            let hides_it = |outer: &Part| outer != *piece && outer.holds(piece) && (is_new(outer) || !outer.is_type());
            is_new(piece) && !self.pieces.iter().any(hides_it)
        })
    }

    fn add(&self, neighbour: &Part, piece: &Part) -> Result<Fitted, Flaw> {
        self.finish(neighbour, piece, beside(neighbour, piece.commented(), true)?, true)
    }

    /// Adds the helpers and the imports that `piece` uses.
    fn finish(&self, place: &Part, piece: &Part, splice: Splice, is_added: bool) -> Result<Fitted, Flaw> {
        let (file, mut splices, mut code) = (&place.source, Vec::new(), piece.text().to_owned());
        let outermost = file.parts().into_iter().find(|outer| outer.holds(place)).unwrap_or(place.clone());
        let mut members = Vec::new();
        for helper in self.new_pieces(place).filter(|helper| !helper.holds(piece) && !piece.holds(helper)) {
            // What the file uses already is defined somewhere, and this is the model's guess at it.
            if mentions(piece.text(), helper.short_name()) && !mentions(&file.text, helper.short_name()) {
                let is_member =
                    helper.name.contains('.') || mentions(helper.header(), "self") || file.name.ends_with(".java");
                match is_member && outermost != *place {
                    true => members.push(beside(place, helper.commented(), true)?),
                    false => splices.push(beside(&outermost, helper.commented(), false)?),
                }
                code += helper.text();
            }
        }
        let is_needed = |import: &&str| {
            let is_used = |(_, name)| {
                mentions(&code, name) && file.definitions.iter().all(|known| last_name(&known.name) != name)
            };
            import.starts_with("#include")
                || names(import).filter(|(_, name)| !is_among("import from use as std self", name)).any(is_used)
        };
        let imports = self.source.imports.iter().map(|range| &self.source.text[range.clone()]);
        let imports: String = imports.filter(is_needed).collect();
        let mut all =
            if imports.is_empty() { Vec::new() } else { merge(&file.path, &file.text, &imports).unwrap_or_default() };
        all.extend(splices.into_iter().chain([splice]).chain(members));
        all.sort_by_key(|splice| splice.range.start);
        if all.windows(2).any(|pair| pair[0].range.end > pair[1].range.start) {
            return Err(Flaw::Incomplete);
        }
        checked(file, Fitted { splices: all, written: Some(piece.clone()), is_added })
    }
}

/// Puts `code` after or before a definition, indented as that is and as far from it as it is from the last.
fn beside(neighbour: &Part, code: &str, follows: bool) -> Result<Splice, Flaw> {
    let (text, Range { start, end }) = (&neighbour.source.text, neighbour.range.clone());
    let laid = rewrite(text, start..end, code).map_err(|_| Flaw::Incomplete)?.text;
    let (top, ending) = (comments_above(text, start), if text.contains("\r\n") { "\r\n" } else { "\n" });
    let gap = ending.repeat(text[..top].lines().rev().take_while(|line| line.trim().is_empty()).count().clamp(1, 2));
    let (at, text) = match (follows, neighbour.text().ends_with('\n')) {
        (false, _) => (top, [laid.trim_end(), ending, &gap].concat()),
        (true, true) => (end, gap + &laid),
        (true, false) => (end, [ending, &gap, &laid].concat()),
    };
    Ok(Splice { range: at..at, text })
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILES: [(&str, &str); 3] = [
        (
            "a.py",
            "import os\n\nN = 1\n\n\nclass A:\n    # 面积\n    def b(self):\n        return 1\n\n\ndef c():\n    pass\n",
        ),
        ("a.js", "import x from 'x';\r\n\r\nclass A {\r\n  b() { return 1; }\r\n}\r\nfunction c() {} function d() {}"),
        (
            "a.rs",
            "\u{feff}use a::b;\n\n/// One.\nimpl A {\n    fn b(&self) -> u8 {\n        1\n    }\n}\n\nfn c() {}\n",
        ),
    ];

    #[test]
    fn fuzzed_replies_are_refused_or_leave_the_file_sound() {
        for (name, file) in FILES {
            let changed = file.replace('1', "e(2)").replace("c()", "e()").replace("import", "import y\nimport");
            let samples = [file, &changed].map(|code| format!("Here:\n```\n{code}\n```\n"));
            fuzzer::fuzz(60, &samples, move |reply, random| {
                let text = if random.bool() { fuzzer::mutate(random, &[file]) } else { file.into() };
                let source = Source::new(name.into(), name.into(), text);
                let Some(part) = random.choice(source.parts()) else { return };
                let mut block = Unfencer::for_code(part.text());
                block.feed(reply);
                let words = ["change it", "rename b to e", "add comments to e"][random.usize(..3)];
                for fitted in [rewritten(&part, &mut block, words), added(&part, &mut block, words)].iter().flatten() {
                    assert_eq!(sound(&source.path, &source.text, &apply(&source.text, &fitted.splices)), Ok(()));
                }
            });
        }
    }
}
