//! Compares the cases with what the binary says that it has.

use super::cases::Table;
use super::report::{heading, row};
use crate::http::Server;
use crate::support::*;

const LEFT_OUT: [(&str, &str); 5] = [
    ("write_document", "Its time is that of pandoc, typst or Chromium"),
    ("/dictate", "Its time is that of a microphone and a speech model"),
    ("/browser", "A skill like `/profile`, which needs a browser's MCP server"),
    ("emendo demo", "Its time is that of a real model"),
    ("emendo setup", "It downloads a model, or writes to Neovim's folders"),
];

/// Whatever has neither a case nor a reason.
pub fn gaps(tables: &[Table]) -> Vec<String> {
    let project = Project::new(&[]);
    let server = Server::start(&project, &[]);
    let names = |items: &Value, key: &str| list(items).iter().map(|item| string(&item[key])).collect::<Vec<_>>();
    let mut all = names(&server.post("tools", json!({}))["tools"], "name");
    all.extend(names(&server.post("complete", json!({"text": "/"}))["items"], "label"));
    let reference = server.send("GET /openapi.json", "", "").json(200);
    let requests = reference["paths"].as_object().unwrap().iter().filter(|(_, methods)| methods["post"].is_object());
    all.extend(requests.map(|(path, _)| path.replace("/v1/", "emendo/")));
    let help = project.emendo(&["--help"]).stdout;
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    all.extend(commands.filter_map(|line| Some(format!("emendo {}", line.split_whitespace().next()?))));

    let cases = tables.iter().flat_map(|table| &table.cases).map(|case| case.name);
    let known: Vec<&str> = cases.chain(LEFT_OUT.map(|(name, _)| name)).collect();
    let begins = |case: &str, name: &str| {
        case.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with([':', ' ']))
    };
    all.retain(|name| !known.iter().any(|case| begins(case, name)));
    all.iter().map(|name| format!("Nothing times {name}. Add a case, or a reason in coverage.rs.")).collect()
}

pub fn left_out() -> String {
    let rows = LEFT_OUT.map(|(name, reason)| row([format!("`{name}`"), reason.into()]));
    heading("Left out", "Every other request, tool and command is timed.", &["What", "Why"]) + &rows.concat()
}
