// Block Kit's interactive elements. A `host` is the message or view that they sit in:
// `host.use(block, element, value)` tells the app, and a form's `host.values` holds what was entered.

import { confirmed } from "./confirm.js";
import { h } from "./dom.js";
import { textObject } from "./mrkdwn.js";
import { session } from "./session.js";
import { link, plain } from "./tokens.js";

const INPUT_TYPES = {
  plain_text_input: "text",
  email_text_input: "email",
  url_text_input: "url",
  number_input: "number",
  datepicker: "date",
  timepicker: "time",
};

export function element(spec, block, host) {
  if (spec.type === "image") return link(spec.image_url, spec.alt_text);
  const key = `${block.block_id}/${spec.action_id}`;
  const use = async (value) => {
    if (!spec.confirm || (await agrees(spec.confirm))) host.use(block, spec, value);
  };
  if (spec.type === "button") return button(spec, key, use);

  const label = plain(
    (block.label ?? spec.placeholder)?.text ?? (spec.type === "overflow" ? "More" : "Choose"),
  );
  const attributes = { "aria-label": label, "data-key": key };
  const value = host.values?.[block.block_id] ?? initial(spec);
  const entered = (next) => {
    if (block.type === "input" && host.values) host.values[block.block_id] = next;
  };
  const chosen = (next) => {
    entered(next);
    if (block.type !== "input" || block.dispatch_action) use(next);
  };
  if (spec.type in INPUT_TYPES) return textInput(spec, attributes, value, entered, chosen);
  const many = spec.type.startsWith("multi_") || spec.type === "checkboxes";
  if (many || spec.type === "radio_buttons") return ticks(spec, attributes, [value].flat(), many, chosen);
  return menu(spec, attributes, value, chosen);
}

function agrees({ title, text, confirm, deny, style }) {
  return confirmed({
    title: plain(title?.text ?? "Are you sure?"),
    text: textObject(text),
    yes: plain(confirm?.text ?? "Okay"),
    no: plain(deny?.text ?? "Cancel"),
    danger: style === "danger",
  });
}

function button(spec, key, use) {
  const onclick = () => {
    if (spec.url) link(spec.url, "").click();
    use(spec.value);
  };
  const attributes = { type: "button", "data-key": key, "aria-label": spec.accessibility_label, onclick };
  return h(`button.button.${spec.style ?? "neutral"}`, attributes, plain(spec.text.text));
}

function initial(spec) {
  const value = Object.entries(spec).find(([name]) => name.startsWith("initial_"))?.[1] ?? "";
  const bare = (one) => one.value ?? one;
  return Array.isArray(value) ? value.map(bare) : bare(value);
}

function choices(spec) {
  const { users, channels } = session.state;
  if (spec.type.includes("users")) return Object.entries(users).map(([value, { name }]) => ({ value, name }));
  if (/conversations|channels/.test(spec.type)) {
    return channels.filter((one) => !one.direct).map(({ id, name }) => ({ value: id, name: `#${name}` }));
  }
  const options = spec.options ?? spec.option_groups.flatMap((group) => group.options);
  return options.map(({ value, text, description }) => ({ value, name: textObject(text), description }));
}

function textInput(spec, attributes, value, entered, chosen) {
  const input = h(spec.multiline ? "textarea.field" : "input.field", {
    ...attributes,
    ...(spec.multiline ? { rows: 3 } : { type: INPUT_TYPES[spec.type] }),
    placeholder: spec.placeholder && plain(spec.placeholder.text),
    min: spec.min_value,
    max: spec.max_value,
    oninput: () => entered(input.value),
    onchange: () => chosen(input.value),
  });
  input.value = value;
  return input;
}

function ticks(spec, attributes, selected, many, chosen) {
  const boxes = [];
  const rows = choices(spec).map(({ value, name, description }) => {
    const key = attributes["data-key"];
    const type = many ? "checkbox" : "radio";
    boxes.push(
      h("input", {
        type,
        value,
        name: key,
        "data-key": `${key}/${value}`,
        checked: selected.includes(value),
      }),
    );
    return h(
      "label",
      {},
      boxes.at(-1),
      h("span", {}, name, description && h("small", {}, textObject(description))),
    );
  });
  // A multi-select reports its values in the order in which they were picked.
  let picked = selected.filter(Boolean);
  const onchange = ({ target }) => {
    picked = target.checked ? [...picked, target.value] : picked.filter((value) => value !== target.value);
    chosen(many ? picked : target.value);
  };
  const look = spec.type.startsWith("multi_") ? "chips" : "ticks";
  return h(`div.${look}`, { ...attributes, role: many ? "group" : "radiogroup", onchange }, rows);
}

function menu(spec, attributes, value, chosen) {
  const overflow = spec.type === "overflow";
  const onchange = () => {
    if (select.value || !overflow) chosen(select.value);
    if (overflow) select.value = "";
  };
  const select = h(
    overflow ? "select.field.overflow" : "select.field",
    { ...attributes, onchange },
    h("option", { value: "" }, overflow ? "•••" : plain(spec.placeholder?.text ?? "Select an item")),
    choices(spec).map((choice) => h("option", { value: choice.value }, choice.name)),
  );
  select.value = value;
  return select;
}
