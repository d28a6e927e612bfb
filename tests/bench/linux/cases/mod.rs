//! What is timed. A case's name begins with what it covers, and any size after the colon is the usual one.

mod commands;
mod editor;
mod requests;
mod slash;
mod tools;

use super::trial::{Through, Trial};

const LSP: &[Through] = &[Through::Lsp];
const APIS: &[Through] = &[Through::Lsp, Through::Http];
const CHATS: &[Through] = &[Through::Lsp, Through::Http, Through::Terminal];

pub struct Case {
    pub name: &'static str,
    pub doors: &'static [Through],
    pub run: Box<dyn Fn(&mut Trial)>,
}

pub struct Table {
    pub title: &'static str,
    pub cases: Vec<Case>,
}

pub fn tables() -> Vec<Table> {
    vec![
        Table { title: "Requests", cases: requests::cases() },
        Table { title: "In an editor", cases: editor::cases() },
        Table { title: "Tools, each with its whole turn", cases: tools::cases() },
        Table { title: "Slash commands", cases: slash::cases() },
        Table { title: "The command line", cases: commands::cases() },
    ]
}

fn case(name: &'static str, doors: &'static [Through], run: impl Fn(&mut Trial) + 'static) -> Case {
    Case { name, doors, run: Box::new(run) }
}

/// The part of a case's name before the colon.
fn subject(name: &'static str) -> &'static str {
    name.split(": ").next().unwrap()
}
