// What the parts of the report share. Names reach the page only as textContent or as a title, never as markup.
"use strict";

/** @param {string} id @returns {HTMLElement} */
function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} id @returns {string} */
function valueOf(id) {
  return /** @type {HTMLInputElement} */ (byId(id)).value;
}

/** @type {Report} */
const report = JSON.parse(byId("data").textContent ?? "");

/** @param {Element} parent @param {string} tag @returns {HTMLElement} */
function add(parent, tag, text = "", className = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  if (className) child.className = className;
  return child;
}

/**
 * Lets the keyboard do what a click does.
 * @param {HTMLElement} target @param {() => void} action
 */
function onActivate(target, action) {
  target.tabIndex = 0;
  target.addEventListener("click", action);
  target.addEventListener("keydown", (event) => event.key === "Enter" && action());
}

const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number | null} value */
const asCount = (value) => (value === null ? "" : wholeNumbers.format(value));
/** @param {number} value */
const asDifference = (value) => (value > 0 ? "+" : "") + asCount(value);
/** @param {number} value */
const asChange = (value) => (value > -0.0005 ? "+" : "-") + Math.abs(value * 100).toFixed(1) + "%";
/** @param {number} value */
const asRatio = (value) => value.toFixed(3);
/** @param {number} part @param {number} whole */
const asShare = (part, whole) => (whole ? (100 * part) / whole : 0).toFixed(1) + "%";

/** @param {number} name */
const shortName = (name) => (name < 0 ? "" : report.names[name][0]);
/** @param {number} name */
const fullName = (name) => (name < 0 ? "" : report.names[name][1] || report.names[name][0]);
/** @param {number} reason */
const reasonSentence = (reason) => (reason < 0 ? "" : report.reasons[reason].join(": "));

/** @type {string[] | undefined} */
let searchable;

/**
 * For each name, whether any of its spellings holds the text.
 * @param {string} text @returns {boolean[]}
 */
function namesMatching(text) {
  searchable ??= report.names.map((spellings) => spellings.join("\n").toLowerCase());
  const wanted = text.toLowerCase();
  return searchable.map((name) => name.includes(wanted));
}

/**
 * Replaces what a table holds, and gives the element of each row.
 * @template Row
 * @param {string} id @param {Column<Row>[]} columns @param {Row[]} rows @returns {HTMLElement[]}
 */
function fillTable(id, columns, rows) {
  byId(id).replaceChildren();
  const head = add(add(byId(id), "thead"), "tr");
  const body = add(byId(id), "tbody");
  for (const column of columns) add(head, "th", column.title, column.left ? "text" : "").style.width = column.width ?? "";
  return rows.map((row) => {
    const line = add(body, "tr");
    for (const column of columns) add(line, "td", column.text(row), column.left ? "text" : "").title = column.tip?.(row) ?? "";
    return line;
  });
}
