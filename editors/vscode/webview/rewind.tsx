import { useLayoutEffect, useRef } from "preact/hooks";
import { splitLines } from "../src/lines";
import type { Rewound } from "../src/protocol";
import { Button, Icon } from "./controls";
import { post } from "./host";
import { t } from "./text";

type Props = { turnId: string; preview: Rewound; close: () => void };

const LINE_CLASSES: Record<string, string> = { "+": "added", "-": "removed", "@": "muted" };

/** What a rewind would take back, and the choice to do it with or without the files. */
export function RewindCard({ turnId, preview, close }: Props) {
  const card = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    card.current?.scrollIntoView({ block: "nearest" });
  }, []);
  const rewind = (files: boolean) => {
    post({ type: "rewind", turnId, files });
    close();
  };
  const hasFiles = preview.files.length > 0;
  return (
    <section class="card rewind" ref={card}>
      <h2>
        <Icon name="history" />
        {t("Rewind to before this message?")}
      </h2>
      <p>{preview.message}</p>
      {preview.files.map(({ uri, path, diff }) => (
        <details key={uri} open={preview.files.length === 1}>
          <summary>
            <Icon name="chevron-right" />
            <span class="clip">{path}</span>
          </summary>
          <pre class="diff">
            {splitLines(diff ?? "").map((line, index) => (
              <div key={index} class={LINE_CLASSES[line.charAt(0)]}>
                {line}
              </div>
            ))}
          </pre>
        </details>
      ))}
      <div class="choices">
        {hasFiles && (
          <Button primary onClick={() => rewind(true)}>
            {t("Chat and files")}
          </Button>
        )}
        <Button primary={!hasFiles} onClick={() => rewind(false)}>
          {hasFiles ? t("Chat only") : t("Rewind")}
        </Button>
        <Button onClick={close}>{t("Cancel")}</Button>
      </div>
    </section>
  );
}
