//! Messages as LSP frames them. The library's codec takes one of any size, and keeps the room for the largest.

use emendo_agent::door::{MAX_MESSAGE_BYTES, message_too_large};
use emendo_locale::tr;
use emendo_process::stdio::{read_bytes, read_line};
use regex::bytes::{Captures, Regex};
use serde::{Deserialize, Serialize};
use tokio::io::AsyncBufRead;
use tower_lsp_server::jsonrpc::{Request, Response};

/// Real headers take under a hundred bytes.
const MAX_HEADER_BYTES: usize = 8 << 10;

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Message {
    Response(Response),
    Request(Request),
}

impl Message {
    /// `None` once the editor has gone. An error is for the user, and nothing can be read after it.
    pub async fn read(input: &mut (impl AsyncBufRead + Unpin)) -> Result<Option<Self>, String> {
        let Some(length) = declared_length(input).await? else { return Ok(None) };
        let body = read_bytes(input, length).await.ok().filter(|body| body.len() == length);
        let parse = |body: Vec<u8>| {
            serde_json::from_slice(&body).or_else(|_| serde_json::from_slice(&without_half_pairs(&body)))
        };
        body.map(parse).transpose().map_err(unreadable)
    }

    pub fn framed(&self) -> serde_json::Result<String> {
        let mut text = serde_json::to_string(self)?;
        text.insert_str(0, &format!("Content-Length: {}\r\n\r\n", text.len()));
        Ok(text)
    }
}

async fn declared_length(input: &mut (impl AsyncBufRead + Unpin)) -> Result<Option<usize>, String> {
    let (mut room, mut length) = (MAX_HEADER_BYTES, None);
    loop {
        let line = read_line(input, room).await.unwrap_or_default();
        room = room.checked_sub(line.len()).ok_or_else(message_too_large)?;
        if !line.ends_with(b"\n") {
            return Ok(None);
        }
        match String::from_utf8_lossy(&line).trim().split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = Some(value.trim().parse::<usize>().map_err(unreadable)?);
            }
            Some(_) => {}
            None => return length.map(Some).ok_or_else(|| unreadable("Content-Length")),
        }
        if length > Some(MAX_MESSAGE_BYTES) {
            return Err(message_too_large());
        }
    }
}

/// JSON may hold half of a surrogate pair, as an editor that works in UTF-16 may. It becomes U+FFFD, which is what
/// that editor saves in UTF-8, and is as wide, so no position moves.
fn without_half_pairs(json: &[u8]) -> Vec<u8> {
    let escape = Regex::new(r"(?i-u)\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f][0-9a-f]{2})|.)").expect("a valid pattern");
    let mended = |found: &Captures| found.get(1).map_or(&found[0], |_| br"\ufffd").to_vec();
    escape.replace_all(json, mended).into_owned()
}

fn unreadable(why: impl std::fmt::Display) -> String {
    tr!(
        "Emendo has stopped, because it cannot read a message from the editor ({why}). Close any file that is not valid text, and start it again.",
        "Emendo 无法读取编辑器发来的消息（{why}），已停止。请关闭不是有效文本的文件，然后重新启动。"
    )
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use tokio::io::BufReader;

    use super::*;

    /// The messages up to the end or the error.
    async fn read_all(input: &[u8], piece: usize) -> (Vec<String>, Option<String>) {
        let (mut input, mut messages) = (BufReader::with_capacity(piece, input), Vec::new());
        loop {
            match Message::read(&mut input).await {
                Ok(Some(message)) => messages.push(message.framed().unwrap()),
                end => return (messages, end.err()),
            }
        }
    }

    fn sample() -> String {
        let text = format!("\r\n\r\nContent-Length: 9000000000\r\n{}", "字".repeat(MAX_HEADER_BYTES));
        Message::Request(Request::build("note").params(text).finish()).framed().unwrap()
    }

    #[tokio::test]
    async fn messages_read_the_same_however_the_input_is_cut_and_the_headers_are_spelled() {
        let (note, answer) = (sample(), Message::Response(Response::from_ok(1.into(), true.into())).framed().unwrap());
        let respelled = answer.replace("Content-Length: ", "Content-Type: a; charset=utf-8\r\ncontent-length:");
        for piece in [1, 7, 1 << 20] {
            let read = read_all(format!("{note}{respelled}{note}").as_bytes(), piece).await;
            assert_eq!(read, (vec![note.clone(), answer.clone(), note.clone()], None));
        }
    }

    #[test]
    fn fuzzed_input_reads_the_same_in_any_pieces() {
        let messages = [
            Message::Request(Request::build("a/b").id(1).params("字").finish()),
            Message::Response(Response::from_ok(2.into(), true.into())),
        ];
        let sample = messages.map(|message| message.framed().unwrap()).join("Content-Type: a; charset=utf-8\r\n");
        fuzzer::fuzz(500, &[sample], |input, random| {
            let read = |piece| read_all(input.as_bytes(), piece).now_or_never().unwrap();
            assert_eq!(read(random.usize(1..20)), read(1 << 16));
        });
    }

    #[tokio::test]
    async fn half_of_a_surrogate_pair_is_one_replacement_character() {
        let body = r#"{"jsonrpc":"2.0","method":"note","params":["\ud83d\uD83D\uDE00\ude00\\ud83d\\\ud83d\n\ud55c"]}"#;
        let input = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        let Ok(Some(Message::Request(note))) = Message::read(&mut input.as_bytes()).await else { panic!() };
        assert_eq!(note.params().unwrap()[0], "\u{fffd}😀\u{fffd}\\ud83d\\\u{fffd}\n한");
    }

    #[tokio::test]
    async fn an_editor_may_leave_in_the_middle_of_a_message() {
        let note = sample();
        for end in (0..40).chain([note.len() - 1]) {
            let input = [note.as_bytes(), &note.as_bytes()[..end]].concat();
            assert_eq!(read_all(&input, 64).await, (vec![note.clone()], None), "{end}");
        }
    }

    #[tokio::test]
    async fn a_message_that_cannot_be_read_is_never_skipped() {
        let (huge, endless) = (format!("Content-Length: {}\r\n", MAX_MESSAGE_BYTES + 1), "a: b\r\n".repeat(2000));
        let faults: [(&[u8], &str); 6] = [
            (huge.as_bytes(), "over 512 MiB"),
            (endless.as_bytes(), "over 512 MiB"),
            (b"Content-Length: many\r\n\r\n", "cannot read"),
            (b"Content-Type: a\r\n\r\n", "cannot read"),
            (b"Content-Length: 2\r\n\r\n{]", "cannot read"),
            (b"Content-Length: 3\r\n\r\n\"\xff\"", "cannot read"),
        ];
        for (fault, words) in faults {
            let note = sample();
            let (messages, error) = read_all(&[note.as_bytes(), fault, note.as_bytes()].concat(), 64).await;
            assert_eq!(messages, [note]);
            assert!(error.unwrap().contains(words), "{}", fault.escape_ascii());
        }
    }
}
