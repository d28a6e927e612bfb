import type { VoiceSign } from "../src/chat/messages";
import { Button, Icon, runOnClick } from "./controls";
import { post } from "./host";
import { t } from "./text";

/** Says that the microphone or the speakers are in use, with the ways to end that. */
export function VoiceLine({ sign: { recording, text } }: { sign: VoiceSign }) {
  return (
    <div class={recording ? "voice recording" : "voice"}>
      <span class="live" role="status">
        <Icon name={recording ? "mic-filled" : "unmute"} />
        {text}
      </span>
      {recording ? (
        <>
          <Button primary onClick={({ detail }) => detail < 2 && post({ type: "dictate" })}>
            {t("Finish")}
          </Button>
          <Button onClick={runOnClick("/dictate cancel")}>{t("Discard")}</Button>
        </>
      ) : (
        <Button onClick={() => post({ type: "silence" })}>{t("Silence")}</Button>
      )}
    </div>
  );
}
