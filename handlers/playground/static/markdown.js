// The `markdown` block: ordinary Markdown, in which Slack's <tokens> are live too.

import { h } from "./dom.js";
import { decode, link, scan, token } from "./tokens.js";

const INLINE = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /<(?<token>[^<>\n]+)>/,
    /`(?<code>[^`\n]+)`/,
    /!?\[(?<label>[^\]\n]*)\]\((?<url>[^)\s]+)\)/,
    /(?<bare>https?:\/\/[^\s<>]*[^\s<>.,;:!?)*])/,
    /(?<mark>\*\*|(?<!\w)__|~~|\*|(?<!\w)_)(?!\s)(?<styled>.+?)(?<![\s\\])\k<mark>(?!\*)/,
  ]
    .map((part) => part.source)
    .join("|"),
  "g",
);
const TAGS = { "**": "strong", __: "strong", "~~": "s", "*": "em", _: "em" };

function inline(text) {
  return scan(text, INLINE, ({ groups }) => {
    if (groups.escaped) return groups.escaped;
    if (groups.token) return token(groups.token);
    if (groups.code) return h("code", {}, decode(groups.code));
    if (groups.url) return link(groups.url, decode(groups.label || groups.url));
    if (groups.bare) return link(decode(groups.bare), decode(groups.bare));
    return h(TAGS[groups.mark], {}, inline(groups.styled));
  });
}

const lines = (text) => text.trimEnd().split("\n");

function list(tag, text) {
  const item = (line) =>
    line
      .replace(/^ *\S+ /, "")
      .replace(/^\[ \]/, "☐")
      .replace(/^\[x\]/i, "☑");
  const start = tag === "ol" && parseInt(text, 10);
  return h(
    tag,
    { start },
    lines(text).map((line) => h("li", {}, inline(item(line)))),
  );
}

function table(text) {
  const cells = (line) =>
    line
      .trim()
      .replace(/^\||\|$/g, "")
      .split("|");
  const row = (line, at) =>
    h(
      "tr",
      {},
      cells(line).map((cell) => h(at ? "td" : "th", {}, inline(cell.trim()))),
    );
  return h(
    "table",
    {},
    lines(text)
      .filter((line) => !/^[|\s:-]+$/.test(line))
      .map(row),
  );
}

// The first that matches at the start of the remaining text wins; the last always does.
const RULES = [
  [/^\s*\n/, () => null],
  [/^```.*\n([^]*?)(?:\n```.*|$)/, ([, code]) => h("pre", {}, decode(code))],
  [/^#{1,6} +(.*)/, ([, title]) => h("h3", {}, inline(title))],
  [/^(?:-{3,}|\*{3,})(?:\n|$)/, () => h("hr")],
  [/^(?:>.*\n?)+/, ([text]) => h("blockquote", {}, markdown(text.replace(/^> ?/gm, "")))],
  [/^(?: *[-*+] .*\n?)+/, ([text]) => list("ul", text)],
  [/^(?: *\d+[.)] .*\n?)+/, ([text]) => list("ol", text)],
  [/^(?:\|.*\n?){2,}/, ([text]) => table(text)],
  [/^[^\n]+(?:\n(?![>#|]|```| *[-*+] | *\d+[.)] )[^\n]+)*/, ([text]) => h("p", {}, inline(text))],
];

export function markdown(source) {
  const nodes = [];
  for (let rest = source; rest;) {
    const [pattern, draw] = RULES.find(([candidate]) => candidate.test(rest));
    const match = rest.match(pattern);
    nodes.push(draw(match));
    rest = rest.slice(match[0].length);
  }
  return nodes;
}
