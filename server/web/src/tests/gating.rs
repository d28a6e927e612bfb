use std::time::Duration;

use super::*;
use crate::WebError;

#[tokio::test]
async fn a_refused_name_is_not_even_looked_up() {
    let (server, rig) = (Server::saying(plain("")).await, Rig::refusing(|_| true));
    assert_eq!(rig.fetch(get(server.named("public.test", "/"))).await.unwrap_err(), "Declined.");
    assert_eq!(rig.log(), ["GET public public.test/"]);
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn a_name_that_turns_out_private_is_asked_again() {
    let (server, rig) = (Server::saying(plain("")).await, Rig::refusing(|hop| hop.private));
    rig.fetch(get(server.named("inner.test", "/"))).await.unwrap_err();
    assert_eq!(rig.log(), ["GET public inner.test/", "lookup inner.test", "GET private inner.test/"]);
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn each_redirect_is_a_hop_and_connects_to_what_was_judged() {
    let inner = Server::saying(plain("here")).await;
    let outer = Server::saying(redirect(302, &inner.named("app.localhost", "/in"))).await;
    let rig = Rig::new();
    let text = rig.fetch(get(outer.named("public.test", "/out"))).await.unwrap();
    assert_eq!(text, format!("HTTP 200 OK text/plain\nRedirected to {}\n\nhere", inner.named("app.localhost", "/in")));
    assert_eq!(rig.log(), ["GET public public.test/out", "lookup public.test", "GET private app.localhost/in"]);

    let refused = Rig::refusing(|hop| hop.private).fetch(get(outer.named("public.test", "/out"))).await;
    assert_eq!((refused, inner.requests().len()), (Err("Declined.".into()), 1));
}

#[tokio::test]
async fn credentials_and_bodies_stay_with_their_origin() {
    let other = Server::saying(plain("other")).await;
    let elsewhere = other.url("/landed");
    let home = Server::start(move |target| match target {
        "/same" => redirect(307, "/end"),
        "/end" => plain("end"),
        status => redirect(status[1..].parse().unwrap(), &elsewhere),
    })
    .await;
    let rig = Rig::new();
    let secret = |path| with_header(post(home.named("me:pw@127.0.0.1", path), "secret body"), "X-Key", "secret key");

    rig.fetch(secret("/same")).await.unwrap();
    for part in ["POST /end", "x-key: secret key", "authorization: Basic", "secret body"] {
        assert_has(&home.requests()[1], part);
    }
    assert_has(&rig.hops.lock()[1], r#"body: Some("secret body"), headers: [("x-key", "secret key")]"#);

    for path in ["/307", "/308"] {
        assert_has(&rig.fetch(secret(path)).await.unwrap(), &format!("location: {}", other.url("/landed")));
    }
    assert!(other.requests().is_empty());

    for path in ["/301", "/302", "/303"] {
        rig.fetch(secret(path)).await.unwrap();
    }
    rig.fetch(FetchRequest { method: Some("get".into()), ..secret("/307") }).await.unwrap();
    assert_eq!(other.requests().len(), 4);
    for request in other.requests() {
        assert!(request.starts_with("GET /landed"), "{request}");
        assert!(!["secret", "authorization", "referer"].iter().any(|part| request.contains(part)), "{request}");
    }
}

#[tokio::test]
async fn redirects_end_and_stay_on_the_web() {
    let server = Server::start(|target| redirect(302, if target == "/loop" { "/loop" } else { "data:,text" })).await;
    assert_has(&Rig::new().fetch(get(server.url("/loop"))).await.unwrap_err(), "10 redirects");
    assert_eq!(server.requests().len(), 11);
    assert_has(&Rig::new().fetch(get(server.url("/"))).await.unwrap_err(), "redirect cannot be followed");
}

#[tokio::test]
async fn bad_requests_never_reach_the_gate() {
    let (server, rig) = (Server::saying(plain("")).await, Rig::new());
    let good = || get(server.url("/"));
    for (request, error) in [
        (get("data:,text"), "starts with http://"),
        (get(format!("localhost:{}", server.port)), "starts with http://"),
        (get(server.url(&"/a".repeat(5000))), "over 8192 bytes"),
        (FetchRequest { method: Some("CONNECT".into()), ..good() }, "not supported"),
        (with_header(good(), "Host", "other.test"), "cannot be set"),
        (with_header(good(), "a b", "c"), "invalid name"),
        (with_header(good(), "a", "b\r\nc: d"), "invalid value"),
    ] {
        assert_has(&rig.fetch(request).await.unwrap_err(), error);
    }
    assert!(rig.log().is_empty());
}

#[tokio::test]
async fn time_at_the_gate_is_not_counted() {
    struct Slow;
    #[async_trait]
    impl Gate for Slow {
        async fn admit(&self, _: &Hop<'_>) -> Result<(), String> {
            skip(Duration::from_secs(3600)).await;
            Ok(())
        }
    }
    let server = Server::start(|target| if target == "/" { redirect(302, "/end") } else { plain("end") }).await;
    assert_has(&Rig::new().web.fetch(get(server.named("inner.test", "/")), &Slow).await.unwrap(), "\n\nend");
}

#[tokio::test]
async fn a_silent_server_times_out_and_dropping_the_future_hangs_up() {
    let (listener, rig) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Rig::new());
    let fetch = || rig.web.fetch(get(format!("http://{}/", listener.local_addr().unwrap())), &rig);
    let hear = async || {
        let mut stream = listener.accept().await.unwrap().0;
        stream.read_u8().await.unwrap();
        stream
    };
    let (outcome, _open) = tokio::join!(fetch(), async { (hear().await, skip(Duration::from_secs(31)).await) });
    assert!(matches!(outcome, Err(WebError::TimedOut { .. })), "{outcome:?}");

    let mut stream = tokio::select! {
        outcome = fetch() => panic!("{outcome:?}"),
        stream = hear() => stream,
    };
    assert!(stream.read_to_end(&mut Vec::new()).await.unwrap() > 0);
}

/// Proxy variables are the whole process's, so the test runs itself again in a child that has them.
#[tokio::test]
async fn proxy_variables_are_honoured() {
    struct Proxied(Names);
    #[async_trait]
    impl Network for Proxied {
        async fn resolve(&self, name: &str) -> io::Result<Resolved> {
            self.0.resolve(name).await
        }
    }
    if std::env::var_os("EMENDO_TEST_CHILD").is_none() {
        let proxy = Server::saying(plain("by proxy")).await;
        let child = tokio::process::Command::new(std::env::current_exe().unwrap())
            .arg("proxy_variables_are_honoured")
            .envs([("EMENDO_TEST_CHILD", "1"), ("HTTP_PROXY", &proxy.url("")), ("NO_PROXY", "direct.test")])
            .output();
        let output = child.await.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
        return assert_eq!(proxy.requests().len(), 2);
    }
    let (server, mut rig) = (Server::saying(plain("directly")).await, Rig::new());
    rig.web.network = Box::new(Proxied(Names(Log::default())));
    for (host, route) in [
        ("unknown.test", "by proxy"),
        ("inner.test", "by proxy"),
        ("direct.test", "directly"),
        ("127.0.0.1", "directly"),
    ] {
        assert_has(&rig.fetch(get(server.named(host, "/"))).await.unwrap(), route);
    }
    assert_eq!(rig.log()[..3], ["GET public unknown.test/", "GET public inner.test/", "GET private inner.test/"]);
}

#[tokio::test]
async fn hops_to_one_origin_share_a_client_and_each_is_still_judged() {
    let server = Server::start(|path| if path == "/a" { redirect(302, "/b") } else { plain("ok") }).await;
    let rig = Rig::new();
    rig.fetch(get(server.named("public.test", "/c"))).await.unwrap();
    let first = rig.web.clients.values();
    rig.fetch(get(server.named("public.test", "/a"))).await.unwrap();
    assert!(matches!(&rig.web.clients.values()[..], [only] if Arc::ptr_eq(only, &first[0])));
    assert_eq!(rig.hops.lock().len(), 3);
    rig.fetch(get(server.url("/c"))).await.unwrap();
    assert_eq!(rig.web.clients.values().len(), 2);
}
