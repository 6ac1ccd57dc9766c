// The list of places, and the account switcher.

import { avatar } from "./avatar.js";
import { h, icon, sync } from "./dom.js";
import { session, signIn } from "./session.js";

const byId = (id) => document.getElementById(id);
const read = new Map();
let shownAccount;

byId("account").onchange = (event) => signIn(event.target.value);

export function drawSidebar(current) {
  const { bot, channels, connected, me, users } = session.state;
  const heading = (text) => ({ key: text, draw: () => h("h2", {}, text) });
  const place = (id, name, picture, unread = false) => ({
    key: id,
    data: [id === current, unread],
    draw: () =>
      h(
        unread ? "a.unread" : "a",
        { href: `#${id}`, "aria-current": id === current && "page" },
        picture(),
        name,
      ),
  });
  const conversation = (channel) => {
    const key = `${me}/${channel.id}`;
    if (channel.id === current) read.set(key, channel.messages.length);
    const picture = () =>
      channel.direct ? avatar({ username: channel.name }) : icon(channel.private ? "lock" : "hash");
    return place(channel.id, channel.name, picture, channel.messages.length > (read.get(key) ?? 0));
  };
  sync(byId("places"), [
    heading("Channels"),
    ...channels.filter((channel) => !channel.direct).map(conversation),
    heading("Direct messages"),
    ...channels.filter((channel) => channel.direct).map(conversation),
    heading("App"),
    place("home", "Home", () => icon("home")),
  ]);

  const people = Object.entries(users).filter(([id]) => id !== bot.user);
  const option = ([id, { name }]) => ({ key: id, data: name, draw: () => h("option", { value: id }, name) });
  sync(byId("account"), people.map(option));
  sync(byId("face"), [{ key: me, draw: () => avatar({ user: me }) }]);
  // Set only on a change, so that a late snapshot does not undo a choice that is under way.
  if (shownAccount !== me) byId("account").value = shownAccount = me;

  const link = byId("connection");
  link.textContent = session.online
    ? `${bot.name} is ${connected ? "connected" : "not connected"}`
    : "Playground stopped";
  link.classList.toggle("up", session.online && connected);
}
