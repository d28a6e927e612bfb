use emendo_edit::{Refusal, overwrite, rewrite};

use crate::{edit, lands, refused};

const BODY: &str =
    "    let file = open(path);\n    let text = read(file);\n    let rows = parse(text);\n    store(rows);\n";

fn function(body: &str) -> String {
    format!("fn load(path: &Path) {{\n{body}    finish();\n}}\n")
}

#[test]
fn a_placeholder_in_any_wording_is_refused_by_every_way_of_editing() {
    let text = function(BODY);
    for placeholder in [
        "// ... rest of the code unchanged ...",
        "# ...",
        "...",
        "…",
        "/* existing code */",
        "{/* ... */}",
        "<!-- snip -->",
        "-- as before",
        "... existing code ...",
        "[rest of function]",
        "// 其余代码保持不变",
        "// 这里照旧",
        "// loput kuten ennenkin",
        "// το ίδιο εδώ",
        "// (body removed for brevity)",
        "// TODO",
        "pass  # unchanged",
    ] {
        let new = function(&format!("    {placeholder}\n"));
        let refusals =
            [edit(&text, &text, &new).err(), overwrite(&text, &new).err(), rewrite(&text, 0..text.len(), &new).err()];
        assert!(refusals.iter().all(|refusal| matches!(refusal, Some(Refusal::Placeholder { .. }))), "{placeholder}");
    }
}

#[test]
fn the_refusal_says_how_to_delete_on_purpose() {
    refused(&function(BODY), BODY, "    // ...\n", &["`// ...`", "4 line", "let file = open(path);", "on purpose"]);
}

#[test]
fn a_new_function_between_two_placeholders() {
    let text = function(BODY) + &function(BODY).replace("load", "reload");
    for note in ["// ... keep existing code ...", "// kuten ennenkin"] {
        let new = format!("{note}\n\nfn save() {{\n    write();\n    flush();\n}}\n\n{note}\n");
        assert!(matches!(overwrite(&text, &new), Err(Refusal::Placeholder { .. })), "{note}");
    }
}

#[test]
fn a_placeholder_for_a_body_or_for_documentation() {
    let text = function(BODY);
    refused(&text, &text, "fn load(path: &Path) { ... }\n", &["placeholder"]);
    let docs = "/// One thing.\n/// Another.\n/// A third.\n/// The last.\nfn f() {}\n";
    refused(docs, docs, "/// One thing.\n// ... unchanged ...\nfn f() {}\n", &["placeholder"]);
}

#[test]
fn a_note_under_a_reworded_comment_or_in_place_of_comments() {
    let text = format!("// Loads the rows of a file.\n{BODY}done();\n");
    refused(&text, &text, "// Loads all the rows of a file.\n// kuten ennenkin\ndone();\n", &["kuten"]);
    let docs = "// Opens a file.\n// Reads its text.\n// Parses the rows.\n// Stores them.\n// Closes it.\nrun();\n";
    refused(docs, docs, "// Opens a file.\n// and so on and so forth\nrun();\n", &["so forth"]);
    let shorter = "// Opens a file.\n// Reads, parses and stores its rows.\nrun();\n";
    lands(docs, docs, shorter, shorter);
}

#[test]
fn honest_deletions_and_comments_land() {
    let text = function(BODY);
    for body in [
        String::new(),
        "    // Loading moved to the cache.\n".into(),
        "    // 已移除：不再需要读取文件\n".into(),
        "    // The library does all of it.\n    library::load(path);\n".into(),
        BODY.replace("    ", "    // "),
        format!("    // The rest of the rows are unchanged by this...\n{BODY}"),
        BODY.replace("    store(rows);\n", "    // Leaves the input unchanged.\n    keep(&rows);\n"),
        "    run(\n        ...args,\n    );\n".into(),
        "    print(\"Loading...\");\n".into(),
    ] {
        lands(&text, &text, &function(&body), &function(&body));
    }
    let docs = "a();\n/**\n * @param x\n * @param y\n * @param z\n */\nb();\n";
    lands(docs, docs, "a();\n/** @type {Handler} */\nb();\n", "a();\n/** @type {Handler} */\nb();\n");
    lands("def f():\n    pass\n", "    pass\n", "    ...\n", "def f():\n    ...\n");
}

#[test]
fn a_shorter_file_may_be_written_over_a_longer_one() {
    let new = "// A fresh start.\n\nfn main() {}\n";
    assert_eq!(overwrite(&function(BODY), new).as_deref(), Ok(new));
}
