//! `callers` and `callees`: the call graph around one function.

use std::collections::HashSet;

use emendo_analysis::{Callee, Code, Definition, callees, uses_of};
use emendo_locale::Phrase;
use serde::Deserialize;
use serde_json::Value;

use super::{
    LINE, OFFSET, PATH, Row, SYMBOL, Subject, counted, definition_at, described, listing, page, unlocated, use_row,
};
use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, fail, parse};

const PARAMETERS: &[(&str, &str, &str)] = &[SYMBOL, PATH, LINE, ("depth?", "integer", "1 (default) to 4"), OFFSET];
const MAX_DEPTH: usize = 4;
/// So many functions are followed in one call.
const MAX_FOLLOWED: usize = 30;

pub struct Callers;
pub struct Callees;

#[derive(Deserialize)]
struct Arguments {
    #[serde(flatten)]
    subject: Subject,
    depth: Option<usize>,
    offset: Option<usize>,
}

/// The rows for one function, and the functions that they surely lead to.
type Step = fn(&Code, &Definition) -> (Vec<Row>, Vec<Definition>);

#[async_trait::async_trait]
impl Tool for Callers {
    fn info(&self) -> &'static Info {
        &Info {
            name: "callers",
            description: "Find who calls a function or method: its incoming call hierarchy, for the impact of a change.",
            parameters: PARAMETERS,
            group: Group::Search,
            verb: Phrase("Finding the callers of", "查找调用方"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        follow(parse(arguments)?, inwards, context).await
    }
}

#[async_trait::async_trait]
impl Tool for Callees {
    fn info(&self) -> &'static Info {
        &Info {
            name: "callees",
            description: "Find what a function or method calls, and where each is defined: its outgoing call graph.",
            parameters: PARAMETERS,
            group: Group::Search,
            verb: Phrase("Finding the calls in", "查找被调用方"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        follow(parse(arguments)?, outwards, context).await
    }
}

async fn follow(
    Arguments { subject, depth, offset }: Arguments,
    step: Step,
    context: &Context,
) -> Result<Output, ToolError> {
    let (subject, room) = (subject.admit(context).await?, context.room);
    let approved = subject.path.clone();
    let walk = move |code: &Code| {
        let Some(start) = definition_at(code, &subject.locate(code).map_err(unlocated)?)? else {
            return fail(format!("The workspace does not define {}. Use lookup for its references.", subject.symbol));
        };
        let (mut rows, mut met, mut followed) = (Vec::new(), vec![start], 0);
        let mut head = String::from("From tree-sitter.");
        for _ in 0..depth.unwrap_or(1).clamp(1, MAX_DEPTH) {
            if met.len() > MAX_FOLLOWED {
                head = format!("From tree-sitter. Only {MAX_FOLLOWED} of {} functions were followed.", met.len());
            }
            let level = met.len().min(MAX_FOLLOWED);
            while followed < level {
                let (more, next) = step(code, &met[followed]);
                rows.extend(more);
                for function in next {
                    met.extend(Some(function).filter(|function| !met.contains(function)));
                }
                followed += 1;
            }
        }
        Ok(page(&head, &rows, offset, room).into())
    };
    context.analyse_with(approved, walk).await?
}

fn inwards(code: &Code, function: &Definition) -> (Vec<Row>, Vec<Definition>) {
    let (calls, rest): (Vec<_>, Vec<_>) = uses_of(code, function).uses.into_iter().partition(|found| found.is_call);
    let name = described(code, function);
    let mut section = format!("{} to {name}.", counted(calls.len(), "call"));
    if !rest.is_empty() {
        section += &format!(" Lines that import it or pass it on: {}.", rest.len());
    }
    let mut rows: Vec<Row> = calls.iter().map(|call| use_row(code, call, &section)).collect();
    let has_sure = calls.first().is_some_and(|call| call.is_sure);
    for (row, _) in rows.iter_mut().zip(&calls).filter(|(_, call)| has_sure && !call.is_sure) {
        row.section = super::BY_NAME.into();
    }
    if rows.is_empty() {
        rows.push(Row { text: section, ..Row::default() });
    }
    (rows, calls.into_iter().filter(|call| call.is_sure).filter_map(|call| call.holder).collect())
}

fn outwards(code: &Code, function: &Definition) -> (Vec<Row>, Vec<Definition>) {
    let section = format!("{} calls:", described(code, function));
    let row = |text| Row { section: section.clone(), text, ..Row::default() };
    let Some(called) = callees(code, function) else {
        return (vec![row("(Its file cannot be parsed.)".into())], Vec::new());
    };
    let (foreign, own): (Vec<_>, Vec<_>) = called.into_iter().partition(|callee| callee.definitions.is_empty());
    let own_row = |Callee { line, definitions, is_sure, .. }: &Callee| match is_sure {
        true => row(format!("{line}\t{}", listing(code, definitions, 2))),
        false => row(format!("{line}\tby name alone, perhaps {}", listing(code, definitions, 3))),
    };
    let mut rows: Vec<Row> = own.iter().map(own_row).collect();
    let mut seen = HashSet::new();
    let names: Vec<&str> =
        foreign.iter().map(|callee| callee.name.as_str()).filter(|name| seen.insert(*name)).collect();
    rows.extend(names.chunks(30).map(|names| row(format!("Not from the workspace: {}", names.join(", ")))));
    if rows.is_empty() {
        rows.push(row("(Nothing.)".into()));
    }
    let body = |callee: Callee| callee.definitions.into_iter().max_by_key(|found| found.symbol.range.len());
    let next = own.into_iter().filter(|callee| callee.is_sure).filter_map(body);
    (rows, next.filter(|next| next.symbol.kind == emendo_syntax::Kind::Function).collect())
}
