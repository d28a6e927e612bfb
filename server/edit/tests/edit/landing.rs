use emendo_edit::{apply, find, replace};

use crate::lands;

const CART: &str = "\
class Cart:
    def total(self):
        # Add up every line of the order
        amount = 0

        for line in self.lines:
            amount += line.price
        return amount
";

/// Checks an edit of `CART` whose effect is to turn `from` into `to`.
#[track_caller]
fn changes_cart(old: &str, new: &str, from: &str, to: &str) {
    lands(CART, old, new, &CART.replace(from, to));
}

#[test]
fn a_quote_that_stops_inside_a_line_ending_leaves_it_whole() {
    lands("one\r\ntwo\r\n", "one\r", "1\n2", "1\r\n2\r\ntwo\r\n");
    lands("one\r\ntwo\r\n", "one\r", "1\r", "1\r\ntwo\r\n");
    lands("one\r\ntwo\n", "one\r", "one", "one\ntwo\n");
}

#[test]
fn part_of_a_line() {
    changes_cart("line.price", "line.cost", "line.price", "line.cost");
    changes_cart(
        "self.lines:\n            amount",
        "self.rows:\n            total",
        "lines:\n            amount",
        "rows:\n            total",
    );
    lands("let a = f( x,y );\n", "f(x, y)", "g(x)", "let a = g(x);\n");
    lands("    pub fn f() {}\n", "pub  ", "", "    fn f() {}\n");
}

#[test]
fn dollar_signs_and_backslashes_are_literal() {
    lands("a = 1\n", "1", r#""$& $$ $1 \n""#, "a = \"$& $$ $1 \\n\"\n");
}

#[test]
fn shifted_indentation() {
    let (from, to) =
        ("            amount += line.price\n", "            if line:\n                amount += line.price\n");
    for margin in ["", "  ", "    ", "            "] {
        let old = format!("{margin}for line in self.lines:\n{margin}    amount += line.price\n");
        let new =
            format!("{margin}for line in self.lines:\n{margin}    if line:\n{margin}        amount += line.price\n");
        changes_cart(&old, &new, from, to);
    }
}

#[test]
fn a_first_line_that_alone_lost_its_indent() {
    let (old, new) =
        ("for line in self.lines:\n            amount", "check()\n        for line in self.lines:\n            amount");
    changes_cart(old, new, "        for", "        check()\n        for");
}

#[test]
fn one_quoted_line_leaves_the_rest_to_be_judged_by_its_shape() {
    let guarded = "        if self.free:\n            return 0\n        amount = 0\n";
    changes_cart("amount = 0", "if self.free:\n    return 0\namount = 0", "        amount = 0\n", guarded);
    changes_cart(
        "amount = 0",
        "if self.free:\n            return 0\n        amount = 0",
        "        amount = 0\n",
        guarded,
    );
    changes_cart(
        "return amount",
        "return amount\n\n\ndef main():\n    pass",
        "return amount",
        "return amount\n\n\ndef main():\n    pass",
    );
    changes_cart("amount = 0", "text = \"\"\"\nflush left\n\"\"\"", "amount = 0", "text = \"\"\"\nflush left\n\"\"\"");
    changes_cart("amount = 0\n", "", "        amount = 0\n", "");
}

#[test]
fn all_indentation_lost() {
    let text = "fn f() {\n    if a {\n        b();\n    }\n}\n";
    lands(
        text,
        "if a {\nb();\n}\n}\n",
        "if a {\nb();\nwhile c {\nd();\n}\n}\n}\n",
        &text.replace("b();\n", "b();\n        while c {\n            d();\n        }\n"),
    );
}

#[test]
fn only_old_is_shifted() {
    changes_cart(
        "for line in self.lines:\n    amount += line.price\n",
        "        for line in self.lines:\n            amount -= 1\n",
        "+= line.price",
        "-= 1",
    );
}

#[test]
fn another_indentation_style() {
    let tabs = "func f() {\n\tif a {\n\t\tb()\n\t}\n}\n";
    let nested = tabs.replace("\t\tb()\n", "\t\tfor {\n\t\t\tb()\n\t\t}\n");
    lands(tabs, "    if a {\n        b()\n", "    if a {\n        for {\n            b()\n        }\n", &nested);
    lands(tabs, "if a {\n  b()\n", "if a {\n  for {\n    b()\n  }\n", &nested);
    lands(tabs, "func f() {", "func g() {\n    h()\n}\n\nfunc f() {", &format!("func g() {{\n\th()\n}}\n\n{tabs}"));
    for step in ["\t", "  "] {
        let old = "\t\tfor line in self.lines:\n\t\t\tamount += line.price\n".replace('\t', step);
        let new = "\t\tfor line in self.lines:\n\t\t\tif line:\n\t\t\t\tamount += 1\n".replace('\t', step);
        changes_cart(&old, &new, "amount += line.price", "if line:\n                amount += 1");
    }
}

#[test]
fn a_change_of_white_space_alone_is_made() {
    lands("a\n\tb  \nc\n", "a\n\tb  \n", "a\n    b\n", "a\n    b\nc\n");
    lands("a\nb", "b", "b\n", "a\nb\n");
    lands("f(a,\nb)\n", "a,\n", "a, ", "f(a, b)\n");
}

#[test]
fn line_endings_are_the_files() {
    lands("a\r\nb\r\nc\r\n", "a\nb", "a\nx\ny", "a\r\nx\r\ny\r\nc\r\n");
    lands("a\nb\n", "a\r\nb\r\n", "a\r\nx\r\n", "a\nx\n");
    lands("a\nb\r\nc\nd\r\n", "a\nb\nc\nd\n", "a\nB\nB2\nc\nd\n", "a\nB\r\nB2\r\nc\nd\r\n");
    lands("a\r\nb", "b", "b\nc", "a\r\nb\r\nc");
}

#[test]
fn the_bom_and_the_final_newline_stay_as_they_were() {
    lands("\u{feff}a\nb\n", "\u{feff}a\n", "\u{feff}x\n", "\u{feff}x\nb\n");
    lands("\u{feff}a\nb", "  a\n  b\n", "  x\n  b\n  c\n", "\u{feff}x\nb\nc");
    lands("a\r\nb", "b\n", "", "a");
    lands("a\nb\nc\n", "b\n", "x", "a\nx\nc\n");
}

#[test]
fn context_keeps_its_trailing_space_and_typography() {
    lands(
        "a  \n# it’s “so” – yes…\nb\n",
        "a\n# it's \"so\" - yes...\nb\n",
        "a\n# it's \"so\" - yes...\nc\n",
        "a  \n# it’s “so” – yes…\nc\n",
    );
    lands("x = \"a\"\ny\n", "x = “a”\ny\n", "x = “a”\nz\n", "x = \"a\"\nz\n");
}

#[test]
fn a_changed_line_keeps_the_typography_that_the_edit_does_not_touch() {
    lands(
        "显示(\"你好，世界！\", 1)\n",
        "显示(\"你好,世界!\", 1)\n",
        "显示(\"你好,世界!\", 2)\n",
        "显示(\"你好，世界！\", 2)\n",
    );
}

#[test]
fn blank_lines_dropped_or_invented() {
    changes_cart(
        "amount = 0\nfor line in self.lines:\n    amount += line.price\n",
        "amount = 0\nfor line in self.lines:\n    amount += 1\n",
        "line.price",
        "1",
    );
    changes_cart(
        "\n    amount += line.price\n\nreturn amount\n",
        "\n    amount += 1\n\nreturn amount\n",
        "line.price",
        "1",
    );
    lands("a\nb\n\nc\nd\n", "a\nb\nc\nd\n", "a\nd\n", "a\nd\n");
}

#[test]
fn misquoted_context() {
    for comment in ["    # Add up every line\n", "    # Add up each line of the order\n", ""] {
        let old = format!(
            "def total(self):\n{comment}    amount = 0\n\n    for line in self.lines:\n        amount += line.price\n"
        );
        changes_cart(&old, &old.replace("line.price", "1"), "line.price", "1");
    }
    lands(
        "use('a');\nlet b = 1; // one\nrun(b);\n",
        "use(\"a\")\nlet b = 1; // one\nrun(b);\n",
        "use(\"a\")\nlet b = 1; // one\nrun();\n",
        "use('a');\nlet b = 1; // one\nrun();\n",
    );
}

#[test]
fn context_that_an_earlier_edit_changed() {
    let text = "open(file)\nlet size = measure(path, unit);\ncheck(size)\nlog(size)\nsend(size)\nclose(file)\n";
    let (edited, new) = (text.replace("(path, ", "(file, "), text.replace("send", "post"));
    lands(&edited, text, &new, &edited.replace("send", "post"));
}

#[test]
fn escaped_newlines() {
    changes_cart(
        r"lines:\n            amount += line.price\n",
        r"lines:\n            amount += 1\n",
        "line.price",
        "1",
    );
    lands("a(\"x\")\n\tb\n", r#"a(\"x\")\n\tb"#, r#"a(\"y\\n\")\n\tb"#, "a(\"y\\n\")\n\tb\n");
    lands("say(\"a\\nb\")\n", r"a\nb", r"a\nc", "say(\"a\\nc\")\n");
}

#[test]
fn line_numbers_copied_from_read() {
    for format in ["N\t", "     N\t", "N: ", " N | ", "N→", "LN: "] {
        let number = |n: usize| format.replace('N', &n.to_string());
        let old =
            format!("{}        amount = 0\n{}\n{}        for line in self.lines:\n", number(4), number(5), number(6));
        changes_cart(&old, &old.replace("= 0", "= 1"), "= 0", "= 1");
        changes_cart(&old, "        amount = 1\n\n        for line in self.lines:\n", "= 0", "= 1");
    }
    changes_cart(
        "        amount = 0\n",
        "4\t        amount = 0\n5\t        tax = 0\n",
        "= 0\n",
        "= 0\n        tax = 0\n",
    );
    lands("1\ta\n2\tb\n", "1\ta\n2\tb\n", "1\ta\n2\tc\n", "1\ta\n2\tc\n");
}

#[test]
fn all_replaces_every_place() {
    let all = |text, old, new| apply(text, &replace(text, old, new, true).unwrap());
    assert_eq!(all("aaaaa", "aa", "b"), "bba");
    assert_eq!(all("x\r\ny\r\nx\ny\n", "x\ny", "x\nz\ny"), "x\r\nz\r\ny\r\nx\nz\ny\n");
    assert_eq!(all("  a\n  b\n\ta\n\tb\n", "a\nb\n", "a\nc\n"), "  a\n  c\n\ta\n\tc\n");
}

#[test]
fn a_splice_covers_only_the_lines_that_change() {
    let splices = replace("a\nb\nc\n", "a\nb\nc\n", "a\nx\nc\n", false).unwrap();
    assert_eq!((splices[0].range.clone(), splices[0].text.as_str()), (2..4, "x\n"));
}

#[test]
fn find_shows_where_an_edit_would_go() {
    let text = format!("\u{feff}{CART}");
    let found = |old| find(&text, old).map(|range| text[range].trim());
    assert_eq!(found("amount=0"), Some("amount = 0"));
    assert_eq!(
        found("# Add up every line\namount = 0\n"),
        Some("# Add up every line of the order\n        amount = 0")
    );
    assert_eq!([found("amount"), found("missing"), found("")], [None; 3]);
}
