//! The language is the whole process's, so this test has one to itself.

#[path = "permissions/scratch.rs"]
mod scratch;

use emendo_locale::{Language, follow_setting};
use emendo_permissions::{Access, Answer, Job};
use emendo_protocol::Mode;
use scratch::Scratch;

#[tokio::test]
async fn questions_are_in_chinese_and_what_they_grant_holds_in_english() {
    let scratch = Scratch::new(Mode::Agent, &[Answer::Always, Answer::Always, Answer::Always, Answer::Always]);
    let script = Job::Script { interpreter: "python".into(), code: "print(1)".into() };
    for language in [Language::Chinese, Language::English] {
        follow_setting(Some(language));
        for job in [Job::Command("cargo test".into()), Job::Command("cat .env".into()), script.clone()] {
            scratch.permissions.command(&job).await.unwrap();
        }
        scratch.file(".env", Access::Read).await.unwrap();
    }
    assert_eq!(scratch.questions(), 4);
    let asked = scratch.user.asked.lock();
    let titles: Vec<&str> = asked.iter().map(|question| &*question.title).collect();
    assert_eq!(
        titles,
        ["运行此命令？", "运行此命令？它可能读取 `.env`。", "用 python 运行此脚本？", "读取可能含有机密的文件？"]
    );
    assert_eq!(asked[0].choices[1].1, "本次会话允许运行 `cargo test *`");
}
