//! The colours that `classDef`, `class` and `style` give a flowchart's nodes.

use std::collections::HashMap;

use super::flowchart::Node;
use super::scanner::pattern;

#[derive(Default)]
pub(super) struct Styles<'a> {
    of_classes: HashMap<&'a str, &'a str>,
    /// A node's id, with a class of it or its own style.
    classes: Vec<(&'a str, &'a str)>,
    own: Vec<(&'a str, &'a str)>,
}

impl<'a> Styles<'a> {
    /// `text` is what follows the keyword.
    pub fn declare(&mut self, keyword: &str, text: &'a str) {
        let (names, value) = split_list(text);
        for name in names.split(',').map(str::trim) {
            match keyword {
                "classDef" => drop(self.of_classes.insert(name, value)),
                "class" => self.add_class(name, value),
                _ => self.own.push((name, value)),
            }
        }
    }

    pub fn add_class(&mut self, id: &'a str, class: &'a str) {
        self.classes.push((id, class));
    }

    pub fn paint(&self, node: &mut Node) {
        let classes = self.classes.iter().filter(|(id, _)| *id == node.id).map(|(_, class)| *class);
        let shared = ["default"].into_iter().chain(classes).filter_map(|class| self.of_classes.get(class));
        let own = self.own.iter().filter(|(id, _)| *id == node.id).map(|(_, style)| style);
        let rules: Vec<_> =
            shared.chain(own).flat_map(|style| style.split(',')).filter_map(|it| it.split_once(':')).collect();
        let last = |name| rules.iter().rev().find(|rule| rule.0.trim() == name).and_then(|rule| colour(rule.1));
        (node.fill, node.stroke, node.ink) = (last("fill"), last("stroke"), last("color"));
    }
}

/// Splits "a, b value" after its list.
fn split_list(text: &str) -> (&str, &str) {
    let (list, value) = text.split_at(pattern!(r"^[^\s,]+(?:\s*,\s*[^\s,]+)*").find(text).map_or(0, |list| list.end()));
    (list, value.trim())
}

fn colour(text: &str) -> Option<String> {
    let digits = match text.trim() {
        "white" => "fff",
        "black" => "000",
        text => text.strip_prefix('#').filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?,
    };
    match digits.len() {
        3 => Some(digits.chars().fold("#".into(), |all, digit| format!("{all}{digit}{digit}"))),
        6 | 8 => Some(format!("#{}", &digits[..6])),
        _ => None,
    }
}
