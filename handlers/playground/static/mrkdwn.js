// Slack's own markup, and the rich_text blocks that people's messages carry.

import { h } from "./dom.js";
import { decode, emojify, link, plain, scan, token } from "./tokens.js";

const INLINE = new RegExp(
  [
    /<(?<token>[^<>\n]+)>/,
    /`(?<code>[^`\n]+)`/,
    /(?<![\p{L}\p{N}])(?<mark>[*_~])(?!\s)(?<styled>(?:<[^<>\n]+>|[^<\n])+?)(?<!\s)\k<mark>(?![\p{L}\p{N}])/u,
  ]
    .map((part) => part.source)
    .join("|"),
  "gu",
);
const TAGS = { "*": "strong", _: "em", "~": "s", bold: "strong", italic: "em", strike: "s", code: "code" };

function inline(text) {
  return scan(text, INLINE, ({ groups }) => {
    if (groups.token) return token(groups.token);
    return groups.code ? h("code", {}, decode(groups.code)) : h(TAGS[groups.mark], {}, inline(groups.styled));
  });
}

export function mrkdwn(text) {
  const trimmed = (chunk) => chunk.replace(/^\n|\n$/g, "");
  return text.split(/```([^]+?)```/).map((chunk, fenced) => {
    if (fenced % 2) return h("pre", {}, decode(trimmed(chunk)));
    return trimmed(chunk)
      .split(/((?:^(?:>|&gt;).*\n?)+)/m)
      .map((run, quoted) =>
        quoted % 2 ? h("blockquote", {}, inline(trimmed(run).replace(/^(>|&gt;) ?/gm, ""))) : inline(run),
      );
  });
}

export const textObject = (object) => (object.type === "mrkdwn" ? mrkdwn(object.text) : plain(object.text));

export function richText(node) {
  const children = () => node.elements.map(richText);
  switch (node.type) {
    case "rich_text":
    case "rich_text_section":
      return h("div", {}, children());
    case "rich_text_quote":
      return h("blockquote", {}, children());
    case "rich_text_preformatted":
      return h(
        "pre",
        {},
        node.elements.map((part) => part.text ?? part.url),
      );
    case "rich_text_list":
      return h(
        node.style === "ordered" ? "ol" : "ul",
        {},
        children().map((item) => h("li", {}, item)),
      );
    case "user":
      return token(`@${node.user_id}`);
    case "channel":
      return token(`#${node.channel_id}`);
    case "usergroup":
      return token(`!subteam^${node.usergroup_id}`);
    case "broadcast":
      return token(`!${node.range}`);
    case "date":
      return token(`!date^${node.timestamp}^${node.format}|${node.fallback ?? ""}`);
    case "emoji":
      return emojify(`:${node.name}:`);
    case "link":
      return link(node.url, node.text ?? node.url);
    default:
      return Object.keys(node.style ?? {})
        .filter((style) => node.style[style] && TAGS[style])
        .reduce((inner, style) => h(TAGS[style], {}, inner), emojify(node.text ?? ""));
  }
}
