//! The index, search and the map.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::*;

const LOGIN: &str = "def authenticate(user, password):\n    return user.digest == scramble(password)\n";
const BREAD: &str = "def bake(flour, water):\n    return oven(flour + water)\n";

fn shop() -> Project {
    Project::new(&[("src/auth.py", LOGIN), ("src/bread.py", BREAD), (".env", "password=hunter2\n")])
}

fn hits(ran: &Ran) -> Vec<Value> {
    ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn search(query: &str) -> Value {
    call("search", json!({"query": query}))
}

/// An embedding model that knows one thing: whether a text is about logging in. Gives its settings and what it is sent.
fn embedding_model() -> (String, Arc<Mutex<Vec<String>>>) {
    let (listener, sent) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Vec<String>>>::default());
    let (address, heard) = (listener.local_addr().unwrap(), sent.clone());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten().map(BufReader::new) {
            let head: Vec<String> =
                stream.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let length =
                head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
            let Ok(request) = serde_json::from_reader::<_, Value>(stream.by_ref().take(length.unwrap_or(0))) else {
                continue;
            };
            let texts: Vec<String> = list(&request["input"]).iter().map(string).collect();
            let vector =
                |text: &str| if text.contains("authenticate") || text.contains("登录") { [1, 0] } else { [0, 1] };
            let data = texts.iter().enumerate().map(|(index, text)| json!({"index": index, "embedding": vector(text)}));
            let body = json!({"data": data.collect::<Vec<_>>()});
            heard.lock().unwrap().extend(texts);
            let _ = write!(stream.get_mut(), "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{body}");
        }
    });
    (format!("providers.embed.base_url = 'http://{address}/v1'\nindex.embedding_model = 'embed/tiny'\n"), sent)
}

#[test]
fn the_commands_index_search_and_map_without_touching_the_project() {
    let project = shop();
    let before = project.tree();
    assert_eq!(project.emendo(&["index"]).exits(0).stdout, "The index has 2 files and 2 symbols.\n");
    let found = hits(&project.emendo(&["search", "--json", "--limit", "5", "--", "--wrong password"]).exits(0));
    assert_eq!((found.len(), &found[0]["path"], &found[0]["line"]), (1, &json!("src/auth.py"), &json!(1)));
    assert_has(
        project.emendo(&["search", "oven"]).exits(0).stdout,
        "src/bread.py:1 bake\n     1 def bake(flour, water):\n",
    );
    assert_eq!(project.emendo(&["map", "src"]).exits(0).stdout, "src/\n  auth.py: authenticate\n  bread.py: bake\n");
    assert_has(project.emendo(&["map", "nowhere"]).exits(1).stderr, "nowhere is not a folder");
    assert_has(project.emendo(&["search", " "]).exits(1).stderr, "The query is empty");
    assert_eq!(project.tree(), before);

    project.write("src/bread.py", "\ndef knead(): pass\n");
    assert_eq!(hits(&project.emendo(&["search", "--json", "knead"]))[0]["line"], 2);
    project.configure("language = 'zh'");
    assert_has(project.emendo(&["search", "oven"]).exits(0).stderr, "没有找到");
}

#[test]
fn closing_the_pipe_early_is_quiet() {
    let project = shop();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = Ran::of(project.command(&["search", "password"]).stdout(writer).spawn().unwrap());
    assert_eq!(ran.exits(0).stderr, "");
}

#[test]
fn a_build_that_is_killed_is_finished_by_the_next() {
    let project = Project::new(&[]);
    (0..1500).for_each(|number| project.write(&format!("{number}.txt"), format!("note{number}")));
    let mut build = project.command(&["index"]).spawn().unwrap();
    let has_begun = || {
        let shelves = project.home.join("cache/index").read_dir().into_iter().flatten().flatten();
        shelves.flat_map(|shelf| shelf.path().read_dir()).any(|files| files.count() > 1)
    };
    while !has_begun() && build.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    let _ = build.kill().and_then(|()| build.wait());
    assert_has(project.emendo(&["index"]).exits(0).stdout, "1500 files");
}

#[test]
fn a_home_folder_meets_its_limit_and_keeps_its_hidden_files() {
    let project = Project::new(&[("notes.txt", "quince"), (".bash_history", "quince")]);
    let at_home = |arguments: &[&str]| {
        let home = ["HOME", "USERPROFILE"].map(|name| (name, &project.root));
        Ran::of(project.command(arguments).envs(home).spawn().unwrap())
    };
    assert_eq!(hits(&at_home(&["search", "--json", "quince"])).len(), 1);
    (0..5000).for_each(|number| project.write(&format!("Downloads/{number}"), ""));
    assert_has(at_home(&["index"]).exits(1).stderr, "your home folder, where the limit is 5000 files");
}

#[test]
fn a_run_builds_nothing_until_the_model_searches() {
    let project = shop();
    project.act([read("src/auth.py")]);
    assert!(!project.home.join("cache/index").exists());
    std::fs::hard_link(project.path(".env"), project.path("twin.txt")).unwrap();
    project.act([search("password")]).ended(&["done"]);
    assert_has(project.last_told("tool"), "src/auth.py:1-2 authenticate\n1\tdef authenticate(user, password):\n");
    if cfg!(unix) {
        assert_lacks(project.all_sent(), "hunter2");
    }
    project.act([call_tool("map", json!({"folder": "src"}))]).ended(&["done"]);
    assert_has(project.last_told("tool"), "bread.py: bake");
}

#[test]
fn the_model_finds_what_is_not_saved_yet() {
    let project = shop();
    let editor = Editor::start(&project, Kind::Extension, &["src/bread.py"]);
    editor.retype("src/bread.py", "bake", "leaven");
    editor.act([search("leaven")]).ended(&["done"]);
    assert_has(project.last_told("tool"), "src/bread.py:1-2 leaven\n1\tdef leaven(");
}

#[test]
fn meaning_is_blended_in_and_each_text_is_sent_once() {
    let (project, (settings, sent)) = (shop(), embedding_model());
    assert_eq!(project.emendo(&["search", "--json", "如何登录"]).exits(0).stdout, "");
    project.configure(&settings);
    std::fs::hard_link(project.path(".env"), project.path("twin.txt")).unwrap();
    assert_has(project.emendo(&["index"]).exits(0).stdout, "vectors");
    let ran = project.emendo(&["search", "--json", "如何登录"]).exits(0);
    assert_eq!(hits(&ran)[0]["path"], "src/auth.py");
    assert!(cfg!(windows) || !sent.lock().unwrap().concat().contains("hunter2"));

    sent.lock().unwrap().clear();
    project.write("src/moved.py", format!("{BREAD}def slice_loaf(knife): pass\n"));
    assert_has(project.emendo(&["index"]).exits(0).stdout, "Made 1 vector.");
    assert_eq!(*sent.lock().unwrap(), ["slice_loaf\ndef slice_loaf(knife): pass"]);
}

#[test]
fn search_falls_back_to_words_and_says_so() {
    let project = shop();
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    project
        .configure(&format!("providers.embed.base_url = 'http://{closed}/v1'\nindex.embedding_model = 'embed/tiny'"));
    let ran = project.emendo(&["search", "--json", "password"]).exits(0);
    assert_eq!(hits(&ran)[0]["path"], "src/auth.py");
    assert_has(ran.stderr, "Searched by words alone.");
}

#[test]
fn outside_documentation_is_searched_in_folders_and_archives() {
    let project = shop();
    let ask = |arguments: Value| {
        project.act([call_tool("search_docs", arguments)]);
        project.last_told("tool")
    };
    assert_has(ask(json!({"query": "oven"})), "under [docs]");

    let (folder, archive) = (project.home.join("manual"), project.home.join("手册.zip"));
    std::fs::create_dir_all(&folder).unwrap();
    let page = "<script>var oven</script><h1>Kitchen</h1><p>Hello.</p><h2>The oven</h2><p>Heat it to <b>200</b>.</p>";
    std::fs::write(folder.join("kitchen.html"), page).unwrap();
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let gbk = |text| encoding_rs::GBK.encode(text).0.into_owned();
    for (name, bytes) in
        [("NAME.md", gbk("# 安装步骤\n\n先接通电源，再打开烤箱的开关。\n")), ("../.env", "烤箱=hunter2".into())]
    {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    // As Windows writes a Chinese name.
    let mut bytes = zip.finish().unwrap().into_inner();
    while let Some(at) = bytes.windows(4).position(|name| name == b"NAME") {
        bytes[at..at + 4].copy_from_slice(&gbk("安装"));
    }
    std::fs::write(&archive, bytes).unwrap();
    project.configure(&format!("[docs]\nmanual = '{}'\nzh = '{}'", folder.display(), archive.display()));

    assert_eq!(
        ask(json!({"query": "heating the oven"})),
        "[manual/kitchen.html:5]\n## The oven\n\nHeat it to **200**.\n"
    );
    assert_eq!(
        ask(json!({"query": "烤箱", "source": "zh"})),
        "[zh/安装.md:1]\n# 安装步骤\n\n先接通电源，再打开烤箱的开关。\n"
    );
    assert_has(ask(json!({"query": "oven", "source": "other"})), "The settings name: manual, zh.");
    std::fs::write(&archive, "not an archive").unwrap();
    assert_has(ask(json!({"query": "烤箱"})), "as a folder or a zip archive");
}

#[test]
fn searches_at_once_do_not_miss_a_manual_that_is_being_converted() {
    let project = shop();
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let link =
        r#"<Relationships><Relationship Id="a" Type="/officeDocument" Target="word/document.xml"/></Relationships>"#;
    let body = "<w:document xmlns:w='w'><w:body><w:p><w:r><w:t>Heat the kiln.</w:t></w:r></w:p></w:body></w:document>";
    for (name, text) in [("_rels/.rels", link), ("word/document.xml", body)] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    let folder = project.home.join("manual");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("kiln.docx"), zip.finish().unwrap().into_inner()).unwrap();
    project.configure(&format!("[docs]\nmanual = '{}'", folder.display()));
    project.act(["kiln", "heat"].map(|query| call_tool("search_docs", json!({"query": query}))));
    let told = project.told("tool");
    // A slow machine may not have converted it in time.
    let is_true = |told: &&String| told.contains("Heat the kiln.") || told.contains("Not searched yet: 1 document.");
    assert_eq!(told.iter().filter(is_true).count(), 2, "{told:?}");
}
