//! A list to choose from: a command's options, or completions.

use crate::frame::{align, columns, fit, pad};
use crate::input::as_choice;
use crate::style::{ACCENT, DIM, PLAIN, paint};

const HEIGHT: usize = 10;

pub struct Item {
    pub label: String,
    pub detail: String,
    /// The command to run, or the text to insert.
    pub value: String,
}

pub struct Menu {
    pub items: Vec<Item>,
    /// Among those that match.
    pub selected: Option<usize>,
}

impl Menu {
    /// With their numbers: the one whose number was typed, or else those that hold every typed word,
    /// first in their label.
    fn matching(&self, typed: &str) -> Vec<(usize, &Item)> {
        let (typed, numbered) = (as_choice(typed.trim()), (1..).zip(&self.items));
        if let Some(item) = numbered.clone().find(|(number, _)| number.to_string() == typed) {
            return vec![item];
        }
        let holds_words = |text: &str| typed.split_whitespace().all(|word| as_choice(text).contains(word));
        let mut matching: Vec<_> =
            numbered.filter(|(_, item)| holds_words(&format!("{} {}", item.label, item.detail))).collect();
        matching.sort_by_key(|(_, item)| !holds_words(&item.label));
        matching
    }

    /// The selected item, or else the only one that matches.
    pub fn chosen(&self, typed: &str) -> Option<&Item> {
        let matching = self.matching(typed);
        let index = self.selected.or((matching.len() == 1 && !typed.is_empty()).then_some(0))?;
        matching.get(index).map(|(_, item)| *item)
    }

    pub fn step(&mut self, typed: &str, forward: bool) {
        let count = self.matching(typed).len().max(1);
        let back = self.selected.unwrap_or(0) + count - 1;
        self.selected = Some(if forward { self.selected.map_or(0, |index| index + 1) } else { back } % count);
    }

    /// All of it, for a terminal that reads whole lines.
    pub fn listing(&self) -> String {
        let cells = |(number, item): (usize, &Item)| {
            vec![format!("{number:3}"), paint(PLAIN, &item.label), paint(DIM, &item.detail)]
        };
        align(&self.matching("").into_iter().map(cells).collect::<Vec<_>>()).join("\n") + "\n"
    }

    /// The items around the selected one.
    pub fn rows(&self, typed: &str, is_numbered: bool, width: usize) -> Vec<String> {
        let matching = self.matching(typed);
        let digits = self.items.len().to_string().len();
        let label = |(number, item): &(usize, &Item)| {
            let number = if is_numbered { format!("{number:digits$}  ") } else { String::new() };
            fit(&(number + &item.label), if item.detail.is_empty() { width.saturating_sub(2) } else { width * 3 / 5 })
        };
        let widest = matching.iter().map(|item| columns(&label(item))).max().unwrap_or(0);
        let first = self.selected.unwrap_or(0).saturating_sub(HEIGHT - 1);
        let row = |(index, item)| {
            let (style, mark) = if Some(index) == self.selected { (ACCENT.bold(), '›') } else { (PLAIN, ' ') };
            let start = paint(style, &format!("{mark} {}", pad(&label(item), widest)));
            format!("{start}  {}", paint(DIM, &fit(&item.1.detail, width.saturating_sub(widest + 4))))
        };
        let mut rows: Vec<String> = matching.iter().enumerate().skip(first).take(HEIGHT).map(row).collect();
        if matching.len() > HEIGHT {
            rows.push(paint(DIM, &format!("  {}/{}", self.selected.map_or(0, |index| index + 1), matching.len())));
        }
        rows
    }
}
