// One message, with its toolbar and its link to its thread.

import { authorName, avatar } from "./avatar.js";
import { drawBlock } from "./blocks.js";
import { confirmed } from "./confirm.js";
import { h, icon, iconButton } from "./dom.js";
import { mrkdwn } from "./mrkdwn.js";
import { act, session } from "./session.js";
import { clockTime, emojify, retyped } from "./tokens.js";

let editing = null;

/** A message as an item for `sync`. */
export function messageItem(channel, message, inThread) {
  const key = [session.state.me, channel.id, message.ts, inThread].join();
  if (editing === key) return { key, data: "editing", draw: () => editor(channel, message) };
  const replies = inThread
    ? []
    : channel.messages.filter((one) => isReply(one, message.ts) && !one.is_ephemeral);
  const faces = [...new Map(replies.map((reply) => [authorName(reply), reply])).values()].slice(0, 5);
  const thread = { faces, status: !inThread && channel.statuses[message.ts], inThread };
  return { key, data: [message, thread], draw: () => draw(channel, message, thread, key) };
}

export const isReply = (message, root) => message.thread_ts === root && message.ts !== root;
export const replyCount = (count) => (count === 1 ? "1 reply" : `${count} replies`);

const timeOf = (ts) => clockTime(new Date(ts * 1000));

function frame(message, ...body) {
  const name = authorName(message);
  return h(
    message.is_ephemeral ? "article.ephemeral" : "article",
    { "aria-label": `Message from ${name}`, "data-ts": message.ts },
    message.is_ephemeral && h("p.aside", {}, icon("eye"), "Only visible to you"),
    avatar(message),
    h(
      "div.body",
      {},
      h(
        "header",
        {},
        h("b", {}, name),
        message.bot_id && h("span.badge", {}, "APP"),
        h("time", {}, timeOf(message.ts)),
      ),
      body,
    ),
  );
}

function draw(channel, message, thread, key) {
  const place = { channel: channel.id, ts: message.ts };
  const address = `#${channel.id}/${message.thread_ts ?? message.ts}`;
  const use = ({ block_id }, { action_id }, value) => act("click", { ...place, block_id, action_id, value });
  const gone = message.subtype === "tombstone";
  const broadcast = message.subtype === "thread_broadcast";
  return frame(
    message,
    broadcast &&
      h(
        "small",
        {},
        thread.inThread ? "Also sent to the channel" : h("a", { href: address }, "Replied to a thread"),
      ),
    h(
      gone ? "div.blocks.gone" : "div.blocks",
      {},
      content(message, { use }),
      (message.attachments ?? []).map(attachment),
      (message.files ?? []).map(file),
    ),
    message.edited && !message.bot_id && h("small", {}, "(edited)"),
    message.reactions &&
      h(
        "div.reactions",
        {},
        message.reactions.map(({ name, count }) =>
          h("span", { title: name }, `${emojify(`:${name}:`)} ${count}`),
        ),
      ),
    !thread.inThread && (message.reply_count || thread.status) ? threadLink(message, address, thread) : null,
    !message.is_ephemeral &&
      !gone &&
      !channel.archived &&
      toolbar(message, place, !thread.inThread && address, key),
  );
}

function content({ blocks, text }, host) {
  return blocks ? blocks.map((block) => drawBlock(block, host)) : text && h("div.prose", {}, mrkdwn(text));
}

function attachment(one) {
  const table = one.blocks?.find((block) => block.type === "table");
  if (table) return h("pre", {}, table.rows.map((row) => row.map((cell) => cell.text).join("\t")).join("\n"));
  const title = one.author_name ?? one.title;
  return h("blockquote", {}, title && h("b", {}, title), content(one, { use() {} }));
}

function file({ name = "A shared file", size = 0, preview, mode, permalink }) {
  if (mode === "tombstone") return h("div.file", {}, "This file was deleted.");
  const title = h(
    "div",
    {},
    icon("file"),
    h("b", {}, permalink ? h("a", { href: permalink }, name) : name),
    h("small", {}, `${size.toLocaleString()} bytes`),
  );
  return h("div.file", {}, title, preview && h("pre", {}, preview));
}

function threadLink(message, href, { faces, status }) {
  const label = message.reply_count ? replyCount(message.reply_count) : "View thread";
  const note = status || `Last reply ${timeOf(message.latest_reply)}`;
  return h(
    "a.replies",
    { href, "aria-label": label, "data-key": "replies" },
    faces.map(avatar),
    h("b", {}, label),
    h("small", {}, note),
  );
}

function toolbar(message, place, address, key) {
  const mine = message.user === session.state.me;
  const remove = async () => {
    const question = { title: "Delete message", text: "This cannot be undone.", yes: "Delete", danger: true };
    if (await confirmed(question)) act("delete", place);
  };
  return h(
    "div.toolbar",
    {},
    address && iconButton("reply", "Reply in thread", () => (location.hash = address)),
    Object.entries(session.state.shortcuts).map(([callback_id, name]) =>
      h("button", { type: "button", onclick: () => act("shortcut", { ...place, callback_id }) }, name),
    ),
    mine && iconButton("edit", "Edit message", () => edit(key)),
    mine && iconButton("trash", "Delete message", remove),
  );
}

function edit(key) {
  editing = key;
  session.redraw();
  document.querySelector("article textarea")?.focus();
}

function editor(channel, message) {
  const save = () => {
    if (box.value.trim()) act("edit", { channel: channel.id, ts: message.ts, text: box.value });
    edit(null);
  };
  const onkeydown = (event) => {
    if (event.key === "Escape") edit(null);
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    save();
  };
  const box = h(
    "textarea.field",
    { "aria-label": "Edit message", rows: 2, onkeydown },
    retyped(message.text),
  );
  const cancel = h("button.button", { onclick: () => edit(null) }, "Cancel");
  return frame(
    message,
    h(
      "div.blocks",
      {},
      box,
      h("div.actions", {}, cancel, h("button.button.primary", { onclick: save }, "Save")),
    ),
  );
}
