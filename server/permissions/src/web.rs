//! Which web requests need approval.

use emendo_locale::tr;
use emendo_protocol::Mode;
use emendo_web::{Gate, Hop};
use parking_lot::Mutex;
use url::Host;

use crate::question::Need;
use crate::{Denied, Kind, Permissions};

/// Judges the hops of one call.
pub struct WebGate<'a> {
    permissions: &'a Permissions,
    /// What this call was allowed once, so that a redirect within a site is not asked about again.
    allowed: Mutex<Vec<(Kind, String)>>,
}

impl Permissions {
    pub fn web_gate(&self) -> WebGate<'_> {
        WebGate { permissions: self, allowed: Mutex::default() }
    }
}

impl WebGate<'_> {
    async fn judge(&self, hop: &Hop<'_>) -> Result<(), Denied> {
        let Permissions { settings, grants, mode, .. } = self.permissions;
        let name = hop.url.host_str().unwrap_or_default();
        let with_port = |name: &str| hop.url.port().map_or(name.to_owned(), |port| format!("{name}:{port}"));
        let host = with_port(if matches!(name, "127.0.0.1" | "[::1]") { "localhost" } else { name });
        let (is_address, is_this_machine) = match hop.url.host() {
            Some(Host::Ipv4(address)) => (true, address.is_loopback()),
            Some(Host::Ipv6(address)) => (true, address.is_loopback()),
            _ => (name == "localhost", name == "localhost"),
        };
        if !settings.network && !is_this_machine {
            return Err(Denied::offline());
        }
        let sends = !hop.search && (hop.body.is_some() || !matches!(hop.method, "GET" | "HEAD"));
        if sends && *mode != Mode::Agent {
            return Err(Denied::Refused(tr!(
                "this mode only reads, so it can only GET.",
                "此模式为只读，只能发送 GET 请求。"
            )));
        }
        let (covering, title): (&[Kind], _) = match (hop.private, sends) {
            (true, _) => (
                &[Kind::PrivateHost],
                tr!("Send a request to the private address {host}?", "向内网地址 {host} 发送请求？"),
            ),
            (false, true) => {
                (&[Kind::HostWithData, Kind::PrivateHost], tr!("Send data to {host}?", "向 {host} 发送数据？"))
            }
            (false, false) => (
                &[Kind::Host, Kind::HostWithData, Kind::PrivateHost],
                if hop.search {
                    tr!("Search the web with {host}?", "使用 {host} 搜索网页？")
                } else {
                    tr!("Fetch from {host}?", "从 {host} 获取内容？")
                },
            ),
        };
        // A listed name does not vouch for a private address that it turns out to have.
        let is_listed = (settings.hosts.contains(&host) || settings.hosts.contains(&with_port(name)))
            && (is_address || !hop.private);
        let was_allowed = self.allowed.lock().iter().any(|(kind, known)| covering.contains(kind) && *known == host);
        let is_granted = || Ok(grants.patterns(covering)?.contains(&host));
        if is_listed || was_allowed || is_granted()? {
            return Ok(());
        }
        let headers: String = hop.headers.iter().map(|(name, value)| format!("\n{name}: {value}")).collect();
        let detail = format!(
            "{} {}{headers}{}",
            hop.method,
            hop.url,
            hop.body.map(|body| format!("\n\n{body}")).unwrap_or_default()
        );
        let need = Need { title, detail, kind: covering[0], patterns: vec![host.clone()], offers_saving: false };
        self.permissions.ask_about(&host, need, is_granted).await?;
        self.allowed.lock().push((covering[0], host));
        Ok(())
    }
}

#[async_trait::async_trait]
impl Gate for WebGate<'_> {
    async fn admit(&self, hop: &Hop<'_>) -> Result<(), String> {
        self.judge(hop).await.map_err(|denied| denied.to_string())
    }
}
