use serde_json::json;

use super::*;
use crate::Engine;
use crate::cache::LIFETIME;

const KEY: &str = "test-key-123";
const DUCK_PAGE: &str = r#"<div id="links">
  <div class="result result--ad"><a class="result__a" href="https://ad.test/">Buy</a></div>
  <div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fa.test%2F%3Fx%3D1&amp;rut=9">A
    <b>title</b></a></h2><a class="result__snippet">Vec&lt;T&gt;</a></div>
  <div class="result web-result"><a class="result__a" href="javascript:go()">Odd</a></div>
  <div class="result web-result"><a class="result__a" href="https://b.test/">B</a></div></div>"#;

fn brave(server: &Server) -> Engine {
    Engine::Brave { url: server.url("/brave").parse().unwrap(), key: format!("{KEY}\n") }
}

fn searxng(server: &Server, path: &str) -> Engine {
    Engine::Searxng { url: server.url(path).parse().unwrap() }
}

fn duck(server: &Server) -> Engine {
    Engine::DuckDuckGo { url: server.url("/duck").parse().unwrap() }
}

impl Rig {
    async fn search(&self, query: &str, engines: &[Engine]) -> Result<String, String> {
        self.web.search(query, engines, self).await.map_err(|error| error.to_string())
    }
}

#[tokio::test]
async fn brave_is_asked_with_a_key_that_the_gate_does_not_see() {
    let hit = json!({"title": "Vec<T>", "url": "https://a.test/", "description": "It&#x27;s\n&lt;b&gt;"});
    let server = Server::saying(plain(json!({"type": "search", "web": {"results": [hit]}}).to_string())).await;
    let rig = Rig::new();
    let text = rig.search("中 a&b", &[brave(&server)]).await.unwrap();
    assert_eq!(text, "Results from Brave:\n\n1. Vec<T>\nhttps://a.test/\nIt's <b>");
    assert_has(&server.requests()[0], "GET /brave?q=%E4%B8%AD+a%26b&count=8&");
    assert_has(&server.requests()[0], &format!("x-subscription-token: {KEY}\r\n"));
    let hop = &rig.hops.lock()[0];
    assert!(hop.contains("search: true") && !hop.contains(KEY), "{hop}");
}

#[tokio::test]
async fn searxng_is_found_below_any_spelling_of_its_address() {
    let hits = vec![json!({"title": "T", "url": "https://a.test/", "content": "long ".repeat(500)}); 30];
    let server = Server::saying(plain(json!({"results": hits}).to_string())).await;
    for path in ["/sx", "/sx/", "/sx/search"] {
        let text = Rig::new().search("q", &[searxng(&server, path)]).await.unwrap();
        assert!(text.contains("8. T\nhttps://a.test/\nlong") && !text.contains("9. ") && text.len() < 4000, "{text}");
        assert_has(server.requests().last().unwrap(), "GET /sx/search?q=q&format=json ");
    }
}

#[tokio::test]
async fn duckduckgo_is_read_without_advertisements_and_cached_for_a_while() {
    let (server, rig) = (Server::saying(plain(DUCK_PAGE)).await, Rig::new());
    for query in ["css !important", " css  !important\n"] {
        let text = rig.search(query, &[duck(&server)]).await.unwrap();
        assert_eq!(
            text,
            "Results from DuckDuckGo:\n\n1. A title\nhttps://a.test/?x=1\nVec<T>\n\n2. B\nhttps://b.test/"
        );
    }
    assert_eq!(server.requests().len(), 1);
    assert_has(&server.requests()[0], "\r\n\r\nq=css+%27%21important%27&b=");
    skip(LIFETIME).await;
    rig.search("css !important", &[duck(&server)]).await.unwrap();
    assert_eq!(server.requests().len(), 2);
}

#[tokio::test]
async fn every_failure_falls_to_the_next_engine_and_keeps_the_key() {
    let good = Server::saying(plain(DUCK_PAGE)).await;
    let as_searxng: fn(&Server) -> Engine = |server| searxng(server, "/");
    for (engine, answer, note) in [
        (brave as fn(&Server) -> Engine, Vec::new(), "Brave: Could not reach"),
        (brave, reply(422, &[], json!({"error": {"detail": format!("Bad {KEY}.")}}).to_string()), "Bad [key]."),
        (brave, redirect(307, &good.url(&format!("/?{KEY}"))), "It redirects to"),
        (brave, plain("<h1>Log in to the Wi-Fi</h1>"), "not a list of results"),
        (brave, plain(r#"{"type": "search"}"#), "Brave: No results."),
        (as_searxng, reply(403, &[], ""), "search.formats"),
        (as_searxng, plain("<p>Checking your browser"), "keeping out bots"),
        (as_searxng, plain(r#"{"results": [], "unresponsive_engines": [["one", "timeout"]]}"#), "sources failed"),
        (duck, reply(202, &[], "<form id=challenge-form></form>"), "proof of a human"),
        (duck, plain("<p>Another layout"), "no list of results"),
    ] {
        let bad = Server::saying(answer).await;
        let text = Rig::new().search("q", &[engine(&bad), duck(&good)]).await.unwrap();
        assert_has(&text, note);
        assert_has(&text, "\nResults from DuckDuckGo:");
        assert!(!text.contains(KEY), "{text}");
    }
    assert!(good.requests().iter().all(|request| request.starts_with("POST /duck") && !request.contains(KEY)));
}

#[tokio::test]
async fn a_refused_engine_is_passed_over() {
    let (server, rig) = (Server::saying(plain(DUCK_PAGE)).await, Rig::refusing(|hop| hop.url.path() != "/duck"));
    assert_eq!(rig.search("q", &[brave(&server), searxng(&server, "/")]).await.unwrap_err(), "Declined.");
    assert_has(&rig.search("q", &[brave(&server), duck(&server)]).await.unwrap(), "Brave: Declined.\nResults from");
    assert_eq!(server.requests().len(), 1);
}

#[tokio::test]
async fn no_results_differ_from_no_answer() {
    let (server, rig) = (Server::saying(plain("<div class=no-results></div>")).await, Rig::new());
    assert_has(&rig.search("q", &[duck(&server)]).await.unwrap(), "DuckDuckGo: No results.");
    assert_has(&rig.search("q", &[brave(&server)]).await.unwrap_err(), "No search engine answered.\nBrave: HTTP 200");
    assert_has(&rig.search("q", &[]).await.unwrap_err(), "None is set up");
    for query in [" ", &"字".repeat(401)] {
        assert_has(&rig.search(query, &[duck(&server)]).await.unwrap_err(), "1 to 400 characters");
    }
}
