//! Runs the chosen cases through their doors, and prints the tables.

mod api;
mod cases;
mod clock;
mod coverage;
mod idle;
pub mod limits;
mod report;
mod samples;
mod site;
mod terminal;
mod trial;
mod world;

use std::collections::HashMap;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use self::cases::Case;
use self::clock::Cost;
use self::report::Costs;
use self::trial::{Door, Trial};
use self::world::World;

const SCALES: [usize; 2] = [1, 10];
const REPEATS: usize = 3;
/// A case that has taken this long, with its preparation, is not repeated.
const ENOUGH: Duration = Duration::from_millis(200);

pub fn run(words: &[String]) -> ExitCode {
    let is_wanted = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    let mut tables = cases::tables();
    let mut faults = coverage::gaps(&tables);
    for table in &mut tables {
        table.cases.retain(|case| is_wanted(table.title) || is_wanted(case.name));
    }
    tables.retain(|table| !table.cases.is_empty());

    let quiet = is_wanted(idle::TITLE).then(|| World::new(1));
    let idlers = quiet.as_ref().map(idle::Servers::start);
    let mut costs = Costs::new();
    for scale in SCALES.into_iter().filter(|_| !tables.is_empty()) {
        eprintln!("Making a project of {scale} times the usual size");
        let (world, mut doors) = (World::new(scale), HashMap::new());
        for case in tables.iter().flat_map(|table| &table.cases) {
            let began = Instant::now();
            for &through in case.doors {
                let mut measure = || {
                    let mut door = doors.remove(&through).unwrap_or_else(|| Door::open(&world, through));
                    let cost = best(case, &world, &mut door);
                    doors.insert(through, door);
                    cost
                };
                match catch_unwind(AssertUnwindSafe(&mut measure)) {
                    Ok(cost) => drop(costs.insert((case.name, through, scale), cost)),
                    Err(_) => faults.push(format!("“{}” failed through {through:?}, at scale {scale}.", case.name)),
                }
            }
            eprintln!("{:6.2} s  {}", began.elapsed().as_secs_f64(), case.name);
        }
    }

    let mut page = report::page(&tables, &costs);
    page.extend(idlers.map(|servers| servers.report(&mut faults)));
    page.extend(words.is_empty().then(coverage::left_out));
    conclude(&page, &faults)
}

fn conclude(page: &str, faults: &[String]) -> ExitCode {
    std::io::stdout().write_all(page.as_bytes()).unwrap();
    faults.iter().for_each(|fault| eprintln!("{fault}"));
    if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The least of some trials, since background work such as indexing falls on one now and then.
fn best<'a>(case: &Case, world: &'a World, door: &mut Door<'a>) -> Cost {
    door.begin_session();
    let began = Instant::now();
    let trials = (0..REPEATS).take_while(|&done| done == 0 || began.elapsed() < ENOUGH);
    trials.map(|_| Trial::run(case, world, door)).reduce(Cost::least).unwrap()
}
