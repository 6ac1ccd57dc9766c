// The box that a person types in. Each is kept, so a draft survives updates and trips to other channels.

import { h, iconButton } from "./dom.js";
import { act, session, toast } from "./session.js";

const LARGEST_FILE = 4 * 2 ** 20;
const kept = new Map();

export function composer(channel, thread) {
  const key = [session.state.me, channel.id, thread].join();
  if (!kept.has(key)) kept.set(key, build(channel, thread));
  return kept.get(key);
}

function build(channel, thread) {
  const place = channel.direct ? channel.name : `#${channel.name}`;
  const label = thread ? "Reply" : `Message ${place}`;
  const box = h("textarea", { "aria-label": label, placeholder: thread ? "Reply…" : label, rows: 1 });
  const hints = h("div.hints", { role: "listbox", "aria-label": "Suggestions", hidden: true });
  const picker = h("input", { type: "file", "aria-label": "File to attach", hidden: true });
  const attached = h("span.attached");
  const broadcast = thread && h("input", { type: "checkbox" });
  let files = {};

  function suggest() {
    const offers = suggestions(box.value, thread).map(([word, hint, text]) => {
      const onclick = () => {
        box.value = text;
        box.focus();
        suggest();
      };
      return h("div", { role: "option", onclick }, h("b", {}, word), h("small", {}, hint));
    });
    hints.replaceChildren(...offers);
    hints.hidden = !offers.length;
  }

  function attach(next) {
    files = next;
    const chips = Object.keys(files).map((name) => [
      name,
      iconButton("close", `Remove ${name}`, () => attach({})),
    ]);
    attached.replaceChildren(...chips.flat());
  }

  async function send(event) {
    event.preventDefault();
    const text = box.value.trim();
    const command = /^\/[\w-]+(\s|$)/.test(text);
    if (!text && !Object.keys(files).length) return;
    if (command && thread) return toast("Slash commands do not work in threads. Type it in the channel.");
    const fields = { channel: channel.id, text, thread_ts: thread, broadcast: broadcast?.checked, files };
    box.value = "";
    if (broadcast) broadcast.checked = false;
    if (!command) attach({});
    suggest();
    const { error } = await act(command ? "command" : "say", fields);
    if (error && !box.value) {
      box.value = text;
      attach(fields.files);
    }
  }

  box.oninput = suggest;
  box.onkeydown = (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) send(event);
    if (event.key === "Escape") hints.hidden = true;
    if (event.key === "Tab" && !hints.hidden) {
      event.preventDefault();
      hints.firstChild.click();
    }
  };
  picker.onchange = async () => {
    const [file] = picker.files;
    if (file?.size > LARGEST_FILE) toast("The playground takes files of up to 4 MB.");
    else if (file) attach({ [file.name]: await base64(file) });
    picker.value = "";
  };

  return h(
    "form.composer",
    { onsubmit: send },
    hints,
    box,
    h(
      "div.tools",
      {},
      iconButton("plus", "Attach a file", () => picker.click()),
      picker,
      attached,
      broadcast && h("label", {}, broadcast, `Also send to ${place}`),
      iconButton("send", "Send", send),
    ),
  );
}

/** [word, hint, the box's text once it is taken] for the command or name being typed. */
function suggestions(text, thread) {
  const { commands, users } = session.state;
  if (!thread && /^\/\S*$/.test(text)) {
    const matching = Object.entries(commands).filter(([name]) => name.startsWith(text));
    return matching.map(([name, hint]) => [name, hint, `${name} `]);
  }
  const typed = text.match(/(?<!\S)@(\w*)$/);
  if (!typed) return [];
  return Object.values(users)
    .filter(({ name }) => name.toLowerCase().startsWith(typed[1].toLowerCase()))
    .map(({ name }) => [`@${name}`, "", `${text.slice(0, typed.index)}@${name} `]);
}

function base64(file) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",").at(-1));
    reader.readAsDataURL(file);
  });
}
