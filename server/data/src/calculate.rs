//! The calculator: fend for numbers and units, and `dates` for what starts with a date.

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use emendo_locale::tr;
use emendo_process::{Failure, Work, isolated};
use fend_core::CustomUnitAttribute;
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

use crate::{Result, dates, shortened};

const TIME_LIMIT: Duration = Duration::from_secs(10);
const ANSWER_CHARACTERS: usize = 4000;
const MORE_UNITS: [(&str, &str); 8] = [
    ("kbit", "10^3 bits"),
    ("Mbit", "10^6 bits"),
    ("Gbit", "10^9 bits"),
    ("万", "10000"),
    ("亿", "100000000"),
    ("斤", "500 g"),
    ("里", "500 m"),
    ("亩", "2000/3 m^2"),
];

#[derive(Serialize, Deserialize)]
pub struct Calculation(pub(crate) String);

/// An answer for each line. A variable lasts to the following lines.
pub async fn calculate(lines: String) -> Result<String> {
    isolated(Calculation(lines), TIME_LIMIT).await.map_err(|failure| match failure {
        Failure::Refused(why) => why,
        Failure::TimedOut | Failure::Crashed => tr!(
            "It is too large or too deeply nested to work out in {} seconds.",
            "数值过大或嵌套过深，无法在 {} 秒内算出。",
            TIME_LIMIT.as_secs()
        ),
    })
}

/// fend reads `10 km / 2 h` as `(10 km / 2) h`, which is right only for a fraction such as `1/2 cup`.
fn bracketed(line: &str) -> String {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [r"([0-9][0-9.]*) ?(万亿|亿|万)", r"([\pL)] ?/ ?)([0-9][0-9.,]*(?:e[-+]?[0-9]+)? ?(\pL+)(?:\^[0-9]+)?)"]
            .map(|pattern| Regex::new(pattern).expect("it is valid"))
    });
    let line = PATTERNS[0].replace_all(line, |found: &Captures| {
        let zeros: usize = found[2].chars().map(|unit| if unit == '万' { 4 } else { 8 }).sum();
        format!("({} * 10^{zeros})", &found[1])
    });
    let divided = PATTERNS[1].replace_all(&line, |found: &Captures| match &found[3] {
        "to" | "in" | "as" | "mod" | "of" | "per" | "e" | "x" | "b" | "o" => found[0].to_owned(),
        _ => format!("{}({})", &found[1], &found[2]),
    });
    divided.into()
}

impl Work for Calculation {
    const NAME: &str = "calculation";

    fn perform(self, _: &Path) -> Result<String> {
        let (mut context, now) = (fend_core::Context::new(), jiff::ZonedDateTime::now());
        for (name, size) in MORE_UNITS {
            context.define_custom_unit_v1(name, "", size, &CustomUnitAttribute::None);
        }
        let lines: Vec<&str> = self.0.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let answer = |line: &&str| {
            let answer = dates::evaluate(line, &now).unwrap_or_else(|| {
                fend_core::evaluate(&bracketed(line), &mut context).map(|answer| answer.get_main_result().to_owned())
            });
            let line = shortened(line.to_string(), 100);
            answer.map(|answer| shortened(answer, ANSWER_CHARACTERS)).map_err(|why| format!("{line}: {why}"))
        };
        match lines.iter().map(answer).collect::<Result<Vec<_>>>()? {
            answers if answers.is_empty() => Err(tr!("The expression is empty.", "表达式为空。")),
            answers => Ok(answers.join("\n")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// fend itself may take for ever, which is why it runs in a worker.
    #[test]
    fn fuzzed_lines_are_bracketed_evenly_and_dates_get_an_answer() {
        let samples = [
            "2025-01-31 + 1 month - 10 workdays + 2h 30m",
            "2025年12月25日 - today to weeks",
            "@2025/1/31 09:00:01.5+08:00 Asia/Shanghai - (unix 1700000000) in hours",
            "now - 9999-12-30T23:59 [UTC] to years",
            "today + 7000 years to America/New_York",
            "3.5万亿 km / 2 h^2 + (1/2 cup) / 1,000e3 m",
        ];
        let now = "2025-03-09T01:30:00Z".parse::<jiff::Timestamp>().unwrap().to_zoned_datetime(jiff::tz::TimeZone::UTC);
        fuzzer::fuzz(800, &samples, move |line, _| {
            let unclosed = |text: &str| text.matches('(').count().wrapping_sub(text.matches(')').count());
            assert_eq!(unclosed(&bracketed(line)), unclosed(line));
            assert!(dates::evaluate(line, &now).is_none_or(|(Ok(said) | Err(said))| !said.is_empty()));
        });
    }
}
