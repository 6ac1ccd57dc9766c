// Building and updating the page. Strings only ever become text nodes, never markup.

/** h("button.primary", { onclick }, "Save") */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const drawn = new WeakMap();

/** Make `parent` hold `items` ({ key, data, draw }), redrawing only those whose data changed. */
export function sync(parent, items) {
  const before = drawn.get(parent) ?? new Map();
  const after = new Map();
  const focused = document.activeElement;
  let refocus;
  for (const { key, data, draw } of items.filter(Boolean)) {
    const signature = JSON.stringify(data);
    const old = before.get(key);
    const node = old && old.signature === signature ? old.node : draw();
    if (old && old.node !== node && old.node.contains(focused)) refocus = twin(focused, node);
    after.set(key, { signature, node });
  }
  for (const [key, { node }] of before) if (after.get(key)?.node !== node) node.remove();
  let next = parent.firstChild;
  for (const { node } of after.values()) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
  drawn.set(parent, after);
  refocus?.focus({ preventScroll: true });
}

function twin(control, root) {
  const name = (node) => node.dataset.key ?? node.getAttribute("aria-label") ?? node.textContent;
  return [root, ...root.querySelectorAll(control.tagName)].find((node) => name(node) === name(control));
}

const ICONS = {
  hash: "M9.5 4 7.5 20M16.5 4l-2 16M4.5 9h16M3.5 15h16",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  home: "M4 11l8-7 8 7v9h-5.5v-6h-5v6H4z",
  reply: "M4 5h16v11H10l-4 4v-4H4z",
  edit: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  close: "M6 6l12 12M18 6 6 18",
  plus: "M12 5v14M5 12h14",
  send: "M4 4l17 8-17 8 3-8zM7 12h7",
  eye: "M2 12c5-9 15-9 20 0-5 9-15 9-20 0M12 10a2 2 0 1 0 0 4 2 2 0 0 0 0-4",
  file: "M6 3h8l4 4v14H6zM9 12h6M9 16h6",
};

export function icon(name) {
  const make = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const svg = make("svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(make("path")).setAttribute("d", ICONS[name]);
  return svg;
}

export function iconButton(name, label, onclick) {
  return h("button.icon", { type: "button", "aria-label": label, title: label, onclick }, icon(name));
}
