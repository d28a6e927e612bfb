import MarkdownIt, { type Token } from "markdown-it";
import { type ComponentChild, h } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Icon } from "./controls";
import { post } from "./host";
import { t } from "./text";

// Raw HTML is only text, an image is only a link, and only web addresses are links.
const parser = new MarkdownIt({ html: false }).disable("image");
parser.validateLink = (url) => /^https?:\/\//i.test(url);

const COPIED_MS = 1500;

/** Builds elements from tokens and never from HTML, so a reply cannot bring markup of its own. */
export function Markdown({ text }: { text: string }) {
  return useMemo(() => <div class="markdown">{toNodes(parser.parse(text, {}).values())}</div>, [text]);
}

/** Consumes tokens up to the one that closes the current element. */
function toNodes(tokens: Iterator<Token>): ComponentChild[] {
  const nodes: ComponentChild[] = [];
  for (let next = tokens.next(); !next.done && next.value.nesting >= 0; next = tokens.next()) {
    const token = next.value;
    if (token.nesting === 0) nodes.push(leaf(token));
    else if (token.hidden) nodes.push(toNodes(tokens));
    else nodes.push(h(token.tag, Object.fromEntries(token.attrs ?? []), toNodes(tokens)));
  }
  return nodes;
}

function leaf(token: Token): ComponentChild {
  switch (token.type) {
    case "inline":
      return toNodes((token.children ?? []).values());
    case "fence":
    case "code_block":
      return <CodeBlock language={token.info.trim()} code={token.content} />;
    case "code_inline":
      return <code>{token.content}</code>;
    case "softbreak":
      return "\n";
    case "hardbreak":
    case "hr":
      return h(token.tag, {});
    default:
      return token.content;
  }
}

function CodeBlock({ language, code }: { language: string; code: string }) {
  const [copied, setCopied] = useState(false);
  const copy = () => {
    post({ type: "copy", code });
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  };
  return (
    <div class="code">
      <header>
        <span class="clip">{language}</span>
        <button type="button" onClick={copy}>
          <Icon name={copied ? "check" : "copy"} />
          {t("Copy")}
        </button>
        <button
          type="button"
          class="apply"
          title={t("Merge into the active file")}
          onClick={() => post({ type: "apply", code })}
        >
          <Icon name="git-pull-request-go-to-changes" />
          {t("Apply")}
        </button>
      </header>
      <pre>{code}</pre>
    </div>
  );
}
