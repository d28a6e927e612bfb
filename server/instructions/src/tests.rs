use std::fs;
use std::path::PathBuf;

use emendo_config::{Choices, Paths, Project, Switch};

use crate::*;

/// A home folder, with the project in `work`.
struct Scratch(PathBuf, #[expect(dead_code, reason = "it is kept until the test ends")] tempfile::TempDir);

impl Scratch {
    fn new(files: &[(&str, &str)]) -> Scratch {
        let folder = tempfile::tempdir().unwrap();
        let scratch = Scratch(emendo_workspace::real_path(folder.path()), folder);
        fs::create_dir_all(scratch.0.join("work/.git")).unwrap();
        files.iter().for_each(|(name, text)| scratch.write(name, text));
        scratch
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.0.join(name).parent().unwrap()).unwrap();
        fs::write(self.0.join(name), bytes).unwrap();
    }

    fn places_in(&self, root: &str) -> Places {
        let (own, root) = (self.0.join("own"), self.0.join(root));
        Places {
            paths: Paths {
                config_file: own.join("config.toml"),
                data_dir: own.join("data"),
                cache_dir: own.join("cache"),
            },
            home: Some(self.0.clone()),
            trusted: Some(Project::read(&root).unwrap().into()),
            plugins: vec![self.0.join("plugin")],
            trust: Some(true),
            roots: vec![root],
            choices: Choices::default(),
            secrets: Default::default(),
        }
    }

    fn places(&self) -> Places {
        self.places_in("work")
    }

    fn holding(&self, places: Places, file: &str) -> Vec<String> {
        let (mut rules, path) = (Rules::read(places), self.0.join("work").join(file));
        rules.reach(&path);
        let holds = |entry: &&Entry<Rule>| entry.usable().is_some_and(|rule| rules.holds(rule, Some(&path)));
        rules.all.iter().filter(holds).map(|entry| entry.name.clone()).collect()
    }

    fn first_rule(&self) -> Result<Rule> {
        Rules::read(self.places()).all.remove(0).content
    }
}

#[test]
fn rules_are_found_where_each_assistant_keeps_them() {
    let names = ".claude/CLAUDE.md .codex/AGENTS.md own/rules/a.txt own/rules/_draft.md own/rules/a.png work/AGENTS.md \
        work/CLAUDE.md work/.cursorrules work/.cursor/rules/x/b.mdc work/.cursor/rules/_old/c.mdc work/.emendo/rules/d.MD \
        work/web/AGENTS.md work/web/AGENTS.override.md work/web/.claude/rules/e.md work/docs/agents.md \
        work/node_modules/x/AGENTS.md";
    let scratch = Scratch::new(&names.split_whitespace().map(|name| (name, "Words.")).collect::<Vec<_>>());
    let top = "~/.claude/CLAUDE.md ~/.codex/AGENTS.md user:a.txt AGENTS.md CLAUDE.md .cursorrules .cursor/rules/x/b.mdc \
        .emendo/rules/d.MD";
    for file in ["a.py", "docs/a.md", "node_modules/x/a.js"] {
        assert_eq!(scratch.holding(scratch.places(), file).join(" "), top);
    }
    let all = format!("{top} web/AGENTS.override.md web/.claude/rules/e.md");
    assert_eq!(scratch.holding(scratch.places(), "web/src/a.ts").join(" "), all);
    let mut rules = Rules::read(scratch.places());
    rules.reach_all();
    assert_eq!(rules.all.iter().map(|entry| &*entry.name).collect::<Vec<_>>().join(" "), all);
    let from_below = scratch.holding(scratch.places_in("work/web"), "web/a.ts");
    assert!(from_below.contains(&"../AGENTS.md".into()) && from_below.contains(&"AGENTS.override.md".into()));

    let mut places = Places { trusted: None, ..scratch.places() };
    places.choices.set(Switch::Off, rules.all[3].key.clone(), true);
    assert_eq!(scratch.holding(places, "a.py")[3..].join(" "), "CLAUDE.md .cursorrules .cursor/rules/x/b.mdc");
    assert_eq!(scratch.holding(Places { trust: None, ..scratch.places() }, "web/a.ts").len(), 3);
}

#[test]
fn globs_mean_the_same_however_they_are_written() {
    for front in [
        "globs: *.py,src/**/*.{ts,tsx}\nalwaysApply: false",
        "description:\nglobs: [*.py, src/**/*.{ts, tsx}]",
        "Globs:\u{a0}\"*.PY\", \"./src/**/*.{ts,tsx}\"",
        "paths:\n  - **/*.py\n  - 'src\\**\\*.{ts,tsx}'",
        "description: 用于: 前端\nglobs: *.py，src/",
    ] {
        let scratch = Scratch::new(&[("work/.cursor/rules/a.mdc", &format!("---\n{front}\n---\nWords."))]);
        let holds = ["a.py", "x/y/a.py", "src/x/a.tsx", "a.ts", "../a.pyc"]
            .map(|file| scratch.holding(scratch.places(), file).len());
        assert_eq!(holds, [1, 1, 1, 0, 0], "{front}");
    }
}

#[test]
fn front_matter_says_when_a_rule_holds() {
    for (folder, front, wanted) in [
        (".cursor", "alwaysApply: true\nglobs: *.py", "always"),
        (".cursor", "description: Releases", "asked"),
        (".cursor", "description:\nglobs:", "asked"),
        (".claude", "description: Releases", "always"),
        (".emendo", "alwaysApply: false", "asked"),
        (".emendo", "alwaysApply: often", "true or false"),
        (".emendo", "globs: '{a'", "not a valid glob"),
        (".emendo", "globs：*.py", "ASCII colon"),
        (".emendo", "a: b\nc", "is not valid YAML"),
        (".emendo", &format!("a:\n{}x", "- ".repeat(5000)), ""),
    ] {
        let scratch = Scratch::new(&[(&format!("work/{folder}/rules/a.md"), &format!("---\n{front}\n---\nWords."))]);
        let found = scratch
            .first_rule()
            .map_or_else(|why| why, |rule| if matches!(rule.when, When::Asked) { "asked" } else { "always" }.into());
        assert!(found.contains(wanted), "{front}: {found}");
    }
}

#[test]
fn aliases_are_never_expanded() {
    let levels = (1..40).map(|level| format!("k{level}: &a{level} [*a{0}, *a{0}]\n", level - 1));
    let document = Document::parse(&format!("---\nk0: &a0 x\n{}---\n", levels.collect::<String>())).unwrap();
    assert_eq!(document.text("k39"), "&a39 [*a38, *a38]");
}

#[test]
fn a_rule_reads_the_same_however_it_was_saved() {
    let clean =
        "---\ndescription: 代码风格\nglobs: *.py\n---\n注释一律使用中文，函数名称使用英文。\n每个函数都要有测试。\n";
    let crlf = clean.replace('\n', "\r\n");
    let utf16 = format!("\u{feff}{crlf}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let gbk = encoding_rs::GBK.encode(&crlf).0.into_owned();
    for bytes in [clean.into(), format!("\u{feff}\n{crlf}").into(), clean.replace('\n', "\r").into(), utf16, gbk] {
        let scratch = Scratch::new(&[]);
        scratch.write("work/.emendo/rules/a.txt", bytes);
        let rule = scratch.first_rule().unwrap();
        assert_eq!(
            [rule.description, rule.text],
            ["代码风格", "注释一律使用中文，函数名称使用英文。\n每个函数都要有测试。"]
        );
    }
}

#[test]
fn imports_stay_in_the_project_and_out_of_secrets() {
    let text = "See @docs/a.md, `@code.md` and me@code.md.\n\n<!-- private @code.md -->\n\n@.env @../out.md @nobody\n\n```\n@code.md\n```";
    let scratch = Scratch::new(&[
        ("work/CLAUDE.md", text),
        ("work/docs/a.md", "ONE 见@b.md。"),
        ("work/docs/b.md", "TWO @a.md @CLAUDE.md"),
        ("work/code.md", "HIDDEN"),
        ("work/.env", "HIDDEN"),
        ("out.md", "HIDDEN"),
    ]);
    let rule = scratch.first_rule().unwrap();
    assert_eq!(["ONE", "TWO", "See", "HIDDEN", "private"].map(|word| rule.text.matches(word).count()), [1, 1, 1, 0, 0]);
    assert_eq!(
        rule.remarks,
        ["@.env is left out: it may hold secrets.", "@../out.md is left out: it leads out of the project."]
    );
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_within_the_project() {
    let scratch = Scratch::new(&[("work/AGENTS.md", "Words."), ("out/SKILL.md", "---\ndescription: x\n---\nHIDDEN")]);
    for (link, target) in [
        ("work/CLAUDE.md", "work/AGENTS.md"),
        ("work/.cursorrules", "out/SKILL.md"),
        ("work/.claude/rules", "out"),
        ("work/.claude/skills/theirs", "out"),
        ("own/skills/mine", "out"),
    ] {
        fs::create_dir_all(scratch.0.join(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(scratch.0.join(target), scratch.0.join(link)).unwrap();
    }
    let rules = Rules::read(scratch.places()).all;
    assert_eq!(
        rules.iter().map(|rule| (&*rule.name, rule.content.is_ok())).collect::<Vec<_>>(),
        [("AGENTS.md", true), (".cursorrules", false)]
    );
    let is_read = |name| scratch.places().skills().iter().any(|skill| skill.name == name && skill.content.is_ok());
    assert_eq!([is_read("mine"), is_read("theirs")], [true, false]);
}

#[test]
fn the_nearest_skill_of_a_name_wins_and_a_broken_one_harms_no_other() {
    let skill = |said: &str| format!("---\nname: x\ndescription: Use when: {said}\nallowed-tools: Bash\n---\nWords.");
    let scratch = Scratch::new(&[
        ("plugin/skills/a/SKILL.md", &skill("plugin")),
        ("plugin/commands/git/Sync up.md", "# Sync\nWords."),
        (".claude/skills/a/SKILL.md", &skill("user")),
        (".agents/skills/group/b/SKILL.md", &skill("user")),
        ("work/.agents/skills/b/SKILL.md", &skill("project")),
        ("work/.agents/skills/b/scripts/SKILL.md", ""),
        ("work/.claude/skills/c/SKILL.md", "No front matter."),
        ("work/.claude/skills/_d/SKILL.md", &skill("draft")),
        ("work/.claude/commands/init.md", "---\ndescription: Mine\nargument-hint: [a] [b]\n---\nWords."),
    ]);
    let skills = scratch.places().skills();
    let said: Vec<String> = skills
        .iter()
        .filter(|skill| skill.source != Source::Shipped)
        .map(|skill| format!("{} {}", skill.name, skill.help()))
        .collect();
    assert_eq!(said, ["a Use when: user", "b Use when: project", "c ", "git:sync-up Sync", "init Mine"]);
    assert_eq!(skills[1].resources(), ["scripts/SKILL.md"]);
    assert_eq!(skills[0].usable().unwrap().remarks, ["Of its allowed-tools, these are asked about as usual: Bash"]);
    assert_eq!(skills.iter().filter_map(Entry::fault).filter(|fault| fault.contains("needs a description")).count(), 1);
    assert_eq!(skills.iter().filter(|skill| skill.source == Source::Shipped && skill.usable().is_some()).count(), 2);
}

fn filled(text: &str, arguments: &str) -> Filled {
    Skill::parse(Kind::Command, text).unwrap().fill(arguments, &[("SKILL_DIR", "/s")])
}

#[test]
fn arguments_are_filled_in_once() {
    for (text, arguments, wanted) in [
        ("Fix $ARGUMENTS.", "a $1 \"b c\"", "Fix a $1 \"b c\"."),
        ("$1 to $2, not $3", r"C:\a “b c”", r"C:\a to b c, not $3"),
        ("$0 to $1", "a b", "a to b"),
        ("$ARGUMENTS[1]$ARGUMENTS[7] for $1.50 or $10 in $HOME", "a b", "b for $1.50 or $10 in $HOME"),
        ("---\narguments: [from, to]\n---\n$to<$from $total", "a b", "b<a $total"),
        ("${CLAUDE_SKILL_DIR}/x ${EMENDO_SKILL_DIR}", "don't", "/s/x /s\n\nARGUMENTS: don't"),
    ] {
        assert_eq!(filled(text, arguments).text, wanted);
    }
}

#[test]
fn only_the_files_own_commands_run_and_no_argument_becomes_shell_syntax() {
    let text = "Log: !`git log $1`\n```!\nls\npwd\n```\nUse `x!` and `y` on $ARGUMENTS";
    assert_eq!(filled(text, "v1.2 !`date`").commands, ["git log v1.2", "ls\npwd"]);
    assert_eq!(filled(text, "a;b").commands, ["ls\npwd"]);
    let mut random = fastrand::Rng::with_seed(1);
    let pieces = [
        "$",
        "1",
        "0",
        "ARGUMENTS",
        "[",
        "]",
        " ",
        "!`",
        "`",
        "\n",
        "```!\n",
        "中",
        "\"",
        "“",
        ";",
        "---\n",
        ": ",
        "*",
    ];
    for _ in 0..3000 {
        let [text, arguments] = [20, 6]
            .map(|most| (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>());
        let Ok(skill) = Skill::parse(Kind::Command, &text.replace(';', "")) else { continue };
        assert!(
            skill.fill(&arguments, &[]).commands.iter().all(|command| !command.contains(';')),
            "{text:?} {arguments:?}"
        );
    }
}

#[test]
fn fuzzed_front_matter_is_refused_or_leaves_the_body_whole() {
    let samples = [
        "\u{feff}---\r\nname: a\r\ndescription: Use when: 中文\r\nglobs: *.ts, src/{a,b}/**\r\n---\r\n# Body\r\n",
        "---\nglobs:\n  - \"*.rs\"\n  - ./a\\b\nhint: [a, {b: 1}]\nwhy: >-\n  two\n  lines\nalways: yes # c\n---\n$1 !`ls`",
    ];
    fuzzer::fuzz(500, &samples, |text, _| {
        let Ok(document) = crate::Document::parse(text) else { return };
        assert!(crate::Document::plain(text).body.ends_with(&document.body));
        assert!(document.fields.iter().all(|(name, _)| !document.text(name).contains('\n')));
        if let Ok(Some(globs)) = crate::Globs::new(&document.list("globs")) {
            globs.cover(std::path::Path::new("src/a/b.ts"));
        }
    });
}
