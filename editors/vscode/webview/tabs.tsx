import { useLayoutEffect, useRef } from "preact/hooks";
import type { Tab } from "../src/chat/messages";
import { IconButton } from "./controls";
import { post, useLatest } from "./host";
import { State } from "./states";
import { t } from "./text";

const MIDDLE_BUTTON = 1;

export function Tabs() {
  const tabs = useLatest("tabs")?.tabs ?? [];
  const strip = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    strip.current?.querySelector(".current")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [tabs.length, tabs.findIndex(({ current }) => current)]);
  if (tabs.every(({ id }) => !id)) return null;
  return (
    <nav
      class="tabs"
      aria-label={t("Open chats")}
      ref={strip}
      onWheel={({ currentTarget, deltaY }) => currentTarget.scrollBy(deltaY, 0)}
    >
      {tabs.map((tab) => (
        <TabView key={tab.id ?? ""} tab={tab} />
      ))}
    </nav>
  );
}

function TabView({ tab: { id, title, current, state } }: { tab: Tab }) {
  const name = title || t("New chat");
  const close = () => post({ type: "closeChat", id });
  const rename = () => id && current && post({ type: "command", text: "/rename" });
  return (
    <div class={`chat ${state ?? ""}${current ? " current" : ""}`}>
      <button
        type="button"
        class="title"
        title={name}
        aria-current={current}
        onClick={() => current || post({ type: "openChat", id })}
        onDblClick={rename}
        onAuxClick={({ button }) => button === MIDDLE_BUTTON && close()}
        onKeyDown={({ key }) => key === "F2" && rename()}
      >
        {state && <State is={state} />}
        <span class="clip">{name}</span>
      </button>
      <IconButton icon="close" label={t("Close {0}", name)} onClick={close} />
    </div>
  );
}
