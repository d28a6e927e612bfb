use crate::{Confinement, Ending};
use std::{io, path::Path, time::Duration};
pub struct Terminal;
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    pub text: String,
    pub ending: Option<Ending>,
    pub asks_password: bool,
}
impl Terminal {
    pub fn start(_: &str, _: &Path, _: &[String], _: &Confinement) -> io::Result<Terminal> {
        Err(io::Error::other("not built yet"))
    }
    pub fn write(&self, _: &str) -> io::Result<()> {
        Ok(())
    }
    pub async fn read(&self, _: Duration) -> Reading {
        Reading { text: String::new(), ending: None, asks_password: false }
    }
    pub fn idle_for(&self) -> Duration {
        Duration::ZERO
    }
    pub fn has_ended(&self) -> bool {
        true
    }
}
