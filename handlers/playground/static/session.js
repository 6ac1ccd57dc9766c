// The link to the server: the latest snapshot, and what the current account does.

export const session = { state: null, online: false, redraw() {} };

let stream;
let toastTimer;

export function signIn(user) {
  stream?.close();
  stream = new EventSource(`/page/state?user=${encodeURIComponent(user)}`);
  stream.onmessage = (event) => {
    Object.assign(session, { state: JSON.parse(event.data), online: true });
    sessionStorage.setItem("user", session.state.me);
    session.redraw();
  };
  stream.onerror = () => {
    session.online = false;
    session.redraw();
  };
}

/** Resolves to {}, { errors } for a form, or { error }, which has then been shown. */
export async function act(action, fields = {}) {
  let answer;
  try {
    const response = await fetch(`/page/${action}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ user: session.state.me, ...fields }),
    });
    answer = response.ok ? await response.json() : { error: await response.text() };
  } catch {
    answer = { error: "The playground is not running. Start it again with: moot demo" };
  }
  if (answer.error) toast(answer.error);
  return answer;
}

const notice = document.getElementById("toast");

export function toast(text) {
  // An open dialog covers everything outside itself.
  (document.querySelector("dialog[open]") ?? document.body).append(notice);
  notice.textContent = text;
  notice.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (notice.hidden = true), 6000);
}

export const channelById = (id) => session.state.channels.find((channel) => channel.id === id);
const SYSTEM_USERS = { USLACKBOT: "Slackbot", USLACK: "Slack" };
export const userName = (id) => session.state.users[id]?.name ?? SYSTEM_USERS[id] ?? id;
