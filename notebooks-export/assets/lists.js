// The sources of bloat, and the searchable list of decisions.

const PAGE_ROWS = 50;

/**
 * Draws a bar behind one cell of each row.
 * @param {HTMLElement[]} rows @param {number[]} values
 */
function addBars(rows, values) {
  const most = Math.max(1, ...values);
  values.forEach((value, i) => {
    const width = (100 * Math.max(value, 0)) / most;
    const cell = /** @type {HTMLElement} */ (rows[i].lastElementChild);
    cell.style.background = `linear-gradient(to right, #f7cfa8 ${width}%, transparent ${width}%)`;
  });
}

/** @param {HTMLElement} row @param {number} name */
function linkToDecisions(row, name) {
  onActivate(row, () => {
    /** @type {HTMLInputElement} */ (byId("search")).value = fullName(name);
    search();
    byId("decisions-section").scrollIntoView();
  });
}

function showGrownFunctions() {
  const [others, otherBefore, otherAfter] = report.other_functions;
  const lines = report.functions.map(([name, before, after]) => ({ label: shortName(name), tip: fullName(name), before, after }));
  const growths = lines.map((line) => line.after - line.before);
  if (others) lines.push({ label: `${asCount(others)} other functions`, tip: "", before: otherBefore, after: otherAfter });
  /** @param {"before" | "after"} key */
  const sum = (key) => lines.reduce((total, line) => total + line[key], 0);
  lines.push({ label: "total", tip: "", before: sum("before"), after: sum("after") });
  const rows = fillTable("bloat-functions", [
    { title: "function", text: (line) => line.label, tip: (line) => line.tip, left: true, width: "48%" },
    { title: "no profile", text: (line) => asCount(line.before) },
    { title: "now", text: (line) => asCount(line.after) },
    { title: "growth", text: (line) => asDifference(line.after - line.before) },
  ], lines);
  addBars(rows, growths);
  report.functions.forEach(([name], i) => linkToDecisions(rows[i], name));
  rows[rows.length - 1].className = "total";
}

function showCopiedCallees() {
  const rows = fillTable("bloat-callees", [
    { title: "callee", text: ([name]) => shortName(name), tip: ([name]) => fullName(name), left: true, width: "46%" },
    { title: "copies", text: ([, copies]) => asCount(copies), width: "13%" },
    { title: "calls removed", text: ([, , , removed]) => asCount(removed) },
    { title: "IR added", text: ([, , growth]) => asDifference(growth), width: "18%" },
  ], report.callees);
  addBars(rows, report.callees.map(([, , growth]) => growth));
  report.callees.forEach(([name], i) => linkToDecisions(rows[i], name));
}

const decisions = report.decisions.map(([late, inlined, reason, count, cost, threshold, callee, caller, frame, file, line]) => (
  { stage: late ? "clean-up" : "policy", inlined: inlined ? "yes" : "no", reason, count, cost, threshold, callee, caller, frame, file, line }
));
/** @typedef {typeof decisions[number]} Listed */

/** @param {Listed} decision */
const sourceOf = (decision) => (decision.file < 0 ? "" : `${fullName(decision.file)}:${decision.line}`);

/** @type {Column<Listed>[]} */
const decisionColumns = [
  { title: "count", text: (d) => asCount(d.count), width: "8%" },
  { title: "callee", text: (d) => shortName(d.callee), tip: (d) => fullName(d.callee), left: true },
  { title: "into", text: (d) => shortName(d.caller), tip: (d) => fullName(d.caller), left: true },
  { title: "stage", text: (d) => d.stage, left: true, width: "7%" },
  { title: "inlined", text: (d) => d.inlined, left: true, width: "6%" },
  { title: "reason", text: (d) => report.reasons[d.reason][0], tip: (d) => reasonSentence(d.reason), left: true, width: "10%" },
  { title: "cost", text: (d) => asCount(d.cost), width: "6%" },
  { title: "threshold", text: (d) => asCount(d.threshold), width: "8%" },
  { title: "source", text: (d) => sourceOf(d).replace(/.*\//, ""), tip: sourceOf, left: true, width: "18%" },
];

/** @param {Listed} decision */
function describeDecision(decision) {
  const chain = [shortName(decision.callee)];
  for (let at = decision.frame; at >= 0; at = report.frames[at][0])
    chain.unshift(`${shortName(report.frames[at][1])}:${report.frames[at][2]}`);
  return [
    `Why: ${report.reasons[decision.reason][1]}`,
    `Context: ${chain.join(" @ ")}`,
    `Callee: ${fullName(decision.callee)}`,
    `Into: ${fullName(decision.caller)}`,
  ].join("\n");
}

/** @param {HTMLElement} row @param {Listed} decision */
function toggleDetail(row, decision) {
  if (row.classList.toggle("chosen")) {
    const detail = document.createElement("tr");
    add(detail, "td", describeDecision(decision), "detail").setAttribute("colspan", String(decisionColumns.length));
    row.after(detail);
  } else {
    row.nextElementSibling?.remove();
  }
}

let found = decisions;
let shown = PAGE_ROWS;

function listDecisions() {
  const page = found.slice(0, shown);
  fillTable("decisions", decisionColumns, page).forEach((row, i) => onActivate(row, () => toggleDetail(row, page[i])));
  byId("found").textContent = `${asCount(found.length)} of ${asCount(decisions.length)} decisions`;
  byId("more").hidden = found.length <= shown;
}

/** @param {string} text @returns {(decision: Listed) => boolean} */
function mentions(text) {
  const names = namesMatching(text);
  const reasons = report.reasons.map(([name]) => name === text.toLowerCase());
  return (d) => names[d.callee] || names[d.caller] || names[d.file] || reasons[d.reason];
}

// A pasted C++ name has spaces in it, so the text is split into words only if no name holds all of it.
function search() {
  const text = valueOf("search").trim();
  const tests = (namesMatching(text).includes(true) ? [text] : text.split(/\s+/)).map(mentions);
  const [stage, outcome] = [valueOf("stage"), valueOf("outcome")];
  found = decisions.filter((d) => (!stage || d.stage === stage) && (!outcome || d.inlined === outcome) && tests.every((test) => test(d)));
  shown = PAGE_ROWS;
  listDecisions();
}

showGrownFunctions();
showCopiedCallees();
if (report.decisions_left_out)
  byId("decisions-left-out").textContent =
    `The ${asCount(report.decisions_left_out)} coldest are left out of this file; “inlinesim run --format csv” lists them all.`;
byId("search").addEventListener("input", search);
for (const id of ["stage", "outcome"]) byId(id).addEventListener("change", search);
byId("more").addEventListener("click", () => {
  shown *= 4;
  listDecisions();
});
listDecisions();
