// The flame graph of contexts. Only the boxes that are wide enough to see are in the page at any time.

const ROW_HEIGHT = 20;
const NARROWEST_BOX = 0.001;
const NARROWEST_LABEL = 0.02;
const MOST_BOXES = 6000;
const CALLERS_IN_SIGHT = 4;

const contexts = report.contexts.map(([parent, name, place, samples, own, calls, fate, step, reason], id) => (
  { id, parent, name, place, samples, own, calls, step, reason, fate: report.fates[fate]?.[0] ?? "none", children: /** @type {number[]} */ ([]) }
));
contexts.forEach((context, i) => i && contexts[context.parent].children.push(i));
const allSamples = contexts[0].samples;

// A context's callers, from the root down.
/** @param {number} index */
function callersOf(index) {
  const callers = [];
  for (let at = contexts[index].parent; at >= 0; at = contexts[at].parent) callers.push(at);
  return callers.reverse();
}

/**
 * A sample counts once, however many of its callers match.
 * @param {boolean[]} names
 */
function shareSentence(names) {
  /** @type {boolean[]} */
  const covered = [];
  let [under, own] = [0, 0];
  for (const context of contexts) {
    covered[context.id] = covered[context.parent] || names[context.name];
    if (covered[context.id] && !covered[context.parent]) under += context.samples;
    if (names[context.name]) own += context.own;
  }
  const least = report.contexts_left_out ? "At least " : "";
  return `${least}${asShare(under, allSamples)} of all samples with callees, and ${asShare(own, allSamples)} without.`;
}

/** @param {number} index */
function describeContext(index) {
  const { parent, name, place, samples, own, calls, fate, step, reason } = contexts[index];
  const zoomed = stateIndex("zoom", contexts);
  const within = zoomed > 0 && callersOf(index).includes(zoomed) ? ` of all, ${asShare(samples, contexts[zoomed].samples)} of the zoomed box` : "";
  const weight = `${asCount(samples)} samples (${asShare(samples, allSamples)}${within})`;
  if (!index) return fill("flame-detail", paragraph(`The whole profile: ${weight}.`));
  const caller = contexts[parent].name;
  fill("flame-detail",
    paragraph(functionLink(name), " ", fateBadge(fate, step), reason < 0 ? "" : ` (${report.reasons[reason][0]}): ${report.reasons[reason][1]}. `,
      reason < 0 ? "" : link("Why?", { view: "calls", to: String(name), in: String(caller) })),
    paragraph(`${weight}, ${asCount(own)} of them its own.`, parent ? [` ${counted(calls, "call")} from `, functionLink(caller), `:${place}.`] : ""),
    hintOf(name) ? note(hintOf(name)) : "");
}

/** @param {number} index @param {number} row @param {number} left @param {number} width @param {boolean[] | undefined} names */
function makeBox(index, row, left, width, names) {
  const { name, fate, step, samples } = contexts[index];
  const label = index ? labels[name] : "all";
  return make("button", width > NARROWEST_LABEL ? label : "", {
    id: `box-${index}`,
    type: "button",
    tabindex: "-1",
    class: `fate-${fate}${!names ? "" : names[name] ? " match" : " dim"}`,
    style: `top:${row * ROW_HEIGHT}px;left:${left * 100}%;width:${width * 100}%`,
    "aria-label": `${label}, ${asShare(samples, allSamples)}, ${fateTitle(fate, step)}`,
    "data-context": String(index),
  });
}

/** @param {number} zoomed @param {boolean[] | undefined} names */
function drawFlame(zoomed, names) {
  const callers = callersOf(zoomed);
  const whole = contexts[zoomed].samples || 1;
  // Breadth first, so that the limit on boxes cuts the deepest rows.
  const queue = [{ index: zoomed, row: callers.length, left: 0, width: 1 }];
  let undrawn = 0;
  for (const { index, row, left } of queue) {
    let at = left;
    for (const child of contexts[index].children) {
      const width = contexts[child].samples / whole;
      if (width >= NARROWEST_BOX && queue.length < MOST_BOXES) queue.push({ index: child, row: row + 1, left: at, width });
      else undrawn++;
      at += width;
    }
  }
  const above = callers.map((caller, row) => makeBox(caller, row, 0, 1, names));
  for (const box of above) box.classList.add("above");
  fill("flame", above, queue.map(({ index, row, left, width }) => makeBox(index, row, left, width, names)));
  byId("flame").style.height = `${(queue[queue.length - 1].row + 1) * ROW_HEIGHT}px`;
  byId(`box-${zoomed}`).tabIndex = 0;
  byId("flame-frame").scrollTop = (callers.length - CALLERS_IN_SIGHT) * ROW_HEIGHT;
  fill("flame-hidden",
    zoomed ? `The zoomed box has ${asShare(whole, allSamples)} of all samples. ` : "",
    callers.length > 1 ? `Its ${callers.length > 2 ? `${asCount(callers.length - 1)} callers are` : "caller is"} above it. ` : "",
    undrawn ? `${counted(undrawn, "box is", "boxes are")} too narrow to draw, with all that is under them; zoom in to see them. ` : "",
    report.contexts_left_out ? `The ${asCount(report.contexts_left_out)} smallest contexts are not in this file; their samples count in their callers' widths.` : "");
}

/** @param {boolean[]} names */
function zoomedShare(names) {
  const zoomed = stateIndex("zoom", contexts);
  if (zoomed <= 0) return "";
  let under = 0;
  for (const queue = [zoomed]; queue.length; ) {
    const context = contexts[queue.pop() ?? 0];
    if (names[context.name]) under += context.samples;
    else for (const child of context.children) queue.push(child);
  }
  return ` With callees, they have ${asShare(under, contexts[zoomed].samples)} of the zoomed box.`;
}

/** @param {boolean[]} names @returns {Content} */
function describeMatches(names) {
  const count = new Set(contexts.filter((context) => names[context.name]).map((context) => context.name)).size;
  if (count) return [`${counted(count, "function")}: ${shareSentence(names)}`, zoomedShare(names), deepNote()];
  const known = names.indexOf(true);
  return known < 0 ? whyNoName(stateQuery()) : ["There is a function ", functionLink(known), ", but no context of it is here."];
}

views.set("contexts", () => {
  const only = stateQuery() ? -1 : stateIndex("only", labels);
  const names = stateQuery() ? namesMatching(stateQuery()) : only < 0 ? undefined : labels.map((_, name) => name === only);
  const zoomed = Math.max(stateIndex("zoom", contexts), 0);
  showField("flame-search", state.q ?? "");
  fill("flame-matched", !names ? "" : only < 0 ? describeMatches(names) : [functionLink(only), `: ${shareSentence(names)} `, link("Stop highlighting", { ...state, only: "" })]);
  drawFlame(zoomed, names);
  describeContext(zoomed);
});

/** @param {string} type @param {(index: number, event: Event) => void} action */
function onBox(type, action) {
  byId("flame").addEventListener(type, (event) => {
    const index = /** @type {HTMLElement} */ (event.target).dataset.context;
    if (index) action(Number(index), event);
  });
}

// The graph is one stop for Tab, and the arrow keys move in it.
/** @param {number} index @param {Event} event */
function moveFocus(index, event) {
  /** @param {number[]} list */
  const drawn = (list) => list.filter((each) => document.getElementById(`box-${each}`));
  const siblings = drawn(contexts[contexts[index].parent]?.children ?? []);
  /** @type {Record<string, number | undefined>} */
  const moves = {
    ArrowUp: contexts[index].parent,
    ArrowDown: drawn(contexts[index].children)[0],
    ArrowLeft: siblings[siblings.indexOf(index) - 1],
    ArrowRight: siblings[siblings.indexOf(index) + 1],
  };
  const { key, altKey } = /** @type {KeyboardEvent} */ (event);
  if (altKey || !(key in moves)) return;
  event.preventDefault();
  document.getElementById(`box-${moves[key]}`)?.focus();
}

onBox("click", (index) => go({ ...state, zoom: index ? String(index) : "" }));
onBox("keydown", moveFocus);
onBox("mouseover", describeContext);
onBox("focusin", (index) => {
  for (const box of byId("flame").querySelectorAll("[tabindex='0']")) box.setAttribute("tabindex", "-1");
  byId(`box-${index}`).tabIndex = 0;
  describeContext(index);
});
// The links under the graph are those of the chosen box, not of the last one that the pointer crossed on its way there.
byId("flame").addEventListener("mouseleave", () => describeContext(Number(byId("flame").querySelector("[tabindex='0']")?.getAttribute("data-context"))));
byId("flame-reset").addEventListener("click", () => go({ ...state, zoom: "" }));
fill("flame-note", underSubject(), "Each box is a ", term("context"), ", under its caller, as wide as its ", term("sample", "samples"),
  ". Click or press Enter to zoom; the arrow keys move.");
fill("flame-legend", ["policy", "cleanup", "called", "none"].map((fate) => fateBadge(fate)));
bindField("flame-search", "q");
