//! Numbers and dates, as people write them in tables.

use std::collections::HashSet;
use std::sync::LazyLock;

use emendo_locale::narrow;
use regex::Regex;

const MISSING: [&str; 12] = ["", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none"];
const CURRENCIES: [char; 7] = ['$', '€', '£', '¥', '￥', '元', ' '];
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];
const TOTALS: [&str; 9] = ["total", "totals", "grandtotal", "subtotal", "sum", "合计", "总计", "共计", "小计"];
const VERSION_HEADINGS: [&str; 7] = ["version", "ver", "section", "版本", "版本号", "章节", "条款"];
/// Follows a column's name.
pub const VERSIONS: &str = "is text, since it looks like versions, of which 1.10 is not 1.1";
/// A whole number with more is an identifier, and would lose digits as a float.
const MAX_DIGITS: usize = 15;

/// The decimal mark.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Point,
    Comma,
}

pub struct Reading {
    /// `None` for a column of text.
    pub mark: Option<Mark>,
    pub doubt: Option<String>,
}

impl Mark {
    fn other(self) -> Mark {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }

    pub fn number(self, text: &str) -> Option<f64> {
        let plain = |c: char| match c {
            '−' => '-',
            '\u{a0}' | '\u{202f}' => ' ',
            _ => narrow(c),
        };
        let text: String = text.chars().map(plain).collect();
        let text = text.trim_matches(CURRENCIES);
        // Accountants put a loss in brackets.
        let negative =
            text.strip_prefix('-').or(text.strip_suffix('-')).or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
        let digits = negative.unwrap_or(text.trim_start_matches('+')).trim_matches(CURRENCIES);
        let (decimal, thousands) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        // 12E3 is a part's number. A spreadsheet writes 1.2E+04.
        (!digits.contains('E') || digits.contains(['+', '-', decimal])).then_some(())?;
        let (digits, exponent) = digits.split_once(['e', 'E']).unwrap_or((digits, "0"));
        let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
        let groups: Vec<&str> = whole.split(|c| c == thousands || SPACERS.contains(&c)).collect();
        let is_grouped = (1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3);
        let whole = groups.concat();
        let is_identifier = (whole.len() > 1 && whole.starts_with('0')) || whole.len() > MAX_DIGITS;
        let are_digits = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
        (are_digits && !is_identifier && (groups.len() == 1 || is_grouped)).then_some(())?;
        let number =
            format!("{whole}.{fraction}e{exponent}").parse::<f64>().ok().filter(|number| number.is_finite())?;
        Some(if negative.is_some() { -number } else { number })
    }
}

/// That of the first value which is a number in only one way.
pub fn evident_mark<'a>(texts: impl Iterator<Item = &'a str>) -> Option<Mark> {
    texts.filter(|text| text.contains([',', '.'])).find_map(|text| {
        match (Mark::Point.number(text), Mark::Comma.number(text)) {
            (Some(_), None) => Some(Mark::Point),
            (None, Some(_)) => Some(Mark::Comma),
            _ => None,
        }
    })
}

/// As a number, 2024.10 would be shown as 2024.1.
pub fn are_months<'a>(mut texts: impl Iterator<Item = &'a str>) -> bool {
    static MONTH: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(19|20)[0-9]{2}\.(0?[1-9]|1[0-2])$").expect("it is valid"));
    texts.all(|text| MONTH.is_match(text))
}

/// By the heading, by a value such as 1.2.3, or by 1.10 beside 1.1 or 1.9.
pub fn are_versions(heading: &str, texts: &[&str]) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let dotted: HashSet<&str> =
        texts.iter().copied().filter(|it| it.contains('.') && it.split('.').all(is_digits)).collect();
    let heading = heading.trim().to_lowercase();
    let is_named = VERSION_HEADINGS.contains(&heading.rsplit([' ', '_', '-']).next().unwrap_or_default())
        || heading.ends_with("版本");
    let has_third_part = |text: &&str| text.matches('.').count() > 1 && Mark::Comma.number(text).is_none();
    // Amounts such as 3.00 and 2.05 show that the digits are a fraction.
    let is_padded = |text: &&str| text.split_once('.').is_some_and(|(_, part)| part.len() > 1 && part.starts_with('0'));
    let has_rival = |text: &&str| {
        text.strip_suffix(".10")
            .is_some_and(|major| [1, 9].iter().any(|minor| dotted.contains(&*format!("{major}.{minor}"))))
    };
    (is_named && !dotted.is_empty())
        || (dotted.iter().any(has_third_part) && !dotted.iter().all(has_third_part))
        || (dotted.iter().any(has_rival) && !dotted.iter().any(is_padded))
}

/// Whether a row's or a column's label says that it sums the others.
pub fn is_total(label: &str) -> bool {
    TOTALS.contains(&&*label.to_lowercase().replace([' ', '　', ':', '：'], ""))
}

/// `numbers` is how many more cells are numbers already.
pub fn of_column(texts: &[&str], numbers: usize, usual: Mark) -> Reading {
    let is_given = |text: &&str| !MISSING.iter().any(|missing| text.eq_ignore_ascii_case(missing));
    let given = || texts.iter().copied().filter(is_given);
    if numbers == 0 && are_months(given()) {
        return Reading { mark: None, doubt: None };
    }
    let evident = evident_mark(given());
    let mark = evident.unwrap_or(usual);
    let strays: Vec<&str> = given().filter(|text| mark.number(text).is_none()).collect();
    let total = given().count() + numbers;
    if let Some(stray) = strays.first() {
        let doubt = format!("is text, since {:?} is not a number", crate::shortened(stray.to_string(), 40));
        return Reading { mark: None, doubt: (2 * strays.len() < total).then_some(doubt) };
    }
    let is_doubtful = |text: &&str| text.contains(',') || mark == Mark::Comma;
    let twofold = given().filter(|_| evident.is_none()).filter(is_doubtful).find_map(|text| {
        let (taken, other) = (mark.number(text)?, mark.other().number(text)?);
        (taken != other).then(|| format!("{text:?} was read as {taken}, though it could mean {other}"))
    });
    Reading { mark: (total > 0).then_some(mark), doubt: twofold }
}

/// Patterns for `strptime`.
const DATE_FORMS: [&str; 8] =
    ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"];

pub fn date_as(form: &str, text: &str) -> Option<String> {
    jiff::civil::Date::strptime(form, text).ok().filter(|day| day.year() >= 1000).map(|day| day.to_string())
}

/// The forms, with the day or the month first, that all of a column's cells fit.
pub fn date_forms(texts: &[&str]) -> Vec<&'static str> {
    let given = || texts.iter().filter(|text| !text.is_empty());
    let fits = |form: &&str| given().next().is_some() && given().all(|text| date_as(form, text).is_some());
    DATE_FORMS.into_iter().filter(fits).collect()
}

/// `2024/1/5 9:30` and `2024年1月5日` in the form that sorts. One that starts with its day or month is left alone.
pub fn iso_date(text: &str) -> Option<String> {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^([12][0-9]{3})[-/.年]([0-9]{1,2})[-/.月]([0-9]{1,2})日?(?: ([0-9]{1,2})(:[0-9:.]+))?$")
            .expect("it is valid")
    });
    let found = text.starts_with(['1', '2']).then(|| DATE.captures(text))??;
    let day = jiff::civil::Date::new(found[1].parse().ok()?, found[2].parse().ok()?, found[3].parse().ok()?).ok()?;
    let clock = found.get(4).map(|hour| format!(" {:0>2}{}", hour.as_str(), &found[5])).unwrap_or_default();
    Some(format!("{day}{clock}"))
}
