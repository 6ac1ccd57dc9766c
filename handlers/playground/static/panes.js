// The channel, the thread and the Home tab.

import { avatar } from "./avatar.js";
import { blockItems } from "./blocks.js";
import { composer } from "./composer.js";
import { h, icon, iconButton, sync } from "./dom.js";
import { isReply, messageItem, replyCount } from "./message.js";
import { act, session } from "./session.js";

class Pane {
  constructor(id, label) {
    this.root = document.getElementById(id);
    [this.header, this.footer] = [h("header"), h("footer")];
    this.list = h("div", { role: "log", "aria-label": label });
    this.scroller = h("div.scroller", {}, this.list);
    this.root.append(this.header, this.scroller, this.footer);
  }

  /** Follows new messages only for a reader who is already at the end. */
  show(place, { header, items, footer = [], page = false }) {
    const { scroller } = this;
    const arrived = place !== this.place;
    const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 60;
    this.place = place;
    this.list.className = page ? "blocks page" : "messages";
    sync(this.header, header);
    sync(this.list, items);
    sync(this.footer, footer);
    if (page ? arrived : arrived || atEnd) scroller.scrollTop = page ? 0 : scroller.scrollHeight;
  }
}

const main = new Pane("channel", "Messages");
const side = new Pane("thread", "Replies");

const line = (key, selector, text, attributes = {}) => ({
  key,
  data: text,
  draw: () => h(selector, attributes, text),
});

function writing(channel, thread) {
  if (channel.archived) return line("archived", "p.notice", "This channel is archived.");
  return {
    key: "composer",
    data: [session.state.me, channel.id, thread],
    draw: () => composer(channel, thread),
  };
}

function appHeader(current) {
  const { bot } = session.state;
  const tab = (name, href) => h("a", { href, "aria-current": name === current && "page" }, name);
  return [
    { key: "app", draw: () => h("h2", {}, avatar({ user: bot.user }), bot.name) },
    {
      key: "tabs",
      data: current,
      draw: () => h("div.tabs", {}, tab("Home", "#home"), tab("Messages", `#${bot.dm}`)),
    },
  ];
}

function channelHeader(channel) {
  const title = () => h("h2", {}, !channel.direct && icon(channel.private ? "lock" : "hash"), channel.name);
  return [
    { key: "title", data: channel.id, draw: title },
    line("members", "small", `${channel.members.length} members`),
  ];
}

function welcome(channel) {
  const { bot, commands } = session.state;
  const [first] = Object.keys(commands);
  const advice = channel.members.includes(bot.user)
    ? ["This is a local stand-in for Slack. Type ", h("code", {}, first), " below to try ", bot.name, "."]
    : [
        `${bot.name} is not here. `,
        !channel.direct && ["Add it with ", h("code", {}, `/invite @${bot.name}`), "."],
      ];
  const title = channel.direct ? channel.name : `Welcome to #${channel.name}`;
  const draw = () => h("div.welcome", {}, h("h3", {}, title), h("p", {}, advice));
  return { key: "welcome", data: [channel.id, channel.members], draw };
}

export function drawChannel(channel) {
  const shown = channel.messages.filter(
    ({ ts, thread_ts = ts, subtype }) => thread_ts === ts || subtype === "thread_broadcast",
  );
  main.show(channel.id, {
    header: channel.id === session.state.bot.dm ? appHeader("Messages") : channelHeader(channel),
    items: [welcome(channel), ...shown.map((message) => messageItem(channel, message, false))],
    footer: [writing(channel)],
  });
}

export function drawHome() {
  const { home, bot } = session.state;
  const use = ({ block_id }, { action_id }, value) => act("click_in_view", { block_id, action_id, value });
  const items = home
    ? blockItems(home.blocks, { use })
    : [line("empty", "p.notice", `${bot.name} has put nothing here yet.`)];
  main.show("home", { header: appHeader("Home"), items, page: true });
}

export function drawThread(channel, ts) {
  const root = channel?.messages.find((message) => message.ts === ts);
  side.root.hidden = !root;
  if (!root) return side.show(null, { header: [], items: [] });
  const replies = channel.messages.filter((message) => isReply(message, ts));
  const close = () => iconButton("close", "Close thread", () => (location.hash = channel.id));
  side.show(`${channel.id}/${ts}`, {
    header: [
      line("title", "h2", "Thread"),
      line("place", "small", channel.direct ? channel.name : `#${channel.name}`),
      { key: "close", data: channel.id, draw: close },
    ],
    items: [
      messageItem(channel, root, true),
      root.reply_count && line("count", "p.count", replyCount(root.reply_count)),
      ...replies.map((message) => messageItem(channel, message, true)),
    ],
    footer: [
      line("status", "p.status", channel.statuses[ts] ?? "", { role: "status" }),
      writing(channel, ts),
    ],
  });
}
