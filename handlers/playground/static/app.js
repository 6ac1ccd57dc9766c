// Decides what is on screen. The address says where the reader is: #home, #channel or #channel/thread.

import { drawModal } from "./modal.js";
import { drawChannel, drawHome, drawThread } from "./panes.js";
import { act, channelById, session, signIn } from "./session.js";
import { drawSidebar } from "./sidebar.js";
import { permalinkHash } from "./tokens.js";

let visit;

/** Until the reader goes somewhere, the first thread to appear opens by itself. */
function openNewestThread() {
  const threads = session.state.channels.flatMap(({ id, messages, statuses }) =>
    messages.filter(({ ts, reply_count }) => reply_count || statuses[ts]).map(({ ts }) => ({ id, ts })),
  );
  const newest = threads.sort((a, b) => b.ts - a.ts)[0];
  if (newest) history.replaceState(null, "", `#${newest.id}/${newest.ts}`);
}

function redraw() {
  if (!session.state) return;
  if (!location.hash) openNewestThread();
  const { bot, channels, me } = session.state;
  const [id, ts] = location.hash.slice(1).split("/");
  const channel = id === "home" ? null : (channelById(id) ?? channels[0]);
  const place = channel?.id ?? "home";
  drawSidebar(place);
  drawThread(channel, ts);
  if (channel) drawChannel(channel);
  else drawHome();
  drawModal();
  if (visit !== `${me}/${place}` && (!channel || place === bot.dm)) {
    act("open_home", { tab: channel ? "messages" : "home" });
  }
  visit = `${me}/${place}`;
}

const address = new URL(location.href);
history.replaceState(null, "", `/${permalinkHash(address) ?? address.hash}`);
session.redraw = redraw;
addEventListener("hashchange", redraw);
signIn(address.searchParams.get("user") ?? sessionStorage.getItem("user") ?? "");
