//! The work that a fixture records. What users can newly store belongs here too.

use crate::support::*;

/// A message with an image that was still waiting when the server ended.
pub const UNSENT: &str = "Left waiting";
/// The title of the session with a plan that has yet to run.
pub const PLANNED: &str = "Planned";
/// Commands, each with what it has to show in every fixture.
pub const REMEMBERED: [(&str, &str); 4] = [
    ("/memory facts", "订单服务依赖 Redis"),
    ("/memory lessons", "use pnpm instead of npm"),
    ("/memory tabs", "I prefer tabs"),
    ("/memory graph", "Redis"),
];
/// One black pixel.
pub const GIF: &str = "R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAkQBADs=";

pub fn do_some_of_everything(project: &Project) {
    for (name, text) in
        [("a.py", SHAPES), ("笔记.txt", "\u{feff}一\r\n二\r\n"), ("old.bin", "\0\x01"), ("src/b.txt", "b\n")]
    {
        project.write(name, text);
    }
    let editor = Editor::start(project, Kind::Extension, &["a.py"]);
    edit_and_review(project, &editor);
    converse(project, &editor);

    let steps = json!([{"id": "a", "title": "First"}, {"id": "b", "title": "第二", "after": ["a"]}]);
    project.reply([call("plan", json!({"title": "The work", "steps": steps}))]);
    let planned = editor.chat(json!({"text": "Plan the work", "sessionId": null, "mode": "plan"})).ended(&["done"]);
    for command in [&format!("/rename {PLANNED}"), "/remember 订单服务依赖 Redis", "/remember --user I prefer tabs"]
    {
        editor.slash(&planned, command);
    }
    project.reply([gate("left")]);
    editor.begin(json!({"text": "Take your time", "sessionId": null}));
    project.model.wait_at("left");
    editor.begin(json!({"text": UNSENT, "images": [{"path": "pasted.gif", "data": GIF}]}));
    editor.hang_up();
    editor.exit_status();
}

/// Leaves hunks in every state, grants, a remedy and an undo to redo.
fn edit_and_review(project: &Project, editor: &Editor) {
    project.reply([json!({"reasoning": "Three mistakes."}), say("I will mend them."), read("a.py"), fix(0), fix(1)]);
    project.reply([edit("笔记.txt", "二", "两"), delete("old.bin"), rename("src/b.txt", "lib/b.txt")]);
    project.reply([say("Mended.")]);
    let first = editor.chat(json!({"text": "Mend 圆的面积 in @a.py"})).ended(&["done"; 6]);
    let hunks = editor.hunks(&first);
    let id_of = |text: &str| hunks.iter().find(|hunk| string(&hunk["newText"]).contains(text)).unwrap()["id"].clone();
    editor.review("keep", json!({"hunkIds": [id_of("w * h")]}));
    editor.type_at("a.py", 0, "# mine\n");
    editor.save("a.py");

    project.reply([shell("touch notes/made.txt"), shell("mkdir notes"), shell("touch notes/made.txt")]);
    let started = editor.begin(json!({"text": "No, use pnpm instead of npm."}));
    ["session", "always"].iter().for_each(|choice| drop(editor.answer(choice)));
    editor.finish(&started);
    project.reply([fix(2)]);
    editor.chat(json!({"text": "And the circle", "review": "before"})).ended(&["done"]);
    editor.review("undo", json!({"hunkIds": [id_of("x / 2")]}));
}

/// Leaves an image, a checklist, a task, a compaction, steering, an error and settings of the session.
fn converse(project: &Project, editor: &Editor) {
    project.reply([call_tool("todo", json!({"items": "[x] Look"})), call_tool("task", json!({"prompt": "Help out"}))]);
    project.reply([when("Help out"), write("task.txt", "By a task.\n")]);
    let images = json!([{"path": "pasted", "data": GIF}]);
    let turn = editor.chat(json!({"text": "Look", "sessionId": null, "images": images})).ended(&["done"; 2]);
    project.reply([say(&"A long reply. ".repeat(200))]);
    editor.chat(json!({"text": "Say more"}));
    project.reply([say("The summary.")]);
    editor.slash_turn(&turn, "/compact");

    project.reply([gate("steered"), read("task.txt")]);
    let started = editor.begin(json!({"text": "Read it"}));
    project.model.wait_at("steered");
    editor.begin(json!({"text": "Only the start", "steer": true}));
    project.model.open("steered");
    editor.finish(&started);
    project.reply([json!({"status": 401, "body": "no"})]);
    editor.chat(json!({"text": "Fail"}));
    for command in ["/think low", "/private"] {
        editor.slash(&turn, command);
    }
}
