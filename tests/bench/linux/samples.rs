//! Made-up files of any size.

use crate::support::*;

pub fn repeated(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

/// Python, with a function to every four lines.
pub fn source(lines: usize) -> String {
    repeated(lines / 4, |number| format!("def step_{number}(value):\n    return value + {number}\n\n\n"))
}

pub fn module_path(number: usize) -> String {
    format!("src/part{}/module{number}.py", number / 20)
}

/// A hundred lines. It imports the module before it, and every tenth calls `shared_total`.
pub fn module(number: usize) -> String {
    let earlier = number.saturating_sub(1);
    let first = if number.is_multiple_of(10) { "shared_total".into() } else { format!("job_{earlier}_0") };
    let imports =
        format!("from core import shared_total\nfrom src.part{}.module{earlier} import *\n\n\n", earlier / 20);
    imports
        + &repeated(24, |job| {
            let called = if job == 0 { first.clone() } else { format!("job_{number}_{}", job - 1) };
            format!("def job_{number}_{job}(order):\n    return {called}(order) + {job}\n\n\n")
        })
}

/// Markdown that names files and functions of the project.
pub fn prose(sections: usize) -> String {
    repeated(sections, |number| {
        let path = module_path(number);
        format!(
            "## Topic {number}\n\nThe **order** goes to `job_{number}_1()` in `{path}`, which adds up the invoice.\n\n\
             - It never rounds.\n- 它不会四舍五入。\n\n```python\ntotal = job_{number}_1(order)\n```\n\n"
        )
    })
}

pub fn table(rows: usize) -> String {
    "id,city,amount\n".to_owned() + &repeated(rows, |row| format!("{row},city {},{}.5\n", row % 37, row * 7 % 1000))
}

pub fn plan(steps: usize) -> Value {
    let step = |step: usize| {
        let after = Vec::from_iter(step.checked_sub(1).map(|before| format!("s{before}")));
        json!({"id": format!("s{step}"), "title": format!("Do part {step}"), "after": after})
    };
    call("plan", json!({"title": "A plan", "steps": Value::from_iter((0..steps).map(step))}))
}

pub fn fenced(code: &str) -> Value {
    say(&format!("```python\n{code}```"))
}
