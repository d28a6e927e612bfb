//! Seeded property tests.

use emendo_edit::{Outlined, Splice, append, apply, find, merge, overwrite, replace, rewrite};
use fastrand::Rng;

use crate::edit;

const RUNS: u64 = 1500;

/// Lines of nested blocks, each with its depth. No two that say anything are alike.
fn program(rng: &mut Rng) -> Vec<(usize, String)> {
    let mut depth = 0;
    let line = |row| match rng.u8(..6) {
        0 if depth < 4 => {
            depth += 1;
            (depth - 1, format!("if 条件_{row} {{"))
        }
        1 if depth > 0 => {
            depth -= 1;
            (depth, "}".into())
        }
        2 => (0, String::new()),
        _ => (depth, format!("call_{row}(\"it’s\");")),
    };
    (0..40).map(line).collect()
}

fn print(lines: &[(usize, String)], step: &str, margin: isize, ending: &str) -> String {
    let indent =
        |depth: usize, line: &str| step.repeat(if line.is_empty() { 0 } else { depth.saturating_add_signed(margin) });
    lines.iter().map(|(depth, line)| indent(*depth, line) + line + ending).collect()
}

#[test]
fn an_edit_lands_the_same_however_it_is_bent() {
    for seed in 0..RUNS {
        let mut rng = Rng::with_seed(seed);
        let before = program(&mut rng);
        let calls: Vec<_> = (3..36).filter(|&row| before[row].1.starts_with("call")).collect();
        let row = *rng.choice(&calls).unwrap();
        let mut after = before.clone();
        after.splice(row..=row, [(before[row].0, "first();".into()), (before[row].0, "second();".into())]);
        let (from, to) = (row - rng.usize(..3), row + 1 + rng.usize(..3));
        let least = before[from..to].iter().filter(|line| !line.1.is_empty()).map(|line| line.0).min().unwrap();
        let margin = rng.isize(-(least as isize)..2);
        let [step, sent_step] = [(); 2].map(|()| *rng.choice(&["\t", "    "]).unwrap());
        let ending = *rng.choice(&["\n", "\r\n"]).unwrap();
        let sent_ending = *rng.choice(&["\n", "\r\n", "\\n"]).unwrap();
        let (apostrophe, bom) = (*rng.choice(&["’", "'"]).unwrap(), *rng.choice(&["", "\u{feff}"]).unwrap());
        let send = |lines| print(lines, sent_step, margin, sent_ending).replace('’', apostrophe);
        let [text, expected] = [&before, &after].map(|lines| bom.to_owned() + &print(lines, step, 0, ending));
        let (old, new) = (send(&before[from..to]), send(&after[from..=to]));
        assert_eq!(edit(&text, &old, &new), Ok(expected), "seed {seed}: {old:?} to {new:?}");

        let twice = text.clone() + &print(&before[from..to], step, 0, ending);
        assert!(edit(&twice, &old, &new).is_err(), "seed {seed}");
        let changed_since = text.replace(&format!("call_{row}("), &format!("call_{row}b("));
        assert!(edit(&changed_since, &old, &new).is_err(), "seed {seed}");
    }
}

fn noise(rng: &mut Rng, most: usize) -> String {
    let pieces = [
        "a", "b", "foo", " ", "  ", "\t", "\n", "\n", "\n", "\r\n", "\r", "字", "…", "’", "\u{a0}", "\u{200b}",
        "\u{feff}", "{", "}", "\"", "\\n", "\\", "// ", "...", "1\t", "2\t", "@", "import ", ":",
    ];
    (0..rng.usize(..most)).map(|_| *rng.choice(&pieces).unwrap()).collect()
}

fn slice<'a>(rng: &mut Rng, text: &'a str) -> &'a str {
    let start = text.floor_char_boundary(rng.usize(..=text.len()));
    &text[start..text.floor_char_boundary(rng.usize(start..=text.len()))]
}

#[test]
fn any_input_gives_sound_splices_or_a_refusal() {
    for seed in 0..RUNS * 4 {
        let mut rng = Rng::with_seed(seed);
        let text = noise(&mut rng, 40);
        let old = slice(&mut rng, &text).replacen(&noise(&mut rng, 2), &noise(&mut rng, 3), 1);
        let new = noise(&mut rng, 5) + slice(&mut rng, &old) + &noise(&mut rng, 5);
        let mut lines = |text: &str| {
            let starts: Vec<_> =
                [0, text.len()].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
            let [a, b] = [(); 2].map(|()| *rng.choice(&starts).unwrap());
            a.min(b)..a.max(b)
        };
        let outlines = [&text, &new].map(|text| [Outlined { name: "a".into(), range: lines(text) }]);
        let outcomes = [
            replace(&text, &old, &new, false),
            replace(&text, &old, &new, true),
            rewrite(&text, lines(&text), &new).map(|splice| vec![splice]),
            merge(&text, &outlines[0], &new, &outlines[1]),
            Ok(vec![append(&text, &new)]),
            Ok(Vec::from_iter(find(&text, &old).map(|range| Splice { range, text: String::new() }))),
        ];
        for (kind, splices) in
            outcomes.iter().enumerate().filter_map(|(kind, outcome)| Some((kind, outcome.as_ref().ok()?)))
        {
            assert!(splices.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start), "seed {seed}, {kind}");
            assert!(
                apply(&text, splices).starts_with('\u{feff}') || !text.starts_with('\u{feff}'),
                "seed {seed}, {kind}"
            );
        }
        assert_eq!(overwrite(&text, &text).as_ref(), Ok(&text), "seed {seed}");
    }
}

#[test]
fn a_unique_substring_within_a_line_is_replaced_literally() {
    let mut landed = 0;
    for seed in 0..RUNS {
        let mut rng = Rng::with_seed(seed);
        let text = print(&program(&mut rng), "  ", 0, "\n");
        let old = slice(&mut rng, &text);
        let Some(at) = text.find(old).filter(|&at| text.rfind(old) == Some(at)) else { continue };
        let is_within = text[..at].ends_with(|c: char| !c.is_whitespace()) && !old.ends_with('\n');
        if is_within {
            let new = format!("{}x\n  y{}", slice(&mut rng, old), slice(&mut rng, old));
            assert_eq!(edit(&text, old, &new), Ok(text.replace(old, &new)), "seed {seed}");
            landed += 1;
        }
    }
    assert!(landed > RUNS / 4);
}
