use emendo_verdict::Dialect::{self, Posix, PowerShell};
use fastrand::Rng;

use crate::scratch::Scratch;
use crate::{TABLES, kind, rows};

const POSIX_JOINS: &[&str] = &[
    "A; B",
    "A && B",
    "A || B",
    "A | B",
    "A & B",
    "A\nB",
    "(A) && { B; }",
    "if A; then B; fi",
    "A; echo \"$(B)\"",
    "A; cat <(B)",
    "for i in 1; do A; B; done",
];

/// Rows that mean the same wherever they stand in a line, and are quick to judge.
fn movable(table: &str, verdict: &str) -> Vec<String> {
    let depends_on_place = ["cd ", "Set-Location", "\n", "#", "rg ", "git "];
    rows(table, verdict).into_iter().filter(|line| !depends_on_place.iter().any(|mark| line.contains(mark))).collect()
}

fn joined(rng: &mut Rng, dialect: Dialect, mut pair: [&String; 2]) -> String {
    rng.shuffle(&mut pair);
    let joins = if dialect == Posix { POSIX_JOINS } else { &POSIX_JOINS[..6] };
    let fill = |c| match c {
        'A' => pair[0].clone(),
        'B' => pair[1].clone(),
        c => c.to_string(),
    };
    rng.choice(joins).unwrap().chars().map(fill).collect()
}

#[test]
fn a_free_line_never_makes_another_free() {
    let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(1));
    for &(dialect, table) in TABLES {
        let [free, asked, refused] = ["free", "ask", "refuse"].map(|verdict| movable(table, verdict));
        for _ in 0..200 {
            let [free, asked, refused] = [&free, &asked, &refused].map(|lines| rng.choice(lines).unwrap());
            let line = joined(&mut rng, dialect, [free, asked]);
            assert_ne!(kind(&line, dialect, &scratch), "free", "{line}");
            let line = joined(&mut rng, dialect, [free, refused]);
            assert_eq!(kind(&line, dialect, &scratch), "refuse", "{line}");
        }
    }
}

/// bash is the judge of the judge: whatever the syntax, a free line must not reach `touch` or the secret.
#[cfg(unix)]
#[test]
fn bash_agrees_on_random_syntax() {
    const PIECES: &str = " _ _ _\n_;_|_'_'_\"_\"_\\_\\\n_$_$(_)_(_`_${_}_{_,_#_$'_<<E_<<'E'_<<-E_<<_\nE\n_<<<_$((_))_[_]_*_=_a_\
                          echo _touch made_cat .env_cat _.en_v";
    let pieces: Vec<_> = PIECES.split('_').collect();
    let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(2));
    let mut ran = 0;
    for _ in 0..5000 {
        let line: String =
            ["echo "].into_iter().chain((0..rng.usize(2..12)).map(|_| *rng.choice(&pieces).unwrap())).collect();
        if kind(&line, Posix, &scratch) == "free" && (line.contains("touch") || line.contains(".en")) {
            let output =
                std::process::Command::new("bash").args(["-c", &line]).current_dir(&scratch.root).output().unwrap();
            let output = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            assert!(!output.contains(crate::scratch::SECRET) && !scratch.root.join("made").exists(), "{line:?}");
            ran += 1;
        }
    }
    assert!(ran > 50, "{ran}");
}

#[test]
fn deep_or_long_input_asks_on_a_small_stack() {
    let check = || {
        let scratch = Scratch::new();
        let nests = [
            ("$(", ")"),
            ("\"$(", ")\""),
            ("${a:-", "}"),
            ("${a[", "]}"),
            ("${a:", "}"),
            ("$((", "))"),
            ("$[", "]"),
            ("( ", " )"),
            ("{ ", "; }"),
            ("{a,", "}"),
            ("{a,b}", ""),
            ("a[", "]"),
            ("a[$a(", ""),
            ("if ", "; then :; fi"),
            ("cat <(", ")"),
            ("case a in a) ", " ;; esac"),
            ("case a in a) ", "\nesac"),
            ("for a in 1 2 3 4 5 6; do ", "; done"),
            ("eval ", ""),
            ("sudo ", ""),
            ("nice ", ""),
            ("iex ", ""),
            ("[[ ! ", " ]]"),
            ("a=$a$a.; ", ""),
            ("cd a; ", ""),
            ("*/", ""),
            ("a|", ""),
            ("a='eval $a; eval $a; eval $a; eval $a'; eval $a; ", ""),
            ("[[ a && ", "a ]]"),
            ("find -exec ", ""),
        ];
        for (open, close) in nests {
            for depth in [5, 12, 31, 64, 2000] {
                for closed in [0, depth].into_iter().skip(usize::from(close.is_empty())) {
                    let line = format!("{}x{}", open.repeat(depth), close.repeat(closed));
                    assert_eq!(
                        [Posix, PowerShell].map(|dialect| kind(&line, dialect, &scratch)),
                        ["ask"; 2],
                        "{open} {depth}"
                    );
                }
            }
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
}
