use emendo_edit::{append, apply, overwrite, rewrite};

/// The selection is between `«` and `»`.
#[track_caller]
fn check(marked: &str, new: &str, expected: &str) {
    let text = marked.replace(['«', '»'], "");
    let lines = marked.find('«').unwrap()..marked.find('»').unwrap() - '«'.len_utf8();
    assert_eq!(apply(&text, &[rewrite(&text, lines, new).unwrap()]), expected);
}

const METHOD: &str = "class A:\n«    def f(self):\n        go()\n»\n    x = 1\n";

#[test]
fn a_rewrite_is_indented_to_the_file() {
    let expected = "class A:\n    def f(self):\n        go()\n        if b:\n            stop()\n\n    x = 1\n";
    for new in [
        "    def f(self):\n        go()\n        if b:\n            stop()\n",
        "\ndef f(self):\n    go()\n    if b:\n        stop()\n\n",
        "def f(self):\n        go()\n        if b:\n            stop()",
        "        def f(self):\n            go()\n            if b:\n                stop()\n",
        "def f(self):\r\n\tgo()\r\n\tif b:\r\n\t\tstop()\r\n",
        "def f(self):\n  go()\n  if b:\n    stop()\n",
        "2\t    def f(self):\n3\t        go()\n4\t        if b:\n5\t            stop()\n",
    ] {
        check(METHOD, new, expected);
    }
}

#[test]
fn a_rewrite_may_nest_or_mend_the_selection() {
    check(
        "def f():\n«    a()\n    b()\n»",
        "try:\n    a()\n    b()\nexcept E:\n    pass",
        "def f():\n    try:\n        a()\n        b()\n    except E:\n        pass\n",
    );
    check("def f():\n«      a()\n    b()\n»", "    a()\n    b()\n", "def f():\n    a()\n    b()\n");
    check(
        "«f() {\n  a();\n}\n»",
        "f() {\n  a();\n  b(\n      c);\n  d(\n      e);\n}",
        "f() {\n  a();\n  b(\n      c);\n  d(\n      e);\n}\n",
    );
    check("«a  \nb\n»", "a\nb\n", "a\nb\n");
}

#[test]
fn a_rewrite_that_lost_all_its_indentation() {
    check(
        "«fn f() {\n\tif a {\n\t\tb();\n\t}\n}\n»",
        "fn f() {\nif a {\nb();\nc();\n}\n}",
        "fn f() {\n\tif a {\n\t\tb();\n\t\tc();\n\t}\n}\n",
    );
}

#[test]
fn a_rewrite_keeps_the_bytes_that_it_does_not_change() {
    check("«\u{feff}a  \r\nb\nc»", "a\nb\nx\ny\n", "\u{feff}a  \r\nb\nx\ny");
    check("a\r\n«\r\nb\r\n\r\n»c", "x", "a\r\n\r\nx\r\n\r\nc");
    check("a\r\n«»c", "b", "a\r\nb\r\nc");
    check("a\n«b\n»c\n", "", "a\nc\n");
}

#[test]
fn overwriting_keeps_the_bom_and_each_lines_ending() {
    assert_eq!(
        overwrite("\u{feff}a\r\nb\nc\r\n", "\u{feff}x\na\nb\n  c\nd\n").unwrap(),
        "\u{feff}x\r\na\r\nb\n  c\r\nd\r\n"
    );
    assert_eq!(overwrite("a\n", "\u{feff}b\r\n").unwrap(), "b\n");
    assert_eq!(overwrite("", "a\r\nb").unwrap(), "a\r\nb");
}

#[test]
fn appending_starts_a_line_and_takes_the_files_ending() {
    let appended = |text, content| apply(text, &[append(text, content)]);
    assert_eq!(appended("a\r\n", "b\nc\n"), "a\r\nb\r\nc\r\n");
    assert_eq!(appended("a\r\nb", "c"), "a\r\nb\r\nc");
    assert_eq!(appended("a", "\nb"), "a\nb");
    assert_eq!(appended("\u{feff}", "\u{feff}a\n"), "\u{feff}a\n");
}
