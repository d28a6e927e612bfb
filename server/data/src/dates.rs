//! Sums and differences of dates and times, and time zones.

use std::sync::LazyLock;

use emendo_locale::tr;
use jiff::civil::{DateTime, Weekday};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, Unit, ZonedDateTime};
use regex::Regex;

use crate::{Result, said};

const MAX_WORKDAYS: u32 = 100_000;
const WORKDAY_NAMES: [&str; 3] = ["workday", "business day", "working day"];

static MOMENT: LazyLock<Regex> = LazyLock::new(|| {
    let day = "[0-9]{4}(?:-(?:1[0-2]|0?[1-9])-[0-9]{1,2}|/[0-9]{1,2}/[0-9]{1,2}|年[0-9]{1,2}月[0-9]{1,2}日)";
    let clock = "[T ](?<hour>[0-9]{1,2})(?<clock>:[0-9:.]+)(?<offset>Z|[-+][0-9]{2}:[0-9]{2})?";
    let zone = r"[ \[](?<zone>UTC|GMT|[A-Za-z]+/[-+A-Za-z0-9_/]+)\]?";
    Regex::new(&format!("^@?(?:(?<word>now|today)\\b|unix (?<unix>-?[0-9]+)|(?<day>{day})(?:{clock})?(?:{zone})?)"))
        .expect("it is valid")
});

struct Moment {
    time: ZonedDateTime,
    has_clock: bool,
    /// Without one it is held in UTC, where every day has 24 hours.
    has_zone: bool,
}

/// `None` if the line does not start with a date.
pub fn evaluate(line: &str, now: &ZonedDateTime) -> Option<Result<String>> {
    let (line, target) = [" to ", " in "].iter().find_map(|word| line.rsplit_once(word)).unwrap_or((line, ""));
    // Brackets are dropped, which would change a sum that is taken away.
    let takes_a_sum = line.split_once('(').is_some_and(|(before, inner)| {
        before.trim_end().ends_with('-') && (inner.contains('+') || inner.contains(" - "))
    });
    let line = line.replace(['(', ')'], "");
    // `2000/10/5` alone is a division.
    line.contains(|c: char| !c.is_ascii_digit() && c != '/').then_some(())?;
    let start = moment(&line, now)?;
    if takes_a_sum {
        return Some(Err(usage()));
    }
    Some(start.and_then(|(start, rest)| work_out(start, rest, target.trim(), now)))
}

fn moment<'a>(text: &'a str, now: &ZonedDateTime) -> Option<Result<(Moment, &'a str)>> {
    let found = MOMENT.captures(text)?;
    let part = |name| found.name(name).map(|part| part.as_str());
    let read = || -> std::result::Result<Moment, jiff::Error> {
        let (time, has_zone) = match (part("word"), part("unix")) {
            (Some("now"), _) => (now.round(Unit::Second)?, true),
            (Some(_), _) => (now.date().to_zoned_datetime(TimeZone::UTC)?, false),
            (_, Some(seconds)) => (Timestamp::strptime("%s", seconds)?.to_zoned_datetime(TimeZone::UTC), true),
            _ => {
                let day = crate::notation::iso_date(&found["day"]).unwrap_or(found["day"].into());
                let civil = format!("{day}T{:0>2}{}", part("hour").unwrap_or("0"), part("clock").unwrap_or(":00"));
                let zone = part("zone").map_or(Ok(TimeZone::UTC), TimeZone::get)?;
                let time = match part("offset") {
                    Some(offset) => format!("{civil}{offset}").parse::<Timestamp>()?.to_zoned_datetime(zone),
                    None => civil.parse::<DateTime>()?.to_zoned_datetime(zone)?,
                };
                (time, part("zone").or(part("offset")).is_some())
            }
        };
        Ok(Moment { time, has_clock: has_zone || part("hour").is_some(), has_zone })
    };
    Some(read().map(|moment| (moment, text[found.get_match().end()..].trim())).map_err(said))
}

fn work_out(mut start: Moment, mut rest: &str, target: &str, now: &ZonedDateTime) -> Result<String> {
    while !rest.is_empty() {
        let (is_back, term) = (rest.starts_with('-'), rest.strip_prefix(['+', '-']).ok_or_else(usage)?.trim());
        if let Some(other) = moment(term, now) {
            let (other, after) = other?;
            return if is_back && after.is_empty() { difference(start, other, target, now) } else { Err(usage()) };
        }
        let (term, after) = term.split_at(term.find(['+', '-']).unwrap_or(term.len()));
        let (term, sign) = (term.trim().to_lowercase(), if is_back { -1 } else { 1 });
        let workdays = WORKDAY_NAMES.map(|unit| term.trim_end_matches('s').strip_suffix(unit));
        start.time = match workdays.into_iter().flatten().next() {
            Some(count) => {
                let count =
                    count.trim().parse::<u32>().ok().filter(|&count| count <= MAX_WORKDAYS).ok_or_else(usage)?;
                let days =
                    std::iter::successors(Some(start.time.clone()), |day| day.checked_add(Span::new().days(sign)).ok());
                days.skip(1).filter(is_workday).take(count as usize).last().unwrap_or(start.time)
            }
            None => start.time.checked_add(term.parse::<Span>().map_err(|_| usage())? * sign).map_err(said)?,
        };
        start.has_clock |= start.time.time() != jiff::civil::Time::midnight();
        rest = after;
    }
    let time = match target {
        "" => start.time.clone(),
        "unix" => return Ok(start.placed(now)?.timestamp().as_second().to_string()),
        "local" => start.placed(now)?.with_time_zone(now.time_zone().clone()),
        zone => start.placed(now)?.in_tz(zone).map_err(said)?,
    };
    let format = match (start.has_zone || !target.is_empty(), start.has_clock) {
        (true, _) => "%F %T %:z %:Q, %A",
        (_, true) => "%F %T, %A",
        _ => "%F, %A",
    };
    Ok(time.strftime(format).to_string())
}

impl Moment {
    /// One with no zone is taken to be in the user's.
    fn placed(&self, now: &ZonedDateTime) -> Result<ZonedDateTime> {
        if self.has_zone {
            Ok(self.time.clone())
        } else {
            self.time.datetime().to_zoned_datetime(now.time_zone().clone()).map_err(said)
        }
    }
}

fn is_workday(day: &ZonedDateTime) -> bool {
    !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday)
}

fn difference(end: Moment, start: Moment, unit: &str, now: &ZonedDateTime) -> Result<String> {
    let (end, start) =
        if end.has_zone || start.has_zone { (end.placed(now)?, start.placed(now)?) } else { (end.time, start.time) };
    let start = start.with_time_zone(end.time_zone().clone());
    let span = |largest| start.until((largest, &end)).map_err(said);
    let units = [Unit::Year, Unit::Month, Unit::Week, Unit::Day, Unit::Hour, Unit::Minute, Unit::Second];
    let name = unit.trim_end_matches('s');
    if let Some(known) = units.into_iter().find(|known| format!("{known:?}").eq_ignore_ascii_case(name)) {
        let total = span(Unit::Day)?.total((known, &start)).map_err(said)?;
        return Ok(format!("{} {name}s", emendo_documents::Value::Number(total)));
    } else if WORKDAY_NAMES.contains(&name) {
        let (first, last) = ((&start).min(&end).date(), (&start).max(&end).date());
        let days = first.series(Span::new().days(1)).skip(1).take_while(|day| *day <= last);
        let count = days.filter(|day| day.weekday().to_monday_zero_offset() < 5).count();
        return Ok(format!("{}{count} workdays", if end < start { "-" } else { "" }));
    } else if !unit.is_empty() {
        return Err(usage());
    }
    let printer = jiff::fmt::friendly::SpanPrinter::new()
        .designator(jiff::fmt::friendly::Designator::Verbose)
        .spacing(jiff::fmt::friendly::Spacing::BetweenUnitsAndDesignators)
        .direction(jiff::fmt::friendly::Direction::Sign)
        .zero_unit(Unit::Day);
    let (days, calendar) = (printer.span_to_string(&span(Unit::Day)?), printer.span_to_string(&span(Unit::Year)?));
    Ok(if days == calendar { days } else { format!("{days} ({calendar})") })
}

fn usage() -> String {
    tr!(
        "write dates as `2025-01-31 + 1 month`, `today - 10 workdays`, `2025-12-25 - today to weeks` or `2025-01-31 09:00 Asia/Shanghai to UTC`",
        "日期请写成 `2025-01-31 + 1 month`、`today - 10 workdays`、`2025-12-25 - today to weeks` 或 `2025-01-31 09:00 Asia/Shanghai to UTC`"
    )
}
