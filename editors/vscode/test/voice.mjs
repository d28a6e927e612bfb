// The microphone is a sound file, and the speakers play until they are stopped.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { it } from "node:test";
import { fileURLToPath } from "node:url";
import { isAccessible } from "./support/accessibility.mjs";
import { say } from "./support/replies.mjs";
import { serve } from "./support/site.mjs";
import { becomes, gone, shows } from "./support/wait.mjs";

const SOUND = fileURLToPath(new URL("../../../tests/e2e/voice/sentence.wav", import.meta.url));
const WORDS = "Please open the window.";

export function voiceTests(world) {
  const sign = () => world.code.statusBar.locator('[id="emendo.emendo.voice"]');
  const line = () => world.code.chat.locator(".voice");
  /** Gives the bodies of the audio requests. */
  const connectAudio = async (test, afterSound = "exec sleep 600") => {
    const bodies = [];
    const url = await serve(test, async (request, response) => {
      bodies.push(await buffer(request));
      response.end(request.url.endsWith("speech") ? readFileSync(SOUND) : JSON.stringify({ text: WORDS }));
    });
    world.configure(`${world.modelSettings}
      [providers.audio]
      base_url = "${url}/v1"
      [voice]
      transcription_model = "audio/ears"
      speech_model = "audio/mouth"
      recorder = ["sh", "-c", 'tail -c +45 "$0"; ${afterSound}', "${SOUND}"]
      player = ["sh", "-c", "cat >/dev/null; exec sleep 600"]`);
    test.after(() => world.configure());
    return bodies;
  };

  it("dictates with the microphone button, under a sign that lasts while it records", async (test) => {
    const { code } = world;
    await code.button("Dictate").click();
    await shows(code.toasts, /Set transcription_model/);
    const bodies = await connectAudio(test);
    await code.input.fill("First this.");
    await code.button("Dictate").click();
    await shows(line(), /^Recording/);
    await isAccessible(code);
    await code.photograph("Recording");
    await code.showExplorer();
    await shows(sign(), /Recording/);
    await sign().click();
    await becomes(() => code.input.inputValue(), `First this. ${WORDS} `);
    assert.ok(bodies[0].includes(readFileSync(SOUND)));
    await gone(line().or(code.shown));
    await gone(sign());

    await code.enter("/dictate");
    await shows(code.shown, /Recording/);
    await code.button("Finish").click();
    await becomes(() => code.input.inputValue(), `${WORDS} `);
    await gone(code.shown);
    await code.button("Dictate").click();
    await code.button("Discard").click();
    await shows(code.shown, /dropped/);
    await gone(sign());
    assert.equal(bodies.length, 2);
  });

  it("says that a recorder has stopped by itself, and keeps what it heard", async (test) => {
    const { code } = world;
    await connectAudio(test, "true");
    await code.button("Dictate").click();
    await shows(code.toasts, /recorder has stopped/);
    await gone(line());
    await code.button("Dictate").click();
    await becomes(() => code.input.inputValue(), `${WORDS} `);
  });

  it("reads a reply aloud, under a sign that lasts until it is silenced", async (test) => {
    const { code, model } = world;
    const bodies = await connectAudio(test);
    await code.command("Emendo: Read Replies Aloud");
    await shows(code.shown, /are read aloud/);
    await model.script(say("It is **open**."));
    await code.ask("Is it?");
    await shows(sign(), /Speaking/);
    await becomes(() => bodies.map((body) => JSON.parse(body).input), ["It is open."]);
    await code.photograph("Speaking");
    await code.button("Silence").click();
    await gone(sign());
    await gone(line());
    await code.enter("/speak off");
    await shows(code.shown, /not read aloud/);
  });
}
