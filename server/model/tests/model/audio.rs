//! Speech from a server that fails.

use crate::*;

#[tokio::test]
async fn a_sound_that_breaks_off_is_asked_for_again() {
    let whole = response(200, "connection: close\r\n", "RIFF and the rest");
    let server = Canned::playing(vec![whole.replace(" and the rest", ""), whole]);
    let config = config(&format!("[providers.box]\nbase_url = '{}/v1'", server.url), &[]);
    let model = AudioModel::open(&config, &"box/speech".parse().unwrap()).await.unwrap();
    assert_eq!(model.speak("Hello.", "alloy").await.unwrap(), b"RIFF and the rest");
}
