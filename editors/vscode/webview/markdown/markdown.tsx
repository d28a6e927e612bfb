import type { Token } from "markdown-it";
import { type ComponentChild, h } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { Link } from "../../src/protocol";
import { useDrawn } from "../drawn";
import { useAnswer } from "../host";
import { useSeen, useSkippable } from "../seen";
import { State } from "../states";
import { type Block, type Definitions, definitionsFor, NOTHING_PARSED, parse, tokensOf } from "./blocks";
import { CodeBlock } from "./code";
import { Diagram, Picture } from "./figures";
import { decoded, FileLink, withLinks } from "./links";
import { WEB_ADDRESS } from "./parser";

/** `open` says that more of the block may come. */
type Context = { links: Link[]; open: boolean };

const NO_LINKS: Link[] = [];
/** Blocks are drawn in pages, so that a long reply costs no more for each word than a short one. */
const PAGE_CHARACTERS = 2000;

/** Builds elements from tokens and never from HTML, so a reply cannot bring markup of its own. */
export function Markdown({ text, streaming = false }: { text: string; streaming?: boolean }) {
  const parsed = useRef(NOTHING_PARSED);
  return useDrawn(() => {
    parsed.current = parse(text, parsed.current);
    const { blocks, definitions } = parsed.current;
    const pages: Block[][] = [];
    for (const block of blocks) {
      const page = pages.at(-1);
      if (page?.[0] && block.start - page[0].start < PAGE_CHARACTERS) page.push(block);
      else pages.push([block]);
    }
    return (
      <div class="markdown">
        {pages.map((page, index) => (
          <Page
            key={index}
            blocks={page}
            definitions={definitions}
            open={streaming && index === pages.length - 1}
            isOld={index < pages.length - 2}
          />
        ))}
      </div>
    );
  }, [text, streaming]);
}

type PageProps = { blocks: Block[]; definitions: Definitions; open: boolean; isOld: boolean };

function Page({ blocks, definitions, open, isOld }: PageProps) {
  const skippable = useSkippable(isOld);
  return useDrawn(
    () => (
      <div class={skippable ? "page old" : "page"}>
        {blocks.map((block, index) => (
          <BlockView
            key={index}
            block={block}
            definitions={definitionsFor(block, definitions)}
            open={open && index === blocks.length - 1}
          />
        ))}
      </div>
    ),
    [blocks.at(-1), definitions, open, skippable],
  );
}

function BlockView({ block, definitions, open }: { block: Block; definitions: Definitions; open: boolean }) {
  const { source, setting } = block;
  const [element, seen] = useSeen();
  const tokens = useMemo(
    () => tokensOf(block, definitions),
    [source, JSON.stringify([setting, definitions])],
  );
  const hasWords = tokens.some(({ type }) => type === "inline");
  const links = useAnswer("links", seen && hasWords && !open ? source.trim() : undefined);
  const found = links?.length ? links : NO_LINKS;
  return useDrawn(
    () => (
      <div ref={element} class={isJoined(block) ? "joined" : undefined}>
        {toNodes(tokens.values(), { links: found, open })}
      </div>
    ),
    [tokens, found, open],
  );
}

/** Whether it goes on from the block before with no gap. */
function isJoined({ setting: { inside } }: Block): boolean {
  return inside === "list" || inside === "quote";
}

/** Consumes tokens up to the one that closes the current element. */
function toNodes(tokens: Iterator<Token>, context: Context): ComponentChild[] {
  const nodes: ComponentChild[] = [];
  for (let next = tokens.next(); !next.done && next.value.nesting >= 0; next = tokens.next()) {
    const token = next.value;
    if (token.nesting === 0) nodes.push(leaf(token, context));
    else if (token.hidden) nodes.push(toNodes(tokens, context));
    else if (token.tag === "a")
      nodes.push(anchor(token, toNodes(tokens, { ...context, links: NO_LINKS }), context));
    else nodes.push(h(token.tag, attributesOf(token), toNodes(tokens, context)));
  }
  return nodes;
}

function attributesOf({ tag, attrs }: Token) {
  // A wide table scrolls, which must be possible by keyboard.
  return { ...Object.fromEntries(attrs ?? []), tabIndex: tag === "table" ? 0 : undefined };
}

function anchor(token: Token, children: ComponentChild[], { links }: Context): ComponentChild {
  const address = String(token.attrGet("href"));
  if (WEB_ADDRESS.test(address))
    return (
      <a href={address} title={address}>
        {children}
      </a>
    );
  const link = links.find(({ text }) => text === address || text === decoded(address));
  return link ? <FileLink link={link}>{children}</FileLink> : children;
}

function leaf(token: Token, context: Context): ComponentChild {
  const { content } = token;
  switch (token.type) {
    case "inline":
      return toNodes((token.children ?? []).values(), context);
    case "checkbox":
      return <State is={token.markup === " " ? "open" : "done"} />;
    case "fence":
    case "code_block": {
      const language = /^[^\s:{,]*/.exec(token.info.trim())?.[0].toLowerCase() ?? "";
      if (language === "mermaid" && !context.open) return <Diagram code={content} />;
      return <CodeBlock language={language} code={content} />;
    }
    case "code_inline":
      return <code>{withLinks(content, context.links, true)}</code>;
    case "image":
      return <Picture address={String(token.attrGet("src"))} name={content} />;
    case "softbreak":
      return "\n";
    case "hardbreak":
    case "hr":
      return h(token.tag, {});
    default:
      return withLinks(content, context.links, false);
  }
}
