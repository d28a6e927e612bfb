//! Which hosts are private, and how they are found.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use async_trait::async_trait;
use hyper_util::client::proxy::matcher::Matcher;
use url::{Host, Url};

#[derive(Default)]
pub struct Resolved {
    /// With port 0, which stands for that of the URL.
    pub addresses: Vec<SocketAddr>,
    pub private: bool,
}

impl Resolved {
    pub fn judge(addresses: Vec<SocketAddr>) -> Resolved {
        // Tunnels such as Clash answer every lookup from this range, so it says nothing about the host.
        let stand_in = |address| matches!(address, IpAddr::V4(v4) if matches!(v4.octets(), [198, 18, ..]));
        let private = addresses.iter().any(|address| is_private(address.ip()) && !stand_in(address.ip()));
        Resolved { addresses, private }
    }

    pub fn loopback() -> Resolved {
        Resolved::judge(vec![(Ipv4Addr::LOCALHOST, 0).into(), (Ipv6Addr::LOCALHOST, 0).into()])
    }
}

#[async_trait]
pub trait Network: Send + Sync {
    async fn resolve(&self, name: &str) -> io::Result<Resolved>;

    /// By the rules that reqwest goes on to apply.
    fn has_proxy_for(&self, url: &Url) -> bool {
        let origin = url.origin().ascii_serialization().parse();
        origin.is_ok_and(|origin| Matcher::from_system().intercept(&origin).is_some())
    }
}

pub struct System;

#[async_trait]
impl Network for System {
    async fn resolve(&self, name: &str) -> io::Result<Resolved> {
        Ok(Resolved::judge(tokio::net::lookup_host((name, 0)).await?.collect()))
    }
}

/// What can be told without a lookup.
pub fn looks_private(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => is_private(address.into()),
        Some(Host::Ipv6(address)) => is_private(address.into()),
        Some(Host::Domain(name)) => {
            let name = name.trim_end_matches('.');
            !name.contains('.')
                || [".localhost", ".local", ".internal", ".home.arpa"].iter().any(|suffix| name.ends_with(suffix))
        }
        None => true,
    }
}

/// Anything that is not routed on the internet.
fn is_private(address: IpAddr) -> bool {
    let carried = |high: u16, low: u16| is_private(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into());
    match address.to_canonical() {
        IpAddr::V4(address) => {
            address.is_private()
                || address.is_loopback()
                || address.is_link_local()
                || address.is_documentation()
                // This network, multicast and reserved; carrier-grade NAT; protocol assignments; benchmarks.
                || matches!(address.octets(), [0 | 224.., ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..])
        }
        IpAddr::V6(address) => match address.segments() {
            // NAT64 and 6to4 carry an IPv4 address.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => carried(high, low),
            // Protocol assignments, Teredo among them; documentation.
            [0x2001, 0..0x200 | 0xdb8, ..] => true,
            [first, ..] => !(0x2000..0x4000).contains(&first),
        },
    }
}
