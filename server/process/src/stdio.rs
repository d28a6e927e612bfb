//! This process's own input and output, for a door that lives long.
//!
//! The buffers of tokio and of its codecs stay as large as the most that they were given at once. So all goes in pieces.

use std::io;

use futures::{Sink, SinkExt, stream};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio_util::bytes::Bytes;
use tokio_util::codec::{BytesCodec, FramedWrite};

/// What a pipe holds on Linux.
const PIECE_BYTES: usize = 64 << 10;

pub fn input() -> impl AsyncBufRead + Unpin + Send {
    BufReader::with_capacity(PIECE_BYTES, tokio::io::stdin())
}

/// With its ending, or empty at the end of the input. A line of over `most` bytes is cut off just past them.
pub async fn read_line(input: &mut (impl AsyncBufRead + Unpin), most: usize) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    input.take(most as u64 + 1).read_until(b'\n', &mut line).await?;
    Ok(line)
}

/// Fewer than `length` bytes only at the end of the input.
pub async fn read_bytes(input: &mut (impl AsyncBufRead + Unpin), length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length);
    tokio::io::copy_buf(&mut input.take(length as u64), &mut bytes).await?;
    Ok(bytes)
}

pub fn output() -> impl Sink<String, Error = io::Error> + Send {
    FramedWrite::new(tokio::io::stdout(), BytesCodec::new()).with_flat_map(|text: String| {
        let text = Bytes::from(text);
        let starts = (0..text.len()).step_by(PIECE_BYTES);
        stream::iter(starts.map(move |start| {
            // A large message can take long to make and to be read.
            crate::release_memory_soon();
            Ok(text.slice(start..text.len().min(start + PIECE_BYTES)))
        }))
    })
}
