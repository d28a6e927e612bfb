use emendo_snapshot::Snapshot;

use crate::{Project, refresh};

#[test]
fn ignored_files_that_people_write_are_covered_with_or_without_git() {
    let names = ".env .env.local .vscode/settings.json TODO.md app/config.local.js app/config.py local.settings.json \
                 notes.local tls.pem 笔记.txt";
    for git in ["true", "git init -q"] {
        let mut project = Project::new(&format!(
            r"{git}; mkdir app .vscode; echo mine | tee {names}
            printf '.env*\n.vscode/*\nTODO.md\n*.js\nconfig.py\n*local*\n*.pem\n*.txt\n' > .gitignore"
        ));
        for (line, change) in [("echo new | tee", "mine > new"), ("rm", "new > -")] {
            let expected = Vec::from_iter(names.split(' ').map(|name| format!("{name}: {change}")));
            project.check(&format!("{line} {names}"), &Vec::from_iter(expected.iter().map(String::as_str)));
        }
    }
}

#[test]
fn utf16_text_key_stores_and_private_links_are_covered() {
    let mut project = Project::new(
        r"echo '*' > .gitignore; printf '\377\376a\0' > notes; printf '0\0' > app.p12; ln -s ../shared .env",
    );
    assert_eq!(project.run("rm notes app.p12 .env").files.len(), 3);
}

#[test]
fn building_rebuilding_and_cleaning_make_no_noise() {
    let mut project = Project::new(
        r"git init -q; mkdir dist build web; touch a.ts Makefile.in
        printf '%s\n' '*.o' '*.log' '*.pyc' '*.xml' '*.css' a.js Makefile app latest '*.pb.go' '*.csv' 'dist/*' \
            'build/*.json' out/ > .gitignore",
    );
    let outputs = "a.o local.log a.pyc coverage.xml web/site.css a.js Makefile dist/index.txt build/a.json out/.env";
    for round in 0..2 {
        let build = format!(
            r"mkdir -p out; echo {round} | tee {outputs}; printf '{round}\0' > app; ln -sf {round} latest
            echo '// Code generated. DO NOT EDIT. {round}' > api.pb.go; seq {round} 200000 > big.csv"
        );
        project.check(&build, &[]);
    }
    project.check("git clean -fdXq", &[]);
}

#[test]
fn a_folder_full_of_ignored_files_is_data() {
    let mut project = Project::new(r"printf '*.txt\n.env' > .gitignore; echo x | tee .env $(seq -f %g.txt 201)");
    project.check("rm .env 1.txt", &[".env: x > -"]);
    project.check("rm 2.txt", &["2.txt: x > -"]);
}

#[test]
fn a_new_ignored_file_is_a_change_only_under_a_private_name() {
    let mut project = Project::new(r"printf '.env\n*.txt\n' > .gitignore");
    project.check("echo x | tee .env new.txt", &[".env: - > x"]);
    project.snapshot = Snapshot::new(project.root.clone(), project.store());
    project.check("rm new.txt", &["new.txt: x > -"]);
}

#[test]
fn an_ignore_line_can_bring_a_file_back() {
    let mut project =
        Project::new("git init -q; echo '*.log' > .gitignore; echo '!work.log' > .ignore; echo x > work.log");
    project.check("rm work.log", &["work.log: x > -"]);
}

#[test]
fn undo_never_deletes_an_ignored_files_only_copy() {
    let mut project = Project::new(
        r"printf '.env*\napp\n*.log\n' > .gitignore; echo k | tee .env a.log; printf '\0' > app; echo far > ../far",
    );
    project.check(
        "mv .env shown; mv app app2; mv a.log log2; mv ../far .env.far",
        &[".env: k > -", "shown: - > k", ".env.far?", "app2?", "log2?"],
    );
}

#[test]
fn git_does_not_hide_what_happens_to_an_ignored_file() {
    let project = || {
        Project::new(
            "git init -q; echo .env > .gitignore; echo f > f; save; git branch plain
            git switch -qc tracks; echo theirs > .env; git add -f .env; save; git switch -q main
            echo mine > .env; echo dirty > f",
        )
    };
    project().check("git switch plain; echo new > .env", &[".env: mine > new"]);
    project().check("git stash -u; rm .env", &[".env: mine > -"]);
    project().check("git switch tracks", &[".env: mine > theirs"]);
    project().check("git clean -fXq", &[".env: mine > -"]);
    let mut stashed = project();
    stashed.check("git stash --all", &[".env: mine > -"]);
    stashed.check("git stash pop", &[]);
}

#[test]
fn only_what_may_be_the_users_work_is_at_risk() {
    let mut project = Project::new(
        r"mkdir data dist node_modules rust; touch data/a dist/a rust/CACHEDIR.TAG a.log a.db notes
        printf '\0' > photo; printf '%s\n' data dist rust 'a.*' photo notes > .gitignore",
    );
    refresh(&mut project.snapshot).unwrap();
    assert_eq!(project.snapshot.at_risk(), ["a.db", "data", "photo"].map(|name| project.root.join(name)));
    assert_eq!(project.run("rm -r *").lost, ["a.db", "data/a", "photo"].map(|name| project.root.join(name)));
}
