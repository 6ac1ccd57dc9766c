// "Are you sure?"

import { h } from "./dom.js";

export function confirmed({ title, text, yes, no = "Cancel", danger = false }) {
  return new Promise((resolve) => {
    const onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
    const buttons = [
      h("button.button", { value: "no" }, no),
      h(`button.button.${danger ? "danger" : "primary"}`, { value: "yes" }, yes),
    ];
    const dialog = h(
      "dialog.narrow",
      { role: "alertdialog", "aria-label": title, onclose },
      h(
        "form",
        { method: "dialog" },
        h("header", {}, h("h2", {}, title)),
        h("div.fields.prose", {}, text),
        h("footer", {}, buttons),
      ),
    );
    document.body.append(dialog);
    dialog.showModal();
  });
}
