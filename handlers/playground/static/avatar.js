// Who wrote a message, and their picture.

import { h } from "./dom.js";
import { session, userName } from "./session.js";
import { emojify } from "./tokens.js";

export const authorName = (message) =>
  message.username ??
  message.bot_profile?.name ??
  (message.user ? userName(message.user) : session.state.bot.name);

export function avatar(message) {
  const name = authorName(message);
  const code = message.icons?.emoji && `:${message.icons.emoji.replaceAll(":", "")}:`;
  const glyph = code && emojify(code) !== code && emojify(code);
  if (!glyph && name === session.state.bot.name) return h("img.avatar", { src: "/static/icon.svg", alt: "" });
  const node = h(
    glyph ? "span.avatar.glyph" : "span.avatar",
    { "aria-hidden": "true" },
    glyph || [...name][0],
  );
  node.style.setProperty("--hue", hue(message.user, name));
  return node;
}

/** People are spaced around the colour wheel, where a hash of short names would often collide. */
function hue(user, name) {
  const place = Object.keys(session.state.users).indexOf(user);
  if (place >= 0) return (place * 137 + 240) % 360;
  return [...name].reduce((sum, letter) => (sum * 29 + letter.codePointAt(0)) % 360, 7);
}
