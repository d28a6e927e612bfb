//! Certificates and proxies. They are set through the environment, so each client is this program run again.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::{env, thread};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::*;

const URL: &str = "NETWORK_TEST_URL";
/// A reserved name, which only the test's proxy knows.
const HOST: &str = "model.test";

/// Makes `NAME.pem` and `NAME.key`: an authority, or with `issuer` a certificate for the test's servers.
fn certificate(folder: &Path, name: &str, issuer: Option<&str>) {
    let mut line = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} -out {name}.pem -keyout {name}.key"
    );
    if let Some(issuer) = issuer {
        line += &format!(" -CA {issuer}.pem -CAkey {issuer}.key -addext basicConstraints=CA:FALSE");
        line += &format!(" -addext subjectAltName=DNS:{HOST},IP:127.0.0.1");
    }
    let output = Command::new("openssl").args(line.split(' ')).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

/// A server that says "ok" over TLS. As a proxy, it first accepts a tunnel to [`HOST`].
fn secure_server(folder: &Path, is_proxy: bool) -> u16 {
    let certificate = CertificateDer::from_pem_file(folder.join("server.pem")).unwrap();
    let key = PrivateKeyDer::from_pem_file(folder.join("server.key")).unwrap();
    #[allow(deprecated, reason = "it is the provider that Emendo is built with")]
    let builder = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let tls = Arc::new(builder.with_single_cert(vec![certificate], key).unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            if is_proxy {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let is_welcome = head.first() == Some(&format!("CONNECT {HOST}:443 HTTP/1.1"))
                    && head.iter().any(|line| line.ends_with("Basic bWU6cHc="));
                let _ = write!(stream, "HTTP/1.1 {} X\r\n\r\n", if is_welcome { 200 } else { 407 });
            }
            let stream = StreamOwned::new(ServerConnection::new(tls.clone()).unwrap(), stream);
            thread::spawn(move || canned::serve(0, stream, &|_| ok("chat"), &Default::default()));
        }
    });
    port
}

#[tokio::test]
async fn certificates_and_proxies_are_the_systems() {
    if let Ok(url) = env::var(URL) {
        let said = match open_with("", &[("EMENDO_MODEL", "compatible/m-70b"), ("EMENDO_BASE_URL", &url)]).await {
            Ok(model) => {
                let heard = ask(&model, &history()).await;
                heard.outcome.map(|_| heard.text)
            }
            Err(error) => Err(error),
        };
        return eprintln!("said: {}", said.unwrap_or_else(|error| error.to_string()));
    }
    let folder = tempfile::tempdir().unwrap();
    for (name, issuer) in [("ours", None), ("other", None), ("server", Some("ours"))] {
        certificate(folder.path(), name, issuer);
    }
    let direct = format!("https://127.0.0.1:{}/v1", secure_server(folder.path(), false));
    let tunnel = format!("http://me:pw@127.0.0.1:{}", secure_server(folder.path(), true));
    let (proxy, nearby) = (Canned::chatting(vec![ok("chat")]), Canned::chatting(vec![ok("chat")]));
    for (url, authority, (variable, address), words) in [
        (&direct, "ours.pem", ("HTTPS_PROXY", &proxy.url), "said: ok"),
        (&direct, "other.pem", ("HTTPS_PROXY", &proxy.url), "or to SSL_CERT_FILE"),
        (&nearby.url, "ours.pem", ("HTTP_PROXY", &proxy.url), "said: ok"),
        (&format!("https://{HOST}/v1"), "ours.pem", ("HTTPS_PROXY", &tunnel), "said: ok"),
        (&format!("https://{HOST}/v1"), "other.pem", ("ALL_PROXY", &tunnel), "or to SSL_CERT_FILE"),
        (&format!("http://{HOST}/v1"), "ours.pem", ("http_proxy", &proxy.url), "said: ok"),
    ] {
        let mut client = Command::new(env::current_exe().unwrap());
        client.args(["certificates_and_proxies_are_the_systems", "--nocapture"]).env_clear();
        client.env(URL, url).env(variable, address).env("SSL_CERT_FILE", folder.path().join(authority));
        let said = String::from_utf8(client.output().unwrap().stderr).unwrap();
        assert!(said.contains(words), "{url} {variable}: {said}");
    }
    let paths: Vec<_> = proxy.chats().into_iter().map(|request| request.path).collect();
    assert_eq!(paths, [format!("http://{HOST}/v1/chat/completions")]);
}
