//! The figures as Markdown tables, with the case that grows most first.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use super::SCALES;
use super::cases::{Case, Table};
use super::clock::Cost;
use super::trial::Through;

/// By case, door and scale.
pub type Costs = HashMap<(&'static str, Through, usize), Cost>;

/// A ratio to less than this would be noise.
const LEAST_CPU: Duration = Duration::from_micros(200);
const WORST: usize = 10;

/// The worst cases of all, and then each table.
pub fn page(tables: &[Table], costs: &Costs) -> String {
    let growth = |case: &Case| growth(case, costs);
    let slowness = |case: &Case| pairs(case, costs).map(|(_, larger)| larger.cpu.as_secs_f64()).fold(0.0, f64::max);
    let all = || tables.iter().flat_map(|table| &table.cases);
    let mut page = String::new();
    if all().count() > WORST {
        page += &table("The worst growth", &ranked(all(), growth)[..WORST], costs);
        page += &table("The most CPU", &ranked(all(), slowness)[..WORST], costs);
    }
    page.extend(tables.iter().map(|it| table(it.title, &ranked(it.cases.iter(), growth), costs)));
    page
}

fn ranked<'a>(cases: impl Iterator<Item = &'a Case>, by: impl Fn(&Case) -> f64) -> Vec<&'a Case> {
    let mut cases = Vec::from_iter(cases);
    cases.sort_by(|a, b| by(b).total_cmp(&by(a)));
    cases
}

fn pair(case: &Case, door: Through, costs: &Costs) -> Option<(Cost, Cost)> {
    let [usual, larger] = SCALES.map(|scale| costs.get(&(case.name, door, scale)).copied());
    usual.zip(larger)
}

fn pairs(case: &Case, costs: &Costs) -> impl Iterator<Item = (Cost, Cost)> {
    case.doors.iter().filter_map(move |&door| pair(case, door, costs))
}

/// Through its worst door.
fn growth(case: &Case, costs: &Costs) -> f64 {
    let ratio = |(usual, larger): (Cost, Cost)| larger.cpu.div_duration_f64(usual.cpu.max(LEAST_CPU));
    pairs(case, costs).map(ratio).fold(0.0, f64::max)
}

fn table(title: &str, cases: &[&Case], costs: &Costs) -> String {
    let doors: BTreeSet<Through> = cases.iter().flat_map(|case| case.doors).copied().collect();
    let rows = cases.iter().map(|case| {
        let cell = |&door: &Through| match pair(case, door, costs) {
            Some((usual, larger)) => format!("{} → {}", cost(usual), cost(larger)),
            None => (if case.doors.contains(&door) { "failed" } else { "" }).into(),
        };
        let name = match case.name.split_once(": ") {
            Some((name, about)) => format!("`{name}`: {about}"),
            None => format!("`{}`", case.name),
        };
        row([name, format!("{:.1}", growth(case, costs))].into_iter().chain(doors.iter().map(cell)))
    });
    let door = |door: &Through| match door {
        Through::Lsp => "LSP",
        Through::Http => "HTTP",
        Through::Terminal => "Terminal",
        Through::Shell => "To exit",
    };
    let columns: Vec<&str> = ["At the usual size", "Growth of CPU"].into_iter().chain(doors.iter().map(door)).collect();
    let legend = "Milliseconds of wall time (and CPU time), at the usual size → at ten times it.";
    heading(title, legend, &columns) + &rows.collect::<String>() + "\n"
}

pub fn heading(title: &str, legend: &str, columns: &[&str]) -> String {
    let (names, rules) = (columns.iter().map(|&name| name.into()), columns.iter().map(|_| "---".into()));
    format!("## {title}\n\n{legend}\n\n{}{}", row(names), row(rules))
}

pub fn row(cells: impl IntoIterator<Item = String>) -> String {
    format!("| {} |\n", Vec::from_iter(cells).join(" | "))
}

pub fn milliseconds(time: Duration) -> String {
    let time = time.as_secs_f64() * 1e3;
    format!("{time:.*}", usize::from(time < 10.0) + usize::from(time < 1.0))
}

fn cost(Cost { wall, cpu }: Cost) -> String {
    format!("{} ({})", milliseconds(wall), milliseconds(cpu))
}
