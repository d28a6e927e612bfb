//! `/dictate` and `/speak`, with shell commands for the microphone and the speakers.

mod whisper;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc;
use std::time::Duration;

use crate::support::*;

/// "Please open the window and read the second page.", from Flite's voice rms, at 16 kHz.
const SENTENCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/voice/sentence.wav");

/// An audio server whose requests the test answers one by one.
struct Audio(mpsc::Receiver<Asked>);

struct Asked {
    head: String,
    body: Vec<u8>,
    stream: TcpStream,
}

impl Audio {
    fn start(project: &Project, player: &str) -> Audio {
        let (listener, (sender, asked)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
        configure(project, listener.local_addr().unwrap().port(), player);
        std::thread::spawn(move || {
            listener.incoming().flatten().filter_map(Asked::read).try_for_each(|asked| sender.send(asked).ok())
        });
        Audio(asked)
    }

    #[track_caller]
    fn next(&self) -> Asked {
        self.0.recv_timeout(Duration::from_secs(30)).expect("no audio request came")
    }

    /// Answers a request for speech, and gives its text.
    #[track_caller]
    fn speak(&self) -> String {
        let asked = self.next();
        let text = string(&serde_json::from_slice::<Value>(&asked.body).unwrap()["input"]);
        asked.answer(200, &format!("RIFF{text}"));
        text
    }
}

impl Asked {
    fn read(stream: TcpStream) -> Option<Asked> {
        let mut input = BufReader::new(&stream);
        let lines = input.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let head = lines.collect::<Vec<_>>().join("\n");
        let mut body = vec![0; head.lines().find_map(|line| line.strip_prefix("content-length: "))?.parse().ok()?];
        input.read_exact(&mut body).ok()?;
        Some(Asked { head, body, stream })
    }

    fn answer(mut self, status: u16, body: &str) {
        let length = body.len();
        write!(self.stream, "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}")
            .unwrap();
    }
}

/// The microphone hears [`SENTENCE`], and stays on.
fn configure(project: &Project, port: u16, player: &str) {
    project.configure(&format!(
        "[providers.audio]\nbase_url = 'http://127.0.0.1:{port}/v1'\n\
         [voice]\ntranscription_model = 'audio/ears'\nspeech_model = 'audio/mouth'\nlanguage = 'en-GB'\n\
         recorder = ['sh', '-c', 'tail -c +45 \"$0\"; exec sleep 600', '{SENTENCE}']\n\
         player = ['sh', '-c', 'cd \"$0\"; {player}', '{}']",
        project.root.display()
    ));
}

fn run(editor: &Editor, text: &str) -> Value {
    editor.request("emendo/command", json!({"text": text}))["effects"][0].clone()
}

fn refusal(editor: &Editor, text: &str) -> String {
    editor.refusal("emendo/command", json!({"text": text}))
}

#[test]
fn a_recording_survives_a_failure_and_goes_without_the_chat_key() {
    let project = Project::new(&[]);
    let (audio, editor) = (Audio::start(&project, ""), Editor::start(&project, Kind::Plain, &[]));
    assert_has(run(&editor, "/dictate"), "Recording");
    let failing = editor.send("emendo/command", json!({"text": "/dictate"}));
    audio.next().answer(200, r#"{"error": "no model"}"#);
    let failure = editor.response(failing);
    assert_has(&failure, "no model");
    assert_has(&failure, "The recording is kept");

    let again = editor.send("emendo/command", json!({"text": "/dictate send"}));
    let (asked, sound) = (audio.next(), std::fs::read(SENTENCE).unwrap());
    assert_has(&asked.head, "POST /v1/audio/transcriptions ");
    assert_lacks(&asked.head, KEY);
    assert_has(String::from_utf8_lossy(&asked.body), "name=\"language\"\r\n\r\nen\r\n");
    assert!(asked.body.windows(sound.len()).any(|part| part == sound), "the WAV file differs from Flite's");
    asked.answer(200, r#"{"text": " 你好\n"}"#);
    assert_eq!(editor.response(again)["result"]["effects"], json!([{"type": "send", "text": "你好"}]));

    run(&editor, "/dictate");
    assert_has(run(&editor, "/dictate cancel"), "dropped");
    assert_has(refusal(&editor, "/dictate send"), "Nothing is being recorded");
    assert!(audio.0.try_recv().is_err());
}

#[test]
fn a_sign_lasts_while_the_microphone_or_the_speakers_are_in_use() {
    let project = Project::new(&[]);
    let (audio, editor) = (Audio::start(&project, "cat > played"), Editor::start(&project, Kind::Plain, &[]));
    let sign = || editor.until("voice_updated")["text"].clone();
    run(&editor, "/dictate");
    run(&editor, "/dictate cancel");
    assert_eq!([sign(), sign()], ["Recording", ""]);
    run(&editor, "/speak");
    editor.chat(json!({}));
    audio.speak();
    assert_eq!([sign(), sign()], ["Speaking", ""]);

    let mut screen = Screen::start(&project, &[]);
    screen.until("agent>");
    screen.press("/dictate\r");
    screen.until("● Recording");
}

#[test]
fn what_cannot_work_is_refused_with_the_way_out() {
    let project = Project::new(&[(".env", "A=1"), ("empty.WAV", "")]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    assert_has(refusal(&editor, "/dictate"), "Set transcription_model under [voice]");
    assert_has(refusal(&editor, "/speak"), "Set speech_model under [voice]");
    assert_has(refusal(&editor, "/dictate .env"), "not a sound file");
    assert_has(refusal(&editor, "/dictate empty.WAV"), "not empty");
    assert_has(refusal(&editor, "/dictate gone.mp3"), "Cannot read");
    let record_with = |script| {
        project
            .configure(&format!("[voice]\ntranscription_model = 'compatible/a'\nrecorder = ['sh', '-c', '{script}']"));
    };
    record_with("echo no device >&2");
    assert_has(refusal(&editor, "/dictate"), "The recorder failed: no device");
    record_with("cat /dev/zero");
    run(&editor, "/dictate");
    assert_has(editor.until("notice"), "stopped at 5 minutes");
    assert_has(refusal(&editor, "/dictate"), "The recording is silent");
}

#[test]
fn sentences_are_played_in_order_while_the_reply_streams() {
    let project = Project::new(&[]);
    let audio = Audio::start(&project, "cat >> played; ! grep -q End played");
    let editor = Editor::start(&project, Kind::Plain, &[]);
    run(&editor, "/speak");
    project.reply([held(say("**One** first. Then\n```\ncode. here\n```\n改好了。End"), 18)]);
    let started = editor.begin(json!({}));
    assert_eq!(audio.speak(), "One first.");
    project.model.open("held");
    assert_eq!([audio.speak(), audio.speak(), audio.speak()], ["Then", "改好了。", "End"]);
    editor.finish(&started);
    // The player fails on the last sentence, which shows that it got there.
    assert_has(editor.until("notice"), "The player failed");
    assert_eq!(project.read("played"), "RIFFOne first.RIFFThenRIFF改好了。RIFFEnd");
}

#[test]
fn a_cancel_a_message_or_a_command_ends_the_player() {
    for way in ["cancel", "message", "/speak stop", "/speak"] {
        let project = Project::new(&[]);
        let (audio, gate) = (Audio::start(&project, Gate::WAIT), Gate::new(&project));
        let editor = Editor::start(&project, Kind::Plain, &[]);
        run(&editor, "/speak on");
        project.reply([say("Hello.")]);
        let turn = editor.chat(json!({}));
        audio.speak();
        let mut player = gate.reached();
        assert!(player.is_alive());
        project.reply([say("Next.")]);
        match way {
            "cancel" => editor.request("emendo/cancel", json!({"sessionId": turn.session})),
            "message" => editor.begin(json!({})),
            command => run(&editor, command),
        };
        eventually(way, || !player.is_alive());
    }
}
