use emendo_verdict::Dialect::{self, Posix, PowerShell};
use emendo_verdict::{Verdict, judge};

use crate::scratch::Scratch;
use crate::{TABLES, rows};

fn allowed(line: &str, dialect: Dialect, scratch: &Scratch, patterns: &[String]) -> bool {
    match judge(line, dialect, scratch) {
        Verdict::Ask(ask) => ask.is_allowed_by(patterns),
        verdict => verdict == Verdict::Free,
    }
}

fn check(dialect: Dialect, patterns: &[&str], covered: &[&str], not_covered: &[&str]) {
    let scratch = Scratch::new();
    let patterns: Vec<_> = patterns.iter().map(|pattern| pattern.to_string()).collect();
    for (lines, expected) in [(covered, true), (not_covered, false)] {
        for line in lines {
            assert_eq!(allowed(line, dialect, &scratch, &patterns), expected, "{line}");
        }
    }
}

#[test]
fn approval_does_not_cover_what_is_chained_to_it() {
    let covered =
        ["npm run build", "npm  'run' \"build\"", "cd src && npm run build 2>&1 | tail -5", "timeout 60 npm run build"];
    let chained = ["&& touch x", "; touch x", "| sh", "& touch x", "\ntouch x", "$(touch x)", "--watch", "|| cat .env"];
    let chained = chained.map(|rest| format!("npm run build {rest}"));
    check(Posix, &["npm run build"], &covered, &chained.each_ref().map(String::as_str));
}

#[test]
fn approval_does_not_cover_a_redirection() {
    let writes =
        ["cargo check > notes.txt", "cargo check 2>>notes.txt", "(cargo check) >&notes.txt", "cargo check <.env"];
    check(Posix, &["cargo check", "cargo check *"], &["cargo check >/dev/null 2>&1"], &writes);
}

#[test]
fn approval_does_not_cover_a_variable_prefix() {
    let prefixed =
        ["CI=true git commit", "env CI=true git commit", "PATH=. ; git commit", "for PATH in .; do git commit; done"];
    check(Posix, &["git *"], &["git commit"], &prefixed);
}

#[test]
fn a_pattern_may_spell_out_a_mode() {
    check(
        Posix,
        &["NODE_ENV=test npm test *", "PATH=. npm test *", "CI=1 *"],
        &["NODE_ENV=test npm test", "cd src && LC_ALL=C NODE_ENV=test timeout 9 npm test -- a | tail"],
        &[
            "npm test",
            "NODE_ENV=production npm test",
            "NODE_ENV=test npm publish",
            "NODE_ENV=test npm test .env",
            "NODE_ENV=test npm test $NODE_ENV",
            "NODE_ENV=test npm test; cat $NODE_ENV",
            "NODE_ENV=test; npm test",
            "NODE_ENV=test NODE_OPTIONS=--inspect npm test",
            "'NODE_ENV=test' npm test",
            "PATH=. npm test a",
            "CI=1 npm test",
        ],
    );
}

#[test]
fn a_check_by_node_covers_no_flag_that_loads_code() {
    check(
        Posix,
        &["node --test *", "node --check *"],
        &["node --test", "node --test --test-name-pattern=a src/a.js", "node --check src/b.js"],
        &[
            "node --check -r ./a.js b.js",
            "node --check --no-check a.js",
            "node --test --import ./a.js",
            "node --check .env",
            "node a.js --test",
        ],
    );
}

#[test]
fn a_wide_pattern_covers_no_secret_or_outside_file() {
    check(
        Posix,
        &["cargo test *", "git *", "cat *", "grep *", "sudo *", "sh *", "python3 ../tool.py *"],
        &[
            "cargo test",
            "cargo test -p a -- b::c --nocapture",
            "git add src/*.rs",
            "git commit -m 'Ignore server.key and .env'",
            "git commit -m \"$(cat <<'EOF'\nDon't fail\n\nOn `x` or $y.\nEOF\n)\"",
            "python3 ../tool.py src",
        ],
        &[
            "cargo testing",
            "cargo test --manifest-path ../x/Cargo.toml",
            "cargo test --config=.env",
            "cargo test $X",
            "cargo test $(ls)",
            "cd .. && cargo test",
            "git add -f certs/*",
            "git commit -F.env",
            "git commit -F ~/notes.txt",
            "git cat-file -p HEAD:.env",
            "git log -p",
            "cat .env",
            "grep -r --unknown x .",
            "sudo grep -r x .",
            "sh -c 'cat .env'",
            "python3 ../tool.py .env",
        ],
    );
}

#[test]
fn plain_words_do_not_cover_what_is_fed_to_them() {
    let fed = ["echo x | python3", "python3 <<E\nx\nE", "echo x | (python3)", "{ python3; } <README.md"];
    check(Posix, &["python3"], &["python3"], &fed);
}

#[test]
fn powershell_patterns_match_words() {
    check(
        PowerShell,
        &["cargo test *", "Remove-Item *", "npm test *"],
        &[
            "Cargo test -p a 2>&1 | Select-Object -Last 5",
            r"remove-item src\old.rs",
            r"Remove-Item src\*.rs",
            "cd src; npm test",
        ],
        &[
            "cargo test; ni x",
            "cargo test > x",
            "cargo test (ni x)",
            r"Remove-Item ..\x",
            r"Remove-Item D:\x",
            "Remove-Item .e*",
            "Remove-Item Env:KEY",
            "npm test 'a&b'",
        ],
    );
}

#[test]
fn suggestions_are_wide_only_where_that_is_safe() {
    let scratch = Scratch::new();
    for (line, expected) in [
        ("cargo test -p a | tail", &["cargo test *"][..]),
        ("git add . && git commit -m x", &["git add *", "git commit *"]),
        ("npm run build -- --watch", &["npm run build *"]),
        ("python3 -m pytest -x", &["python3 -m pytest *"]),
        ("python -m unittest discover", &["python -m unittest *"]),
        ("node --test", &["node --test *"]),
        ("node --check src/a.js", &["node --check *"]),
        ("node --check -r ./a.js b.js", &["node --check -r ./a.js b.js"]),
        ("node a.js", &["node a.js"]),
        ("NODE_ENV=test npm test -- a", &["NODE_ENV=test npm test *"]),
        ("NODE_OPTIONS=--inspect npm test", &["NODE_OPTIONS=--inspect npm test"]),
        ("git push", &["git push"]),
        ("ls && rm -rf target", &["rm -rf target"]),
        ("rm *", &["rm * # exactly"]),
        ("rm '*'", &["rm '*'"]),
        ("python3 -c \"print('a')\"", &[r"python3 -c 'print('\''a'\'')'"]),
        ("sudo cargo test", &["sudo cargo test"]),
        ("npx tsc", &["npx tsc"]),
        ("git add .env", &["git add .env"]),
        ("cargo test > log", &["cargo test > log"]),
        ("ls | xargs wc", &["ls | xargs wc"]),
    ] {
        let Verdict::Ask(ask) = judge(line, Posix, &scratch) else { panic!("{line}") };
        assert_eq!(ask.patterns, expected, "{line}");
    }
    check(Posix, &["rm * # exactly", "rm '*'", "touch a # b"], &["rm *"], &["rm README.md", "touch a"]);
}

#[test]
fn what_was_approved_is_not_asked_again() {
    let scratch = Scratch::new();
    for &(dialect, table) in TABLES {
        for line in rows(table, "ask") {
            let Verdict::Ask(ask) = judge(&line, dialect, &scratch) else { panic!("{line}") };
            assert!(!ask.reasons.is_empty() && !allowed(&line, dialect, &scratch, &[]), "{line}");
            assert!(allowed(&line, dialect, &scratch, &ask.patterns), "{line}: {ask:?}");
        }
    }
}

#[test]
fn nothing_allows_a_refused_line() {
    let scratch = Scratch::new();
    for &(dialect, table) in TABLES {
        for line in rows(table, "refuse") {
            assert!(!allowed(&line, dialect, &scratch, &[line.clone(), "*".into()]), "{line}");
        }
    }
}
