// Seeded property tests of the webview's pure parts.

import assert from "node:assert/strict";
import { it } from "node:test";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

async function load(file) {
  const entryPoints = [fileURLToPath(new URL(`../webview/${file}`, import.meta.url))];
  const { outputFiles } = await build({ entryPoints, bundle: true, format: "esm", write: false });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

/** Gives whole numbers below a bound. */
function seeded(seed) {
  let state = seed;
  return (bound) => {
    state = (state * 48271) % 2147483647;
    return state % bound;
  };
}

const LINES = [
  ...["", "", "text", "# Head", "===", "---", "你好\r", "[name]", "[name]: https://a.example"],
  ...["- item", "- item", "  more", "  - inner", "    - deep", "- - both", "-", "-\ttab", "- [x] done"],
  ...["1. one", "1. one", "2. two", "10.  ten", "   7. seven", "   text"],
  ...["> quote", ">", "> - quoted", ">   on", "- > said", "  > again"],
  ...["```", "  ```", "~~~js", "    code", "| a | b |", "|---|---|"],
];

const { parse, tokensOf, definitionsFor, NOTHING_PARSED } = await load("markdown/blocks.ts");
const { parser } = await load("markdown/parser.ts");

/** What a reader sees: each bullet, number and word, with the elements around it. */
function seen(tokens, open = []) {
  return tokens.flatMap((token) => {
    const path = open.flatMap(({ tag }) => (tag === "p" ? [] : tag)).join(">");
    const list = token.nesting < 0 ? open.pop() : open.at(-1);
    if (token.nesting > 0) open.push(token);
    if (token.type === "list_item_open") {
      list.number = (list.number ?? (list.attrGet("start") ?? 1) - 1) + 1;
      return token.attrGet("class") ? [] : `${path} ${list.tag === "ol" ? list.number : "•"}`;
    }
    if (token.nesting !== 0 || token.type === "softbreak") return [];
    if (token.children) return seen(token.children, open);
    const words = token.type === "text" ? (token.content.match(/\S+/g) ?? []) : [token.content];
    return words.map((word) => `${path} ${token.type} ${word}`);
  });
}

function seenIn({ blocks, definitions }) {
  return blocks.flatMap((block) => seen(tokensOf(block, definitionsFor(block, definitions))));
}

it("shows a reply that streams, and is cut into pieces, as it would show the whole", () => {
  const random = seeded(7);
  let inner = 0;
  for (let round = 0; round < 1000; round++) {
    const text = Array.from({ length: 25 }, () => LINES[random(LINES.length)]).join("\n");
    const size = 1 + random(12);
    let parsed = NOTHING_PARSED;
    for (let end = 0; end < text.length; end += 1 + random(6))
      parsed = parse(text.slice(0, end), parsed, size);
    parsed = parse(text, parsed, size);
    const whole = seen(parser.parse(text, {}));
    assert.deepEqual(seenIn(parsed), whole, JSON.stringify([text, size]));
    assert.deepEqual(seenIn(parse(text, NOTHING_PARSED, size)), whole, JSON.stringify([text, size]));
    inner += parsed.blocks.filter(({ setting }) => setting.inside).length;
  }
  assert.ok(inner > 1000);
});

it("parses only the end of a long block again, and loses none of it", () => {
  const many = (piece) => Array.from({ length: 900 }, (_, number) => piece(number)).join("");
  const sentence = (number) => `See **part ${number}. And** \`a. b\` or [one. Two](https://a.example). `;
  const texts = [
    many((number) => `1. Item ${number}\n`),
    `3. Outer\n${many((number) => `   - Inner ${number}\n`)}4. Next\n`,
    many((number) => `> Line ${number}\n>\n`),
    `[a]: https://a.example\n\n${many((number) => `See [a] ${number}\n\n`)}`,
    many(sentence),
    `- > ${many(sentence)}`,
    many(() => "没有标点 也没有换行"),
    `- Rows\n\n  | a | b |\n  |---|--:|\n${many((number) => `  | row | ${number} |\n`)}`,
  ];
  for (const text of texts) {
    let parsed = NOTHING_PARSED;
    for (let end = 0; end < text.length; end += 397) {
      parsed = parse(text.slice(0, end), parsed);
      assert.ok(end - parsed.blocks[parsed.settled].start <= 4000, text.slice(0, 40));
    }
    // Each part of a table has the header.
    const inBody = (word) => !word.includes("thead");
    assert.deepEqual(seenIn(parse(text, parsed)).filter(inBody), seen(parser.parse(text, {})).filter(inBody));
  }
});

it("keeps every character of a path outside code, and leaves markup and escapes what they are", () => {
  for (const text of [
    String.raw`C:\proj\.env, D:\_a\ and src\.git`,
    String.raw`见C:\_项目\.env和\\server\share\*.txt`,
    "__init__.py, pkg/__main__.py, a/_b_/c and __name__.",
    "src/**/*.py and tests/*_test.py, test_*.py or a/*.js",
  ])
    assert.equal(parser.renderInline(text), text);
  assert.equal(
    parser.renderInline(String.raw`**C:\a\.env** _so_ *a.py* **src/**. C:\\a\\.env \_\_a\_\_.py a\_b \*`),
    String.raw`<strong>C:\a\.env</strong> <em>so</em> <em>a.py</em> <strong>src/</strong>. C:\a\.env __a__.py a_b *`,
  );
});

it("lays out any plan with every edge, and no step over another or over an edge", async () => {
  const { layOut } = await load("plan/layout.ts");
  const random = seeded(11);
  const sourceOf = (slot) => slot.step?.id ?? sourceOf(slot.above[0]);
  for (let round = 0; round < 300; round++) {
    const steps = [];
    for (let count = 1 + random(12); count > 0; count--) {
      const after = steps.filter(() => random(3) === 0);
      const level = Math.max(-1, ...after.map((step) => step.level)) + 1;
      steps.push({ id: `s${count}`, after: after.map(({ id }) => id), level });
    }
    const { slots } = layOut(steps);
    assert.deepEqual(
      slots.filter(({ step }) => step).map(({ above }) => above.map(sourceOf)),
      steps.map(({ after }) => after),
    );
    for (const slot of slots) {
      assert.ok(slot.above.every(({ row }) => row === slot.row - 1));
      assert.ok(Math.abs(slot.x - 50) + slot.width / 2 < 50.001);
      for (const other of slots.filter((other) => other !== slot && other.row === slot.row))
        assert.ok(Math.abs(slot.x - other.x) > (slot.width + other.width) / 2 - 0.001);
    }
  }
});
