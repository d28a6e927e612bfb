//! Which web requests need approval.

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
            return Err(Denied::Refused("the user has switched the network off for tools.".into()));
        }
        let sends = !hop.search && (hop.body.is_some() || !matches!(hop.method, "GET" | "HEAD"));
        if sends && *mode != Mode::Agent {
            return Err(Denied::Refused("this mode only reads, so it can only GET.".into()));
        }
        let (covering, action): (&[Kind], _) = match (hop.private, sends) {
            (true, _) => (&[Kind::PrivateHost], "Send a request to the private address"),
            (false, true) => (&[Kind::HostWithData, Kind::PrivateHost], "Send data to"),
            (false, false) => (
                &[Kind::Host, Kind::HostWithData, Kind::PrivateHost],
                if hop.search { "Search the web with" } else { "Fetch from" },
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
        let need = Need {
            title: format!("{action} {host}?"),
            detail,
            kind: covering[0],
            patterns: vec![host.clone()],
            offers_saving: false,
        };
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
