//! References, dependencies and links.

use crate::support::*;

const GEOMETRY: &[(&str, &str)] = &[
    ("geo/__init__.py", "from .shapes import area\n"),
    (
        "geo/shapes.py",
        "def area(w, h):\n    \"\"\"Of a rectangle.\"\"\"\n    return scale(w) * abs(h)\n\n\ndef scale(x):\n    return x\n\n\n\
         class Base:\n    def draw(self):\n        pass\n\n\nclass Box(Base):\n    def show(self):\n        self.draw()\n",
    ),
    ("geo/land.py", "def area(plot):\n    return 1\n\n\nclass Map:\n    def draw(self):\n        pass\n"),
    (
        "app.py",
        "from geo import area as size\n\n\ndef total():\n    return size(1, 2)  # area\n\n\ndef main():\n    total()\n",
    ),
    (
        "farm.py",
        "from geo import land\n\n\ndef fields(thing):\n    m = land.Map()\n    m.draw()\n    thing.draw()\n    return land.area(0)\n",
    ),
    ("other.py", "def f(area):\n    return area + 1\n"),
];

/// What the model is told.
#[track_caller]
fn ask(project: &Project, tool: &str, arguments: Value) -> String {
    project.act([call_tool(tool, arguments)]);
    project.last_told("tool")
}

#[track_caller]
fn references(project: &Project, symbol: &str) -> String {
    ask(project, "lookup", json!({"symbol": symbol, "want": "references"}))
}

#[test]
fn each_analysis_is_found_by_the_words_for_it() {
    let project = Project::shapes();
    let queries =
        [("usages", "lookup"), ("callers", "callers"), ("outgoing", "callees"), ("importers", "dependencies")];
    for (query, tool) in queries.into_iter().chain([("dead", "unused")]) {
        project.act([call("find_tools", json!({"query": query}))]);
        assert_has(project.last_told("tool"), &format!("{tool}: "));
    }
}

#[test]
fn imports_tell_namesakes_apart() {
    let project = Project::new(GEOMETRY);
    let rivals = references(&project, "area");
    assert_has(&rivals, "geo/land.py:1 area\ngeo/shapes.py:1 area");

    let found = references(&project, "shapes.area");
    assert_has(&found, "3 references in 2 files, from tree-sitter");
    assert_has(
        &found,
        "app.py\n1\tfrom geo import area as size\n5\t[total] return size(1, 2)  # area\ngeo/__init__.py\n1\t",
    );
    assert_lacks(&found, "By name");
    assert!(references(&project, "land.area").ends_with("\nfarm.py\n8\t[fields] return land.area(0)\n"));
}

#[test]
fn a_method_on_an_unknown_object_is_said_to_rest_on_its_name() {
    let project = Project::new(GEOMETRY);
    let unknown = "By name alone, so these may mean something else:\nfarm.py\n7\t[fields] thing.draw()\n";
    assert_has(references(&project, "Base.draw"), &format!("\ngeo/shapes.py\n17\t[Box.show] self.draw()\n{unknown}"));
    assert_has(references(&project, "Map.draw"), &format!("\nfarm.py\n6\t[fields] m.draw()\n{unknown}"));
}

#[test]
fn qualifiers_and_declared_types_count_in_other_languages() {
    let project = Project::new(&[
        (
            "src/lib.rs",
            "mod a;\nmod b;\nuse crate::a::Pen;\nfn f() {\n    Pen::new();\n    Vec::new();\n    b::Ink::new();\n}\n",
        ),
        ("src/a.rs", "pub struct Pen;\nimpl Pen {\n    pub fn new() {}\n}\n"),
        ("src/b.rs", "pub struct Ink;\nimpl Ink {\n    pub fn new() {}\n}\n"),
        (
            "p/a.go",
            "package p\n\ntype Cat struct{}\ntype Dog struct{}\n\nfunc (c Cat) Run() {}\nfunc (d Dog) Run() {}\n",
        ),
        ("p/c.go", "package p\n\ntype Home struct {\n\tpet *Cat\n}\n"),
        ("p/d.go", "package p\n\nfunc h(home Home) {\n\thome.pet.Run()\n}\n"),
        ("p/b.go", "package p\n\nfunc g(c *Cat, d *Dog) {\n\tc.Run()\n\td.Run()\n}\n"),
        ("web/a.ts", "export function load() {}\n"),
        ("web/b.ts", "export function load() {}\n"),
        (
            "web/c.ts",
            "import * as first from './a'\r\nimport {\r\n  load,\r\n} from './b'\r\nfirst.load()\r\nload()\r\n",
        ),
    ]);
    for (symbol, only) in [
        ("Pen::new", "src/lib.rs\n5\t[f] Pen::new();"),
        ("Dog.Run", "p/b.go\n5\t[g] d.Run()"),
        ("Cat.Run", "p/b.go\n4\t[g] c.Run()\np/d.go\n4\t[h] home.pet.Run()"),
        ("a.load", "web/c.ts\n5\tfirst.load()"),
        ("b.load", "web/c.ts\n3\tload,\n6\tload()"),
    ] {
        assert_eq!(references(&project, symbol).split_once('\n').unwrap().1.trim_end(), only, "{symbol}");
    }
    assert_has(ask(&project, "dependencies", json!({"path": "p/a.go"})), "Importers, by name alone:\np/b.go");
}

#[test]
fn a_use_leads_to_its_definition() {
    let project = Project::new(GEOMETRY);
    let found = ask(&project, "lookup", json!({"symbol": "area", "path": "farm.py", "line": "7"}));
    assert_eq!(found, "1 definition, from tree-sitter:\ngeo/land.py\n1-2\t[area] def area(plot):\n");
    assert_has(ask(&project, "lookup", json!({"symbol": "area"})), "2 definitions, from tree-sitter, by name alone");
    assert_has(
        ask(&project, "lookup", json!({"symbol": "area", "path": "geo/shapes.py", "want": "hover"})),
        "Of a rectangle.",
    );
    assert_has(ask(&project, "lookup", json!({"symbol": "abs"})), "it is local, or from a library");
    assert_has(ask(&project, "lookup", json!({"symbol": "nothing"})), "No definition of nothing");
    assert_has(ask(&project, "lookup", json!({"symbol": "area", "want": "colour"})), "definition, references or hover");
}

#[test]
fn calls_are_followed_in_both_directions() {
    let project = Project::new(GEOMETRY);
    let callers = ask(&project, "callers", json!({"symbol": "scale", "depth": 3}));
    assert_has(&callers, "1 call to scale (geo/shapes.py:6).\ngeo/shapes.py\n3\t[area] ");
    assert_has(&callers, "1 call to total (app.py:4).\napp.py\n9\t[main] total()");
    assert_lacks(&callers, "farm.py");

    let callees = ask(&project, "callees", json!({"symbol": "fields"}));
    assert_has(&callees, "6\tMap.draw (geo/land.py:6)\n7\tby name alone, perhaps Map.draw (geo/land.py:6), Base.draw");
    let deep = ask(&project, "callees", json!({"symbol": "main", "depth": 4}));
    assert_has(&deep, "area (geo/shapes.py:1) calls:\n3\tscale (geo/shapes.py:6)\nNot from the workspace: abs");
}

#[test]
fn dependencies_are_listed_for_a_file_and_for_a_folder() {
    let project = Project::new(GEOMETRY);
    let of_file = ask(&project, "dependencies", json!({"path": "geo/__init__.py"}));
    assert_has(&of_file, "Imports:\ngeo/shapes.py\nImporters:\napp.py");
    let of_folder = ask(&project, "dependencies", json!({"path": "geo"}));
    assert_has(&of_folder, "geo imports 0 other files of the workspace, and is imported by 2.");
    assert_lacks(ask(&project, "dependencies", json!({"path": "geo", "direction": "imports"})), "farm.py");
    project.act([call_tool("dependencies", json!({"path": "nowhere"}))]).ended(&["failed"]);
}

#[test]
fn only_what_nothing_can_reach_is_called_unused() {
    let python = "import json\n\nSPARE = 1\n\n\ndef main():\n    Own()\n\n\n# dead is dead\ndef dead():\n    dead()\n\n\n\
        def probed(): ...\n\n\ndef configured(): ...\n\n\n@app.route('/')\ndef routed(): ...\n\n\n\
        class Own:\n    field = 1\n    def __eq__(self, other): ...\n    def visit_name(self): ...\n\
        \x20   def idle(self):\n        getattr(self, f'visit_{self}')\n\n\n\
        class Encoder(json.JSONEncoder):\n    def iterencode(self): ...\n";
    let rust = "pub fn offered() {}\nstruct Pen;\nimpl Drop for Pen {\n    fn drop(&mut self) {}\n}\n\
        trait Ink {\n    fn flow(&self);\n}\nimpl Ink for u8 {\n    fn flow(&self) {}\n}\n\
        mod tests {\n    #[test]\n    fn works() {}\n}\n";
    let project = Project::new(&[
        ("a.py", python),
        ("lib.rs", rust),
        ("tests/test_a.py", "def test_it():\n    probed()\n"),
        ("pyproject.toml", "run = 'a:configured'\n"),
        ("README.md", "Set `SPARE`.\n"),
    ]);
    let expected = "Named nowhere else:\na.py\n11-12\tdead\n29-30\tOwn.idle\n\
        Named only in tests:\na.py\n15-15\tprobed\nNamed in no other code, but exported or documented:\na.py\n3-3\tSPARE\nlib.rs\n1-1\toffered\n";
    assert_eq!(ask(&project, "unused", json!({})).split_once('\n').unwrap().1, expected);
    assert_has(ask(&project, "unused", json!({"path": "lib.rs"})), "1 definition may be unused");
}

#[test]
fn long_results_are_paged_and_secret_files_stay_out() {
    let calls = format!("from a import area\n{}", "area(1, 2)\n".repeat(150));
    let hidden = "from a import area\narea('hunter2')\n";
    let project = Project::new(&[("a.py", SHAPES), ("b.py", &calls), ("c.py", hidden), (".emendoignore", "c.py\n")]);
    assert_has(references(&project, "area"), "100\tarea(1, 2)\n(51 more of 151: call again with offset 100.)");
    let rest = ask(&project, "lookup", json!({"symbol": "area", "want": "references", "offset": 100}));
    assert!(rest.contains("b.py\n101\t") && rest.ends_with("151\tarea(1, 2)\n"), "{rest}");
    project.reply([call_tool("lookup", json!({"symbol": "area", "path": "c.py"}))]);
    project.run(&[]).ended(&["failed"]);
    assert_lacks(project.all_sent(), "hunter2");
}

#[test]
fn the_language_server_is_asked_first() {
    let project = Project::new(&[
        ("a.py", "# 面积\nclass 形状:\n    def area(self): ...\n"),
        ("b.py", "x\ny.area()\n"),
        (".env", "hunter2\n"),
    ]);
    let editor = Editor::start(&project, Kind::Extension, &["b.py"]);
    editor.retype("b.py", "y.", "unsaved.");
    let look_up = |want: &str, answer: Value| {
        editor.hold("emendo/lookup");
        project.reply([call_tool("lookup", json!({"symbol": "形状.area", "want": want}))]);
        let started = editor.begin(json!({}));
        let request = editor.held();
        assert_eq!(
            request["params"],
            json!({"kind": want, "uri": project.uri("a.py"), "position": {"line": 2, "character": 8}})
        );
        editor.respond(&request, answer);
        editor.finish(&started).ended(&["done"]);
        project.last_told("tool")
    };
    let at = |name: &str, line: u32| {
        let point = json!({"line": line, "character": 0});
        json!({"uri": project.uri(name), "range": {"start": point, "end": point}})
    };
    let found = look_up("references", json!({"locations": [at("b.py", 1), at(".env", 0)]}));
    assert_eq!(found, "2 references, from the language server:\n.env\n1\t\nb.py\n2\tunsaved.area()\n");
    assert_has(look_up("hover", json!({"text": "-> int"})), "From the language server:\n-> int");
    let fallback = look_up("references", json!({}));
    assert!(fallback.contains("from tree-sitter") && fallback.contains("unsaved.area()"), "{fallback}");
}

#[test]
fn a_sessions_proposals_are_part_of_what_it_analyses() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    project.reply([edit("a.py", "import math\n", "import math\n\n\ndef first():\n    half(1)\n")]);
    project.reply([call_tool("callers", json!({"symbol": "half"}))]);
    editor.chat(json!({"review": "before"})).ended(&["done", "done"]);
    assert_has(project.last_told("tool"), "1 call to half (a.py:12).\na.py\n5\t[first] half(1)");
}

#[test]
fn paths_and_symbols_in_a_reply_become_links() {
    let project = Project::new(GEOMETRY);
    project.write("文档/说明.md", "# 一\n\n## 用法\n");
    project.write("lib/land.py", "");
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let links = |text: &str| {
        let shown = |link: &Value| {
            let (uri, range) = (string(&link["location"]["uri"]), &link["location"]["range"]);
            let name = if uri == project.uri("文档/说明.md") {
                "说明"
            } else {
                uri[project.uri("").len()..].trim_start_matches('/')
            };
            let [line, column, last] = [&range["start"]["line"], &range["start"]["character"], &range["end"]["line"]];
            format!("{} {name} {line}:{column}-{last}", string(&link["text"]))
        };
        list(&editor.request("emendo/links", json!({"text": text}))["links"]).iter().map(shown).collect::<Vec<_>>()
    };
    assert_eq!(links("See app.py:4."), ["app.py:4 app.py 3:0-3"], "a whole path needs no index");
    editor.act([call_tool("unused", json!({}))]).ended(&["done"]);
    let reply = "见（geo\\land.py:5:7）和`shapes.py#L6-L7`，还有Box.show、total()。请看文档/说明.md。\n\n\
        `geo/shapes.py::scale` [x](app.py#L999) `total()` `文档/说明.md#用法`\n\n\
        Not `area`, land.py, `gone.py`, total, ../my/app.py or http://x/app.py.\n\n```\nfarm.py\n```";
    let expected = [
        "geo\\land.py:5:7 geo/land.py 4:6-4",
        "shapes.py#L6-L7 geo/shapes.py 5:0-6",
        "Box.show geo/shapes.py 15:8-15",
        "total() app.py 3:4-3",
        "文档/说明.md 说明 0:0-0",
        "geo/shapes.py::scale geo/shapes.py 5:4-5",
        "app.py#L999 app.py 9:0-9",
        "文档/说明.md#用法 说明 2:0-2",
    ];
    assert_eq!(links(reply), expected);
    assert_eq!(links("scale"), ["scale geo/shapes.py 5:4-5"]);
}

#[test]
fn what_was_written_a_moment_ago_becomes_a_link() {
    let project = Project::new(GEOMETRY);
    let editor = Editor::start(&project, Kind::Plain, &["app.py"]);
    editor.act([call_tool("unused", json!({}))]).ended(&["done"]);
    editor.act([write("geo/solid.py", "\ndef cube_volume(side):\n    return side**3\n")]).ended(&["done"]);
    editor.retype("app.py", "def main", "def start_up");
    let links = editor.request("emendo/links", json!({"text": "`cube_volume` in solid.py, and `start_up`"}));
    let place = |link: &Value| json!([link["location"]["uri"], link["location"]["range"]["start"]["line"]]);
    let expected =
        [("geo/solid.py", 1), ("geo/solid.py", 0), ("app.py", 7)].map(|(name, line)| json!([project.uri(name), line]));
    assert_eq!(list(&links["links"]).iter().map(place).collect::<Vec<_>>(), expected);
}
