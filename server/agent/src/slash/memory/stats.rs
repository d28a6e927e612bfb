//! `/stats`: trends in how tasks go, and the preferences that have been inferred.

use chrono::{Local, TimeZone};
use emendo_locale::{Phrase, tr};
use emendo_protocol::{Stats, StatsPeriod as Period, StatsPreference, StatsTrait as Trait};

use super::{Call, Effects, show};
use crate::session::text::table;
use crate::usage;

/// A measure that moves by less than this share is level.
const NOTABLE: f64 = 0.05;

struct Measure {
    name: Phrase,
    /// Its numerator and denominator.
    ratio: fn(&Period) -> (u32, u32),
    is_share: bool,
}

const MEASURES: [Measure; 4] = [
    Measure { name: Phrase("Success", "成功率"), ratio: |it| (it.successes, it.tasks), is_share: true },
    Measure { name: Phrase("Errors per task", "每任务错误"), ratio: |it| (it.errors, it.tasks), is_share: false },
    Measure {
        name: Phrase("Hunks kept", "修改块保留率"),
        ratio: |it| (it.hunks - it.undone, it.hunks),
        is_share: true,
    },
    Measure { name: Phrase("Calls per task", "每任务调用"), ratio: |it| (it.calls, it.tasks), is_share: false },
];

impl Measure {
    fn of(&self, periods: &[Period]) -> Option<f64> {
        let (above, below) = periods.iter().map(self.ratio).fold((0, 0), |sum, more| (sum.0 + more.0, sum.1 + more.1));
        (below > 0).then(|| f64::from(above) / f64::from(below))
    }

    fn shown(&self, periods: &[Period]) -> String {
        let shown = |value: f64| if self.is_share { format!("{:.0}%", 100.0 * value) } else { format!("{value:.1}") };
        self.of(periods).map_or("–".into(), shown)
    }

    /// The later half of the periods against the earlier.
    fn trend(&self, periods: &[Period]) -> String {
        let (earlier, later) = periods.split_at(periods.len() / 2);
        let arrow = match self.of(earlier).zip(self.of(later)) {
            None => return "–".into(),
            Some((before, now)) if (now - before).abs() <= NOTABLE * before => "→",
            Some((before, now)) if now > before => "↑",
            Some(_) => "↓",
        };
        format!("{} {arrow} {}", self.shown(earlier), self.shown(later))
    }
}

pub(super) fn date(time: i64, format: &str) -> String {
    Local.timestamp_millis_opt(time).single().map(|time| time.format(format).to_string()).unwrap_or_default()
}

pub(super) fn stats(call: &Call) -> Effects {
    let stats = call.agent.memory_stats()?;
    let Stats { period_days, periods, preferences, lessons, facts, strategies, episodes, .. } = stats;
    let trends = if periods.is_empty() {
        tr!("No task of this project's is on record yet.", "此项目还没有任务记录。")
    } else {
        trends(&periods, if period_days == 1 { Phrase("Day", "日期") } else { Phrase("Week from", "周起始日") })
    };
    let mut stored = tr!(
        "Lessons: {lessons} · facts: {facts} · strategies: {strategies} · episodes: {episodes}",
        "教训 {lessons} 条 · 事实 {facts} 条 · 策略 {strategies} 条 · 经历 {episodes} 条"
    );
    if stats.reflection_requests > 0 {
        let (requests, tokens) = (stats.reflection_requests, usage::tokens(stats.reflection_tokens as u64));
        let cost = stats.reflection_cost.map_or_else(|| tr!("cost unknown", "费用未知"), usage::dollars);
        stored += &tr!(
            "\n\nReflections by a model: {requests} · {tokens} tokens · {cost}",
            "\n\n模型回顾 {requests} 次 · {tokens} token · {cost}"
        );
    }
    let preferences = preferences.iter().map(preference).collect::<Vec<_>>().join("\n");
    Ok(vec![show(tr!(
        "{trends}\n\n**Working preferences**\n\n{preferences}\n\n**Memory**\n\n{stored}",
        "{trends}\n\n**工作偏好**\n\n{preferences}\n\n**记忆**\n\n{stored}"
    ))])
}

fn trends(periods: &[Period], first: Phrase) -> String {
    let head = [first, Phrase("Tasks", "任务数")].into_iter().chain(MEASURES.map(|measure| measure.name));
    let row = |label: String, periods: &[Period], cell: fn(&Measure, &[Period]) -> String| {
        let tasks: u32 = periods.iter().map(|period| period.tasks).sum();
        [label, tasks.to_string()].into_iter().chain(MEASURES.iter().map(|measure| cell(measure, periods))).collect()
    };
    // Noon is on the right day even if the clocks have changed since.
    let rows =
        periods.chunks(1).map(|one| row(date(one[0].start + emendo_memory::DAY / 2, "%m-%d"), one, Measure::shown));
    let trend = (periods.len() > 1).then(|| row(tr!("**Trend**", "**趋势**"), periods, Measure::trend));
    table(&head.map(|name| name.to_string()).collect::<Vec<_>>(), rows.chain(trend))
}

fn preference(&StatsPreference { of, more, less }: &StatsPreference) -> String {
    let (name, high, low) = match of {
        Trait::Brevity => (
            Phrase("Brevity", "简洁"),
            Phrase("short answers", "偏好简短的回答"),
            Phrase("detailed answers", "偏好详细的回答"),
        ),
        Trait::Caution => (
            Phrase("Caution", "谨慎"),
            Phrase("ask first", "偏好先询问"),
            Phrase("go ahead without asking", "偏好直接动手"),
        ),
        Trait::Initiative => (
            Phrase("Initiative", "主动"),
            Phrase("fix related things too", "乐见顺带处理相关问题"),
            Phrase("only what was asked", "只做要求的事"),
        ),
    };
    let leaning = match i64::from(more) - i64::from(less) {
        2.. => high,
        ..=-2 => low,
        _ => Phrase("no clear leaning yet", "尚无明显倾向"),
    };
    tr!(
        "- {name}: {leaning} (signs: {more} for more, {less} for less)",
        "- {name}：{leaning}（迹象：{more} 次要求更多，{less} 次要求更少）"
    )
}
