//! `sql` and `statistics`.

use emendo_data::{Address, Database, MAX_ROWS, MAX_SECONDS, Query, Task};
use emendo_locale::{Phrase, tr};
use serde::Deserialize;
use serde_json::Value;

use crate::given;
use crate::{Context, Fault, Group, Info, Output, Reach, Tool, ToolError, fail, fail_as, parse};

const USUAL_ROWS: usize = 100;
const USUAL_SECONDS: u64 = 30;
const DATABASE: (&str, &str, &str) = (
    "database",
    "string",
    "a SQLite, CSV or Excel file, a postgres:// or mysql:// URL, or a name; \"\" lists the user's names",
);

pub struct Sql;
pub struct Statistics;

#[derive(Deserialize)]
struct Arguments {
    #[serde(default, alias = "path")]
    database: String,
    #[serde(alias = "sql")]
    query: Option<String>,
    table: Option<String>,
    limit: Option<usize>,
    timeout: Option<u64>,
}

#[async_trait::async_trait]
impl Tool for Sql {
    fn info(&self) -> &'static Info {
        &Info {
            name: "sql",
            description: "Query a database read-only: SQLite, PostgreSQL, MySQL or MariaDB, or a CSV file (as the table `data`) or Excel workbook. With no query, shows the schema of its tables.",
            parameters: &[
                DATABASE,
                ("query?", "string", "one statement"),
                ("table?", "string", "to show the schema of"),
                ("limit?", "integer", "rows"),
                ("timeout?", "integer", "seconds"),
            ],
            group: Group::Read,
            verb: Phrase("Querying", "查询"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let arguments: Arguments = parse(arguments)?;
        let rows = arguments.limit.filter(|&rows| rows > 0).unwrap_or(USUAL_ROWS).min(MAX_ROWS);
        ask(arguments, context, |table, sql| sql.map_or(Task::Inspect { table }, |sql| Task::Select { sql, rows }))
            .await
    }
}

#[async_trait::async_trait]
impl Tool for Statistics {
    fn info(&self) -> &'static Info {
        &Info {
            name: "statistics",
            description: "Summary statistics of each column of a CSV file, Excel sheet, database table or query: count, missing, distinct, sum, mean, quartiles, commonest values.",
            parameters: &[
                DATABASE,
                ("table?", "string", "or sheet"),
                ("query?", "string", ""),
                ("timeout?", "integer", "seconds"),
            ],
            group: Group::Read,
            verb: Phrase("Summarising", "统计"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        ask(parse(arguments)?, context, |table, sql| Task::Summarise { table, sql }).await
    }
}

async fn ask(
    Arguments { database, query, table, timeout, .. }: Arguments,
    context: &Context,
    task: impl FnOnce(Option<String>, Option<String>) -> Task,
) -> Result<Output, ToolError> {
    let (name, query) = (database.trim(), given(query));
    if name.is_empty() {
        return Ok(names(context).into());
    }
    let database = open(name, query.as_deref(), context).await?;
    let seconds = timeout.filter(|&seconds| seconds > 0).unwrap_or(USUAL_SECONDS).min(MAX_SECONDS);
    let query = Query { database, task: task(given(table), query), seconds, room: context.room };
    Ok(context.unless_cancelled(query.answer()).await?.or_else(fail)?.into())
}

fn names(context: &Context) -> String {
    match context.config.databases.keys().map(String::as_str).collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => "No database is named under [databases] in the user's config.toml.".into(),
        names => format!("The user's named databases: {names}."),
    }
}

async fn open(name: &str, query: Option<&str>, context: &Context) -> Result<Database, ToolError> {
    let named = context.config.databases.get(name);
    let place = match named.map(|value| (value, value.strip_prefix('$'))) {
        Some((_, Some(variable))) => context.config.environment.get(variable).map_or_else(
            || {
                fail(tr!(
                    "{variable}, which holds the address of {name}, is not set.",
                    "未设置存放 {name} 地址的 {variable}。"
                ))
            },
            Ok,
        )?,
        Some((value, None)) => value,
        None => name,
    };
    // As SQLAlchemy has it: three slashes, and then a path.
    let file = place.strip_prefix("sqlite:///").or_else(|| place.strip_prefix("sqlite://"));
    if file.is_none() && place.contains("://") {
        let Address { name, is_this_machine } = Address::of(place).or_else(|why| fail_as(Fault::Arguments, why))?;
        context.permissions.database(&name, is_this_machine, named.is_some(), query.unwrap_or_default().into()).await?;
        return Ok(Database::Server(place.into()));
    }
    match context.readable(file.unwrap_or(place)).await? {
        path if path.is_file() => Ok(Database::File(path)),
        path => fail_as(Fault::Missing, format!("{} is not a file. {}", context.workspace.name(&path), names(context))),
    }
}
