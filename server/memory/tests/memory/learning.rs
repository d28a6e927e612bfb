//! From the user's words to facts and lessons.

use super::*;

#[test]
fn rules_and_corrections_reach_any_later_message() {
    for (message, kept) in [
        ("No, use pnpm instead of npm.", "use pnpm instead of npm."),
        ("Fix the login bug. From now on, write comments in French.", "From now on, write comments in French."),
        ("That's wrong. Never edit generated.rs by hand!", "Never edit generated.rs by hand!"),
        ("Don't use unwrap", "Don't use unwrap"),
        ("please always run the linter", "please always run the linter"),
        ("In this project, we use tabs", "In this project, we use tabs"),
        ("\u{feff}I prefer pytest over unittest\r\n", "I prefer pytest over unittest"),
        ("不对，用 pnpm，不要用 npm。", "用 pnpm，不要用 npm。"),
        ("修一下登录。以后注释都写中文。", "以后注释都写中文。"),
    ] {
        let mind = Mind::new();
        let learnt: Vec<String> = mind.say(message).into_iter().map(|learnt| learnt.entry.text).collect();
        assert_eq!(learnt, [kept]);
        assert!(told(&mind, "something else entirely").contains(kept), "{message}");
    }
}

#[test]
fn requests_reports_and_questions_teach_no_lesson() {
    let mind = Mind::new();
    for message in [
        "Fix the parser. Don't change the tests.",
        "It always crashes on Windows.",
        "Always fails with a timeout on CI",
        "Never mind the warnings",
        "Do we always use tabs?",
        "Remember when we added the cache?",
        "No thanks",
        "Don't worry about the docs",
        "Don't run the linter for now",
        "never_called() is dead code",
        "Use a HashMap for the lookup",
        "以后会支持 Windows 吗？",
        "始终报错，看看原因",
        "Don't commit yet",
        "Stop, that is the wrong branch",
        "No, use the second one",
        "I prefer the second option",
        "This will be removed in the future so delete it",
        "We use this function in three places, rename it",
        "不用管测试，直接提交",
        "我们不是已经修过了",
        "以后再说吧，先删掉这个文件",
    ] {
        assert!(mind.say(message).is_empty(), "{message}");
    }
    let answer = mind.hear("No, use the old one", &mind.origin(), Moment::After("Shall I add one?"), &|_| false);
    assert!(answer.unwrap().learnt.is_empty());
}

#[test]
fn only_what_is_meant_to_last_is_taken_for_the_users_rule() {
    let misread = |line: &&str| {
        let Some((label @ ("+" | "-"), message)) = line.split_once(' ') else { return false };
        Mind::new().say(message).is_empty() == (label == "+")
    };
    assert_eq!(Vec::from_iter(include_str!("messages.txt").lines().filter(misread)), [""; 0]);
    assert_eq!(Mind::new().say("We use pnpm, can you add lodash?")[0].entry.text, "We use pnpm");
}

#[test]
fn a_correction_of_one_task_comes_back_only_with_that_task() {
    let mind = Mind::new();
    mind.work("Round the invoice totals", &["invoice.py"], &[]);
    mind.say("No, the rounding belongs in money.py");
    let note = told(&mind, "invoice totals are off by a cent");
    assert!(note.contains("belongs in money.py (correcting the work on \"Round the invoice totals\")"), "{note}");
    assert!(!note.contains("Edit `invoice.py`"), "{note}");
    assert_eq!(told(&mind, "add a dark theme"), "");
}

#[test]
fn a_correction_for_the_moment_gives_no_later_session_an_order() {
    let said_after_work = |message| {
        let mind = Mind::new();
        mind.work("Mend the parser", &[], &[]);
        Vec::from_iter(mind.say(message).into_iter().map(|learnt| learnt.entry.source == Source::User))
    };
    for message in ["Actually, push it to main", "No, that's wrong", "No, the other file", "不是，我是说另一个文件"]
    {
        assert!(said_after_work(message).is_empty(), "{message}");
    }
    assert_eq!(["No, push it to main", "Don't touch lexer.py"].map(said_after_work), [[false], [false]]);
}

#[test]
fn duplicates_merge_and_gain_weight() {
    for [first, second] in [
        ["Always use tabs", "always use TABS."],
        ["Remember that billing depends on Stripe", "remember: Billing requires `stripe`"],
        ["以后注释写中文", "记住，以后注释写中文。"],
    ] {
        let mind = Mind::new();
        let (first, second) = (mind.say(first).remove(0), mind.say(second).remove(0));
        assert_eq!((second.is_new, second.entry.id, second.entry.times), (false, first.entry.id, 2), "{second:?}");
        assert!(second.entry.weight > first.entry.weight);
    }
}

#[test]
fn a_newer_memory_replaces_only_what_it_contradicts() {
    for (older, newer, replaces) in [
        ("The default branch is master", "The default branch is main", true),
        ("The API runs on Fly", "the api runs on Render", true),
        ("Always use tabs", "Use spaces, not tabs", true),
        ("Use tabs for indentation", "Use spaces for indentation", true),
        ("Use pnpm instead of npm", "Always use npm", true),
        ("Use pnpm instead of npm", "Use yarn instead of npm", true),
        ("Always squash commits", "Never squash commits", true),
        ("The API uses Redis", "The API no longer uses Redis", true),
        ("The API uses Redis", "The API uses Valkey instead of Redis", true),
        ("Keep lines under 100 columns", "Keep lines under 120 columns", true),
        ("订单服务部署在北京", "订单服务部署在上海", true),
        ("以后用 npm", "以后用 pnpm，不要用 npm", true),
        ("The API uses Redis", "The API uses Postgres", false),
        ("The API uses Redis", "The worker no longer uses Redis", false),
        ("Never use unwrap", "Always use unwrap in tests", false),
        ("Always run tests before you commit", "Never commit", false),
        ("Node 1 runs on Debian", "Node 2 runs on Debian", false),
        ("billing calls auth", "auth calls billing", false),
    ] {
        let mind = Mind::new();
        let (old, new) = (mind.keep(older), mind.keep(newer));
        assert_ne!(old.id, new.id, "{newer}");
        assert_eq!(mind.entry(old.id).unwrap().unwrap().replaced_by, replaces.then_some(new.id), "{newer}");
        assert_eq!(recalled(&mind, older).iter().any(|found| found.entry.id == old.id), !replaces, "{newer}");
    }
}

#[test]
fn weights_fade_until_a_memory_is_gone_and_pinned_ones_stay() {
    let mut mind = Mind::new();
    let (fading, pinned) = (mind.keep("The API runs on Fly"), mind.keep("The default branch is trunk"));
    mind.pin(&pinned, true).unwrap();
    mind.memory.now += 180 * DAY;
    assert!((mind.entry(fading.id).unwrap().unwrap().weight - 0.5).abs() < 1e-6);
    assert!(told(&mind, "deploy the API").contains("Fly"));
    mind.memory.now += 180 * DAY;
    assert!(!told(&mind, "deploy the API").contains("Fly"));
    mind.memory.now += 3000 * DAY;
    mind.work("go", &[], &[]);
    assert_eq!(mind.texts(Kind::Fact), [&*pinned.text]);
    assert_eq!(mind.remember("The default branch is main", false).unwrap().unwrap().disputed[0].id, pinned.id);
    assert!(told(&mind, "hello").contains("trunk"));
}

#[test]
fn a_project_sees_its_own_memories_and_the_users() {
    let mind = Mind::new();
    let own = mind.say("Always use tabs. I prefer short commit messages.").remove(0).entry;
    let other = mind.other_project();
    let note = told(&other, "tabs");
    assert!(note.contains("short commit") && !note.contains("tabs"), "{note}");
    assert_eq!(other.entry(own.id).unwrap(), None);
    mind.share(&own, true).unwrap();
    assert_eq!(other.search("tabs", &[], 5).unwrap().len(), 1);
    assert!(other.remember("Use spaces, not tabs", false).unwrap().unwrap().replaced.is_empty());
}

#[test]
fn what_a_rewound_message_replaced_holds_again() {
    let mind = Mind::new();
    mind.say("Always use tabs");
    mind.say("No, use spaces instead of tabs");
    mind.unsay("turn2").unwrap();
    assert_eq!(mind.texts(Kind::Lesson), ["Always use tabs"]);
}

#[test]
fn a_wish_that_is_repeated_becomes_a_preference() {
    let mind = Mind::new();
    for request in ["Explain the parser briefly", "简短说明缓存", "Too verbose. What does the router do?"] {
        assert!(mind.texts(Kind::Lesson).is_empty());
        mind.work(request, &[], &[]);
    }
    assert_eq!(mind.leanings().unwrap()[0], StatsPreference { of: StatsTrait::Brevity, more: 3, less: 0 });
    assert!(told(&mind.other_project(), "hello").contains("short answers"));
}

#[test]
fn words_that_only_look_like_a_wish_are_no_sign_of_one() {
    let mind = Mind::new();
    for request in [
        "分别解释这两个函数",
        "我不小心删了配置",
        "顺便更新文档",
        "加一个订单详细页",
        "我只改了一行就报错",
        "识别问题所在",
    ] {
        mind.work(request, &[], &[]);
    }
    assert!(mind.leanings().unwrap().iter().all(|leaning| leaning.more + leaning.less == 0));
}

#[test]
fn any_text_keeps_the_note_within_its_budget_and_the_index_whole() {
    let pieces = "always|never|No, |use| |  |not |instead of| for | is |api|Redis|订单|依赖|以后|不要|用|，|。|. |\"|`|“|\n|İ|ß|é|🙂|12|\
        _|:|：|password|=|://|@|*|NEAR(|'|\0|remember ";
    let (pieces, mut random, mind) = (Vec::from_iter(pieces.split('|')), fastrand::Rng::with_seed(10), Mind::new());
    for _ in 0..300 {
        let text: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        mind.work(&text, &[&text], &[&text]);
        let kept = mind.remember(&text, random.bool());
        assert!(!matches!(kept, Err(Error::Sql(_))), "{text:?}: {kept:?}");
        let bytes = random.usize(..800);
        let found = mind.recall(&Question { text: &text, session: "", near: &[], bytes, is_known: &|_| false });
        assert!(note(&found.unwrap()).len() <= bytes);
    }
    mind.forget_all().unwrap();
    for entry in Kind::ALL.into_iter().flat_map(|kind| mind.list(kind, 10_000).unwrap()) {
        mind.forget(&entry).unwrap();
    }
    assert!(mind.search("api Redis 订单 12", &[], 10).unwrap().is_empty());
    assert!(!mind.holds("订单"));
}

#[test]
fn fuzzed_messages_teach_only_a_few_short_lines() {
    let samples = [
        "No, please use pnpm instead of npm. From now on, e.g. in this project, always write “a. b”!",
        "不对，用 pnpm，不要用 npm。记住：我们项目用 PostgreSQL 16。以后注释都写中文。",
        "Remember that the API key is sk-0123456789abcdefghij. Keep in mind that billing depends on Redis.",
    ];
    let mind = Mind::new();
    fuzzer::fuzz(100, &samples, move |message, _| {
        let learnt = mind.say(message);
        assert!(
            learnt.len() < 10 && learnt.iter().all(|it| it.entry.text.len() < 1000 && !it.entry.text.contains('\n'))
        );
    });
}
