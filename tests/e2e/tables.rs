//! CSV, HTML and images through `read`, and the data tools that need no outside program.

use crate::support::*;

#[test]
fn a_csv_file_is_a_table_until_its_lines_are_asked_for() {
    let project = Project::new(&[]);
    project.write("价格.csv", encoding_rs::GBK.encode("商品名称;价格\r\n\"苹果|红色的\";1,5\r\n香蕉;2\r\n").0);
    let summary = call_tool("statistics", json!({"database": "价格.csv"}));
    project.act([read("价格.csv"), call("read", json!({"path": "价格.csv", "offset": 3})), summary]);
    let wanted = ["| 苹果\\|红色的 | 1,5 |", "3\t香蕉;2\n", "| 价格 | 2 | 0 | 2 | 3.5 | 1.75 |"];
    project.told("tool").iter().zip(wanted).for_each(|(told, words)| assert_has(told, words));
}

#[test]
fn a_csv_file_may_stand_in_a_code_fence() {
    let project = Project::new(&[("a.csv", "```csv\r\na,b\r\n1,2\r\n```\r\n")]);
    project.act([call_tool("sql", json!({"database": "a.csv", "query": "SELECT count(*), sum(a) FROM data"}))]);
    assert_has(project.last_told("tool"), "| 1 | 1 |");
}

#[test]
fn a_table_of_contents_with_spaced_dots_is_not_taken_for_a_scan() {
    let line = |number| format!("(Chapter {number} {}{number}1) '\n", ". ".repeat(40));
    let content = format!("BT /F 10 Tf 14 TL 72 700 Td {} ET", (1..9).map(line).collect::<String>());
    let font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>";
    let project = Project::new(&[("a.pdf", &pdf(&content, &[font]))]);
    project.act([read("a.pdf")]);
    ["[Page 1]", "Chapter 8"].iter().for_each(|words| assert_has(project.last_told("tool"), words));
}

#[test]
fn a_table_that_was_shown_whole_can_be_replaced() {
    let project = Project::new(&[("a.csv", "a,b\n1,2\n")]);
    project.reply([read("a.csv")]);
    project.act([write("a.csv", "a,b\n3,4\n")]).ended(&["done", "done"]);
    assert_eq!(project.read("a.csv"), "a,b\n3,4\n");
}

#[test]
fn a_page_of_prose_is_markdown_and_a_page_of_code_is_not() {
    let (prose, code) = ("<h1>Guide</h1><p>Use <b>make</b>.</p>", "<h1 class=\"big\">{{ title }}</h1>");
    let project = Project::new(&[("guide.html", prose), ("page.html", code)]);
    project.act([read("guide.html"), read("page.html"), call_tool("read_document", json!({"path": "page.html"}))]);
    let wanted = ["# Guide\n2\t\n3\tUse **make**.", code, "# {{ title }}"];
    project.told("tool").iter().zip(wanted).for_each(|(told, words)| assert_has(told, words));
}

#[test]
fn an_image_that_is_read_goes_to_a_model_that_can_see() {
    let project = Project::new(&[]);
    project.write("a.gif", b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;");
    let blind = "[providers.compatible]\nimages = false\n[providers.compatible.models.eyes]\nimages = true";
    project.configure(&format!("[agent]\nvision_model = 'compatible/eyes'\n{blind}"));
    project.reply([read("a.gif")]);
    project.reply([say("A black dot.")]);
    project.run(&[]).ended(&["done"]);
    let seeing = project.model.requests().into_iter().filter(|request| request.to_string().contains("data:image/"));
    assert_eq!(seeing.map(|request| string(&request["model"])).collect::<Vec<_>>(), ["eyes"]);
    assert_has(project.last_told("user"), "A black dot.");
}

#[test]
fn a_calculation_that_never_ends_costs_one_call() {
    let project = Project::new(&[]);
    let calculate = |expression: &str| call_tool("calculate", json!({"expression": expression}));
    project.act([calculate("f = x: f x\nf 1"), calculate("5 ft to m\n2024-02-28 + 2 days")]).ended(&["failed", "done"]);
    assert_eq!(project.last_told("tool"), "1.524 m\n2024-03-01, Friday");
}

#[test]
fn a_secret_table_is_not_queried_unasked() {
    let project = Project::new(&[(".emendoignore", "pay.csv\n"), ("pay.csv", "a\nhunter2\n")]);
    project.reply([call_tool("sql", json!({"database": "pay.csv", "query": "SELECT * FROM data"}))]);
    project.run(&[]).ended(&["failed"]);
    assert_lacks(project.all_sent(), "hunter2");
}
