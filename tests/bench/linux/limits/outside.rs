//! The limits on other programs: clients, commands, plugins and web sites.

use std::net::TcpStream;

use super::rig::{Outcome, Rig, filled};
use super::{ENORMOUS, Limit, MIB, limit};
use crate::http::Server;
use crate::linux::site;
use crate::support::*;

pub fn all() -> Vec<Limit> {
    [clients(), programs(), web()].into_iter().flatten().collect()
}

/// A request whose body is to have this length, sent while so many other connections are open.
fn posted(rig: &Rig, length: usize, others: usize) -> Outcome {
    rig.timed(|| {
        let server = Server::of(&mut rig.capped(&["serve", "--port", "0"]));
        let _others = Vec::from_iter((0..others).map(|_| TcpStream::connect(&server.address).unwrap()));
        let headers = format!("{}Content-Length: {length}\r\n", server.credentials());
        // The server refuses by the length, and hangs up on the rest.
        let body = if length > 32 * MIB { String::new() } else { filled("{}", " ", length) };
        let reply = server.raw("POST /v1/sessions", &headers, &body);
        match reply.status {
            200 => Ok(String::new()),
            status => Err(format!("{status}: {}", reply.json(status)["message"])),
        }
    })
}

fn clients() -> Vec<Limit> {
    vec![
        limit("http.md: bytes of a body", 32 * MIB, "413", |rig, size| posted(rig, size, 0)).and(ENORMOUS),
        limit("http.md: connections", 256, "429", |rig, count| posted(rig, 2, count - 1)),
        limit("http.md: bytes of a line to the host", 32 * MIB, "32 MiB", |rig, size| {
            rig.host(&filled(r#"{"id": 1, "method": "emendo/sessions"}"#, " ", size))
        }),
    ]
}

fn programs() -> Vec<Limit> {
    vec![
        limit("commands.md: bytes of output", 30_000, "left out", |rig, size| {
            rig.call("shell", json!({"command": format!("yes 'A line of output' | head -c {size}")}))
        })
        .and(256 * MIB),
        limit("commands.md: background processes", 8, "8 processes", |rig, count| {
            let start = |number| json!({"action": "start", "command": format!("sleep 10{number}"), "wait": 0});
            rig.turn(&["--yes"], (0..count).map(|number| call("process", start(number))))
        }),
        limit("commands.md: bytes of a line of input", 4_000, "4000", |rig, size| {
            let mut start = Some(json!({"action": "start", "command": "cat > /dev/null", "wait": 0}));
            rig.project.model.improvise(move |request| {
                let last = string(&list(&request["messages"]).last().unwrap()["content"]);
                let id = last.strip_prefix("(process ").and_then(|rest| rest.split(' ').next());
                let input = |id| json!({"action": "write", "id": id, "input": "a".repeat(size) + "\n", "wait": 0});
                let next = start.take().or(id.filter(|_| list(&request["messages"]).len() < 5).map(input));
                json!([next.map_or(say("Done."), |arguments| call("process", arguments))])
            });
            let shown = rig.emendo(&["run", "--yes", "go"])?;
            assert_has(&shown, "write");
            Ok(shown)
        }),
        limit("agents.md: tasks under way", 50, "50 tasks", |rig, count| {
            // None ends before all have been asked for.
            (0..8)
                .for_each(|_| rig.project.reply([when("Look"), with(say(".."), json!({"step": 1, "delayMs": 2000}))]));
            rig.turn(&["--yes"], (0..count).map(|_| call("task", json!({"prompt": "Look", "background": true}))))
        }),
        limit("plugins.md: bytes that a script prints", 8 * MIB, "8 MiB", |rig, size| {
            let manifest = format!("[tools.say]\ndescription = 'Says'\nrun = ['sh', '-c', 'yes | head -c {size}']");
            rig.file(rig.project.home.join("plugins/kit/plugin.toml"), &manifest, "\n", 200);
            rig.call("plugin__kit__say", json!({}))
        })
        .and(ENORMOUS),
    ]
}

fn through_site(rig: &Rig, respond: impl Fn(&str) -> String + Send + 'static) -> String {
    let site = site::serve(respond);
    rig.project.configure(&site::settings(site));
    format!("http://{site}/")
}

fn fetched(rig: &Rig, kind: &'static str, body: String) -> Outcome {
    rig.call("fetch", json!({"url": through_site(rig, move |_| site::found(kind, &body))}))
}

fn web() -> Vec<Limit> {
    vec![
        limit("web.md: bytes of a reply", 5 * MIB, "5 MB", |rig, size| {
            fetched(rig, "text/plain", filled("", "A line.\n", size))
        })
        .and(64 * MIB),
        limit("web.md: elements", 300_000, "too complex", |rig, count| fetched(rig, "text/html", "<p>a".repeat(count)))
            .roughly(),
        limit("web.md: nesting of HTML", 96, "no heading", |rig, depth| {
            let said = fetched(rig, "text/html", "<div>".repeat(depth) + "<h1>Deep</h1>")?;
            assert_has(&said, "Deep");
            Ok(if said.contains("# Deep") { said } else { "The text is there, as no heading".into() })
        })
        .roughly()
        .and(200_000),
        limit("web.md: redirects", 10, "redirect", |rig, count| {
            let respond = |path: &str| match path[1..].parse::<usize>().unwrap() {
                0 => site::found("text/plain", "Here"),
                left => format!("HTTP/1.0 302 Found\r\nlocation: /{}\r\n\r\n", left - 1),
            };
            rig.call("fetch", json!({"url": format!("{}{count}", through_site(rig, respond))}))
        }),
        limit("web.md: bytes of an address", 8_192, "8192", |rig, size| {
            rig.call(
                "fetch",
                json!({"url": filled(&through_site(rig, |_| site::found("text/plain", "Here")), "a", size)}),
            )
        }),
        limit("web.md: characters of a query", 400, "400", |rig, count| {
            rig.project.configure(&site::settings(site::start(1)));
            rig.call("web_search", json!({"query": "词".repeat(count)}))
        }),
    ]
}
