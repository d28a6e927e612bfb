use std::io::Write;

use encoding_rs::{BIG5, GBK};
use flate2::{Compression, write::GzEncoder};

use super::*;
use crate::body::MAX_BYTES;
use crate::cache::{Cache, LIFETIME};
use crate::pages::{PAGE_BYTES, split};

async fn fetched(reply: Vec<u8>) -> Result<String, String> {
    Rig::new().fetch(get(Server::saying(reply).await.url("/"))).await
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn page(number: usize, request: FetchRequest) -> FetchRequest {
    FetchRequest { page: Some(number), ..request }
}

#[tokio::test]
async fn text_passes_through_with_any_status() {
    let json = r#"{"error": "<b>no_such</b> table"}"#;
    let text = fetched(reply(500, &["content-type: application/json"], json)).await.unwrap();
    assert_eq!(text, format!("HTTP 500 Internal Server Error application/json\n\n{json}"));
    assert_has(&fetched(reply(200, &["content-type: video/mp2t"], "let a: A<b>")).await.unwrap(), "let a: A<b>");
    assert_eq!(fetched(reply(204, &[], "")).await.unwrap(), "HTTP 204 No Content\n\n[The reply has no text.]");
    assert_has(&fetched(reply(404, &[], "\n<!DOCTYPE HTML><h2>Gone</h2>")).await.unwrap(), "Not Found\n\n## Gone");
}

#[tokio::test]
async fn methods_bodies_and_headers_are_sent() {
    let (server, rig) = (Server::saying(reply(200, &["etag: 7"], "")).await, Rig::new());
    let method = |name: &str| FetchRequest { method: Some(name.into()), ..get(server.url("/")) };
    rig.fetch(with_header(post(server.url("/a#b"), r#"{"名":1}"#), "Content-Length", "2")).await.unwrap();
    rig.fetch(with_header(post(server.url("/"), "1"), "Content-Type", "text/csv")).await.unwrap();
    rig.fetch(method("put")).await.unwrap();
    assert_has(&rig.fetch(method("HEAD")).await.unwrap(), "\netag: 7\n");
    let sent = server.requests();
    for part in ["POST /a HTTP", "content-type: application/json", "\r\n\r\n{\"名\":1}"] {
        assert_has(&sent[0], part);
    }
    assert!(sent[1].contains("text/csv") && !sent[1].contains("json"), "{}", sent[1]);
    assert!(sent[2].starts_with("PUT") && sent[2].contains("content-length: 0"), "{}", sent[2]);
}

#[tokio::test]
async fn charsets_are_read_as_declared_or_else_guessed() {
    let utf16 = "\u{feff}中文".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (content_type, body) in [
        ("text/plain; Charset=\"GBK\"", GBK.encode("中文").0.to_vec()),
        ("text/html", GBK.encode("<script></script><!-- <meta charset=big5> --><meta charset=gb2312>中文").0.to_vec()),
        ("text/html", BIG5.encode("<META HTTP-EQUIV=Content-Type CONTENT='text/html; charset=big5'>中文").0.to_vec()),
        ("text/html; charset=utf-8", "<meta charset=gbk>中文".into()),
        ("text/html", "<meta charset=utf-16>中文".into()),
        ("text/plain; charset=gbk", "\u{feff}中文".into()),
        ("text/plain", utf16),
        ("text/plain", GBK.encode("中文").0.to_vec()),
    ] {
        let headers = [&format!("content-type: {content_type}"), "content-encoding: gzip"];
        assert_has(&fetched(reply(200, &headers, gzip(&body))).await.unwrap(), "\n\n中文");
    }
}

#[tokio::test]
async fn what_is_not_text_is_named() {
    let image = fetched(reply(200, &["content-type: image/png"], b"\x89PNG\r\n\x1a\n\0\0\0\r")).await;
    assert_has(&image.unwrap_err(), "(200 OK) is binary data of type \"image/png\"");
    assert_has(&fetched(plain("%PDF-1.7")).await.unwrap_err(), "binary data");
    assert_has(&fetched(reply(200, &["content-encoding: br"], "x")).await.unwrap_err(), "compressed with br");
}

#[tokio::test]
async fn a_reply_that_is_cut_says_so() {
    let huge = vec![b'a'; 2 * MAX_BYTES];
    for reply in [plain(&huge), reply(200, &["content-encoding: gzip"], gzip(&huge))] {
        let text = fetched(reply).await.unwrap();
        assert_has(&text, "over the limit of 5 MB");
        assert!(text.contains(&format!("[Page 1 of {}.", MAX_BYTES.div_ceil(PAGE_BYTES))));
    }
    let text = fetched(b"HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\nstart".into()).await.unwrap();
    assert_has(&text, "it broke off.\n\nstart");
    assert_has(&fetched(reply(200, &["content-encoding: gzip"], "not gzip")).await.unwrap(), "it broke off");
}

#[tokio::test]
async fn failures_name_their_cause() {
    assert_has(&fetched(Vec::new()).await.unwrap_err(), "connection closed");
    let error = Rig::new().fetch(get("http://unknown.test/")).await.unwrap_err();
    assert_has(&error, "Could not reach http://unknown.test: no such name");
}

#[tokio::test]
async fn reading_on_never_repeats_a_post() {
    let lines: String = (0..5000).map(|number| format!("line {number:04}\n")).collect();
    let (server, rig) = (Server::saying(plain(lines)).await, Rig::new());
    let order = |body| post(server.url("/"), body);
    assert_has(&rig.fetch(page(2, order("a"))).await.unwrap_err(), "was not sent");
    assert!(rig.fetch(order("a")).await.unwrap().contains("line 1999\n\n[Page 1 of 3. To read on"));
    assert_has(&rig.fetch(page(2, order("a"))).await.unwrap(), "\n\nline 2000\n");
    assert!(rig.fetch(page(3, get(server.url("/")))).await.unwrap().ends_with("line 4999\n\n[Page 3 of 3.]"));
    assert_has(&rig.fetch(page(4, order("a"))).await.unwrap_err(), "The last is page 3");
    assert_has(&rig.fetch(page(2, order("b"))).await.unwrap_err(), "was not sent");
    skip(LIFETIME).await;
    assert_has(&rig.fetch(page(2, order("a"))).await.unwrap_err(), "was not sent");
    assert_eq!((server.requests().len(), rig.log().len()), (1, 1));
    assert_has(&rig.fetch(page(2, get(server.url("/")))).await.unwrap(), "\n\nline 2000\n");
}

#[tokio::test]
async fn only_a_plain_public_success_is_reused() {
    let server = Server::start(|target| match target {
        "/error" => reply(503, &[], ""),
        "/fresh" => reply(200, &["cache-control: No-Store"], ""),
        _ => plain("text"),
    })
    .await;
    let public = |path| server.named("public.test", path);
    for (request, sent) in [
        (get(public("/")), 1),
        (get(public("/error")), 2),
        (get(public("/fresh")), 2),
        (post(public("/"), "a"), 2),
        (with_header(get(public("/")), "authorization", "a"), 2),
        (get(server.url("/")), 2),
        (get(server.named("inner.test", "/")), 2),
    ] {
        let (rig, before) = (Rig::new(), server.requests().len());
        assert_eq!(rig.fetch(request.clone()).await.unwrap(), rig.fetch(request.clone()).await.unwrap());
        assert_eq!(server.requests().len() - before, sent, "{request:?}");
    }
}

#[tokio::test]
async fn the_cache_forgets_the_oldest_first() {
    let cache = Cache::new(10);
    let kept = || ["a", "b", "c"].map(|key| cache.get(key).is_some());
    for key in ["a", "b", "b", "c"] {
        cache.put(key, Arc::new(()), 5);
    }
    assert_eq!(kept(), [false, true, true]);
    cache.put("a", Arc::new(()), 11);
    assert_eq!(kept(), [true, false, false]);
}

#[test]
fn pages_add_up_to_the_text() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..200 {
        let longest = random.choice([40, 3000, 30_000]).unwrap();
        let text: String = (0..random.usize(..40)).map(|_| "字".repeat(random.usize(..longest)) + "\n").collect();
        let pages = split(&text);
        assert_eq!(pages.concat(), text);
        assert!(pages.iter().all(|page| page.len() <= PAGE_BYTES));
        assert!(pages.iter().rev().skip(1).all(|page| page.len() >= PAGE_BYTES / 2));
        assert!(longest > 3000 || text.is_empty() || pages.iter().all(|page| page.ends_with('\n')));
    }
}
