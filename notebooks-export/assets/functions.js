// The functions, and the page of one: its size, the calls to it and in it, and its contexts.

const FEW_ROWS = 10;

const functions = report.functions.map(([name, module, before, bytes, callsMade, withCopies, callsTo, frame, frameParts]) => (
  { name, module, before, bytes, callsMade, withCopies, callsTo, frame, frameParts, growth: bytes - before }
));
/** @typedef {typeof functions[number]} FunctionLine */

/** @type {Map<string, [title: string, column: number, figure: (body: FunctionLine) => number]>} */
const functionOrders = new Map([
  ["", ["greatest growth first", 3, (body) => body.growth]],
  ["bytes", ["largest first", 2, (body) => body.bytes]],
  ["copies", ["most own code first", 4, (body) => body.withCopies]],
  ["calls", ["most called first", 5, (body) => body.callsTo]],
  ["frame", ["largest stack frame first", 6, (body) => body.frame]],
]);

/** @param {Column<FunctionLine>} first @returns {Column<FunctionLine>[]} */
const functionColumns = (first) => [
  { ...first, left: true, width: "32%" },
  { title: ["bytes with ", term("no profile")], cell: (body) => asCount(body.before) },
  { title: "bytes", cell: (body) => asCount(body.bytes) },
  { title: "growth", cell: (body) => asDifference(body.growth) },
  { title: [term("own code"), ", all copies"], cell: (body) => asCount(body.withCopies) },
  { title: "calls to it", cell: (body) => asCount(body.callsTo) },
  { title: term("stack frame"), cell: (body) => asCount(body.frame) },
];

/** @param {StackPart[]} parts */
const namedParts = (parts) => parts.map(([name, bytes]) => [functionLink(name), ` (${asCount(bytes)})`]);

/** @param {FunctionLine} body @returns {Content} */
const frameSources = ({ frame, frameParts }) => (!frameParts.length ? "" :
  paragraph(`Of its frame's ${asCount(frame)} bytes, ${asCount(sumOf(frameParts, ([, bytes]) => bytes))} come from inlined callees, each inside the last: `,
    joined(namedParts(frameParts), ", "), ". ", code("--set max-frame=BYTES"), " limits that."));

/** @returns {Content} */
function describeStack() {
  const largest = functions.reduce((a, b) => (b.frame > a.frame ? b : a), functions[0]);
  if (!largest?.frame) return "";
  return [
    "The largest ", term("stack frame"), ` is that of `, functionLink(largest.name), `, with about ${asCount(largest.frame)} bytes (`, link("all frames", { view: "functions", order: "frame" }), "). ",
    `The profile's deepest context needs about ${asCount(sumOf(report.deepest_stack, ([, bytes]) => bytes))} bytes, in ${counted(report.deepest_stack.length, "frame")}.`,
  ];
}

views.set("functions", () => {
  const order = functionOrders.has(state.order) ? state.order : "";
  const [, column, figure] = functionOrders.get(order) ?? ["", 0, () => 0];
  const names = namesMatching(stateQuery());
  const found = functions.filter((body) => names[body.name]).sort((a, b) => figure(b) - figure(a));
  const shown = found.slice(0, stateRows());
  const known = names.indexOf(true);
  const whyNone = known < 0 ? whyNoName(stateQuery()) : ["There is a function ", functionLink(known), ", but it has no code or calls here."];
  showField("function-search", state.q ?? "");
  showField("function-order", order);
  fill("functions-found", `${asCount(found.length)} of ${counted(functions.length, "function")}. `,
    found.length ? `They hold ${asCount(sumOf(found, (body) => body.bytes))} bytes, and ${asCount(sumOf(found, (body) => body.before))} with no profile.` : whyNone,
    deepNote(), report.functions_left_out ? ` The ${asCount(report.functions_left_out)} smallest are not in this file.` : "");
  addBars(fillTable(byId("functions"), functionColumns({ title: "function", cell: (body) => functionCell(body.name) }), shown), column, shown.map(figure));
  byId("more-functions").hidden = found.length <= stateRows();
});

/** @param {number} name @returns {Content} */
function functionSize(name) {
  const bodies = functions.filter((body) => body.name === name);
  if (!bodies.length) return paragraph(report.functions_left_out ? "It has no code of its own, or too little to be in this file." : "It has no code of its own in the binary.");
  const table = newTable("function-size", "Its size");
  fillTable(table, functionColumns({ title: "module", cell: (body) => textAt(body.module) || "outside the program" }), bodies);
  const changes = report.examined.filter(({ point }) => point).flatMap(({ point, functions: rows }) => rows.filter((row) => row[0] === name).map((row) =>
    paragraph(link(roleOf(report.points[point]), settingState(report.points[point])), ` takes it from the default's ${asCount(row[1])} bytes to ${asCount(row[2])}.`)));
  return [table, bodies.map(frameSources), changes];
}

/** @param {string} title @param {"to" | "in"} key @param {number} name @param {Call[]} list @returns {Content} */
function functionCalls(title, key, name, list) {
  const table = newTable(`calls-${key}`, title);
  fillCalls(table, list.slice(0, FEW_ROWS));
  const wanted = { view: "calls", [key]: String(name) };
  const parts = report.fates.flatMap(([fate]) => {
    const count = list.filter((call) => call.fate === fate).length;
    return count ? [link(`${fateTitles[fate]}: ${asCount(count)}`, { ...wanted, outcome: fate })] : [];
  });
  const summary = list.length ? joined([link(`All ${asCount(list.length)}`, wanted), ...parts], "; ") : `None was weighed${report.calls_left_out ? ", or none is hot enough to be in this file" : ""}.`;
  return [make("h3", title), paragraph(summary), table];
}

/** @param {number} name @returns {Content} */
function functionContexts(name) {
  const own = contexts.filter((context) => context.name === name);
  if (!own.length) return paragraph(report.contexts_left_out ? "It has none that is large enough to be in this file." : "It has no samples.");
  /** @param {typeof contexts[number]} context */
  const callers = (context) => callersOf(context.id).slice(1).map((id) => labels[contexts[id].name]);
  const table = newTable("function-contexts", "Its contexts");
  fillTable(table, [
    { title: "samples, with callees", cell: (context) => asCount(context.samples), width: "110px" },
    {
      title: "called from",
      cell: (context) => link(callers(context).slice(-3).reverse().join(" ← ") + (callers(context).length > 3 ? " ← …" : "") || "the top of the profile",
        { view: "contexts", zoom: String(context.id) }),
      left: true,
    },
    { title: "final outcome", cell: (context) => fateBadge(context.fate, context.step), left: true, width: "212px" },
  ], own.slice(0, FEW_ROWS));
  return [
    paragraph(link(`${counted(own.length, "context")} in the flame graph`, { view: "contexts", only: String(name) }), ". ", shareSentence(labels.map((_, each) => each === name))),
    table,
  ];
}

views.set("function", () => {
  const name = stateIndex("function", labels);
  fill("function-title", name < 0 ? "No such function" : code(labels[name]));
  if (name < 0) return fill("function-body", paragraph("This address is from another report."));
  const others = (namesakes.get(report.names[name][0])?.length ?? 1) - 1;
  const spellings = [...new Set([fullName(name), symbolOf(name)])].filter((text) => text !== labels[name]).map((text) => paragraph(code(text)));
  fill("function-body",
    spellings.length ? make("details", [make("summary", hintOf(name) ? `Its full name: ${hintOf(name)}` : "Its full name"), spellings], fullName(name).length < 200 ? { open: "" } : {}) : "",
    note(underSubject(), others ? link(`${counted(others, "other function shares", "other functions share")} its name.`, { view: "functions", q: report.names[name][0] }) : ""),
    make("h3", "Size"), functionSize(name),
    functionCalls("Calls to it", "to", name, calls.filter((call) => call.callee === name)),
    functionCalls("Calls in it", "in", name, calls.filter((call) => isIn(call, name))),
    make("h3", "Contexts"), functionContexts(name));
});

fill("functions-note", underSubject(), "Bytes are estimates, and include all that is inlined into the function. One of 0 bytes has no body in the binary: it is inlined everywhere, unused, or a library's. ",
  "Calls are those that are left, in ", term("sample", "samples"), ".");
fill("function-order", [...functionOrders].map(([value, [title]]) => make("option", title, { value })));
bindField("function-search", "q");
bindField("function-order", "order");
bindMore("more-functions");
