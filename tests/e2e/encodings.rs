//! Bytes outside an edit never change.

use encoding_rs::{Encoding, GBK, SHIFT_JIS, WINDOWS_1252};

use crate::support::*;

fn encoded(encoding: &'static Encoding, text: &str) -> Vec<u8> {
    encoding.encode(text).0.into_owned()
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
}

type Encode = fn(&str) -> Vec<u8>;

const CHINESE: &str = "读取配置文件并返回用户列表";
const SAMPLES: [(Encode, &str); 8] = [
    (|text| text.replace('\n', "\r").into(), CHINESE),
    (|text| format!("\u{feff}{text}").into(), CHINESE),
    (|text| utf16(text, u16::to_le_bytes), "名字 😀"),
    (|text| utf16(&text.replace('\n', "\r\n"), u16::to_be_bytes), CHINESE),
    (|text| encoded(GBK, text), CHINESE),
    (|text| encoded(GBK, &text.replace('\n', "\r\n")), CHINESE),
    (|text| encoded(SHIFT_JIS, text), "設定ファイルを読み込んで表示します"),
    (|text| encoded(WINDOWS_1252, text), "café crème, à bientôt™"),
];

#[test]
fn every_tool_reads_each_encoding_and_keeps_it() {
    for (encode, words) in SAMPLES {
        let project = Project::new(&[]);
        let text = format!("# {words}\nx = 1\n");
        project.write("a.py", encode(&text));
        project.reply([read("a.py"), grep(words)]);
        project.reply([write("a.py", &format!("{text}y = 1\n"))]);
        let turn = project.act([
            edit("a.py", "x = 1", &format!("x = '{words}'")),
            call_tool("append", json!({"path": "a.py", "content": "z = 1\n"})),
            call_tool("replace", json!({"old": "y = 1", "new": "y = 2"})),
            rename("a.py", "b.py"),
        ]);
        turn.ended(&["done"; 7]);
        assert_eq!(project.told("tool")[..2], [format!("1\t# {words}\n2\tx = 1\n"), format!("a.py\n1\t# {words}\n")]);
        assert_eq!(project.bytes("b.py"), encode(&format!("# {words}\nx = '{words}'\ny = 2\nz = 1\n")), "{words}");
        project.undo();
        assert_eq!((project.bytes("a.py"), project.exists("b.py")), (encode(&text), false), "{words}");
    }
}

#[test]
fn a_file_keeps_its_encoding_through_a_time_of_plain_ascii() {
    let project = Project::new(&[]);
    let bytes = encoded(GBK, &format!("# {CHINESE}\nx = 1\n"));
    project.write("a.py", &bytes);
    project.act([edit("a.py", &format!("# {CHINESE}\n"), "")]);
    assert_eq!(project.read("a.py"), "x = 1\n");
    project.undo();
    assert_eq!(project.bytes("a.py"), bytes);
}

#[test]
fn each_line_keeps_its_own_ending() {
    let project = Project::new(&[("a.txt", "one\r\ntwo\r\nthree\nfour\nfive\r\nsix")]);
    project.reply([edit("a.txt", "one\n", "one\n1\n"), edit("a.txt", "three\nfour", "three\n3\nfour"), read("a.txt")]);
    project.act([write("a.txt", "one\n1\ntwo\nthree\n3\nfour\n5\nsix\n")]).ended(&["done"; 4]);
    assert_eq!(project.read("a.txt"), "one\r\n1\r\ntwo\r\nthree\n3\nfour\n5\r\nsix");
    project.undo();
    assert_eq!(project.read("a.txt"), "one\r\ntwo\r\nthree\nfour\nfive\r\nsix");
}

#[test]
fn a_character_that_the_encoding_cannot_hold_is_refused() {
    let bytes = encoded(WINDOWS_1252, "# café crème, à bientôt\nx = 1\n");
    for (open, review) in [(false, "after"), (true, "after"), (false, "before")] {
        let project = Project::new(&[]);
        project.write("a.py", &bytes);
        let editor = Editor::start(&project, Kind::Extension, &[]);
        if open {
            editor.open_as("a.py", &project.uri("a.py"), WINDOWS_1252);
        }
        project.reply([edit("a.py", "x = 1", "x = '中'")]);
        assert!(editor.hunks(&editor.chat(json!({"review": review})).ended(&["failed"])).is_empty());
        assert_has(project.last_told("tool"), "cannot hold '中'");
        assert_eq!(project.bytes("a.py"), bytes);
    }
}

#[test]
fn a_gbk_file_is_edited_in_an_editor_only_if_that_read_it_rightly() {
    let text = format!("# {CHINESE}\nx = 1\n");
    for (encoding, status, wanted) in
        [(GBK, "done", text.replace('1', "2")), (encoding_rs::UTF_8, "failed", text.clone())]
    {
        let project = Project::new(&[]);
        project.write("a.py", encoded(GBK, &text));
        let editor = Editor::start(&project, Kind::Extension, &[]);
        editor.open_as("a.py", &project.uri("a.py"), encoding);
        editor.act([edit("a.py", "x = 1", "x = 2")]).ended(&[status]);
        assert_eq!(project.bytes("a.py"), encoded(GBK, &wanted));
    }
}

#[test]
fn a_stray_byte_in_utf8_survives_or_the_edit_is_refused() {
    let project = Project::new(&[]);
    let with_value =
        |value: &str| [format!("# {CHINESE}\n").as_bytes(), b"# \x99\xff\nx = ", value.as_bytes()].concat();
    project.write("a.py", with_value("1"));
    let turn = project.act([read("a.py"), edit("a.py", "x = 1", "x = 2")]);
    let landed = turn.of("tool_status_end")[1]["status"] == "done";
    assert_eq!(project.bytes("a.py"), with_value(if landed { "2" } else { "1" }));
    assert_has(&project.told("tool")[0], CHINESE);
}

#[test]
fn binary_and_huge_files_get_a_clear_error() {
    let project = Project::new(&[("a.png", "PNG\0\x01 x")]);
    let huge = std::fs::File::create(project.path("huge.log")).unwrap();
    huge.set_len(40 << 20).unwrap();
    for (name, cause) in [("a.png", "binary"), ("huge.log", "32 MiB")] {
        let append = call_tool("append", json!({"path": name, "content": "x"}));
        project.act([read(name), edit(name, "x", "y"), write(name, "y"), append]).ended(&["failed"; 4]);
        project.told("tool").iter().for_each(|result| assert_has(result, cause));
    }
    assert_eq!((project.read("a.png"), huge.metadata().unwrap().len()), ("PNG\0\x01 x".into(), 40 << 20));
}

#[test]
fn lines_that_end_in_carriage_returns_are_lines_to_every_tool() {
    let project =
        Project::new(&[("a.py", &SHAPES.replace('\n', "\r")), ("b.py", "from a import area\r\rarea(1, 2)\r")]);
    assert_has(project.emendo(&["search", "area"]).exits(0).stdout, "a.py:4 area\n     4 def area(w, h):\n");
    project.emendo(&["run", "--json", "@area"]).turn().ended(&[]);
    assert_has(project.last_told("user"), "4\tdef area(w, h):\n5\t    return w + h");

    project.reply([
        call("read", json!({"path": "a.py", "symbol": "area"})),
        call_tool("callers", json!({"symbol": "area"})),
    ]);
    project.reply([call("read", json!({"path": "a.py", "limit": 3}))]);
    project.act([write("a.py", "pass\n")]).ended(&["done", "done", "done", "failed"]);
    assert_eq!(project.told("tool")[0], "4\tdef area(w, h):\n5\t    return w + h\n");
    assert_has(&project.told("tool")[1], "b.py\n3\t");

    let by_symbol =
        call("edit", json!({"path": "a.py", "symbol": "area", "new": "def area(w, h):\n    return w * h\n"}));
    project.act([by_symbol, edit("b.py", "area\n\narea(1, 2)", "area\n\nw = 1\narea(w, 2)")]).ended(&["done"; 2]);
    assert_eq!(project.read("a.py"), fixed(&[0]).replace('\n', "\r"));
    assert_eq!(project.read("b.py"), "from a import area\r\rw = 1\rarea(w, 2)\r");
}

#[test]
fn diagnostics_call_only_those_files_checked_that_were() {
    let project = Project::new(&[("a.py", "x = 1\r\rdef f(:\r"), ("a.sh", "if (\n"), ("b.py", "x = 1\rdef f(:\n")]);
    project.act(["a.py", "a.sh", "b.py"].map(|path| call_tool("diagnostics", json!({"path": path}))));
    assert_has(&project.told("tool")[0], "a.py:3");
    project.told("tool")[1..].iter().for_each(|told| assert_has(told, "Nothing was checked"));
}
