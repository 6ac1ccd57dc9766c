// Block Kit's layout blocks.

import { h } from "./dom.js";
import { element } from "./elements.js";
import { markdown } from "./markdown.js";
import { richText, textObject } from "./mrkdwn.js";
import { plain } from "./tokens.js";

const prose = (object) => h("div.prose", {}, textObject(object));

function barChart({ title, chart: { series, axis_config } }) {
  const max = Math.max(1, ...series.flatMap((one) => one.data.map((point) => point.value)));
  const bars = (label) =>
    series.map(({ name, data }) => {
      const { value } = data.find((point) => point.label === label);
      return h("label", {}, h("meter", { max, value }), ` ${name}: ${value}`);
    });
  const rows = axis_config.categories.map((label) => [h("span", {}, label), h("div", {}, bars(label))]);
  return h("figure.chart", {}, h("figcaption", {}, title), rows);
}

function table({ rows }) {
  const cell = (tag) => (one) => h(tag, {}, one.type === "raw_text" ? one.text : richText(one));
  return h(
    "table",
    {},
    rows.map((row, index) => h("tr", {}, row.map(cell(index ? "td" : "th")))),
  );
}

const BLOCKS = {
  table,
  data_visualization: barChart,
  header: (block) => h("h3", {}, plain(block.text.text)),
  divider: () => h("hr"),
  markdown: (block) => h("div.prose.markdown", {}, markdown(block.text)),
  rich_text: (block) => h("div.prose", {}, richText(block)),
  image: (block, host) => h("div", {}, element(block, block, host)),
  actions: (block, host) =>
    h(
      "div.actions",
      {},
      block.elements.map((spec) => element(spec, block, host)),
    ),
  context: (block, host) =>
    h(
      "div.context",
      {},
      block.elements.map((spec) => (spec.text ? prose(spec) : element(spec, block, host))),
    ),
  section: (block, host) =>
    h(
      "div.section",
      {},
      h(
        "div",
        {},
        block.text && prose(block.text),
        block.fields && h("div.columns", {}, block.fields.map(prose)),
      ),
      block.accessory && element(block.accessory, block, host),
    ),
  input: (block, host) => {
    const error = host.errors?.[block.block_id];
    return h(
      error ? "div.input.invalid" : "div.input",
      {},
      h("div.label", {}, plain(block.label.text), block.optional && h("small", {}, " (optional)")),
      element(block.element, block, host),
      error && h("p.error", { role: "alert" }, error),
      block.hint && h("small", {}, plain(block.hint.text)),
    );
  },
};

export const drawBlock = (block, host) => BLOCKS[block.type](block, host);

/** Blocks as items for `sync`, so that a change to one leaves the others, and their focus, alone. */
export const blockItems = (blocks, host) =>
  blocks.map((block) => ({
    key: block.block_id,
    data: [block, host.errors?.[block.block_id]],
    draw: () => drawBlock(block, host),
  }));
