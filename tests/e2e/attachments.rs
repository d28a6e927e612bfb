//! Files and images that go with a message.

use crate::support::*;

/// One black pixel.
const GIF: &[u8] = b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
const GIF_IN_BASE64: &str = "R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAkQBADs=";

fn images_sent(project: &Project) -> usize {
    project.model.requests().pop().unwrap().to_string().matches("data:image/").count()
}

fn with_eyes(settings: &str) -> Project {
    let project = Project::shapes();
    project.write("截图.GIF", GIF);
    project.configure(settings);
    project
}

#[test]
fn a_mentioned_file_is_attached_as_the_editor_has_it_and_a_secret_is_asked_about() {
    let project = Project::new(&[("a.py", SHAPES), (".env", "TOKEN=hunter2\n")]);
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    editor.type_at("a.py", 0, "# unsaved\n");
    let started = editor.begin(json!({"text": "看看@a.py和 @.env, not @property"}));
    editor.answer("decline");
    assert_eq!(editor.finish(&started).ended(&[]).text_of("notice"), "@.env was not attached.");
    assert_has(project.last_told("user"), "1\t# unsaved");
    assert_lacks(project.all_sent(), "hunter2");
}

#[test]
fn images_go_by_path_data_or_mention_and_leave_old_turns() {
    let project = with_eyes("[providers.compatible]\nimages = true");
    let editor = Editor::start(&project, Kind::Plain, &[]);
    editor.chat(
        json!({"text": "see @截图.GIF", "images": [{"path": "截图.GIF"}, {"path": "pasted", "data": GIF_IN_BASE64}]}),
    );
    let mut counts = vec![images_sent(&project)];
    for _ in 0..3 {
        editor.chat(json!({}));
        counts.push(images_sent(&project));
    }
    assert_eq!(counts, [3, 3, 3, 0]);
    assert_has(&project.told("user")[0], "An image was here");
}

#[test]
fn a_message_that_is_retried_or_rewound_keeps_its_images() {
    let project = with_eyes("[providers.compatible]\nimages = true");
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let first = editor.chat(json!({"text": "first"}));
    editor.chat(json!({"text": "look", "images": [{"path": "截图.GIF"}]}));
    assert_has(editor.slash_refusal(&first, "/retry 3"), "no message 3");
    let [open, send] = &editor.slash(&first, "/retry")[..] else { panic!("two effects") };
    assert_eq!([&open["type"], &send["type"], &send["text"]], ["open_session", "send", "look"]);
    editor.chat(json!({"text": send["text"], "images": send["images"]}));
    assert_eq!((project.told("user").len(), images_sent(&project)), (2, 1));
    assert_eq!(list(&editor.slash(&first, "/rewind 2 chat")[2]["images"]).len(), 1);
}

#[test]
fn a_bad_image_is_refused_by_name_and_nothing_is_sent() {
    let project = with_eyes("[providers.compatible]\nimages = true");
    let editor = Editor::start(&project, Kind::Plain, &[]);
    for image in [json!({"path": "a.py"}), json!({"path": "none.png"}), json!({"path": "x.png", "data": "!"})] {
        assert_has(
            editor.chat(json!({"images": [image]})).outcome(),
            &format!("{} cannot be sent", string(&image["path"])),
        );
    }
    assert!(project.model.requests().is_empty());
}

#[test]
fn a_blind_model_gets_a_description_or_a_clear_refusal() {
    let blind = "[providers.compatible.models.scripted]\nimages = false";
    let project = with_eyes(blind);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let send = || editor.chat(json!({"text": "What is wrong?", "images": [{"path": "截图.GIF"}]}));
    assert_has(send().outcome(), "vision_model");

    project.configure(&format!(
        "{blind}\n[providers.compatible.models.eyes]\nimages = true\n[agent]\nvision_model = 'compatible/eyes'"
    ));
    project.reply([say("A black dot.")]);
    assert_eq!(send().text_of("assistant_text_delta"), "ok");
    let described = &project.model.requests()[0];
    assert_eq!(described["model"], "eyes");
    assert_has(described, "data:image/");
    assert_has(project.last_told("user"), "A black dot.");
    assert_eq!(images_sent(&project), 0);
}

#[test]
fn a_message_that_a_kill_left_waiting_is_retried_with_its_images() {
    let project = with_eyes("[providers.compatible]\nimages = true");
    let mut editor = Editor::start(&project, Kind::Plain, &[]);
    project.reply([gate("busy")]);
    let first = editor.begin(json!({"text": "first"}));
    project.model.wait_at("busy");
    let images = json!([{"path": "截图.GIF"}, {"path": "pasted.gif", "data": GIF_IN_BASE64}]);
    editor.begin(json!({"text": "look", "images": images}));
    editor.kill_server();
    project.model.open("busy");
    editor.restart_server(Kind::Plain);
    let session = json!({"sessionId": first["sessionId"]});
    editor.request("emendo/history", session.clone());
    let send = &editor.request("emendo/command", with(session.clone(), json!({"text": "/retry"})))["effects"][1];
    project.reply([say("Two pixels.")]);
    editor.chat(with(session, json!({"text": send["text"], "images": send["images"]})));
    assert_eq!((string(&send["text"]), images_sent(&project)), ("look".into(), 2));
}
