//! The chat on a pseudo-terminal. Its times include the wait for the next frame, of up to 12 ms.

use crate::support::*;

const ESC: &str = "\x1b[27u";
const CTRL_C: &str = "\x03";

pub struct Terminal {
    pub screen: Screen,
    marks: usize,
}

impl Terminal {
    pub fn start(project: &Project) -> Self {
        let mut screen = Screen::start(project, &[]);
        screen.until("agent>");
        Self { screen, marks: 0 }
    }

    /// A message, or a command that starts a turn.
    pub fn say(&mut self, text: &str) {
        self.screen.press(&format!("{text}\r"));
        // A turn's last line has the model and the usage. The hints have the model too, and then the keys.
        loop {
            assert_lacks(self.screen.until("scripted · "), "✗");
            if self.screen.until(" ") != "Tab " {
                return;
            }
        }
    }

    /// Keys wait for a command's answer, so it has been drawn once those that follow it are.
    pub fn press(&mut self, keys: &str) {
        self.marks += 1;
        let mark = format!("mark{}.", self.marks);
        self.screen.press(&format!("{keys}{mark}"));
        self.screen.until(&mark);
        // Closes any list, and empties the input.
        self.screen.press(&format!("{ESC}x{CTRL_C}"));
    }
}
