import type { ComponentChild, ComponentChildren } from "preact";
import type { Link } from "../../src/protocol";
import { post } from "../host";
import { escaped } from "../pattern";

/** In prose only a path is a link: a symbol's name can be an ordinary word too. */
const PATH = /[./\\]/;

export function FileLink({ link: { location }, children }: { link: Link; children: ComponentChildren }) {
  const open = (event: MouseEvent) => {
    event.preventDefault();
    // VS Code would follow the address itself.
    event.stopPropagation();
    post({ type: "reveal", location });
  };
  const title = `${decoded(location.uri.replace(/^file:\/\//, ""))}:${location.range.start.line + 1}`;
  return (
    <a class="place" href={location.uri} title={title} onClick={open}>
      {children}
    </a>
  );
}

/** The text, with each whole mention of a link made into one. */
export function withLinks(text: string, links: Link[], isCode: boolean): ComponentChild {
  const present = links.filter((link) => text.includes(link.text) && (isCode || PATH.test(link.text)));
  if (present.length === 0) return text;
  const longestFirst = present.map((link) => link.text).sort((a, b) => b.length - a.length);
  const names = longestFirst.map(escaped).join("|");
  return text.split(new RegExp(`(?<![\\w/.-])(${names})(?![\\w/]|\\.\\w)`)).map((piece, index) => {
    const link = index % 2 ? present.find((link) => link.text === piece) : undefined;
    return link ? (
      <FileLink key={index} link={link}>
        {piece}
      </FileLink>
    ) : (
      piece
    );
  });
}

export function decoded(address: string): string {
  try {
    return decodeURIComponent(address);
  } catch {
    return address;
  }
}
