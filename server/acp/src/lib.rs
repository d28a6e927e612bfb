//! Emendo as an agent for editors that speak the Agent Client Protocol. It is the only crate that knows ACP's types.

mod calls;
mod content;
mod door;
mod files;
mod hear;
mod permission;
mod project;
mod prompt;
mod servers;
mod session;

use std::io;
use std::process::ExitCode;
use std::sync::Arc;

use agent_client_protocol::v1::schema::{CancelNotification, ClientRequest};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{Agent, Client, Error, ErrorCode, Lines, on_receive_notification, on_receive_request};
use emendo_agent::door::{MAX_MESSAGE_BYTES, message_too_large};
use emendo_process::stdio;
use futures::{SinkExt, Stream, stream};
use tokio::io::AsyncBufRead;

use crate::door::Door;

type Connection = ConnectionTo<Client>;
type Result<T> = std::result::Result<T, Error>;

/// Serves one client on standard input and output, until it leaves.
pub async fn serve(offline: bool) -> ExitCode {
    let door = Arc::new(Door::new(offline));
    let (for_requests, for_cancels) = (door.clone(), door.clone());
    let output = stdio::output().with(|line: String| std::future::ready(io::Result::Ok(line + "\n")));
    // Nothing is read while a handler runs, the client's answers included. So no handler waits.
    let served = Agent
        .v1()
        .name("emendo")
        .on_receive_request(
            async move |request: ClientRequest, responder: Responder, connection: Connection| {
                for_requests.handle(request, responder, connection)
            },
            on_receive_request!(),
        )
        .on_receive_notification(
            async move |cancel: CancelNotification, _: Connection| {
                for_cancels.cancel(&cancel.session_id);
                Ok(())
            },
            on_receive_notification!(),
        )
        .connect_to(Lines::new(output, lines(stdio::input(), MAX_MESSAGE_BYTES)));
    // The library calls a fault of the input an internal error, and keeps its words in `data`.
    let served = served.await.inspect_err(|error| match error.data.as_ref().and_then(|data| data.as_str()) {
        Some(words) => eprintln!("{words}"),
        None => eprintln!("{error}"),
    });
    door.stop().await;
    served.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// The library's own reader would gather a line of any length.
fn lines(input: impl AsyncBufRead + Unpin, most: usize) -> impl Stream<Item = io::Result<String>> {
    stream::try_unfold(input, move |mut input| async move {
        let line = stdio::read_line(&mut input, most).await?;
        if line.len() > most {
            return Err(io::Error::other(message_too_large()));
        } else if line.is_empty() {
            return Ok(None);
        }
        let mut line = String::from_utf8(line).map_err(io::Error::other)?;
        line.truncate(line.trim_end().len());
        Ok(Some((line, input)))
    })
}

/// Clients show the message, so it is the one written for the user.
fn failed(error: impl ToString) -> Error {
    Error::new(ErrorCode::INTERNAL_ERROR, error.to_string())
}

fn invalid(message: String) -> Error {
    Error::new(ErrorCode::INVALID_PARAMS, message)
}

#[cfg(test)]
mod tests {
    use futures::TryStreamExt;
    use tokio::io::{AsyncReadExt, BufReader};

    use super::*;

    #[tokio::test]
    async fn an_endless_line_is_refused_after_those_before_it() {
        let mut lines = std::pin::pin!(lines(BufReader::new(b"first\r\n".chain(tokio::io::repeat(b'x'))), 1000));
        assert_eq!(lines.try_next().await.unwrap().unwrap(), "first");
        assert_eq!(lines.try_next().await.unwrap_err().to_string(), message_too_large());
    }
}
