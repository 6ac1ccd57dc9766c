// Makes one element look like another, and leaves alone what is the same, so that focus and selection stay.

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.hasAttribute("data-keep")) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const unused = [...old.childNodes];
  const pairs = [...fresh.childNodes].map((child) => {
    const at = unused.findIndex((node) => node.nodeName === child.nodeName && node.id === child.id);
    return [at < 0 ? null : unused.splice(at, 1)[0], child];
  });
  for (const node of unused) if (!holdsDraft(node)) node.remove();
  let next = old.firstChild;
  for (const [twin, child] of pairs) {
    if (twin) morph(twin, child);
    else if (child.id) child.classList.add("arrived");
    // Moving an element takes its focus away, so the text between elements moves instead.
    if (twin?.nodeType === Node.ELEMENT_NODE) while (next?.nodeType === Node.TEXT_NODE) next = next.nextSibling;
    if (twin && twin === next) next = next.nextSibling;
    else old.insertBefore(twin ?? child, next);
  }
}

function holdsDraft(node) {
  return node.hasAttribute?.("data-keep") && node.querySelector("textarea")?.value;
}
