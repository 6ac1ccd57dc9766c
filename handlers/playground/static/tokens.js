// The pieces that all of Slack's text formats share: entities, emoji, mentions, links and dates.

import { h } from "./dom.js";
import { channelById, session, userName } from "./session.js";

export const decode = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

export function emojify(text) {
  const { emoji } = session.state;
  return text.replace(/:([a-z0-9_+-]+):/g, (whole, name) =>
    Object.hasOwn(emoji, name) ? emoji[name] : whole,
  );
}

export const plain = (text) => emojify(decode(text));

/** The page's own address for a permalink: "#channel/thread". */
export function permalinkHash(url) {
  const [, channel, seconds, micros] = url.pathname.match(/^\/archives\/(\w+)(?:\/p(\d+)(\d{6}))?/) ?? [];
  if (!channel) return null;
  return seconds
    ? `#${channel}/${url.searchParams.get("thread_ts") ?? `${seconds}.${micros}`}`
    : `#${channel}`;
}

export function link(address, label) {
  if (!/^(https?:\/\/|mailto:)/i.test(address) || !URL.canParse(address)) return h("span", {}, label);
  const url = new URL(address);
  const inside = url.port === location.port && ["127.0.0.1", "localhost"].includes(url.hostname);
  const hash = inside && permalinkHash(url);
  return h(
    "a",
    hash ? { href: hash } : { href: url.href, target: "_blank", rel: "noopener noreferrer" },
    label,
  );
}

/** What stands between Slack's angle brackets. */
export function token(body) {
  const [target, ...rest] = body.split("|");
  const label = plain(rest.join("|"));
  const id = target.slice(1);
  if (target.startsWith("@")) return mention(`@${userName(id)}`, id === session.state.me);
  if (target.startsWith("#")) {
    const channel = channelById(id);
    return channel ? h("a.mention", { href: `#${id}` }, `#${channel.name}`) : mention("private channel");
  }
  if (target.startsWith("!date^")) return date(target, label);
  if (target.startsWith("!subteam^")) return mention(`@${session.state.groups[target.slice(9)] ?? "group"}`);
  if (/^!(here|channel|everyone)$/.test(target)) return mention(`@${id}`, true);
  if (/^[a-z]+:/i.test(target)) return link(decode(target), label || decode(target));
  return decode(`<${body}>`);
}

const mention = (text, mine) => h(mine ? "span.mention.mine" : "span.mention", {}, text);

export const clockTime = (when) => when.toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });

export function nearDay(when) {
  const days = Math.round((new Date(when).setHours(12, 0, 0, 0) - new Date().setHours(12, 0, 0, 0)) / 864e5);
  return { "-1": "yesterday", 0: "today", 1: "tomorrow" }[days];
}

function ago(when) {
  const minutes = (when - Date.now()) / 6e4;
  const [size, unit] =
    Math.abs(minutes) < 60 ? [1, "minute"] : Math.abs(minutes) < 1440 ? [60, "hour"] : [1440, "day"];
  return new Intl.RelativeTimeFormat().format(Math.round(minutes / size), unit);
}

function date(target, fallback) {
  const [, seconds, format, address] = target.split("^");
  const when = new Date(seconds * 1000);
  if (!format || Number.isNaN(when.getTime())) return fallback;
  const day = (dateStyle) => when.toLocaleDateString([], { dateStyle });
  const forms = {
    date_num: when.toLocaleDateString("sv"),
    date: day("long"),
    date_short: day("medium"),
    date_long: day("full"),
    time: clockTime(when),
    time_secs: when.toLocaleTimeString(),
    ago: ago(when),
  };
  const fill = (whole, name, pretty) => (pretty && nearDay(when)) || (forms[name] ?? whole);
  const text = decode(format).replace(/\{(\w+?)(_pretty)?\}/g, fill);
  return address ? link(decode(address), text) : text;
}

/** Split `text` on a global `pattern`: `draw` gets each match, and the rest is plain text. */
export function scan(text, pattern, draw) {
  const nodes = [];
  let position = 0;
  for (const match of text.matchAll(pattern)) {
    nodes.push(plain(text.slice(position, match.index)), draw(match));
    position = match.index + match[0].length;
  }
  return [...nodes, plain(text.slice(position))];
}

/** A person's message as they would type it again. */
export function retyped(text) {
  const shown = (_, body) => (token(body).textContent ?? body).replaceAll("&", "&amp;");
  return decode(text.replace(/<([^<>]+)>/g, shown));
}
