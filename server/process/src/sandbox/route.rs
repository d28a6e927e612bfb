//! Where a path leads, even if its end does not exist, and which symbolic links decide that.

use std::io;
use std::path::{Component, Path, PathBuf};

use emendo_locale::tr;

use super::unenforceable;

const MOST_LINKS: usize = 40;

pub struct Route {
    pub links: Vec<PathBuf>,
    pub end: PathBuf,
}

impl Route {
    pub fn of(path: &Path) -> io::Result<Route> {
        if !path.is_absolute() {
            return Err(unenforceable(tr!(
                "the sandbox needs a full path, not {}",
                "沙箱需要完整路径，而不是 {}",
                path.display()
            )));
        }
        let mut route = Route { links: Vec::new(), end: PathBuf::new() };
        route.follow(path)?;
        Ok(route)
    }

    fn follow(&mut self, path: &Path) -> io::Result<()> {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => _ = self.end.pop(),
                component => self.end.push(component),
            }
            if let Ok(target) = self.end.read_link() {
                if self.links.len() == MOST_LINKS {
                    return Err(unenforceable(tr!(
                        "the symbolic link {} leads in a circle",
                        "符号链接 {} 形成了循环",
                        self.end.display()
                    )));
                }
                self.links.push(self.end.clone());
                self.end.pop();
                self.follow(&target)?;
            }
        }
        Ok(())
    }
}
