// One row for each call, with its final outcome. why.js says what a row opens to.

const STEPS = ["compile", "link"];

const calls = report.calls.map(
  ([callee, caller, frame, file, line, column, fate, step, reason, count, turns, policyReason, note, calledCopies, inlinedCopies, decisions], id) => ({
    id, callee, caller, frame, file, line, column, step, reason, count, turns, policyReason, note, calledCopies, inlinedCopies, decisions,
    fate: report.fates[fate][0],
    /** The function whose source has it. */
    writer: report.frames[frame][1],
  }),
);
/** @typedef {typeof calls[number]} Call */

/** @param {Call} call */
const sourceOf = (call) => (call.file < 0 ? "" : `${textAt(call.file)}:${call.line}:${call.column}`);
/** @param {Call} call @param {number} name */
const isIn = (call, name) => call.caller === name || call.writer === name;

/** @param {Call} call @returns {Content} */
function placeCell(call) {
  const source = make("small", sourceOf(call).replace(/.*\//, ""), { title: sourceOf(call) });
  const copy = report.frames[call.frame][0] < 0 ? "" : make("small", ["in its copy of ", functionLink(call.writer)]);
  return [functionCell(call.caller), copy, source];
}

/** @param {Call} call */
function whyButton(call) {
  const open = state.call === String(call.id);
  const button = make("button", open ? "Close" : "Why?", {
    type: "button", "aria-expanded": String(open), "aria-label": `${open ? "Close" : "Why?"} ${labels[call.callee]} in ${labels[call.caller]}`,
  });
  button.addEventListener("click", () => go({ ...state, call: open ? "" : String(call.id) }));
  return button;
}

/** @param {HTMLElement} table @param {Call[]} list */
function fillCalls(table, list) {
  /** @type {Column<Call>[]} */
  const columns = [
    { title: term("count"), cell: (call) => asCount(call.count), width: "92px" },
    { title: "callee", cell: (call) => functionCell(call.callee), left: true },
    { title: "called in", cell: placeCell, left: true },
    {
      title: "final outcome",
      cell: (call) => [fateBadge(call.fate, call.step), call.fate === "copies" ? "" : make("small", report.reasons[call.reason][0], { title: report.reasons[call.reason][1] })],
      left: true,
      width: "212px",
    },
    { title: "details", cell: (call) => Object.assign(whyButton(call), { id: `${table.id}-${call.id}` }), width: "76px" },
  ];
  fillTable(table, columns, list).forEach((row, i) => {
    if (state.call !== String(list[i].id)) return;
    row.className = "chosen";
    row.after(make("tr", make("td", explainCall(list[i]), { class: "detail text", colspan: String(columns.length) })));
  });
}

/** @param {string} text @returns {(call: Call) => boolean} */
function mentions(text) {
  const names = namesMatching(text);
  const [, path, line, column] = text.toLowerCase().match(/^(.*?)(?::(\d+))?(?::(\d+))?$/s) ?? [];
  const files = report.texts.map((file) => (/[./]/.test(path) || line) && file.toLowerCase().includes(path));
  const reason = report.reasons.findIndex(([name]) => name === text.toLowerCase());
  return (call) => names[call.callee] || names[call.caller] || names[call.writer] || call.reason === reason ||
    Boolean(files[call.file] && (!line || call.line === Number(line)) && (!column || call.column === Number(column)));
}

// A C++ name has spaces in it, so the text is split into words only if no name holds all of it.
/** @param {string} text */
const wordsOf = (text) => (!text ? [] : namesMatching(text).includes(true) ? [text] : text.split(/\s+/));

/** @param {string[]} words @param {number} hidden by the filters @returns {Content} */
function whyNoCall(words, hidden) {
  if (hidden) return [`The filters hide all ${counted(hidden, "call")} that match. `, link("Clear them", { view: "calls", q: stateQuery(), deep: state.deep ?? "" }), "."];
  const missing = words.find((word) => !calls.some(mentions(word)));
  if (missing === undefined) return words.length ? "Each word is in some call, but no call has them all." : "Neither inliner had a call to weigh.";
  const name = namesMatching(missing).indexOf(true);
  const weighed = "The list has the calls that an inliner weighed: not those to a function without a body that no sample shows running";
  if (name >= 0) return ["There is a function ", functionLink(name), `, but no call to it or in it is listed. ${weighed}.`];
  return /^[^(<]*(\.\w+|:\d+)$/.test(missing) ? `No listed call is at “${missing}”. ${weighed}.` : whyNoName(missing);
}

views.set("calls", () => {
  const words = wordsOf(stateQuery());
  const tests = words.map(mentions);
  const [to, within] = [stateIndex("to", labels), stateIndex("in", labels)];
  const matching = calls.filter((call) => tests.every((test) => test(call)));
  const found = matching.filter((call) =>
    (!state.outcome || call.fate === state.outcome) && (!state.step || STEPS[call.step] === state.step) &&
    (to < 0 || call.callee === to) && (within < 0 || isIn(call, within)));
  showField("search", state.q ?? "");
  showField("outcome", state.outcome ?? "");
  showField("step", state.step ?? "");
  fill("calls-filter", to < 0 && within < 0 ? "" : [
    "Only calls", to < 0 ? "" : [" to ", functionLink(to)], within < 0 ? "" : [" in ", functionLink(within)], " (", link("show all", { ...state, to: "", in: "" }), ")",
  ]);
  fill("found", `${asCount(found.length)} of ${counted(calls.length, "call")}. `, found.length ? "" : whyNoCall(words, matching.length), deepNote(),
    report.calls_left_out ? [` The ${asCount(report.calls_left_out)} coldest are not in this file; `, code("inlinesim explain"), " has them."] : "");
  fillCalls(byId("calls"), found.slice(0, stateRows()));
  byId("more-calls").hidden = found.length <= stateRows();
});

fill("calls-note", underSubject(), "Hottest first. A call that the ", term(firstInliner), " leaves goes on to the ", term("CGSCC inliner"),
  report.inputs.build.lto === "none" ? "" : [", and both see it again at the ", term("LTO", "link")], ".");
fill("outcome", make("option", "any outcome", { value: "" }), report.fates.map(([fate]) => make("option", fateTitles[fate], { value: fate })));
fill("step", make("option", "any step", { value: "" }), STEPS.map((step) => make("option", `settled at the ${step} step`, { value: step })));
byId("step").hidden = report.inputs.build.lto === "none";
bindField("step", "step");
bindField("search", "q");
bindField("outcome", "outcome");
bindMore("more-calls");
