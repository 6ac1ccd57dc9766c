// The app's modal. What was entered is kept for each view, so an update or a pushed view does not lose it.

import { blockItems } from "./blocks.js";
import { h, iconButton, sync } from "./dom.js";
import { act, session } from "./session.js";
import { plain } from "./tokens.js";

const forms = new Map();
const [header, fields, footer] = [h("header"), h("div.fields.blocks"), h("footer")];
const form = h("form", { novalidate: true, onsubmit: submit }, header, fields, footer);
const dialog = document.body.appendChild(h("dialog", { oncancel: close }, form));

function entries(view) {
  if (!forms.has(view.id)) forms.set(view.id, { values: {}, errors: {}, use });
  return forms.get(view.id);
}

/** An update may have removed a block that had been filled in. */
function values(view) {
  const present = ([id]) => view.blocks.some((block) => block.block_id === id);
  return Object.fromEntries(Object.entries(entries(view).values).filter(present));
}

function use({ block_id }, { action_id }, value) {
  act("click_in_view", { block_id, action_id, value, values: values(session.state.modal) });
}

function close(event) {
  event.preventDefault();
  act("close_modal");
}

async function submit(event) {
  event.preventDefault();
  const view = session.state.modal;
  const host = entries(view);
  if (host.sending) return;
  host.sending = true;
  const { errors = {} } = await act("submit", { values: values(view) });
  Object.assign(host, { errors, sending: false });
  drawModal();
  fields.querySelector(".invalid :is(input, textarea, select)")?.focus();
}

export function drawModal() {
  const view = session.state.modal;
  if (!view) return dialog.close();
  const title = plain(view.title.text);
  const cancel = () =>
    h("button.button", { type: "button", onclick: close }, plain(view.close?.text ?? "Cancel"));
  dialog.setAttribute("aria-label", title);
  sync(header, [
    { key: "title", data: title, draw: () => h("h2", {}, title) },
    { key: "close", draw: () => iconButton("close", "Close form", close) },
  ]);
  sync(
    fields,
    blockItems(view.blocks, entries(view)).map((item) => ({ ...item, key: view.id + item.key })),
  );
  sync(footer, [
    { key: "cancel", data: view.close, draw: cancel },
    view.submit && {
      key: "submit",
      data: view.submit,
      draw: () => h("button.button.primary", {}, plain(view.submit.text)),
    },
  ]);
  if (dialog.open) return;
  dialog.showModal();
  fields.querySelector("input, textarea, select")?.focus();
}
