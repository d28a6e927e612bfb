//! Pure: none of these hosts is contacted or looked up.

use crate::address::{Resolved, looks_private};

fn check(private: bool, hosts: &str) {
    for host in hosts.split_whitespace() {
        assert_eq!(looks_private(&format!("http://{host}/").parse().unwrap()), private, "{host}");
    }
}

#[test]
fn private_hosts_in_every_spelling() {
    check(true, "127.0.0.1 127.9.9.9 127.1 2130706433 0x7f.1 0177.0.0.1 １２７.0.0.1 0 0.1.2.3 example.com@127.0.0.1");
    check(true, "10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.1.1 100.64.0.0 100.127.255.255");
    check(true, "192.0.0.8 198.18.0.1 198.19.0.1 224.0.0.1 255.255.255.255");
    check(true, "[::] [::1] [fc00::1] [fd12::1] [fe80::1] [fec0::1] [ff02::1] [2001::1] [64:ff9b:1::1]");
    check(true, "[::ffff:127.0.0.1] [::ffff:a00:1] [::10.0.0.1] [::ffff:0:a00:1] [64:ff9b::a00:1] [2002:c0a8:101::]");
    check(true, "localhost LocalHost. app.localhost wiki nas.local db.internal router.home.arpa");
}

#[test]
fn their_public_neighbours() {
    check(false, "9.255.255.255 11.0.0.0 172.15.255.255 172.32.0.0 100.63.255.255 100.128.0.0 198.20.0.0 223.1.1.1");
    check(false, "[2600::1] [2001:200::1] [::ffff:11.0.0.1] [64:ff9b::b00:1] [2002:b00:1::]");
    check(false, "example.com localhost.example.com example.notlocal 127.0.0.1@example.com");
}

#[test]
fn one_private_address_makes_a_name_private_but_a_tunnels_stand_in_does_not() {
    let private = |all: &[[u8; 4]]| Resolved::judge(all.iter().map(|&address| (address, 0).into()).collect()).private;
    assert!(private(&[[11, 0, 0, 1], [10, 0, 0, 1]]));
    assert!(!private(&[[11, 0, 0, 1]]));
    assert!(!private(&[[198, 18, 0, 7]]));
}
