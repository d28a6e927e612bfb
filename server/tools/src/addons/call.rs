//! Calls a server's tool or a plugin's.

use emendo_locale::tr;
use emendo_mcp::{Answer, Server};
use emendo_permissions::Clearance;
use emendo_plugins::Printed;
use emendo_process::Confinement;
use serde_json::{Map, Value};

use super::{Provider, RESOURCES};
use crate::{Context, Fault, Output, ToolError, clip, fail_as};

impl Context {
    pub(crate) async fn call_addon(&self, name: &str, arguments: Value) -> Result<Output, ToolError> {
        let unknown = || fail_as(Fault::Arguments, no_such_tool(name));
        let Some((provider, own)) = self.addons.provider(name) else { return unknown() };
        let arguments = match arguments {
            Value::Object(arguments) => arguments,
            Value::Null => Map::new(),
            _ => return fail_as(Fault::Arguments, "The arguments must be an object."),
        };
        let (is_read_only, given) = (self.addons.is_read_only(name), Value::Object(arguments.clone()));
        let detail = |place: &str| format!("{place}\n\n{given:#}");
        match provider {
            Provider::Server(server) => {
                self.permissions.addon_tool(name, detail(server.shown()), is_read_only).await?;
                let writes = !is_read_only && own != RESOURCES && server.is_on_this_machine();
                self.outside(name, writes, ask(server, own, arguments)).await
            }
            Provider::Plugin(plugin) => {
                let Some(tool) = plugin.manifest.tools.get(own) else { return unknown() };
                let mut required =
                    tool.parameters["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
                if let Some(missing) = required.find(|name| !arguments.contains_key(*name)) {
                    return fail_as(
                        Fault::Arguments,
                        format!("{missing} is missing. {name} takes: {}", tool.parameters),
                    );
                }
                self.permissions.addon_tool(name, detail(&tool.run.shown()), is_read_only).await?;
                let root = self.workspace.root();
                let run = async { plugin.call(tool, &given, &self.config, &root).await.map(printed) };
                self.outside(name, !is_read_only, run).await
            }
        }
    }

    /// Waits for another program's work. If that `writes`, what it changes becomes hunks.
    pub(super) async fn outside(
        &self,
        name: &str,
        writes: bool,
        work: impl Future<Output = Result<Output, String>>,
    ) -> Result<Output, ToolError> {
        let work = self.author.cancel.run_until_cancelled(work);
        let (ended, changes) = if writes {
            self.wait_for_review().await?;
            self.covered(name, &Clearance { confinement: Confinement::None, writes, warned: false }, work).await?
        } else {
            (work.await, Output::default())
        };
        let Some(ended) = ended else {
            let text = format!("Cancelled by the user.\n{}", changes.text);
            return Err(ToolError::Interrupted(Output { text, ..changes }.into()));
        };
        let mut output = ended.unwrap_or_else(|why| Output { fault: Some(Fault::Other), ..why.into() });
        if output.text.len() > self.room {
            let whole = self.session_file("txt")?;
            std::fs::write(&whole, &output.text)?;
            let (start, bytes) = (clip(&output.text, self.room), output.text.len());
            output.text = format!("{start}\n(Cut. All {bytes} bytes are in {})", whole.display());
        } else if output.text.trim().is_empty() {
            output.text = "(no output)".into();
        }
        output.text = format!("{}\n{}", output.text.trim_end(), changes.text).trim_end().into();
        match (output.fault, changes.diff) {
            (Some(fault), None) => fail_as(fault, output.text),
            (fault, diff) => Ok(Output { diff, remark: fault.map(|_| tr!("failed", "失败")), ..output }),
        }
    }
}

fn no_such_tool(name: &str) -> String {
    format!("There is no tool {name:?}. find_tools gives the names.")
}

async fn ask(server: &Server, tool: &str, arguments: Map<String, Value>) -> Result<Output, String> {
    let Answer { text, images, is_error } = match arguments.get("uri").and_then(Value::as_str) {
        Some(uri) if tool == RESOURCES && !uri.is_empty() => server.read(uri).await?,
        _ if tool == RESOURCES => {
            let line = |found: emendo_mcp::Resource| format!("{} {}: {}\n", found.uri, found.name, found.description);
            Answer { text: server.resources().await?.into_iter().map(line).collect(), ..Answer::default() }
        }
        _ if !server.has_tool(tool).await? => return Err(no_such_tool(tool)),
        _ => server.call(tool, arguments).await?,
    };
    Ok(Output { images, fault: is_error.then_some(Fault::Other), ..text.into() })
}

pub(super) fn printed(Printed { text, card }: Printed) -> Output {
    Output { cards: Vec::from_iter(card), ..text.into() }
}
