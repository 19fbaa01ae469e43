// The flame graph of contexts. Only the boxes that are wide enough to see are in the page at any time.

const ROW_HEIGHT = 18;
const NARROWEST_BOX = 0.001;
const MOST_BOXES = 6000;
const MOST_CALLERS = 8;

/** @type {Record<string, string>} */
const fateTitles = {
  policy: "inlined by the policy",
  cleanup: "inlined by the clean-up",
  called: "still a call",
  none: "no call to decide",
};

const contexts = report.contexts.map(([parent, name, place, samples, own, calls, fate, reason]) => (
  { parent, name, place, samples, own, calls, reason, fate: report.fates[fate], children: /** @type {number[]} */ ([]) }
));
contexts.forEach((context, i) => i && contexts[context.parent].children.push(i));

let zoomed = 0;
/** @type {boolean[] | undefined} */
let highlighted;

/** @param {number} index */
function describeContext(index) {
  const { parent, name, place, samples, own, calls, fate, reason } = contexts[index];
  const weight = `${asCount(samples)} samples (${asShare(samples, contexts[0].samples)})`;
  if (!index) return `The whole profile: ${weight}.`;
  const call = parent ? ` ${asCount(calls)} calls from ${shortName(contexts[parent].name)}:${place}.` : "";
  const why = reason < 0 ? "" : ` (${reasonSentence(reason)})`;
  return `${shortName(name)}: ${fateTitles[fate]}${why}\n${weight}, ${asCount(own)} of them its own.${call}\n${fullName(name)}`;
}

/** @param {number} index @param {number} row @param {number} left @param {number} width */
function addBox(index, row, left, width) {
  const context = contexts[index];
  const labelled = width > 0.02;
  const box = add(byId("flame"), "button", labelled ? (index ? shortName(context.name) : "all") : "", `fate-${context.fate}`);
  box.style.cssText = `top:${row * ROW_HEIGHT}px;left:${left * 100}%;width:${width * 100}%`;
  box.dataset.context = String(index);
  box.tabIndex = labelled ? 0 : -1;
  if (highlighted && !highlighted[context.name]) box.classList.add("dim");
  return box;
}

/**
 * The nearest callers, under the root.
 * @param {number} index
 */
function callersOf(index) {
  const callers = [];
  for (let at = contexts[index].parent; at > 0 && callers.length < MOST_CALLERS; at = contexts[at].parent) callers.unshift(at);
  return index ? [0, ...callers] : [];
}

function drawFlame() {
  byId("flame").replaceChildren();
  const callers = callersOf(zoomed);
  callers.forEach((caller, row) => addBox(caller, row, 0, 1).classList.add("above"));
  const whole = contexts[zoomed].samples || 1;
  // Breadth first, so that the limit on boxes cuts the deepest rows.
  const queue = [{ index: zoomed, row: callers.length, left: 0, width: 1 }];
  for (const { index, row, left, width } of queue) {
    addBox(index, row, left, width);
    let at = left;
    for (const child of contexts[index].children) {
      const share = contexts[child].samples / whole;
      if (share >= NARROWEST_BOX && queue.length < MOST_BOXES) queue.push({ index: child, row: row + 1, left: at, width: share });
      at += share;
    }
  }
  byId("flame").style.height = `${(queue[queue.length - 1].row + 1) * ROW_HEIGHT}px`;
  byId("flame-detail").textContent = describeContext(zoomed);
}

/** @param {number} index */
function zoom(index) {
  zoomed = index;
  drawFlame();
  byId("flame-frame").scrollTop = 0;
}

function highlight() {
  const text = valueOf("flame-search").trim();
  const matching = (highlighted = text ? namesMatching(text) : undefined);
  /** @type {boolean[]} */
  const covered = [];
  let samples = 0;
  contexts.forEach((context, i) => {
    covered[i] = covered[context.parent] || Boolean(matching?.[context.name]);
    if (covered[i] && !covered[context.parent]) samples += context.samples;
  });
  byId("flame-matched").textContent = text ? `${asShare(samples, contexts[0].samples)} of samples` : "";
  drawFlame();
}

/** @param {string} type @param {(index: number) => void} action */
function onBox(type, action) {
  byId("flame").addEventListener(type, (event) => {
    const index = /** @type {HTMLElement} */ (event.target).dataset.context;
    if (index) action(Number(index));
  });
}

for (const [fate, title] of Object.entries(fateTitles)) add(byId("flame-legend"), "span", title, `fate-${fate}`);
if (report.contexts_left_out)
  byId("flame-left-out").textContent = `The ${asCount(report.contexts_left_out)} smallest contexts are left out of this file.`;
onBox("click", zoom);
for (const type of ["mouseover", "focusin"]) onBox(type, (index) => (byId("flame-detail").textContent = describeContext(index)));
byId("flame-reset").addEventListener("click", () => zoom(0));
byId("flame-search").addEventListener("input", highlight);
drawFlame();
