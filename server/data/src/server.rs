//! PostgreSQL and MySQL. Each query has a connection of its own, and a read-only transaction that is never committed.

use std::net::IpAddr;
use std::time::Duration;

use emendo_locale::tr;
use futures::TryStreamExt;
use sqlx::mysql::{MySqlConnectOptions, MySqlRow};
use sqlx::postgres::{PgConnectOptions, PgRow};
use sqlx::{
    AssertSqlSafe, Column, ConnectOptions, Executor, MySqlConnection, PgConnection, Row, SqlSafeStr, Statement,
    TypeInfo,
};
use tokio::runtime::{Builder, Runtime};
use url::Url;

use crate::query::timed_out;
use crate::{Cell, Dialect, Result, Sink, Source, said};

const CONNECTING: Duration = Duration::from_secs(10);
/// A read-only transaction still allows `SET GLOBAL`, `COPY … TO PROGRAM` and blocks that end the transaction.
const QUERIES: [&str; 8] = ["select", "with", "values", "table", "show", "explain", "describe", "desc"];
const POSTGRES_NUMBERS: [&str; 6] = ["INT2", "INT4", "INT8", "FLOAT4", "FLOAT8", "NUMERIC"];
const MYSQL_NUMBERS: [&str; 6] = ["INT", "FLOAT", "DOUBLE", "DECIMAL", "BOOLEAN", "YEAR"];
/// A superuser's functions can write files and end sessions. From version 14 there is a role that only reads.
/// With row security off, a policy that binds that role causes an error, and does not silently hide rows.
const GIVE_UP_SUPERUSER: &str = "SELECT set_config('row_security', 'off', true), set_config('role', rolname::text, true) \
    FROM pg_roles WHERE rolname = 'pg_read_all_data' AND current_setting('is_superuser') = 'on'";

/// Where a URL leads, for the user to approve.
pub struct Address {
    /// With no password.
    pub name: String,
    pub is_this_machine: bool,
}

enum Options {
    Postgres(Box<PgConnectOptions>),
    MySql(Box<MySqlConnectOptions>),
}

enum Link {
    Postgres(PgConnection),
    MySql(MySqlConnection),
}

pub struct Server {
    link: Link,
    runtime: Runtime,
    seconds: u64,
}

impl Options {
    /// No error repeats the URL, which may hold a password.
    fn parse(url: &str) -> Result<Options> {
        let wrong = || {
            tr!(
                "The address is not postgres://USER:PASSWORD@HOST:PORT/NAME or mysql://…. Write @, / and # in a password as %40, %2F and %23.",
                "地址的格式不是 postgres://用户:密码@主机:端口/库名 或 mysql://…。密码中的 @、/ 和 # 请写成 %40、%2F 和 %23。"
            )
        };
        let url = Url::parse(url.trim().trim_start_matches("jdbc:")).map_err(|_| wrong())?;
        // SQLAlchemy adds its driver: `postgresql+psycopg`.
        match url.scheme().split('+').next() {
            Some("postgres" | "postgresql") => PgConnectOptions::from_url(&url).map(Box::new).map(Self::Postgres),
            Some("mysql" | "mariadb") => MySqlConnectOptions::from_url(&url).map(Box::new).map(Self::MySql),
            _ => return Err(wrong()),
        }
        .map_err(|_| wrong())
    }
}

impl Address {
    /// From the driver's own reading of it, since its parameters can override its host.
    pub fn of(url: &str) -> Result<Address> {
        let options = Options::parse(url)?;
        let (scheme, user, host, port, socket, database) = match &options {
            Options::Postgres(it) => {
                ("postgres", it.get_username(), it.get_host(), it.get_port(), it.get_socket(), it.get_database())
            }
            Options::MySql(it) => {
                ("mysql", it.get_username(), it.get_host(), it.get_port(), it.get_socket(), it.get_database())
            }
        };
        let parameters = Url::parse(url.trim().trim_start_matches("jdbc:")).map_err(said)?;
        let given = parameters.query_pairs().filter(|(name, _)| name == "hostaddr").last().map(|(_, host)| host);
        let inherited = std::env::var("PGHOSTADDR").ok().filter(|_| scheme == "postgres").map(Into::into);
        let host = socket.map(|path| path.to_string_lossy()).or(given).or(inherited).unwrap_or(host.into());
        let is_loopback = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
        Ok(Address {
            name: format!("{scheme}://{user}@{host}:{port}/{}", database.unwrap_or_default()),
            is_this_machine: is_loopback || host == "localhost" || host.starts_with('/'),
        })
    }
}

impl Server {
    pub fn connect(url: &str, seconds: u64) -> Result<Server> {
        let (options, name) = (Options::parse(url)?, Address::of(url)?.name);
        let runtime = Builder::new_current_thread().enable_all().build().map_err(said)?;
        let linked = runtime.block_on(async { tokio::time::timeout(CONNECTING, link(options, seconds)).await });
        let link = linked.map_err(said).and_then(|linked| linked.map_err(|error| fault(error, seconds)));
        let link = link.map_err(|why| tr!("Cannot connect to {name}: {why}", "无法连接到 {name}：{why}"))?;
        Ok(Server { link, runtime, seconds })
    }
}

async fn link(options: Options, seconds: u64) -> sqlx::Result<Link> {
    match options {
        Options::Postgres(options) => {
            let mut link = options.application_name("emendo").connect().await?;
            let begin = format!("BEGIN READ ONLY; SET LOCAL statement_timeout = '{seconds}s'; {GIVE_UP_SUPERUSER}");
            link.execute(AssertSqlSafe(begin)).await?;
            Ok(Link::Postgres(link))
        }
        Options::MySql(options) => {
            // The server's own settings hold, as they do for the user's programs.
            let options = options.pipes_as_concat(false).no_engine_substitution(false).timezone(None::<String>);
            let mut link = options.connect().await?;
            let version: String = link.fetch_one("SELECT VERSION()").await?.try_get_unchecked(0)?;
            let timeout = match version.contains("MariaDB") {
                true => format!("max_statement_time = {seconds}"),
                false => format!("max_execution_time = {seconds}000"),
            };
            let begin = format!(
                "SET SESSION {timeout}, group_concat_max_len = 1000000; \
                 SET SESSION TRANSACTION READ ONLY; START TRANSACTION READ ONLY"
            );
            link.execute(AssertSqlSafe(begin)).await?;
            Ok(Link::MySql(link))
        }
    }
}

impl Source for Server {
    fn dialect(&self) -> Dialect {
        if matches!(self.link, Link::Postgres(_)) { Dialect::Postgres } else { Dialect::MySql }
    }

    fn rows(&mut self, sql: &str, sink: Sink) -> Result<()> {
        let sql = without_comments(sql);
        let mut words = sql.split(|c: char| !c.is_alphabetic());
        let verb = words.find(|word| !word.is_empty()).unwrap_or_default().to_lowercase();
        let starts_plainly = sql.trim_start_matches(['(', ' ', '\n', '\r', '\t']).starts_with(char::is_alphabetic);
        if !starts_plainly || !QUERIES.contains(&&*verb) {
            return Err(only_reads());
        }
        // MySQL tells the columns of these only when they run.
        let is_report = ["show", "explain", "describe", "desc"].contains(&&*verb);
        let read = match &mut self.link {
            Link::Postgres(link) => self.runtime.block_on(read(link, sql, is_report, postgres_cell, sink)),
            Link::MySql(link) => self.runtime.block_on(read(link, sql, is_report, mysql_cell, sink)),
        };
        read.map_err(|error| fault(error, self.seconds))?.then_some(()).ok_or_else(only_reads)
    }
}

fn only_reads() -> String {
    tr!(
        "The connection is read-only: give one SELECT, WITH, SHOW or EXPLAIN statement that returns rows.",
        "连接为只读：请给出一条返回结果行的 SELECT、WITH、SHOW 或 EXPLAIN 语句。"
    )
}

/// Those at its start, which are then not sent: MySQL runs the text of some.
fn without_comments(mut sql: &str) -> &str {
    loop {
        sql = sql.trim_start();
        let Some((_, end)) = [("--", "\n"), ("#", "\n"), ("/*", "*/")].into_iter().find(|it| sql.starts_with(it.0))
        else {
            return sql;
        };
        sql = sql.split_once(end).map_or("", |(_, rest)| rest);
    }
}

/// False if it was not run, because its rows would go elsewhere, as with `INTO OUTFILE`.
async fn read<C, D: sqlx::Database>(
    link: &mut C,
    sql: &str,
    is_report: bool,
    cell: fn(&D::Row, usize) -> sqlx::Result<Cell>,
    sink: Sink<'_>,
) -> sqlx::Result<bool>
where
    for<'c> &'c mut C: Executor<'c, Database = D>,
{
    // The server prepares only a single statement. It is then run as text, in which every type can be shown.
    if link.prepare(AssertSqlSafe(sql).into_sql_str()).await?.columns().is_empty() && !is_report {
        return Ok(false);
    }
    let (mut rows, mut names) = (link.fetch(sqlx::raw_sql(AssertSqlSafe(sql))), None);
    while let Some(row) = rows.try_next().await? {
        let names: &Vec<String> =
            names.get_or_insert_with(|| row.columns().iter().map(|it| it.name().into()).collect());
        if !sink(names, (0..row.len()).map(|index| cell(&row, index)).collect::<sqlx::Result<_>>()?) {
            break;
        }
    }
    Ok(true)
}

fn postgres_cell(row: &PgRow, index: usize) -> sqlx::Result<Cell> {
    let Some(text) = row.try_get_unchecked::<Option<String>, _>(index)? else { return Ok(Cell::Null) };
    Ok(match row.column(index).type_info().name() {
        "BYTEA" => Cell::Binary(text.len().saturating_sub(2) / 2),
        "BOOL" => Cell::Text((text == "t").to_string()),
        name if POSTGRES_NUMBERS.contains(&name) => Cell::Number(text),
        _ => Cell::Text(text),
    })
}

fn mysql_cell(row: &MySqlRow, index: usize) -> sqlx::Result<Cell> {
    let Some(bytes) = row.try_get_unchecked::<Option<&[u8]>, _>(index)? else { return Ok(Cell::Null) };
    let name = row.column(index).type_info().name();
    Ok(match Cell::of_bytes(bytes) {
        _ if name == "BIT" => {
            Cell::Number(bytes.iter().fold(0u64, |sum, &byte| sum << 8 | u64::from(byte)).to_string())
        }
        Cell::Text(text) if MYSQL_NUMBERS.iter().any(|number| name.contains(number)) => Cell::Number(text),
        cell => cell,
    })
}

fn fault(error: sqlx::Error, seconds: u64) -> String {
    let sqlx::Error::Database(error) = error else { return said(error) };
    let number = error.try_downcast_ref::<sqlx::mysql::MySqlDatabaseError>().map(|error| error.number());
    // PostgreSQL's code for a timeout, MariaDB's and MySQL's.
    if error.code().as_deref() == Some("57014") || matches!(number, Some(1969 | 3024)) {
        return timed_out(seconds);
    }
    let hint = error.try_downcast_ref::<sqlx::postgres::PgDatabaseError>().and_then(|error| error.hint());
    [error.message()].into_iter().chain(hint).collect::<Vec<_>>().join("\n")
}
