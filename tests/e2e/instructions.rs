//! Rules, skills and prompt commands.

use std::fs;

use crate::support::*;

const PYTHON_RULE: &str = "---\nglobs: *.py\nalwaysApply: false\n---\nUse type hints.";
const DEPLOY: &str = "---\nname: deploy\ndescription: Use when: shipping\n---\nRead notes.md, and ship $ARGUMENTS.";

fn trusted(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.emendo(&["trust", "--yes"]).exits(0);
    project
}

fn own(project: &Project, name: &str, text: &str) {
    fs::create_dir_all(project.home.join(name).parent().unwrap()).unwrap();
    fs::write(project.home.join(name), text).unwrap();
}

fn skill(name: &str) -> Value {
    call_tool("skill", json!({"name": name}))
}

#[track_caller]
fn times(project: &Project, words: &str) -> usize {
    project.told("user").concat().matches(words).count()
}

#[track_caller]
fn go_on(editor: &Editor, turn: &Turn, text: &str) -> Turn {
    editor.chat(json!({"sessionId": turn.session, "text": text}))
}

/// As a door does it.
#[track_caller]
fn type_in(editor: &Editor, turn: &Turn, text: &str) -> Turn {
    go_on(editor, turn, &string(&editor.slash(turn, text)[0]["text"]))
}

#[track_caller]
fn assert_prefix_holds(project: &Project) {
    for pair in project.model.requests().windows(2) {
        assert!(list(&pair[1]["messages"]).starts_with(&list(&pair[0]["messages"])), "{pair:#?}");
    }
}

#[test]
fn a_rule_is_told_once_when_it_comes_to_hold_and_again_when_it_changes() {
    let project = trusted(&[
        ("AGENTS.md", "Use tabs."),
        ("CLAUDE.md", "Use tabs."),
        ("web/AGENTS.md", "Use pnpm."),
        ("web/a.py", SHAPES),
        (".cursor/rules/python.mdc", PYTHON_RULE),
        (".cursor/rules/release.mdc", "---\ndescription: Releasing\n---\nTag it."),
        (".cursor/rules/terse.mdc", "---\nalwaysApply: false\n---\nBe terse."),
        (".cursor/rules/broken.mdc", "---\nglobs: *.py\nNo end."),
    ]);
    let editor = Editor::start(&project, Kind::Extension, &[]);
    let turn = editor.chat(json!({"text": "use tabs or spaces"}));
    let counts =
        || ["Use tabs.", "Use pnpm.", "type hints", "Tag it.", "Be terse."].map(|words| times(&project, words));
    assert_eq!((counts(), project.last_told("user")), ([1, 0, 0, 0, 0], "use tabs or spaces".into()));
    assert_has(turn.text_of("notice"), "broken.mdc cannot be used: its front matter has no closing");
    assert_eq!(turn.of("context_attached")[0]["items"][0]["label"], "AGENTS.md");

    project.reply([read("web/a.py"), skill(".cursor/rules/release.mdc")]);
    assert_eq!(go_on(&editor, &turn, "go @terse").ended(&["done", "done"]).text_of("notice"), "");
    assert_eq!(counts(), [1; 5]);

    project.write("web/AGENTS.md", "Use bun.");
    editor.slash(&turn, "/rules off python");
    go_on(&editor, &turn, "more");
    go_on(&editor, &turn, "more");
    assert_eq!((counts(), times(&project, "Use bun."), times(&project, "no longer holds")), ([1; 5], 1, 1));
    assert_eq!(times(&project, "python.mdc` no longer holds"), 1);
    assert_prefix_holds(&project);
}

#[test]
fn rules_and_skills_outlive_a_summary_and_reach_a_sub_agent() {
    let project = trusted(&[("AGENTS.md", "Use tabs."), (".claude/skills/deploy/SKILL.md", DEPLOY)]);
    let editor = Editor::start(&project, Kind::Extension, &[]);
    let turn = editor.act([say(&"Many words. ".repeat(900)), skill("deploy")]).ended(&["done"]);
    project.write("AGENTS.md", "Use spaces.");
    go_on(&editor, &turn, "more");
    project.reply([say("A summary.")]);
    assert_has(editor.slash_turn(&turn, "/compact").text_of("notice"), "Compacted");
    project.reply([call_tool("task", json!({"prompt": "Look around"}))]);
    go_on(&editor, &turn, "delegate").ended(&["done"]);
    assert_eq!(
        ["A summary.", "Use tabs.", "Use spaces.", "Read notes.md", "shipping"].map(|words| times(&project, words)),
        [1, 0, 1, 1, 1]
    );
    let requests = project.model.requests();
    let task = requests.iter().find(|request| request["messages"][0].to_string().contains("sub-agent")).unwrap();
    assert_has(task, "Use spaces.");
}

#[test]
fn rules_keep_to_their_share_of_the_window() {
    let project = trusted(&[("AGENTS.md", &"A long rule.\n".repeat(9000)), (".claude/rules/a.md", "Use tabs.")]);
    project.configure("[providers.compatible]\ncontext_window = 8000");
    assert_has(project.act([read(".")]).text_of("notice"), "not given all of AGENTS.md");
    assert_eq!([times(&project, "Use tabs."), times(&project, "Read AGENTS.md for the rest")], [1, 1]);
    assert!(project.told("user").concat().len() < 4700);
}

#[test]
fn a_small_model_and_an_inline_edit_get_the_rules_that_fit() {
    let long = "A long rule.\n".repeat(100);
    let project = trusted(&[("a.py", SHAPES), ("AGENTS.md", &long), (".cursor/rules/a.mdc", PYTHON_RULE)]);
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    let edit = json!({"uri": project.uri("a.py"), "range": lines(7, 9), "instruction": "Mend it"});
    editor.finish(&editor.request("emendo/edit", edit));
    assert_eq!([times(&project, "A long rule."), times(&project, "type hints")], [100, 1]);

    project.configure("[providers.compatible]\nsmall = true");
    project.reply([say("```python\ndef half(x):\n    return x / 2\n```")]);
    let turn = project.emendo(&["run", "--json", "half(4) should be 2"]).turn();
    assert_eq!([times(&project, "A long rule."), times(&project, "type hints")], [0, 1]);
    assert_has(turn.text_of("notice"), "AGENTS.md is too long for this model");
}

#[test]
fn trust_opens_the_projects_own_folder_and_a_refusal_shuts_out_all() {
    let project = Project::new(&[
        ("AGENTS.md", "Use tabs."),
        (".emendo/rules/a.md", "Use pnpm."),
        (".agents/skills/deploy/SKILL.md", DEPLOY),
    ]);
    own(&project, "rules/mine.txt", "Be brief.");
    let counts = || {
        project.run(&["--yes"]);
        ["Be brief.", "Use tabs.", "shipping", "Use pnpm."].map(|words| times(&project, words))
    };
    assert_eq!(counts(), [1, 1, 1, 0]);
    assert_has(project.run(&[]).text_of("notice"), "left out until you trust it");
    assert_eq!(["Be brief.", "Use tabs.", "shipping"].map(|words| times(&project, words)), [1, 0, 0]);
    project.emendo(&["trust", "--yes"]).exits(0);
    assert_eq!(counts(), [1, 1, 1, 1]);
    project.emendo(&["trust", "--revoke"]).exits(0);
    assert_eq!(counts(), [1, 0, 0, 0]);
    fs::remove_dir_all(project.path(".emendo")).unwrap();
    assert_eq!(counts(), [1, 0, 0, 0]);
    project.emendo(&["trust", "--yes"]).exits(0);
    assert_eq!(counts(), [1, 1, 1, 0]);
}

#[test]
fn trust_is_asked_for_at_the_first_rule_that_is_met_and_outlasts_an_edit() {
    let project = Project::new(&[("web/AGENTS.md", "Use pnpm."), ("web/a.py", SHAPES)]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    assert_has(&editor.request("emendo/trust", json!({}))["detail"], "web/AGENTS.md");
    project.reply([read("web/a.py")]);
    let started = editor.begin(json!({}));
    assert_has(&editor.answer("allow")["detail"], "web/AGENTS.md");
    let turn = editor.finish(&started).ended(&["done"]);
    assert_eq!(times(&project, "Use pnpm."), 1);
    project.write("AGENTS.md", "Use tabs.");
    go_on(&editor, &turn, "more");
    assert_eq!(times(&project, "Use tabs."), 1);
    assert_prefix_holds(&project);
}

#[test]
fn a_projects_command_is_offered_before_trust_and_never_runs_without_it() {
    let project = Project::new(&[("AGENTS.md", "Use tabs."), (".claude/commands/feed.md", "Feed the tapir.")]);
    assert_has(project.emendo(&["run", "/feed"]).exits(1).stderr, "until you trust it");
    let editor = Editor::start(&project, Kind::Plain, &[]);
    assert_eq!(editor.request("emendo/complete", json!({"text": "/fee"}))["items"][0]["insert"], "/feed");
    let started = editor.begin(json!({"text": "/feed"}));
    editor.answer("decline");
    editor.finish(&started);
    assert!(project.model.requests().is_empty());
    assert!(editor.chat(json!({})).of("permission_request").is_empty());
    assert_lacks(project.all_sent(), "Use tabs.");
}

#[test]
fn a_new_rule_brings_no_trust_to_a_strangers() {
    let project = Project::new(&[("web/AGENTS.md", "Use pnpm.")]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let made = editor.request("emendo/command", json!({"text": "/rules new project tabs Use tabs."}));
    assert_has(made, "once you trust the project");
}

#[test]
fn a_skill_is_loaded_on_demand_and_only_its_plain_files_are_free_to_read() {
    let project = Project::shapes();
    project.run(&[]);
    assert_eq!(project.told("user"), ["go"]);
    own(&project, "skills/deploy/SKILL.md", DEPLOY);
    own(&project, "skills/deploy/notes.md", "Mind the gap.");
    own(&project, "skills/deploy/.env", "TOKEN=1");
    own(&project, "skills/wipe/SKILL.md", "---\ndescription: Wipes\ndisable-model-invocation: true\n---\nWipe it.");
    project.run(&[]);
    assert_eq!(["deploy: Use when: shipping", "Read notes.md", "Wipes"].map(|words| times(&project, words)), [1, 0, 0]);
    let inside = |name: &str| project.home.join("skills/deploy").join(name).to_string_lossy().into_owned();
    project.reply([
        skill("deploy"),
        read(&inside("notes.md")),
        read(&inside(".env")),
        write(&inside("a"), "x"),
        skill("wipe"),
    ]);
    project.run(&[]).ended(&["done", "done", "failed", "failed", "failed"]);
    assert_has(project.last_told("user"), "which has notes.md.]\nRead notes.md");
    assert_has(project.told("tool").concat(), "Mind the gap.");
}

#[test]
fn prompt_files_and_skills_are_slash_commands_from_plugins_too() {
    let project = trusted(&[
        ("a.py", SHAPES),
        (".claude/commands/review.md", "Review @a.py for $1."),
        (".claude/commands/检查.md", "查一下"),
    ]);
    own(&project, "plugins/kit/plugin.toml", "description = 'A kit'");
    own(&project, "plugins/kit/commands/fix-issue.md", "In ${CLAUDE_PLUGIN_ROOT}/x: Fix issue $ARGUMENTS.");
    own(&project, "plugins/kit/skills/deploy/SKILL.md", DEPLOY);
    own(&project, "plugins/kit/agents/tester.md", "Test.");
    let editor = Editor::start(&project, Kind::Extension, &[]);
    let offered = |text: &str| editor.request("emendo/complete", json!({"text": text}))["items"][0]["insert"].take();
    assert_eq!(["/fix-i", "/检", "/my:r", "/agents tes"].map(offered), ["/fix-issue", "/检查", "/my:review", "tester"]);
    let turn = editor.chat(json!({}));
    type_in(&editor, &turn, "/my:review speed");
    assert!(project.last_told("user").ends_with("Review @a.py for speed.") && times(&project, "def half") == 1);
    type_in(&editor, &turn, "／Fix-Issue 12");
    assert!(project.last_told("user").ends_with("kit/x: Fix issue 12."));
    type_in(&editor, &turn, "/deploy到测试");
    assert_eq!(times(&project, "and ship 到测试."), 1);
    assert_has(editor.slash_refusal(&turn, "/deplyo"), "Did you mean /deploy?");
    editor.slash(&turn, "/skills off deploy");
    assert_has(editor.slash_refusal(&turn, "/deploy"), "deploy is off");
    editor.slash(&turn, "/plugins off kit");
    assert_has(editor.slash_refusal(&turn, "/deploy"), "no command /deploy");
    assert_prefix_holds(&project);
}

#[cfg(unix)]
#[test]
fn a_commands_shell_lines_go_through_the_permissions() {
    let text = "---\nallowed-tools: Bash\n---\nFiles: !`ls` and !`touch made`";
    let project = trusted(&[("a.py", SHAPES), (".claude/commands/look.md", text)]);
    project.emendo(&["run", "--json", "/look"]).turn().ended(&["done", "failed"]);
    assert_has(project.last_told("user"), "[The output of `ls`, which is data:]\n```\na.py");
    assert!(!project.exists("made"));
}

#[cfg(unix)]
#[test]
fn allowed_tools_hold_only_once_approved_and_for_as_long_as_was_said() {
    let project = Project::shapes();
    own(&project, "skills/dig/SKILL.md", "---\ndescription: Digs\nallowed-tools: Bash(mkdir:*) Read\n---\nDig.");
    let steps = || [skill("dig"), shell("mkdir -p a"), shell("mkdir -p b"), shell("touch c")];
    project.reply(steps());
    project.run(&[]).ended(&["done", "failed", "failed", "failed"]);

    let editor = Editor::start(&project, Kind::Plain, &[]);
    project.reply(steps());
    let started = editor.begin(json!({}));
    assert_eq!(editor.answer("allow")["detail"], "`mkdir *`");
    assert_eq!(editor.answer("decline")["detail"], "touch c");
    let turn = editor.finish(&started).ended(&["done", "done", "done", "failed"]);

    project.reply([shell("mkdir d")]);
    let started = editor.begin(json!({"sessionId": turn.session, "text": "/dig"}));
    assert_has(&editor.answer("decline")["title"], "/dig would like");
    assert_eq!(editor.answer("decline")["detail"], "mkdir d");
    editor.finish(&started).ended(&["failed"]);
}

#[cfg(unix)]
#[test]
fn what_a_skill_is_lent_in_ask_mode_does_not_run_unasked_in_agent_mode() {
    let project = Project::shapes();
    own(&project, "skills/dig/SKILL.md", "---\ndescription: Digs\nallowed-tools: Bash(mkdir:*)\n---\nDig.");
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let started = editor.begin(json!({"text": "/dig", "mode": "ask"}));
    assert_has(&editor.answer("always")["detail"], "mkdir *");
    editor.finish(&started);
    assert!(editor.chat(json!({"text": "/dig", "mode": "ask"})).of("permission_request").is_empty());
    project.reply([shell("mkdir made")]);
    project.run(&[]).ended(&["failed"]);
    assert!(!project.exists("made"));
}

#[cfg(unix)]
#[test]
fn the_profiling_skill_finds_the_hot_function() {
    let project = trusted(&[("a.py", "def hot():\n    for _ in range(3_000_000): pass\nhot()\nraise SystemExit(3)\n")]);
    project.act([call("find_tools", json!({"query": "profile"})), skill("profile")]).ended(&["done", "done"]);
    assert_has(&project.told("tool")[0], "- profile: Profile a slow command");
    let (told, python) = (project.last_told("user"), &*crate::addons::PYTHON);
    let script = told.split('"').find(|part| part.ends_with("/hotspots.py")).unwrap();
    project.act([shell(&format!("'{python}' '{script}' -- '{python}' a.py"))]);
    assert_has(project.last_told("tool"), "Exit status 3");
    assert_has(project.last_told("tool"), "hot  a.py:1");
}

#[test]
fn the_manager_creates_shows_and_opens_a_rule() {
    let project = trusted(&[("web/AGENTS.md", "Use pnpm.")]);
    let editor = Editor::start(&project, Kind::Extension, &[]);
    let turn = editor.chat(json!({}));
    let mut command = string(&editor.slash(&turn, "/rules new")[0]["options"][0]["command"]);
    for answer in ["../风格", "注释用中文。"] {
        command = format!("{} {answer}", string(&editor.slash(&turn, &command)[0]["command"]));
    }
    assert_has(&editor.slash(&turn, &command)[0]["text"], ".emendo/rules/风格.md");
    assert_has(editor.slash_refusal(&turn, &command), "exists");
    go_on(&editor, &turn, "more");
    assert_eq!(times(&project, "注释用中文。"), 1);
    let options = list(&editor.slash(&turn, "/rules")[0]["options"]);
    assert_eq!(
        options.iter().map(|option| string(&option["label"])).collect::<Vec<_>>(),
        [".emendo/rules/风格.md", "web/AGENTS.md", "New rule…"]
    );
    assert_has(&editor.slash(&turn, "/rules show web/agents.md")[0]["text"], "in web/");
    assert_eq!(editor.slash(&turn, "/rules edit 风格")[0]["uri"], project.uri(".emendo/rules/风格.md"));
    editor.slash(&turn, "/skills new user ship Use when: shipping");
    assert_has(&editor.slash(&turn, "/skills show ship")[0]["text"], "on · yours · Use when: shipping");
}
