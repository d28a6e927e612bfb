use std::fs;
use std::path::Path;

use emendo_process::Work;
use tempfile::tempdir;

use crate::notation::Mark;
use crate::{Address, Calculation, Database, Query, Result, Task, dates};

fn ask(path: &Path, task: Task) -> Result<String> {
    Query { database: Database::File(path.into()), task, seconds: 1, room: 10_000 }.perform(Path::new(""))
}

fn select(sql: &str) -> Task {
    Task::Select { sql: sql.into(), rows: 3 }
}

fn summary(csv: impl AsRef<[u8]>) -> String {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("a.CSV"), csv).unwrap();
    ask(&folder.path().join("a.CSV"), Task::Summarise { table: None, sql: None }).unwrap()
}

#[test]
fn sqlite_cannot_be_made_to_write_any_file() {
    let folder = tempdir().unwrap();
    let (path, other) = (folder.path().join("a #1.db"), folder.path().join("b.db").display().to_string());
    let made = "PRAGMA journal_mode = WAL; CREATE TABLE t (a); INSERT INTO t VALUES (1), (NULL), ('a|b'), (x'00')";
    rusqlite::Connection::open(&path).unwrap().execute_batch(made).unwrap();
    let before = fs::read(&path).unwrap();
    let (attach, vacuum) = (format!("ATTACH '{other}' AS b"), format!("VACUUM INTO '{other}'"));
    for sql in [
        "DELETE FROM t",
        "DROP TABLE t",
        "PRAGMA query_only = 0; DELETE FROM t",
        "PRAGMA user_version = 2",
        &attach,
        &vacuum,
    ] {
        assert!(ask(&path, select(sql)).is_err(), "{sql}");
    }
    let rows = ask(&path, select("SELECT * FROM t;")).unwrap();
    assert!(rows.starts_with("| a |\n|---|\n| 1 |\n| NULL |\n| a\\|b |\n(the first 3 rows"), "{rows}");
    assert_eq!(ask(&path, Task::Inspect { table: Some("T".into()) }).unwrap(), "CREATE TABLE t (a)");
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n";
    assert!(ask(&path, select(endless)).unwrap_err().contains("timeout"));
    assert!(fs::read(&path).unwrap() == before && folder.path().read_dir().unwrap().count() == 1);
}

#[test]
fn a_table_is_summarised_alike_however_it_was_saved() {
    let clean = "名称,price,day\n苹果,1234.5,2024-01-05\n梨,,2024-11-30\n苹果,-2,2024-02-01\n桃,10,2024-02-01\n";
    let expected = summary(clean);
    assert!(
        expected.contains("| price | 3 | 1 | 3 | 1242.5 | 414.1666667 | 710.4548426 | -2 | 4 | 10 | 622.25 | 1234.5 |"),
        "{expected}"
    );
    assert!(expected.contains("| day | 4 | 0 | 3 | 2024-01-05 | 2024-11-30 | 2024-02-01 (2),"), "{expected}");
    for saved in [
        format!("\u{feff}Sales,,\r\n\r\n{}", clean.replace('\n', "\r\n")),
        clean.replace(',', ";").replace("1234.5", "1.234,50"),
        format!("sep=|\n{}", clean.replace(',', "|")),
        clean.replace(',', "\t").replace("1234.5", "¥1,234.50").replace("\t\t", "\tN/A\t").replace("\t-2", "\t(2)"),
        clean.replace("2024-01-05", "5/1/2024").replace("2024-11-30", "30/11/2024").replace("2024-02-01", "01/02/2024"),
        clean.replace("2024-01-05", "2024/1/5").replace("2024-11-30", "2024年11月30日"),
    ] {
        assert_eq!(summary(&saved), expected, "{saved}");
    }
}

#[test]
fn what_could_be_misread_is_said() {
    assert!(summary("a\n01/02/2024\n").contains("the day or the month first"));
    assert!(summary("a,b\nx,1\n合计,1\n").contains("a row at the end of data is \"合计\""));
    assert!(summary("a,b\n\"1,234\",x\n").contains("\"1,234\" was read as 1234, though it could mean 1.234"));
    assert!(summary("a\n1\n2\n3\nabout 4\n").contains("a: is text, since \"about 4\" is not a number"));
    assert!(
        summary("zip,id\n01234,110101199003071234\n")
            .contains("01234 (1) |\n| id | 1 | 0 | 1 |  |  | 110101199003071234")
    );
}

#[test]
fn a_number_survives_each_notation() {
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..2000 {
        let (millions, thousands, units, cents) =
            (random.u32(1..999), random.u32(..999), random.u32(..999), random.u32(..99));
        let expected = format!("{millions}{thousands:03}{units:03}.{cents:02}").parse().ok();
        for (mark, group, decimal) in
            [(Mark::Point, ",", '.'), (Mark::Comma, ".", ','), (Mark::Comma, "\u{a0}", ','), (Mark::Point, "", '.')]
        {
            assert_eq!(
                mark.number(&format!("{millions}{group}{thousands:03}{group}{units:03}{decimal}{cents:02}")),
                expected
            );
        }
    }
    for text in ["", ".", "e", "1,23", "1.2.3", "inf", "2024-01-05", "1e999"] {
        assert_eq!(Mark::Point.number(text), None, "{text}");
    }
}

#[test]
fn an_address_shows_where_it_really_leads_and_no_password() {
    for (url, name, is_this_machine) in [
        ("postgresql+psycopg://u:secret@127.0.0.1:5/d", "postgres://u@127.0.0.1:5/d", true),
        ("postgres://u:secret@localhost:5/d?host=db.example", "postgres://u@db.example:5/d", false),
        ("postgres://u:secret@localhost:5/d?hostaddr=192.0.2.1", "postgres://u@192.0.2.1:5/d", false),
        ("jdbc:mariadb://u:secret@db.example/d", "mysql://u@db.example:3306/d", false),
    ] {
        let address = Address::of(url).unwrap();
        assert_eq!((&*address.name, address.is_this_machine), (name, is_this_machine));
    }
    assert!(Address::of("oracle://u:secret@h/d").is_err_and(|why| !why.contains("secret")));
}

#[test]
fn the_calculator_is_exact_and_knows_units() {
    let answer = |lines: &str| Calculation(lines.into()).perform(Path::new(""));
    let lines = "0.1 + 0.2\n2^70\nx = 3 GiB\nx / (100 Mbit/s) to s\n212 °F to °C\n3 斤 to kg";
    assert_eq!(answer(lines).unwrap(), "0.3\n1180591620717411303424\n3 GiB\n257.69803776 s\n100 °C\n1.5 kg");
    assert!(answer("1 m + 1 kg").is_err() && answer("1/0").is_err() && answer(" ").is_err());
}

#[test]
fn dates_follow_the_calendar_and_the_zones() {
    let now = "2025-03-07T12:00+08:00[+08:00]".parse().unwrap();
    let cases = [
        ("2024-01-31 + 1 month", "2024-02-29, Thursday"),
        ("today + 2 weeks - 1 day", "2025-03-20, Thursday"),
        ("today + 1 business day", "2025-03-10, Monday"),
        ("2025/3/7 + 90 minutes", "2025-03-07 01:30:00, Friday"),
        ("2025-12-25 - today", "293 days (9 months 18 days)"),
        ("(2025-03-21 - 2025年3月7日) to weeks", "2 weeks"),
        ("2025-03-21 - today in workdays", "10 workdays"),
        ("2025-03-07 8:00 to unix", "1741305600"),
        ("unix 0", "1970-01-01 00:00:00 +00:00 UTC, Thursday"),
        ("2025-03-08 12:00 America/New_York + 1 day to UTC", "2025-03-09 16:00:00 +00:00 UTC, Sunday"),
    ];
    let answers = cases.map(|(line, _)| dates::evaluate(line, &now).unwrap());
    assert_eq!(answers, cases.map(|(_, expected)| Ok(expected.into())));
    for line in ["2025-02-30", "today + soon", "today + today", "today to Mars/Base", "today + 99999 years"] {
        assert!(dates::evaluate(line, &now).unwrap().is_err(), "{line}");
    }
    assert!(["2025 - 1 - 5", "2000/10/5", "1000-20-30"].iter().all(|line| dates::evaluate(line, &now).is_none()));
}

#[test]
fn a_divisor_keeps_its_unit() {
    let answer = |line: &str| Calculation(line.into()).perform(Path::new(""));
    for (line, expected) in
        [("1亿 / 2万", "5000"), ("10 GB / 2 GB", "5"), ("10 km / 2 h", "5 km / h"), ("1/2 m to cm", "50 cm")]
    {
        assert_eq!(answer(line).unwrap(), expected);
    }
    assert!(answer("2025-03-10 - (1 day + 2 days)").is_err());
}

#[test]
fn a_csv_file_keeps_its_values() {
    let queried = |csv: &str, sql: &str| {
        let folder = tempdir().unwrap();
        fs::write(folder.path().join("a.csv"), csv).unwrap();
        ask(&folder.path().join("a.csv"), select(sql))
    };
    for (csv, sql, expected) in [
        ("tel,n\n13800138000,1\n", "SELECT substr(tel, -4) FROM data", "| 8000 |"),
        ("month,part\n2024.10,12E3\n", "SELECT * FROM data", "| 2024.10 | 12E3 |"),
        (",2023\n北京,1\n上海,2\n广州,3\n", "SELECT sum(\"2023\") FROM data", "| 6 |"),
        (",,,单位：元\n名称,a,b,c\nx,1,2,3\ny,4,5,6\n", "SELECT sum(c) FROM data", "| 9 |"),
        ("v,n\n1.1,1\n1.10,2\n", "SELECT count(DISTINCT v) FROM data", "| 2 |"),
        ("v,n\n2.5,1\n2.50,2\n", "SELECT count(DISTINCT v) FROM data", "| 1 |"),
        ("a,n\nx,1\n合  计,1\n制表人：张三\n", "SELECT sum(n) FROM data", "counts as data"),
    ] {
        let rows = queried(csv, sql).unwrap();
        assert!(rows.contains(expected), "{rows}");
    }
    assert!(queried("item,n\n\"12 inch,5\nnut,7\n", "SELECT 1").unwrap_err().contains("never closed"));
}

#[test]
fn a_sheet_keeps_its_heading_and_its_merged_labels_and_tells_of_formulas_with_no_value() {
    let (folder, mut book) = (tempdir().unwrap(), rust_xlsxwriter::Workbook::new());
    let sheet = book.add_worksheet().set_formula_result_default("");
    sheet.write(0, 1, "sales").unwrap().write_column(1, 1, [1, 2, 4, 8]).unwrap();
    sheet.merge_range(1, 0, 2, 0, "北京", &Default::default()).unwrap();
    sheet.write_column(3, 0, ["上海", "广州", "深圳"]).unwrap().write_formula(5, 1, "B2*2").unwrap();
    book.save(folder.path().join("a.xlsx")).unwrap();
    let sql = "SELECT column_1, sum(sales) FROM Sheet1 GROUP BY 1 ORDER BY 2";
    let rows = ask(&folder.path().join("a.xlsx"), select(sql)).unwrap();
    assert!(rows.contains("| 深圳 | NULL |\n| 北京 | 3 |\n| 上海 | 4 |"), "{rows}");
    assert!(rows.contains("1 formulas in Sheet1 have no saved value"), "{rows}");
}

#[test]
fn fuzzed_cells_are_finite_numbers_or_text() {
    use crate::notation::{Mark, date_forms, iso_date, of_column};
    let samples =
        ["-1,234.50", "(¥1.234,5)", "１２ ３４５", "1.2E+04", "2024年1月5日 9:30", "05/01/2024", "Jan 5, 2024"];
    fuzzer::fuzz(1000, &samples, |cell, _| {
        for mark in [Mark::Point, Mark::Comma] {
            assert!(mark.number(cell).is_none_or(f64::is_finite));
            assert!(of_column(&[cell], 0, mark).mark.is_some() <= cell.contains(char::is_numeric));
        }
        assert!(date_forms(&[cell]).len() <= 2 && iso_date(cell).is_none_or(|date| date.as_bytes()[4] == b'-'));
    });
}
