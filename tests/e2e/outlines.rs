//! Outlines, symbols, revisions and dependencies.

use crate::support::*;

const PEN: &str = "import os\n\n\n# Draws.\nclass Pen:\n    ink = 1\n\n    def draw(self):\n        return self.ink\n\n\n\
                   class Cap:\n    def draw(self):\n        pass\n";
const GUIDE: &str = "# Guide\n\n## 安装\n\nRun it.\n\n## Use `it`\n\nCall it.\n";

fn read_symbol(path: &str, symbol: &str) -> Value {
    call("read", json!({"path": path, "symbol": symbol}))
}

fn outline(path: &str) -> Value {
    call_tool("outline", json!({"path": path}))
}

fn compare(arguments: Value) -> Value {
    call_tool("compare", arguments)
}

fn dependency(arguments: Value) -> Value {
    call_tool("dependency", arguments)
}

fn long_class() -> String {
    let methods = (0..700).map(|number| format!("    def step{number}(self):\n        return {number}\n\n"));
    format!("class Long:\n{}", methods.collect::<String>())
}

#[test]
fn code_documents_and_data_have_outlines() {
    let project = Project::new(&[("a.py", PEN), ("a.md", GUIDE), ("a.yml", "a:\n  b: 1\n"), ("a.xyz", "text")]);
    project.act(["a.py", "a.md", "a.yml", "a.xyz"].map(outline)).ended(&["done", "done", "done", "failed"]);
    let expected = [
        "5-9 class Pen\n 6-6 Pen.ink\n 8-9 def draw(self)\n12-14 class Cap\n 13-14 def draw(self)\n",
        "1-9 Guide (bytes 0-51)\n 3-6 安装 (bytes 9-29)\n 7-9 Use `it` (bytes 29-51)\n",
        "1-2 a\n 2-2 a.b\n",
    ];
    assert_eq!(project.told("tool")[..3], expected);
}

#[test]
fn one_symbol_or_section_is_read_by_name() {
    let project = Project::new(&[("a.py", PEN), ("a.md", GUIDE)]);
    let names = [
        ("a.py", "Pen::draw"),
        ("a.py", "draw"),
        ("a.py", "draw:13"),
        ("a.md", "## use it"),
        ("a.py", "Pen"),
        ("a.py", "Pan"),
    ];
    project.act(names.map(|(path, symbol)| read_symbol(path, symbol)));
    let (pens, caps) =
        ("8\t    def draw(self):\n9\t        return self.ink\n", "13\t    def draw(self):\n14\t        pass\n");
    let results = project.told("tool");
    assert_eq!(results[..4], [pens, &format!("{pens}\n{caps}"), caps, "7\t## Use `it`\n8\t\n9\tCall it.\n"]);
    assert!(results[4].starts_with("4\t# Draws.\n5\tclass Pen:\n"), "{}", results[4]);
    assert_has(&results[5], "no `Pan`. It has:\n5-9 class Pen");
}

#[test]
fn files_as_people_save_them_give_the_same_symbols_and_unsaved_text_counts() {
    let project = Project::new(&[("a.md", GUIDE), ("bom.MD", &format!("\u{feff}{}", GUIDE.replace('\n', "\r\n")))]);
    project
        .write("gbk.md", encoding_rs::GBK.encode(&format!("{GUIDE}{}", "这是一段用中文写的说明文字。\n".repeat(9))).0);
    let editor = Editor::start(&project, Kind::Plain, &["a.md"]);
    editor.retype("a.md", "Run it", "Typed");
    editor.act(["bom.MD", "gbk.md", "a.md"].map(|path| read_symbol(path, "安装")));
    let section = |text| format!("3\t## 安装\n4\t\n5\t{text}.\n6\t\n");
    assert_eq!(project.told("tool"), [section("Run it"), section("Run it"), section("Typed")]);
}

#[test]
fn a_long_file_or_class_gives_its_outline_and_its_start() {
    let project = Project::new(&[("a.py", &long_class())]);
    project.act([read("a.py"), read_symbol("a.py", "Long"), read_symbol("a.py", "step699")]);
    let results = project.told("tool");
    for result in &results[..2] {
        ["2099-2100 def step699(self)\n", "\n1\tclass Long:\n", "go on with offset 101"]
            .iter()
            .for_each(|part| assert_has(result, part));
        assert_lacks(result, "return 699");
    }
    assert_has(&results[2], "2100\t        return 699\n");
}

#[test]
fn only_reading_every_line_lets_the_model_replace_a_file() {
    let project = Project::new(&[("a.py", &long_class()), ("b.py", PEN)]);
    let from = |offset| call("read", json!({"path": "a.py", "offset": offset, "limit": 1001}));
    project.reply([read("a.py"), outline("b.py"), read_symbol("b.py", "Cap")]);
    project
        .act([write("a.py", "x = 1\n"), write("b.py", "x = 1\n")])
        .ended(&["done", "done", "done", "failed", "failed"]);
    assert_eq!((project.read("a.py"), project.read("b.py")), (long_class(), PEN.into()));
    [read("a.py"), from(101), from(1101)].into_iter().for_each(|step| project.reply([step]));
    project.act([write("a.py", "x = 1\n")]).ended(&["done"; 4]);
    assert_eq!(project.read("a.py"), "x = 1\n");
}

#[test]
fn reading_one_symbol_does_not_vouch_for_what_the_user_typed_in_another() {
    let project = Project::new(&[("a.py", PEN)]);
    let editor = Editor::start(&project, Kind::Plain, &["a.py", "b.py"]);
    let replace =
        |symbol| call("edit", json!({"path": "a.py", "symbol": symbol, "new": "def draw(self):\n    stop()"}));
    editor.hold("workspace/applyEdit");
    project.reply([read("a.py"), write("b.py", "x = 1\n")]);
    project.reply([read_symbol("a.py", "Pen.draw")]);
    project.reply([replace("Pen.draw"), replace("Cap.draw")]);
    let (started, request) = (editor.begin(json!({})), editor.held());
    editor.retype("a.py", "self.ink", "seen()");
    editor.retype("a.py", "pass", "mine()");
    editor.serve(&request);
    editor.finish(&started).ended(&["done", "done", "done", "done", "failed"]);
    assert_eq!(editor.text("a.py"), PEN.replace("return self.ink", "stop()").replace("pass", "mine()"));
}

#[test]
fn a_new_language_is_edited_by_name_and_a_document_is_not() {
    let project = Project::new(&[("a.rb", "class A\n  # Doc.\n  def f\n    1\n  end\nend\n"), ("a.md", GUIDE)]);
    let replace = |path, symbol, new| call("edit", json!({"path": path, "symbol": symbol, "new": new}));
    project
        .act([replace("a.rb", "A#f", "def f\n  2\nend"), replace("a.md", "安装", "Text.")])
        .ended(&["done", "failed"]);
    assert_eq!(project.read("a.rb"), "class A\n  # Doc.\n  def f\n    2\n  end\nend\n");
    assert_eq!(project.read("a.md"), GUIDE);
}

#[test]
fn revisions_are_compared_by_definition() {
    let helper = |name| format!("def {name}(items):\n    total = sum(items)\n    return total / len(items)\n");
    let tidy = |end| format!("def tidy(text):\n    text = text.strip()\n    text = text.lower()\n    return {end}\n");
    let before = format!("{PEN}\n{}\n{}\ndef gone():\n    pass\n", helper("mean"), tidy("text"));
    let project = Project::new(&[("a.py", &before), ("a.md", GUIDE), ("crlf.py", PEN), ("logo.png", "\0")]);
    project.commit();
    let pen = PEN.split("class Cap").next().unwrap().replace("self.ink", "2").replace("os", "re");
    project.write("a.py", format!("{pen}{}", helper("average")));
    project.write(
        "新 b.py",
        format!(
            "class Cap:\n    def draw(self):\n        pass\n\n{}\nclass New:\n    def f(self): pass\n",
            tidy("text[:9]")
        ),
    );
    project.write("a.md", GUIDE.replace("Run", "Build"));
    project.write("crlf.py", PEN.replace('\n', "\r\n"));
    project.write("logo.png", "\0\0");
    project.act([compare(json!({"from": "HEAD"}))]);
    let expected = "a.md\n  changed 安装 3-6\n\
                    a.py\n  changed Pen.draw 8-9\n  renamed average 12-14, from mean\n  removed gone 25-26\n  \
                    changed lines outside definitions\n\
                    新 b.py\n  moved Cap 1-3, from Cap in a.py\n  moved and changed tidy 5-8, from tidy in a.py\n  added New 10-11\n\
                    (moves and renames are inferred from names and like text)\n\
                    logo.png differs, and has no outline\n新 b.py is new\n";
    assert_eq!(project.last_told("tool"), expected);
    project.commit();
    for arguments in [json!({"from": "HEAD~", "to": "main"}), json!({"from": "HEAD~...main"})] {
        project.act([compare(arguments)]);
        assert_eq!(project.last_told("tool"), expected);
    }
    project.act([compare(json!({"from": "HEAD~", "path": "a.md"}))]);
    assert_eq!(project.last_told("tool"), "a.md\n  changed 安装 3-6\n");
}

#[test]
fn stored_files_that_are_empty_alike_or_too_large_are_told_apart() {
    let (same, large) = ("def old(): pass", "#".repeat((2 << 20) + 1));
    let project = Project::new(&[("a.py", ""), ("b.py", same), ("c.py", &large), ("d.py", same)]);
    project.commit();
    ["a.py", "b.py", "c.py", "d.py"].iter().for_each(|name| project.write(name, "def old(): return\n"));
    project.act([compare(json!({"from": "HEAD"}))]);
    let expected = "a.py\n  added old 1-1\nb.py\n  changed old 1-1\nd.py\n  changed old 1-1\n";
    assert_eq!(project.last_told("tool"), format!("{expected}c.py differs, and has no outline\n"));
}

#[test]
fn a_comparison_sees_unsaved_text_in_a_folder_of_the_repository() {
    let project = Project::new(&[("sub/a.py", PEN), ("b.py", PEN)]);
    project.commit();
    project.write("b.py", "");
    let editor = Editor::start(&project, Kind::Plain, &["sub/a.py"]);
    editor.retype("sub/a.py", "pass", "stop()");
    editor.act([compare(json!({"from": "HEAD", "path": "sub"}))]);
    assert_eq!(project.last_told("tool"), "sub/a.py\n  changed Cap.draw 13-14\n");
}

#[test]
fn a_comparison_keeps_secrets_and_takes_no_option_for_a_revision() {
    let project = Project::new(&[(".emendoignore", "private.py\n"), ("private.py", "def hunter2(): pass\n")]);
    project.act([compare(json!({"from": "HEAD"}))]);
    assert_has(project.last_told("tool"), "not a git repository");
    project.commit();
    project.write("private.py", "def hunter3(): pass\n");
    let calls = [
        json!({"from": "HEAD"}),
        json!({"from": "HEAD", "path": "private.py"}),
        json!({"from": "--output=made"}),
        json!({"from": "HEAD", "to": "--output=made"}),
    ];
    project.reply(calls.map(compare).into_iter().chain([outline("private.py")]));
    project.run(&[]).ended(&["done", "failed", "failed", "failed", "failed"]);
    assert_has(project.all_sent(), "private.py differs, but is not read");
    assert_lacks(project.all_sent(), "hunter");
    assert!(!project.exists("made"));
}

#[test]
fn a_compiled_dependency_gives_its_doc_comments() {
    let assets = r#"{"libraries": {"Shop/2.0.0": {"type": "package", "path": "shop/2.0.0"}}}"#;
    let member = |name| format!("  <member name=\"{name}\">\r\n    <summary>Adds.</summary>\r\n  </member>\r\n");
    let xml = ["M:Shop.Cart`1.Add``1(Shop.Item)", "M:Shop.Bag.Add(Shop.Cart.Add)", "P:Shop.Cart`1.Added"].map(member);
    let project = Project::new(&[
        ("App.csproj", ""),
        ("obj/project.assets.json", assets),
        ("../.nuget/packages/shop/2.0.0/lib/net8.0/Shop.dll", ""),
        ("../.nuget/packages/shop/2.0.0/lib/net8.0/Shop.xml", &xml.concat()),
    ]);
    project.reply(["Cart.Add", "Cart.Drop"].map(|symbol| dependency(json!({"name": "shop", "symbol": symbol}))));
    project.run(&[]).ended(&["done", "failed"]);
    let expected =
        "compiled)\n<member name=\"M:Shop.Cart`1.Add``1(Shop.Item)\">\n<summary>Adds.</summary>\n</member>\n";
    assert!(project.told("tool")[0].ends_with(expected), "{}", project.told("tool")[0]);
}

#[test]
fn a_dependency_is_read_at_its_locked_version_without_asking() {
    let lock = "[[package]]\nname = 'pen'\nversion = '1.2.0'\nsource = 'registry+x'\n";
    let project = Project::new(&[("Cargo.toml", ""), ("Cargo.lock", lock)]);
    for version in ["1.2.0", "2.0.0"] {
        let install =
            |name, text: &str| project.write(&format!("../.cargo/registry/src/index/pen-{version}/{name}"), text);
        install("README.md", &format!("# Pen {version}\n"));
        install(
            "src/ink.rs",
            &format!("pub struct Ink;\nimpl Ink {{\n    /// Mixes {version}.\n    pub fn mix() {{}}\n}}\n"),
        );
        install("tests/a.rs", "fn mix() {}\ncfg! {\n    pub fn mix() {}\n}\n");
    }
    let calls = [
        json!({"name": "pen"}),
        json!({"name": "pen", "symbol": "pen::ink::Ink::mix"}),
        json!({"name": "pen", "file": "src/ink.rs", "outline": true}),
        json!({"name": "pen", "file": "../pen-2.0.0/README.md"}),
        json!({"name": "pencil"}),
    ];
    project.reply(calls.map(dependency));
    project.run(&[]).ended(&["done", "done", "done", "failed", "failed"]);
    let results = project.told("tool");
    assert!(results[0].starts_with("pen 1.2.0 (Cargo) in "), "{}", results[0]);
    assert_has(&results[0], "Files: README.md, src/ink.rs, tests/a.rs\n\nREADME.md\n1\t# Pen 1.2.0\n");
    assert_has(
        &results[1],
        "src/ink.rs: Ink.mix:4\n3\t    /// Mixes 1.2.0.\n4\t    pub fn mix() {}\n\nAlso defined in:\ntests/a.rs",
    );
    assert_has(&results[1], "in a macro at: tests/a.rs:3\n");
    assert_has(&results[2], "1-1 pub struct Ink;\n2-5 impl Ink\n 4-4 pub fn mix() {}\n");
    assert!(results.iter().all(|result| !result.contains("2.0.0")), "{results:?}");
}

#[cfg(unix)]
#[test]
fn a_dependency_leads_to_no_secret_and_nowhere_outside_without_approval() {
    let project = Project::new(&[
        ("go.mod", "require example.com/far v1.0.0\nreplace example.com/far => ../far\n"),
        ("../far/README.md", "hunter2\n"),
        (".env", "hunter2\n"),
        ("node_modules/pen/package.json", r#"{"version": "1.0.0"}"#),
    ]);
    for (target, link) in [(".env", "README.md"), ("../far/README.md", "a.js")] {
        std::os::unix::fs::symlink(project.path(target), project.path("node_modules/pen").join(link)).unwrap();
    }
    project.reply(
        [json!({"name": "far"}), json!({"name": "pen"}), json!({"name": "pen", "file": "a.js"})].map(dependency),
    );
    project.run(&[]).ended(&["failed", "done", "failed"]);
    assert_lacks(project.all_sent(), "hunter2");
    project.act([dependency(json!({"name": "far"}))]);
    assert_has(project.last_told("tool"), "hunter2");
}
