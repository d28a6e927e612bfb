//! Strategies and episodes, and what real outcomes do to them.

use super::*;

const TASK: &str = "Speed up the invoice export";

fn strategies(mind: &Mind) -> Vec<String> {
    let found = recalled(mind, "the invoice export is slow, speed it up").into_iter();
    found.filter(|found| found.entry.kind == Kind::Strategy).map(|found| found.entry.text).collect()
}

#[test]
fn an_undo_costs_a_strategy_its_rank_and_a_redo_gives_it_back() {
    let mind = Mind::new();
    let (cached, _) = (mind.work(TASK, &["cache.py"], &["pytest -q"]), mind.work(TASK, &["query.py"], &[]));
    let (first, second) = ("Edit `cache.py`, then check with `pytest -q`", "Edit `query.py`");
    assert_eq!(strategies(&mind), [first, second]);
    let before = mind.list(Kind::Strategy, 1).unwrap()[0].weight;

    mind.review(&cached, 0, 1);
    assert_eq!(strategies(&mind), [second, first]);
    mind.review(&cached, 0, 2);
    assert_eq!(strategies(&mind), [second]);
    mind.review(&cached, 0, 0);
    assert!((mind.list(Kind::Strategy, 1).unwrap()[0].weight - before).abs() < 1e-9);
    mind.review(&cached, 2, 0);
    assert!(mind.list(Kind::Strategy, 1).unwrap()[0].weight > 1.9 * before);
}

#[test]
fn an_undone_episode_comes_back_as_a_warning() {
    let mind = Mind::new();
    mind.review(&mind.work(TASK, &["cache.py"], &["pytest!"]), 0, 2);
    let note = told(&mind, TASK);
    assert!(note.contains("changed `cache.py`, ran `pytest`; the check failed; the user undid 2 of 2 hunks"), "{note}");
    assert_eq!(note.lines().count(), 2, "{note}");
}

#[test]
fn a_recalled_memory_shares_in_the_outcome_but_the_users_words_never_lose() {
    let mind = Mind::new();
    mind.work(TASK, &["cache.py"], &[]);
    let rule = mind.keep("Always stream the invoice export");
    mind.note_recalled("turn2", &recalled(&mind, TASK)).unwrap();
    mind.review(&mind.work("Another try", &[], &["cargo test!"]), 0, 2);
    assert!(mind.list(Kind::Strategy, 1).unwrap()[0].weight < 0.5);
    assert_eq!(mind.entry(rule.id).unwrap().unwrap().weight, rule.weight);
    assert_eq!(mind.recalled_in("old").unwrap().len(), 2);
}

#[test]
fn the_same_approach_is_one_strategy_and_a_passing_check_is_a_fact() {
    let mind = Mind::new();
    mind.work(TASK, &["cache.py"], &["ls", "make test!", "cd app && pytest -q"]);
    mind.work("speed up invoice exports again", &["cache.py"], &["cd app && pytest -q", "echo test"]);
    assert_eq!(mind.list(Kind::Strategy, 9).unwrap().iter().map(|entry| entry.times).collect::<Vec<_>>(), [2]);
    mind.work("Expire old entries", &["cache.py"], &["tox"]);
    assert_eq!(mind.texts(Kind::Fact), ["`cache.py` is checked by `tox`"]);
    assert_eq!(told(&mind, "please fix the file"), "");
}

#[test]
fn periods_count_successes_errors_hunks_and_calls() {
    let mut mind = Mind::new();
    let start = mind.now;
    mind.review(&mind.work(TASK, &["a.py"], &["pytest"]), 0, 2);
    mind.work(TASK, &[], &["pytest!", "ls"]);
    mind.memory.now += DAY;
    mind.review(&mind.work(TASK, &["b.py"], &["pytest!", "pytest"]), 2, 0);
    let first = StatsPeriod { start, tasks: 2, successes: 0, calls: 3, errors: 1, hunks: 2, undone: 2 };
    let second = StatsPeriod { start: start + DAY, tasks: 1, successes: 1, calls: 2, errors: 1, hunks: 2, undone: 0 };
    assert_eq!(mind.periods(start, DAY).unwrap(), [first, second]);
}

#[test]
fn meaning_finds_what_shares_no_word_whatever_the_model_gives_unrelated_texts() {
    for common in [0.0, 2.0] {
        let mind = Mind::new();
        let (near, _) = (mind.keep("Money is kept in cents"), mind.keep("Logs rotate weekly"));
        let missing = mind.unembedded("model", 10).unwrap().unwrap();
        let vector = |text: &str| vec![common, f32::from(text.contains("cents")), f32::from(!text.contains("cents"))];
        mind.add_vectors("model", &missing, &missing.texts.iter().map(|text| vector(text)).collect::<Vec<_>>())
            .unwrap();
        assert!(mind.unembedded("model", 10).unwrap().unwrap().texts.is_empty());
        let found = mind.search("prices", &mind.nearest("model", &vector("cents")).unwrap(), 5).unwrap();
        assert_eq!(
            found.iter().map(|found| (found.entry.id, found.why)).collect::<Vec<_>>(),
            [(near.id, Why::Meaning)]
        );
        mind.edit(&near, "Money is a Decimal").unwrap();
        assert_eq!(mind.unembedded("model", 10).unwrap().unwrap().texts, ["Money is a Decimal"]);
    }
}
