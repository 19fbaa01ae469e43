// The data, and how things are put on the page. Names reach it only as text nodes or attributes, never as markup.
"use strict";

/** @param {string} id @returns {HTMLElement} */
function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} id */
const fieldById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @type {Report} */
const report = JSON.parse(byId("data").textContent ?? "");
const subject = report.points[0];
const usual = report.points[report.usual];
const guessed = report.inputs.facts === "estimated" || report.inputs.facts === "elf";

/** @param {Content} content @returns {(string | Node)[]} */
const flatten = (content) => (Array.isArray(content) ? content.flatMap(flatten) : [content]);

/** @param {string} tag @param {Content} content @param {Record<string, string>} attributes @returns {HTMLElement} */
function make(tag, content = [], attributes = {}) {
  const element = document.createElement(tag);
  for (const part of flatten(content)) element.append(part);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

/** @param {string} id @param {Content[]} content */
const fill = (id, ...content) => byId(id).replaceChildren(...flatten(content));
/** @param {Content[]} content */
const paragraph = (...content) => make("p", content);
/** @param {Content[]} content */
const note = (...content) => make("p", content, { class: "note" });
/** @param {string} text */
const code = (text) => make("code", text);
/** @param {Content[]} parts @param {string} between @returns {Content[]} */
const joined = (parts, between) => parts.map((part, i) => (i ? [between, part] : part));
/** @param {[Content, Content][]} pairs */
const definitions = (pairs) => make("dl", pairs.map(([title, text]) => [make("dt", title), make("dd", text)]));

const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number} value */
const asCount = (value) => wholeNumbers.format(value);
/** @param {number} value */
const asDifference = (value) => (value > 0 ? "+" : "") + asCount(value);
/** @param {number} value */
const asChange = (value) => (Math.abs(value) < 0.0005 ? "" : value > 0 ? "+" : "-") + Math.abs(value * 100).toFixed(1) + "%";
/** @param {number} part @param {number} whole */
const asShare = (part, whole) => (whole ? (100 * part) / whole : 0).toFixed(1) + "%";
/** @param {number} count @param {string} one @param {string} many */
const counted = (count, one, many = `${one}s`) => `${asCount(count)} ${count === 1 ? one : many}`;
/** @template Item @param {Item[]} items @param {(item: Item) => number} figure */
const sumOf = (items, figure) => items.reduce((sum, item) => sum + figure(item), 0);
/** @param {number} index */
const textAt = (index) => report.texts[index] ?? "";

/** @param {string} word */
const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/**
 * A text to copy. navigator.clipboard is missing from pages that come over plain HTTP, as build artefacts often do.
 * @param {string} text @param {string} what
 */
function command(text, what) {
  // A line may end at a space, but not at an option's hyphens.
  const shown = make("pre", joined(text.split(" ").map((word) => (word.length < 28 ? make("span", word) : word)), " "));
  const button = make("button", "Copy", { type: "button", "aria-label": `Copy ${what}` });
  const reset = () => (button.textContent = "Copy");
  button.addEventListener("click", () => {
    getSelection()?.selectAllChildren(shown);
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    setTimeout(reset, 2000);
  });
  button.addEventListener("blur", reset);
  return make("div", [shown, button], { class: "command" });
}

/**
 * Replaces what a table holds, and gives the element of each row.
 * @template Row
 * @param {HTMLElement} table @param {Column<Row>[]} columns @param {Row[]} rows @returns {HTMLElement[]}
 */
function fillTable(table, columns, rows) {
  /** @param {Column<Row>} column */
  const aligned = (column) => ({ class: column.left ? "text" : "" });
  const titles = columns.map((column) =>
    make("th", column.title, { ...aligned(column), scope: "col", style: `width:${column.width ?? "auto"}` }),
  );
  const lines = rows.map((row) => make("tr", columns.map((column) => make("td", column.cell(row), aligned(column)))));
  table.replaceChildren(make("thead", make("tr", titles)), make("tbody", lines));
  table.hidden = !rows.length;
  return lines;
}

/** @param {string} id @param {string} label */
const newTable = (id, label) => make("table", [], { id, class: "fixed", "aria-label": label });

/**
 * Draws a bar behind one cell of each row: orange for more, and blue for less.
 * @param {HTMLElement[]} rows @param {number} column @param {number[]} values
 */
function addBars(rows, column, values) {
  const most = values.reduce((largest, value) => Math.max(largest, Math.abs(value)), 1);
  values.forEach((value, i) => {
    const width = (100 * Math.abs(value)) / most;
    const cell = /** @type {HTMLElement} */ (rows[i].children[column]);
    cell.style.background = `linear-gradient(to left, ${value > 0 ? "#f7cfa8" : "#b9dff5"} ${width}%, transparent ${width}%)`;
  });
}
