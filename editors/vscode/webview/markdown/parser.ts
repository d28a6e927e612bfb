import MarkdownIt from "markdown-it";
import cjkFriendly from "markdown-it-cjk-friendly";
import { pathCharacter } from "./paths";

export const WEB_ADDRESS = /^https?:\/\//i;
const SCHEME = /^[a-z][\w+-]+:(?!\d)/i;
const CHECKBOX = /^\[([ xX])\] /;

// Raw HTML is only text, and so is a link that leads neither to the web nor to a path.
export const parser = new MarkdownIt({ html: false, linkify: true });
// By CommonMark's own rules, `**注意：**这里` is not bold.
parser.use(cjkFriendly);
parser.inline.ruler.before("escape", "path", pathCharacter);
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
parser.validateLink = (url) => WEB_ADDRESS.test(url) || url.startsWith("data:image/") || !SCHEME.test(url);

parser.core.ruler.push("checkbox", ({ tokens, Token }) => {
  for (const [index, { children }] of tokens.entries()) {
    const first = tokens[index - 2]?.type === "list_item_open" ? children?.[0] : undefined;
    const mark = first?.type === "text" && CHECKBOX.exec(first.content);
    if (!mark) continue;
    first.content = first.content.slice(mark[0].length);
    children?.unshift(Object.assign(new Token("checkbox", "", 0), { markup: mark[1] }));
  }
});
