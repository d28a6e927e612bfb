//! The figures behind `/stats`.

use chrono::{Local, NaiveTime};
use emendo_memory::{DAY, Kind};
use emendo_protocol::Stats;

use crate::{Agent, Result};

const DAYS_SHOWN: i64 = 14;
const WEEKS_SHOWN: i64 = 12;

impl Agent {
    /// This project's record, and the user's preferences in all.
    pub(crate) fn memory_stats(&self) -> Result<Stats> {
        self.settle_memory()?;
        let now = Local::now();
        let tomorrow = now.with_time(NaiveTime::MIN).earliest().unwrap_or(now).timestamp_millis() + DAY;
        self.memory(|memory| {
            let is_young = memory.first_turn_at()?.is_none_or(|first| first >= tomorrow - DAYS_SHOWN * DAY);
            let (days, periods) = if is_young { (1, DAYS_SHOWN) } else { (7, WEEKS_SHOWN) };
            let (count, spent) = (|kind| memory.count(kind).map(|count| count as u32), memory.spent()?);
            Ok(Stats {
                period_days: days as u32,
                periods: memory.periods(tomorrow - periods * days * DAY, days * DAY)?,
                preferences: memory.leanings()?,
                lessons: count(Kind::Lesson)?,
                facts: count(Kind::Fact)?,
                strategies: count(Kind::Strategy)?,
                episodes: count(Kind::Episode)?,
                reflection_requests: spent.requests as u32,
                reflection_tokens: spent.tokens,
                reflection_cost: spent.dollars,
            })
        })
    }
}
