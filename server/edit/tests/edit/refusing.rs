use emendo_edit::Refusal;

use crate::{edit, lands, refused};

const TWINS: &str = "\
def width(box):
    # Measure it from the left edge
    check(box)
    box.refresh()
    size = box.size
    return size * 2

def height(box):
    # Measure it from the top edge
    check(box)
    box.refresh()
    size = box.size
    return size * 2
";

#[test]
fn absent_or_empty_text() {
    assert_eq!(edit(TWINS, "import antigravity\n", ""), Err(Refusal::NotFound));
    assert_eq!(edit(TWINS, "", "x"), Err(Refusal::EmptyOld));
    assert_eq!(edit(TWINS, "check", "check"), Err(Refusal::NoChange));
    lands("", "", "x\n", "x\n");
}

#[test]
fn two_places_are_listed() {
    refused(TWINS, "    size = box.size\n", "    size = 1\n", &["2 places", "5\t    size = box.size", "12\t"]);
    refused(TWINS, "check(box)\nbox.refresh()\n", "check(box)\n", &["2 places", "3\t", "10\t"]);
    refused("aaa", "aa", "b", &["2 places"]);
}

#[test]
fn a_loose_match_with_a_near_rival() {
    let old = "    # Measure it from the edge\n    check(box)\n    box.refresh()\n";
    refused(TWINS, old, &old.replace("refresh", "load"), &["2 places", "2\t", "9\t"]);
}

#[test]
fn a_shifted_twin_does_not_stand_in_for_a_block_that_changed() {
    let text = "if a:\n    open(x)\n    read(x, 2)\n    close(x)\nif b:\n  if c:\n        open(x)\n        read(x, 1)\n        close(x)\n";
    refused(text, "    open(x)\n    read(x, 1)\n    close(x)\n", "    open(x)\n    close(x)\n", &["2 places"]);
}

#[test]
fn a_sibling_does_not_stand_in_for_a_block_that_is_gone() {
    let old =
        "def depth(box):\n    check(box)\n    box.refresh()\n    size = box.size\n    log(size)\n    return size\n";
    refused(&old.replace("depth", "width"), old, &old.replace("log", "show"), &["line 1", "def width"]);
}

#[test]
fn a_twin_with_another_string_name_or_line_does_not_stand_in_either() {
    let old = "open(path)\nlet peer = dial(\"tcp\", host, Plain);\ncheck(peer)\nlog(peer)\nsend(peer)\nclose(path)\n";
    for twin in [old.replace("tcp", "udp"), old.replace("Plain", "Secure"), old.replace("check", "wait()\ncheck")] {
        refused(&format!("use Plain;\n{twin}"), old, &old.replace("send", "post"), &["does not match"]);
    }
}

#[test]
fn a_long_quote_is_refused_at_its_first_difference() {
    let text: String = (1..=900).map(|row| format!("let value_{row} = {row};\n")).collect();
    for row in [1, 20, 700, 900] {
        let old = text.replace(&format!("value_{row} "), "other ");
        refused(&text, &old, "", &[&format!("at line {row},"), &format!("{row}\tlet value_{row} ")]);
    }
    lands(&text.replace("let", "  let"), &text, "", "");
}

#[test]
fn a_line_to_be_changed_must_be_what_the_model_saw() {
    let old = "def width(box):\n    # Measure it from the left edge\n    verify(box)\n    box.refresh()\n";
    refused(TWINS, old, &old.replace("    verify(box)\n", ""), &["line 3", "verify(box)", "3\t    check(box)\n"]);
    refused("a\nsep = \", \"\nb\n", "a\nsep = \",\"\nb\n", "a\nsep = \";\"\nb\n", &["line 2"]);
    refused("a\n    // run(1)\nb\n", "    run(1)\nb\n", "    run(2)\nb\n", &["line 2"]);
    refused("410: gone()\n", "404: gone()\n", "404: lost()\n", &["line 1"]);
}

#[test]
fn a_near_line_is_shown_for_a_single_line() {
    refused("a\nlet total = compute_sum(items, 2);\n", "total = compute_sum(items, 3)", "x", &["2\tlet total"]);
}

#[test]
fn an_invented_body_between_a_real_start_and_end() {
    let text = "fn run() {\n    if ready {\n        go();\n    }\n}\n";
    refused(text, "fn run() {\n    let a = 1;\n    let b = 2;\n}\n", "fn run() {\n}\n", &["2\t    if ready {"]);
    refused(text, "fn run() {\n    if ready {\n    }\n}\n", "fn run() {\n}\n", &["go();"]);
}

#[test]
fn a_line_that_the_model_has_not_seen_is_never_deleted() {
    refused("a()\nb()\n// mine\nc()\nd()\n", "a()\nb()\nc()\nd()\n", "a()\nd()\n", &["// mine"]);
}

#[test]
fn an_edit_sent_twice() {
    refused("f:\n    a()\n    b()\n", "  a()\n  b()\n", "    a()\n    b()\n", &["already applied", "line 2"]);
    for (old, new) in [("def width(box):", "def breadth(box):"), ("def width(box):\n", "@cached\ndef width(box):\n")] {
        assert!(matches!(edit(&edit(TWINS, old, new).unwrap(), old, new), Err(Refusal::AlreadyApplied { .. })));
    }
}

#[test]
fn indentation_that_gives_new_lines_no_place() {
    refused(
        "if a:\n    b()\nc()\n",
        "if a:\nb()\nc()\n",
        "if a:\nb()\nif x:\ny()\nc()\n",
        &["indentation", "2\t    b()"],
    );
}

#[test]
fn escapes_that_cannot_be_told_from_the_codes_own() {
    for line in [r#"say("one\n  two")"#, r#"x = "\n" + "\n".join(y)"#, r"say('one\n  two')", r#"// As in "1\n2"."#] {
        assert_eq!(edit("a\nb\n", r"a\nb\n", &format!(r"a\n{line}\n")), Err(Refusal::Escaped), "{line}");
    }
    assert_eq!(edit("a\nb\n", r"a\nb\n", r#"a\nprint("x\n")\n"#), Err(Refusal::Escaped));
}

#[test]
fn a_refusal_is_small_whatever_the_input() {
    let rows: String = (0..3000).map(|row| format!("row {row} {}\n", "字".repeat(100))).collect();
    let long = "x = 1; ".repeat(20_000);
    for (text, old) in
        [(&rows, &rows.replace("row 1500 ", "column ")), (&long, &"x = 1".into()), (&long, &(long.clone() + "y"))]
    {
        assert!(edit(text, old, "z").unwrap_err().to_string().len() < 8000);
    }
}
