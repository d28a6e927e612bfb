//! From the microphone or a sound file to text.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use emendo_config::Config;
use emendo_locale::{os_error, tr};
use emendo_model::AudioModel;
use emendo_process::Piped;
use parking_lot::Mutex;
use tokio::io::AsyncReadExt;
use tokio::process::ChildStdout;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::Result;
use crate::device::Device;
use crate::sign::{Activity, Lit, Sign};

const RATE: u32 = 16_000;
const MAX_MINUTES: u64 = 5;
const MAX_RECORDING_BYTES: u64 = MAX_MINUTES * 60 * RATE as u64 * 2;
/// OpenAI's limit and formats.
const MAX_FILE_MEGABYTES: u64 = 25;
const FORMATS: [&str; 9] = ["wav", "mp3", "m4a", "flac", "ogg", "webm", "mp4", "mpeg", "mpga"];
/// Long enough to answer the system's question about the microphone.
const FIRST_SOUND_WAIT: Duration = Duration::from_secs(20);
const LAST_SOUND_WAIT: Duration = Duration::from_secs(2);
/// A muted or forbidden microphone stays below this, and models invent words for silence.
const QUIETEST_SAMPLE: u16 = 16;

/// One microphone, whichever session asks.
#[derive(Default)]
pub struct Dictation {
    take: Mutex<Option<Take>>,
    /// Held while a recorder starts, so that a second press finds it.
    starting: tokio::sync::Mutex<()>,
}

enum Take {
    /// Dropping the sender ends the recording.
    Live(oneshot::Sender<()>, JoinHandle<Vec<u8>>),
    /// It could not be transcribed, and is kept for another try.
    Kept(Vec<u8>),
}

impl Dictation {
    /// Returns once sound arrives. False if there is a recording already.
    pub async fn start(
        &self,
        config: &Config,
        sign: &Arc<Sign>,
        notify: impl FnOnce(String) + Send + 'static,
    ) -> Result<bool> {
        let _starting = self.starting.lock().await;
        if self.take.lock().is_some() {
            return Ok(false);
        }
        // Nobody should speak for a minute to learn that no model is set.
        transcriber(config).await?;
        let device = Device::recorder(config)?;
        let (mut recorder, _, mut output) = device.start()?;
        let first = match timeout(FIRST_SOUND_WAIT, output.read_u8()).await {
            Ok(Ok(byte)) => byte,
            Ok(Err(_)) => return Err(device.failure(&recorder.last_words().await)),
            Err(_) => return Err(device.failure(&tr!("no sound came", "没有收到声音"))),
        };
        let (stop, stopped) = oneshot::channel();
        let recording = record(recorder, output, first, stopped, sign.light(Activity::Recording), notify);
        *self.take.lock() = Some(Take::Live(stop, tokio::spawn(recording)));
        Ok(true)
    }

    /// Ends the recording and gives its words.
    pub async fn finish(&self, config: &Config) -> Result<String> {
        let samples = self.stop().await.ok_or_else(|| {
            tr!("Nothing is being recorded. Start with /dictate.", "当前没有录音。请用 /dictate 开始。")
        })?;
        if samples.as_chunks().0.iter().all(|&sample| i16::from_le_bytes(sample).unsigned_abs() < QUIETEST_SAMPLE) {
            return Err(tr!(
                "The recording is silent. Unmute the microphone, and let your editor or terminal use it.",
                "录音没有声音。请取消麦克风静音，并允许编辑器或终端使用麦克风。"
            ));
        }
        match transcribe(config, &wav(&samples), "wav").await {
            Ok(text) => words(&text),
            Err(error) => {
                self.take.lock().get_or_insert(Take::Kept(samples));
                Err(tr!(
                    "{error} The recording is kept: /dictate tries again, and /dictate cancel drops it.",
                    "{error}录音已保留：/dictate 重试，/dictate cancel 丢弃。"
                ))
            }
        }
    }

    /// Ends the recording and sends it nowhere. False if there is none.
    pub async fn discard(&self) -> bool {
        self.stop().await.is_some()
    }

    async fn stop(&self) -> Option<Vec<u8>> {
        drop(self.starting.lock().await);
        let take = self.take.lock().take()?;
        match take {
            Take::Kept(samples) => Some(samples),
            Take::Live(stop, recording) => {
                drop(stop);
                recording.await.ok()
            }
        }
    }
}

async fn record(
    mut recorder: Piped,
    output: ChildStdout,
    first: u8,
    stopped: oneshot::Receiver<()>,
    _lit: Lit,
    notify: impl FnOnce(String),
) -> Vec<u8> {
    let (mut samples, mut output) = (vec![first], output.take(MAX_RECORDING_BYTES - 1));
    let is_asked = tokio::select! {
        _ = output.read_to_end(&mut samples) => false,
        _ = stopped => true,
    };
    if is_asked {
        // The last word is still in the recorder's buffer.
        let _ = tokio::join!(recorder.stop(), timeout(LAST_SOUND_WAIT, output.read_to_end(&mut samples)));
    } else if output.limit() == 0 {
        notify(tr!(
            "The recording has stopped at {MAX_MINUTES} minutes. /dictate writes it down.",
            "录音已达 {MAX_MINUTES} 分钟上限并停止。用 /dictate 转为文字。"
        ));
    } else {
        notify(tr!(
            "The recorder has stopped. /dictate writes down what it heard.",
            "录音程序已停止。用 /dictate 把已录内容转为文字。"
        ));
    }
    samples
}

/// Takes only sound files, so that a slip uploads nothing else.
pub async fn transcribe_file(config: &Config, path: &Path) -> Result<String> {
    let (name, extension) = (path.display(), path.extension().unwrap_or_default());
    let Some(format) = FORMATS.into_iter().find(|format| extension.eq_ignore_ascii_case(format)) else {
        let formats = FORMATS.join(", ");
        return Err(tr!(
            "{name} is not a sound file ({formats}). Give /dictate one, or send, cancel or nothing.",
            "{name} 不是声音文件（{formats}）。/dictate 后可跟声音文件、send 或 cancel，也可留空。"
        ));
    };
    let unreadable = |error| tr!("Cannot read {name}: {}", "无法读取 {name}：{}", os_error(&error));
    let file = tokio::fs::metadata(path).await.map_err(unreadable)?;
    if !file.is_file() || !(1..=MAX_FILE_MEGABYTES << 20).contains(&file.len()) {
        return Err(tr!(
            "{name} must be a file that is not empty and at most {MAX_FILE_MEGABYTES} MB. Split or compress a long one.",
            "{name} 必须是非空且不超过 {MAX_FILE_MEGABYTES} MB 的文件。过长的录音请先分割或压缩。"
        ));
    }
    let sound = tokio::fs::read(path).await.map_err(unreadable)?;
    words(&transcribe(config, &sound, format).await?)
}

async fn transcriber(config: &Config) -> Result<AudioModel> {
    crate::open(config, config.voice.transcription_model.as_ref(), "transcription_model", "openai/whisper-1").await
}

async fn transcribe(config: &Config, sound: &[u8], format: &'static str) -> Result<String> {
    // The endpoints take zh, and refuse zh-CN.
    let language = config.voice.language.as_deref().and_then(|tag| tag.trim().split(['-', '_']).next());
    let language = language.filter(|code| !code.is_empty()).map(str::to_ascii_lowercase);
    transcriber(config).await?.transcribe(sound, format, language.as_deref()).await.map_err(|error| error.to_string())
}

/// whisper.cpp gives a line for each segment, with a leading space where the language has one.
fn words(transcript: &str) -> Result<String> {
    let mut text = String::new();
    for line in transcript.replace("[BLANK_AUDIO]", "").lines() {
        if text.ends_with(|c: char| c.is_ascii()) {
            text.push(' ');
        }
        text.extend(line.chars().map(|c| if c.is_control() { ' ' } else { c }));
    }
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if text.is_empty() {
        Err(tr!("No words were heard. Try again.", "没有听到任何内容，请重试。"))
    } else {
        Ok(text)
    }
}

fn wav(samples: &[u8]) -> Vec<u8> {
    let samples = &samples[..samples.len() & !1];
    let length = samples.len() as u32;
    // The chunk's size; PCM and one channel; samples and bytes a second; bytes and bits a sample.
    let format = [16, 1 | (1 << 16), RATE, RATE * 2, 2 | (16 << 16)].map(u32::to_le_bytes).concat();
    [b"RIFF", &(length + 36).to_le_bytes()[..], b"WAVEfmt ", &format, b"data", &length.to_le_bytes(), samples].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn segments_become_one_line() {
        assert_eq!(words(" Fix the\n bug.\nNow\n").unwrap(), "Fix the bug. Now");
        assert_eq!(words("修复这个\n错误。\n").unwrap(), "修复这个错误。");
        assert!(words(" [BLANK_AUDIO]\n").is_err());
    }
}
