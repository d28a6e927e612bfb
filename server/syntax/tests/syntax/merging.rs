//! `emendo_edit::merge` on real outlines.

use std::path::Path;

use emendo_edit::{Outlined, Refusal, apply, merge};

fn merged(path: &str, text: &str, block: &str) -> Result<String, Refusal> {
    let outline = |text| -> Vec<_> {
        let definitions = emendo_syntax::parse(Path::new(path), text).map(|parsed| parsed.definitions());
        definitions.into_iter().flatten().map(|found| Outlined { name: found.name, range: found.range }).collect()
    };
    merge(text, &outline(text), block, &outline(block)).map(|splices| apply(text, &splices))
}

/// Checks that the block makes just these replacements, with either line ending.
#[track_caller]
fn check(path: &str, text: &str, block: &str, changes: &[(&str, &str)]) {
    let expected = changes.iter().fold(text.to_owned(), |text, (from, to)| text.replacen(from, to, 1));
    assert_eq!(merged(path, text, block).as_ref(), Ok(&expected));
    let windows = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    assert_eq!(merged(path, &windows(text), block), Ok(windows(&expected)));
}

const SHOP: &str = r#""""A shop."""

import os
from typing import Any


class Cart:
    """Holds lines."""

    @timed
    def add(self, line):
        self.check(line)
        self.lines.append(line)
        log("added")
        return len(self.lines)

    def clear(self):
        self.lines = []


def checkout(cart):
    return pay(cart)


if __name__ == "__main__":
    main()
"#;

#[test]
fn a_definition_replaces_its_namesake() {
    check("a.py", SHOP, "# shop.py\ndef checkout(cart):\n    return bill(cart)\n", &[("pay", "bill")]);
    check("a.py", SHOP, SHOP, &[]);
}

#[test]
fn a_method_needs_no_class_around_it_and_keeps_its_decorator() {
    let body = &SHOP[SHOP.find("self.check").unwrap()..SHOP.find("\n\n    def clear").unwrap()];
    check("a.py", SHOP, "def add(self, line):\n    self.lines += [line]\n", &[(body, "self.lines += [line]")]);
    let class = "class A {\n  @Get()\n  async load(id: Id) {\n    old();\n  }\n\n  save() {}\n}\n";
    check("a.ts", class, "async load(id: Id) {\n  fresh();\n}\n", &[("old", "fresh")]);
}

#[test]
fn members_that_the_block_leaves_out_stay() {
    for gap in ["", "    # ... existing methods ...\n\n", "    ...\n"] {
        check(
            "a.py",
            SHOP,
            &format!("class Cart(Base):\n{gap}    def clear(self):\n        self.lines = ()\n"),
            &[("Cart:", "Cart(Base):"), ("[]", "()")],
        );
    }
}

#[test]
fn new_definitions_go_by_their_neighbours_or_after_the_last() {
    let size = "    def size(self):\n        return 0\n";
    check("a.py", SHOP, &format!("class Cart:\n    # ...\n{size}"), &[("= []\n", &format!("= []\n\n{size}"))]);
    check("a.py", SHOP, "def refund():\n    pass\n", &[("pay(cart)\n", "pay(cart)\n\n\ndef refund():\n    pass\n")]);
    let both = "# The rate.\ndef tax():\n    pass\n\ndef checkout(cart):\n    return pay(cart)\n";
    check("a.py", SHOP, both, &[("def checkout", "# The rate.\ndef tax():\n    pass\n\n\ndef checkout")]);
}

#[test]
fn a_gap_keeps_the_files_lines() {
    let start = "def add(self, line, quiet):\n    require(line.price)\n    # ... existing code ...\n";
    check("a.py", SHOP, start, &[("line):\n", "line, quiet):\n        require(line.price)\n")]);
    check("a.py", SHOP, "def checkout(cart, tip):\n    # ... existing code ...\n", &[("(cart):", "(cart, tip):")]);
    let middle = "def add(self, line):\n    # ...\n    log(\"added\")\n    notify()\n    # 其余不变\n";
    check("a.py", SHOP, middle, &[("\"added\")\n", "\"added\")\n        notify()\n")]);
    let rust = "struct Point {\n    x: i32,\n    y: i32,\n}\n";
    check("a.rs", rust, "struct Point {\n    // ...\n    label: String,\n}", &[("}", "    label: String,\n}")]);
}

#[test]
fn imports_merge() {
    let block = "import os\nimport sys\nfrom typing import Any, Self\n";
    check("a.py", SHOP, block, &[("Any\n", "Any, Self\nimport sys\n")]);
    check("a.py", "\"\"\"Doc.\"\"\"\n\nx = 1\n", "import os\n", &[("x = 1", "import os\n\nx = 1")]);
    check("a.rs", "use a::{b, c};\n\nfn f() {}\n", "use a::b;\nuse d::e;\n", &[("c};\n", "c};\nuse d::e;\n")]);
    let go = "package a\n\nimport (\n\t\"fmt\"\n)\n\nfunc F() {\n\tfmt.Print()\n}\n";
    let block = "package a\n\nimport \"os\"\n\nfunc G() {\n    os.Exit(0)\n}\n";
    check(
        "a.go",
        go,
        block,
        &[("\"fmt\"\n", "\"fmt\"\n\t\"os\"\n"), ("Print()\n}\n", "Print()\n}\n\nfunc G() {\n\tos.Exit(0)\n}\n")],
    );
}

#[test]
fn an_impl_block_is_not_its_type_and_tests_stay_last() {
    let text = "/// An id.\nstruct Id;\n\nimpl Id {\n    fn a() {}\n}\n\n#[cfg(test)]\nmod tests {}\n";
    check(
        "a.rs",
        text,
        "impl Id {\n    fn b() {\n        c()\n    }\n}\n",
        &[("a() {}\n", "a() {}\n\n    fn b() {\n        c()\n    }\n")],
    );
    check("a.rs", text, "impl Eq for Id {}\n", &[("#[cfg", "impl Eq for Id {}\n\n#[cfg")]);
    check("a.rs", text, "/// A key.\nstruct Id(u8);\n", &[("An id", "A key"), ("Id;", "Id(u8);")]);
}

#[test]
fn an_excerpt_is_placed_by_the_lines_around_it() {
    check(
        "a.py",
        SHOP,
        "self.lines.append(line)\nself.save()\nlog(\"added\")\n",
        &[("        log", "        self.save()\n        log")],
    );
    check("a.toml", "a = 1\nb = 2\nc = 3\nd = 4\n", "b = 2\nc = 9\nd = 4\n", &[("3", "9")]);
}

#[test]
fn a_gap_whose_lines_may_move_or_be_deleted_is_left_to_the_model() {
    let text = "def f(a):\n    if a:\n        one()\n    if a:\n        two()\n    three()\n    four()\n    return a\n";
    for (block, cause) in [
        ("def f(a):\n    if a:\n        # ...\n    return a\n", "same lines"),
        ("def f(a):\n    # ...\n    with lock:\n        three()\n        # ...\n    return a\n", "move in or out"),
    ] {
        let refusal = merged("a.py", text, block).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn doubt_is_left_to_the_model() {
    let twice = format!("{SHOP}\nclass Box:\n    def clear(self):\n        pass\n");
    for (text, block) in [
        (twice.as_str(), "def clear(self):\n    go()\n"),
        (SHOP, "def size(self):\n    return 0\n"),
        (SHOP, "def clear():\n    go()\n"),
        (SHOP, "print(1)\n"),
        (SHOP, "def add(self, line):\n    # ...\n    notify()\n    # ...\n"),
        (SHOP, "def add(self, line):\n    # ...\n    notify()\n"),
        (SHOP, "def add(self, line):\n    self.lines.append(line.copy())\n    # ...\n    return len(self.lines)\n"),
        (SHOP, "def renamed(cart):\n    # ... existing code ...\n"),
    ] {
        let outcome = merged("a.py", text, block);
        assert!(matches!(outcome, Err(Refusal::Unplaced { .. })), "{block}: {outcome:?}");
    }
}
