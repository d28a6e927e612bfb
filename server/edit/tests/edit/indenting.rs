//! Edits whose indentation is lost, or of another width, and that quote too little to show it.

use emendo_edit::{Refusal, rewrite};

use crate::{edit, lands};

const C: &str = "int f(void)\n{\n\tstart();\n\tif (a) {\n\t\tb();\n\t}\n\treturn 0;\n}\n\nint last;\n";
const PYTHON: &str = "import os\n\n\ndef f(a):\n    if a:\n        b()\n    else:\n        c()\n    return a\n";

/// Sends `old` and `new` with no indentation, and expects the edit that they make with it.
#[track_caller]
fn lands_flat(text: &str, old: &str, new: &str) {
    lands(text, &flat(old), &flat(new), &text.replace(old, new));
}

#[track_caller]
fn refused_flat(text: &str, old: &str, new: &str) {
    let result = edit(text, &flat(old), &flat(new));
    assert!(matches!(result, Err(Refusal::Indentation(_))), "{result:?}");
}

fn flat(text: &str) -> String {
    text.lines().flat_map(|line| [line.trim_start(), "\n"]).collect()
}

#[test]
fn stripped_lines_are_indented_by_their_blocks() {
    lands_flat(C, "int last;\n", "int last;\n\nint g(void)\n{\n\treturn 1;\n}\n");
    lands_flat(C, "\tstart();\n", "\t/*\n\t * Why.\n\t */\n\twhile (x) {\n\t\tgo();\n\t}\n");
    lands_flat("func f() {\n\treturn a, b\n}\n", "func f() {\n\treturn a, b\n}\n", "func f() {\n\treturn a, g(b)\n}\n");
    lands_flat(PYTHON, "import os\n", "from os import (\n    path,\n)\n");
}

#[test]
fn stripped_lines_that_could_have_several_layouts_are_refused() {
    refused_flat(C, "\tstart();\n", "\tif (!ready)\n\t\treturn -1;\n");
    refused_flat(C, "\tstart();\n", "#ifdef X\n\tgo();\n#endif\n");
    refused_flat(C, "\tif (a) {\n\t\tb();\n\t}\n", "\tb();\n");
    refused_flat(PYTHON, "    if a:\n        b()\n    else:\n        c()\n", "    if a:\n        b()\n    c()\n");
    refused_flat(PYTHON, "import os\n", "if x:\n    import os\nimport re\n");
}

#[test]
fn what_belongs_at_the_margin_stays_there() {
    for added in ["namespace n {\nint x;\n}\n", "Usage:\nrun it\n", "s = \"\"\"\nf(\nx)\n\"\"\"\n"] {
        lands(C, "int last;\n", added, &C.replace("int last;\n", added));
    }
}

#[test]
fn a_block_at_the_margin_takes_the_files_width() {
    let added = "import os\n\ndef g():\n    if x:\n        y()\n";
    lands(PYTHON, "import os\n", &added.replace("    ", "  "), &PYTHON.replace("import os\n", added));
    let narrow = PYTHON.replace("    ", "  ");
    lands(&narrow, "import os\n", added, &PYTHON.replace("import os\n", added).replace("    ", "  "));
    let (yaml, list) = ("a:\n    b: 1\nc: 2\n", "c:\n  - d: 1\n    e: 2\n");
    lands(yaml, "c: 2\n", list, &yaml.replace("c: 2\n", list));
}

#[test]
fn a_definition_with_a_new_body_takes_the_files_width() {
    let text = "class A:\n    def f(self):\n        return 1\n";
    let splice = rewrite(text, 9..text.len(), "def f(self):\n  go()").unwrap();
    assert_eq!(splice.text, "    def f(self):\n        go()\n");
}

#[test]
fn a_statement_that_goes_on_keeps_its_own_step() {
    let java = "class A {\n  int f() {\n    return a;\n  }\n}\n";
    let longer = java.replace("a;", "a\n        + b;");
    lands(java, "        return a;\n", "        return a\n            + b;\n", &longer);
    lands(java, "return a;", "return a\n    + b;", &longer);
    lands(C, "start();\n", "begin2(a,\n       b);\n", &C.replace("start();", "begin2(a,\n\t       b);"));
}

#[test]
fn lines_after_one_quoted_line_move_with_it_if_their_shape_says_so() {
    lands(C, "start();", "if (x)\n\treturn 1;", &C.replace("start();", "if (x)\n\t\treturn 1;"));
    lands(C, "start();", "start(\n\ta,\n\tb);", &C.replace("start();", "start(\n\t\ta,\n\t\tb);"));
}
