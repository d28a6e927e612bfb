import { useLayoutEffect, useState } from "preact/hooks";
import { Icon, IconButton, Note } from "../controls";
import { useAnswer } from "../host";
import { Enlargeable } from "../images";
import { useSeen } from "../seen";
import { t } from "../text";
import { useWorker } from "../workers/use-worker";
import { CodeBlock } from "./code";
import { decoded } from "./links";
import { WEB_ADDRESS } from "./parser";

/** Loading a remote image would tell its host whatever the address holds, so it is only a link. */
export function Picture({ address, name }: { address: string; name: string }) {
  const [isRemote, isData] = [WEB_ADDRESS.test(address), address.startsWith("data:")];
  const local = useAnswer("image", isRemote || isData ? undefined : decoded(address));
  const url = isData ? address : local;
  if (url) return <Enlargeable name={name || t("Image")} url={url} />;
  const label = (
    <>
      <Icon name="file-media" />
      {name || decoded(address)}
    </>
  );
  if (!isRemote) return <span class="unloaded muted">{label}</span>;
  return (
    <a class="unloaded" href={address} title={address}>
      {label}
    </a>
  );
}

/** Drawn as an image, in which nothing can run or load. */
export function Diagram({ code }: { code: string }) {
  const [element, seen] = useSeen();
  const [asSource, setAsSource] = useState(false);
  const { answer, error } = useWorker("diagram", { code, dark: useDarkTheme() }, seen);
  const toggle = answer && (
    <IconButton
      icon={asSource ? "type-hierarchy" : "code"}
      label={asSource ? t("Show the diagram") : t("Show the source")}
      onClick={() => setAsSource(!asSource)}
    />
  );
  return (
    <div class="diagram" ref={element}>
      {answer && !asSource ? (
        <figure>
          <Enlargeable name={t("Diagram")} url={answer.url} width={answer.width} />
          {toggle}
        </figure>
      ) : (
        <CodeBlock language="mermaid" code={code}>
          {toggle}
        </CodeBlock>
      )}
      {error && (
        <Note kind="notice" text={t("The diagram cannot be drawn. {0}", error.split("\n")[0] ?? "")} />
      )}
    </div>
  );
}

function useDarkTheme(): boolean {
  const isDark = () => !document.body.dataset.vscodeThemeKind?.endsWith("light");
  const [dark, setDark] = useState(isDark);
  useLayoutEffect(() => {
    const observer = new MutationObserver(() => setDark(isDark()));
    observer.observe(document.body, { attributeFilter: ["data-vscode-theme-kind"] });
    return () => observer.disconnect();
  }, []);
  return dark;
}
