// The pages work without this. It adds local times, live updates and a question before what cannot be undone.

import { morph } from "./morph.js";

const main = document.querySelector("main");
const offline = document.getElementById("offline");
let source = null;
let drawing = false;
let stale = false;

function localize(root) {
  for (const time of root.querySelectorAll("time")) {
    const at = new Date(time.dateTime);
    const year = at.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
    time.textContent = at.toLocaleString([], { year, month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
  }
}

async function redraw() {
  stale = true;
  if (drawing) return;
  drawing = true;
  try {
    while (stale && main.dataset.page) {
      stale = false;
      const response = await fetch(main.dataset.page);
      if (response.status === 401) return location.assign(main.dataset.page);
      offline.hidden = response.ok;
      if (!response.ok) return;
      const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
      localize(fresh);
      morph(main, fresh);
    }
  } catch {
    offline.hidden = false;
  } finally {
    drawing = false;
  }
}

// A browser allows a site six connections, so a tab in the background gives its own up.
function listen() {
  source?.close();
  if (document.hidden || !main.dataset.live) return;
  source = new EventSource(main.dataset.live);
  source.onmessage = redraw;
  source.onerror = () => {
    redraw();
    // It tries again by itself after a lost connection, but not after a proxy's error page.
    if (source.readyState === EventSource.CLOSED) setTimeout(listen, 3000);
  };
}

document.addEventListener("visibilitychange", listen);
document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
document.querySelector("[data-repeat]")?.addEventListener("click", ({ target }) => {
  const row = target.previousElementSibling.cloneNode(true);
  for (const input of row.querySelectorAll("input")) input.value = "";
  target.before(row);
  row.querySelector("input").focus();
});
for (const zone of document.getElementsByName("tz")) zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
localize(main);
listen();
