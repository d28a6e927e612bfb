//! Whether a sentence is meant to last. Many that begin like a rule are a report, a plan or part of the task.
//!
//! A false rule misleads every later session, while a missed one costs a `/remember`. So a doubtful sentence is none.

use crate::phrases::{after, clause, has_words, mentions, unmarked, without};
use crate::{Draft, Kind, Source, Triple};

pub(crate) const FILLERS: &str = "please|also|and|but|so|oh|ok|okay|btw|by the way|actually|请|另外|还有|对了|而且";
const URGINGS: &str = "make sure to|make sure you|be sure to|i want you to|you should|you must|记得|务必";
const REMINDERS: &str = "remember that|remember|keep in mind that|keep in mind|for the record|记住|记一下|记下";
const ASIDES: &str = "note that|fyi";
const FROM_NOW_ON: &str = "from now on|going forward|从现在起|从现在开始|从今以后";
/// Within a sentence, these foretell.
const IN_FUTURE: &str = "in future|in the future|以后|今后";
const HERE: &str = "in this project|in this repo|in this codebase|在这个项目里|在这个项目中|这个项目里|本项目中";
const EVERYWHERE: &str =
    "all projects|all my projects|every project|any project|i prefer|所有项目|任何项目|每个项目|我喜欢|我习惯|我偏好";

/// What the rule demands follows these.
const ORDERS: &str = "always|never|prefer|next time|don't ever|do not ever|下次|总是|始终|永远|永远不要|永远别|一律|千万不要|千万别|不要再|别再";
const HABITS: &str = "i always|i never|we always|we never|we don't|we do not|we no longer|我们不|我们不再|我们从不";
const LIKINGS: &str = "i prefer|we prefer|我喜欢|我习惯|我偏好";
const USES: &str = "we use|this project uses|this repo uses|the project uses|我们用|我们使用|我们项目用|我们项目使用|本项目用|本项目使用|\
    这个项目用|这个项目使用";
const ROUTINES: &str = "when you|whenever you|every time you|each time you|before you|after you|每次改|每次修改|每次提交|每次写|每次回答|\
    提交前|提交之前";
const BANS: &str = "don't|do not|stop using|avoid|不要|别用|别改|别加|别再|不许";
const NO_BANS: &str = "don't worry|don't forget|don't know|do not worry|do not forget|不要紧";
const IMPERATIVES: &str = "to|use|run|write|keep|put|add|answer|reply|ask|make|用|使用|先|改用|要";
const CHOICES: &str = "instead of|rather than|, not |而不是|不要用|别用|改用";
/// A correction of what to use holds for other work too. "Don't commit" does not.
const USAGE: &str = "use|don't use|do not use|stop using|avoid|用|使用|改用|应该用|不要用|不要使用|别用";

/// What people agree to do, or not to. "We never call it" only says how the code is.
const CONVENTIONS: &str = "use|allow|want|like|write|commit|push|merge|rebase|squash|force-push|amend|put|keep|name|mock|edit|pin|\
    deploy|indent|format|review|vendor|用|使用|允许|写|提交";
/// Only these make an order of "始终", "下次" and the like, which more often begin a complaint or a task.
const CHINESE_ORDERS: &str = "用|使用|先|要|保持|以|把|写|遵循|加|给|运行|记得|请先|请用|别|不要|不许";
/// After "用", these make another word of it, or a report.
const NO_USE: &str = "户|例|了|不|到|来|过|于|法|时|的时候|改|管|写|加|做|考虑|担心|处理";
const NO_VERBS: &str = "mind|again|the|a|an|had|got|get|saw|see|seen|been|heard|knew|thought|ran|was|were|made|did|true|false|null|\
    none|nil|undefined|empty|zero|we|i|it|there|someone|再|的|会|就|是|还要|还会|还得|要是|有空|有时间|有机会|方便|报错|失败|用户|系统|\
    启动|登录|打开|要支持|要扩展|要加|注意|一个月|两个月|三个月|几|半年|一年|一周";
const HEDGES: &str =
    "might|may|maybe|probably|perhaps|will|we'll|i'll|plan to|want to|would like|可能|也许|或许|打算|计划|估计|说不定";
const TROUBLE: &str = "doesn't work|not working|broken|fails|failing|failed|crashes|is down|flaky|坏了|挂了|不生效|没生效|没反应|有问题|too slow|too often|太慢";
/// What a program does. The first are hardly ever asked of an assistant.
const ON_SCREEN: &str = "show|display|hide|redirect|render|scroll|显示|隐藏|跳转|弹";
const AT_RUN_TIME: &str = "return|throw|raise|retry|send|log|sort|round|trim|fall back|default|exit|返回|抛|重试|发送";

const ONLY_NOW: &str = "for now|this time|just this once|yet|right now|today|tonight|tomorrow|at the moment|这次|暂时|先不|先别|再说|\
    今天|明天";
/// These mean nothing outside their conversation.
const POINTERS: &str = "the first|the second|the third|the other|that one|this one|old one|the former|the latter|option a|option b|\
    option 1|option 2|your version|the previous|第一个|第二个|第三个|第一种|第二种|另一个|前者|后者|方案";
const NEARBY: &str = "this|these|those|here|above|below|that file|that function|that way|like that|这个|这里|这段|这些|这种|这样|这行|那个|那里|\
    它|上面|下面|刚才|你的";
const THE_PROJECT: &str = "this project|this repo|this codebase|这个项目|这个仓库";
const REQUESTS: &str = "can|could|would|should|is|how|why|what|which|help|fix|add|write|create|give|show|update|rename|帮我|帮忙|给我|\
    怎么|为什么|能不能|写个|写一|加个|加一";
const LEAVING: &str = "replace|migrate|remove|switch|drop|move to|get rid|upgrade|改成|换成|迁移|去掉|升级";

/// The sentence without the words that only introduce it.
pub(crate) fn gist(sentence: &str) -> &str {
    [FILLERS, REMINDERS, ASIDES, FROM_NOW_ON, IN_FUTURE, HERE, FILLERS, URGINGS].into_iter().fold(sentence, without)
}

/// Parts "We use pnpm" from "can you add lodash?". Any other kind of sentence stays whole.
pub(crate) fn apart(sentence: &str) -> (&str, &str) {
    let gist = gist(sentence);
    let (first, rest) = clause(gist);
    let describes = [USES, LIKINGS, HABITS].iter().any(|phrases| after(gist, phrases).is_some());
    if describes && after(without(rest, FILLERS), REQUESTS).is_some() && !has_words(rest, LEAVING) {
        (&sentence[..sentence.len() - gist.len() + first.len()], rest)
    } else {
        (sentence, "")
    }
}

/// `follows_task` if the message has already asked for something, of which this may be a detail.
pub(crate) fn is_one(sentence: &str, follows_task: bool) -> bool {
    let (plain, gist) = (without(sentence, FILLERS), gist(sentence));
    let is_plain_reminder =
        after(plain, "remember that").is_some_and(|rest| after(rest.trim_start(), "this is").is_none());
    if is_plain_reminder || after(plain, REMINDERS).is_some_and(is_worth_a_reminder) {
        return true;
    }
    let is_local_rule =
        after(plain, HERE).is_some() && (is_ban(gist) || after(gist, "use|用|使用").is_some_and(is_a_use));
    let is_aside =
        after(plain, ASIDES).is_some() && Triple::stated_in(gist).is_some_and(|triple| triple.relation != "is");
    let is_meant = match looks_ahead(sentence) {
        true => after(gist, NO_VERBS).is_none() && !has_words(gist, HEDGES) || is_custom(gist),
        false => is_local_rule || is_aside || is_custom(gist) || is_order(gist, follows_task),
    };
    is_meant && !points_nearby(gist) && !has_words(clause(gist).0, TROUBLE)
}

/// "Use pnpm" is one. "Use a set", "use 8080" and "use the helper" were meant for that work alone.
pub(crate) fn is_general_correction(sentence: &str) -> bool {
    let gist = gist(sentence);
    let used =
        after(gist, USAGE).filter(|rest| is_a_use(rest)).or_else(|| after(gist, "不是").filter(|_| is_choice(gist)));
    used.map(str::trim_start).is_some_and(|used| {
        let is_a_value = used.starts_with(|c: char| c.is_ascii_digit()) && !mentions(used, "space|column|空格")
            || after(used, "line|第").is_some();
        let is_particular =
            after(used, "a|an|my|一个|个").is_some() || after(used, "the").is_some() && !is_choice(gist);
        !is_a_value && !is_particular && !points_nearby(gist)
    })
}

/// A fact or a lesson in the user's words, which they have asked to have remembered.
pub(crate) fn draft(text: &str) -> Draft {
    let gist = gist(text);
    let is_lesson = is_ban(gist) || after(gist, IMPERATIVES).is_some() || looks_ahead(text) || is_order(gist, false);
    let is_lesson = is_lesson || [HABITS, LIKINGS].iter().any(|phrases| after(gist, phrases).is_some());
    Draft {
        // The verb of "when you are done" states nothing.
        triple: Triple::stated_in(gist)
            .filter(|triple| triple.relation != "is" || after(gist, ORDERS).or(after(gist, ROUTINES)).is_none()),
        is_standing: is_lesson || after(gist, USES).is_some() || has_words(text, "always|never|must|should|必须|应该"),
        is_global: mentions(text, EVERYWHERE) && !mentions(text, HERE),
        ..Draft::new(if is_lesson { Kind::Lesson } else { Kind::Fact }, Source::User, text)
    }
}

pub(crate) fn is_question(sentence: &str) -> bool {
    let asks =
        has_words(sentence, "是不是|要不要|能不能|会不会|为什么会|怎么办|什么时候|了什么|的什么|是什么|哪个|哪些");
    asks || sentence.ends_with(['?', '？']) || sentence.trim_end_matches('。').ends_with(['吗', '呢'])
}

pub(crate) fn is_ban(text: &str) -> bool {
    after(text, BANS).is_some() && after(text, NO_BANS).is_none()
}

pub(crate) fn is_choice(text: &str) -> bool {
    after(text, "use|用|使用|改用|应该用|不是").is_some() && mentions(text, CHOICES)
}

pub(crate) fn is_fleeting(text: &str) -> bool {
    has_words(text, ONLY_NOW) || has_words(text, POINTERS)
}

fn looks_ahead(text: &str) -> bool {
    let goes_with = after(without(text, FILLERS), "going forward with").is_some();
    mentions(text, FROM_NOW_ON) && !goes_with || after(without(text, FILLERS), IN_FUTURE).is_some()
}

/// What follows "remember". It may be a chore, or a feature's name, as in "remember me" and "记住密码".
fn is_worth_a_reminder(rest: &str) -> bool {
    let is_chore =
        after(unmarked(rest), "to").is_some() && !has_words(rest, "always|never|before|after|every|whenever");
    let is_other = after(rest.trim_start(), "when|how|what|me|the last|the user|密码|登录|用户|上次|来|我这").is_some();
    // Without "that" or a mark, it takes a whole sentence to make a reminder.
    let is_a_thing = after(rest.trim_start(), "the").is_some()
        && !has_words(rest, "is|are|has|have|must|should")
        && Triple::stated_in(rest).is_none();
    !is_chore && !is_other && !is_a_thing && after(unmarked(rest), "this is").is_none()
}

fn is_order(gist: &str, follows_task: bool) -> bool {
    if after(gist, ROUTINES).is_some() {
        let then = without(clause(gist).1, FILLERS);
        let is_each_time = after(gist, "whenever|every|each").is_some() && after(then, "run|update|add|ask").is_some();
        return is_each_time || after(then, "always|never").is_some() || has_words(gist, "都要|必须|都先|记得|务必");
    }
    let Some(demand) = after(gist, ORDERS).map(unmarked) else { return false };
    let begins = |phrases| after(demand, phrases).is_some();
    // "Always fails on Windows" reports a bug.
    let verb = demand.split_whitespace().next().filter(|_| after(gist, "always|never").is_some()).unwrap_or_default();
    let ends =
        |endings: &str| endings.split('|').any(|ending| verb.trim_end_matches(['.', ',', '!']).ends_with(ending));
    let is_report = ends("s|ed|ing") && !ends("ss|us|eed|embed|ping|bring")
        || verb.starts_with(|c: char| c.is_ascii_digit())
        || begins(NO_VERBS) && after(gist, "prefer").is_none()
        || after(gist, "总是|始终|永远|下次|一律").is_some_and(|rest| rest == demand) && !begins(CHINESE_ORDERS)
        || after(gist, "总是先").is_some()
        || after(demand, "用|使用").is_some_and(|rest| !is_a_use(rest))
        || demand.trim_end_matches(['了', '。', '！']).chars().count() < 2;
    let is_feature = begins(ON_SCREEN) && !has_words(demand, "me|you|your|diff|给我")
        || begins(AT_RUN_TIME) && (follows_task || !demand.is_ascii() || has_words(demand, "when|if"));
    // "While loading" is the program's occasion, and "when you commit" the assistant's.
    let has_occasion = has_words(demand, "when|while|if")
        && !has_words(demand, "you|i|possible")
        && !begins(CONVENTIONS)
        && !begins("ask|run|add|check");
    !is_report && !is_feature && !has_occasion
}

/// How the user or their team works.
fn is_custom(gist: &str) -> bool {
    let is_kept = match (after(gist, USES), after(gist, HABITS), after(gist, LIKINGS)) {
        (Some(used), ..) => is_a_use(used),
        (_, Some(habit), _) => after(habit.trim_start(), CONVENTIONS).is_some_and(is_a_use),
        (.., Some(liked)) => !liked.starts_with('了'),
        _ => false,
    };
    let rest = clause(gist).1;
    is_kept && !has_words(rest, LEAVING) && !has_words(rest, "make it|一下|把")
}

fn is_a_use(rest: &str) -> bool {
    after(rest, NO_USE).is_none()
}

/// Whether it is about something in view, as "this function" and "always run it" are.
fn points_nearby(gist: &str) -> bool {
    let words = THE_PROJECT.split('|').fold(gist.to_ascii_lowercase(), |words, project| words.replace(project, ""));
    let mut first = clause(&words).0.split_whitespace().take(4);
    has_words(&words, NEARBY) || first.any(|word| matches!(word.trim_end_matches(['.', '!']), "it" | "them"))
}
