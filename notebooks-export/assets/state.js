// All that a reader has chosen is in the URL's fragment, so Back works and a view can be shared. Each view draws from it.

const PAGE_ROWS = 50;

/** @type {State} */
let state = {};

/** @type {Map<string, () => void>} */
const views = new Map();

/** @param {State} wanted */
const addressOf = (wanted) => `#${new URLSearchParams(Object.entries(wanted).filter(([, value]) => value))}`;

/** @param {Content} content @param {State} wanted @param {Record<string, string>} attributes */
const link = (content, wanted, attributes = {}) => make("a", content, { href: addressOf(wanted), ...attributes });

/** @param {State} wanted */
function go(wanted) {
  history.pushState(null, "", addressOf(wanted));
  showState();
}

/**
 * An index of the state, or -1 if it is missing or is no index of that list.
 * @param {string} key @param {unknown[]} list
 */
const stateIndex = (key, list) => (/^\d+$/.test(state[key] ?? "") && Number(state[key]) < list.length ? Number(state[key]) : -1);

const stateRows = () => Math.max(PAGE_ROWS, Number(state.rows) || 0);
const stateQuery = () => (state.q ?? "").trim();

/**
 * Ties a field to a key of the state. A word that is being typed makes one step of the history, not one for each letter.
 * @param {string} id @param {string} key
 */
function bindField(id, key) {
  const field = fieldById(id);
  field.addEventListener(field.type === "search" ? "input" : "change", () => {
    const wanted = { ...state, [key]: field.value, call: "", rows: "" };
    if (field.type !== "search" || !state[key]) return go(wanted);
    history.replaceState(history.state, "", addressOf(wanted));
    showState();
  });
}

/** @param {string} id @param {string} value */
function showField(id, value) {
  if (fieldById(id).value !== value) fieldById(id).value = value;
}

/** @param {string} id */
const bindMore = (id) => byId(id).addEventListener("click", () => go({ ...state, rows: String(stateRows() * 4) }));

/** @type {Record<string, string>} */
const viewTitles = {
  answer: "Answer", settings: "All settings", calls: "Calls", functions: "Functions", contexts: "Contexts", terms: "Terms",
};
// The pages of one setting and of one function belong under these.
/** @type {Record<string, string>} */
const parentViews = { setting: "settings", function: "functions" };

/**
 * For each entry of the history that was left: how far down it was, the address that it led to, and which of its links did.
 * @type {Map<number, {scroll: number, next: string, link: number}>}
 */
const departures = new Map();
let entry = 0;

/** @param {string} address */
const linksTo = (address) => /** @type {HTMLAnchorElement[]} */ ([...document.querySelectorAll("section:not([hidden]) a")]).filter((each) => each.hash === address);

// Notes how the last entry of the history was left. If the reader has come back to an earlier one, it gives that one's
// departure.
function changeEntry() {
  const link = linksTo(location.hash).findIndex((each) => each === document.activeElement);
  const fresh = typeof history.state !== "number";
  departures.set(entry, fresh ? { scroll: scrollY, next: location.hash, link } : { next: "", link: 0, ...departures.get(entry), scroll: scrollY });
  if (fresh) history.replaceState(Math.random(), "");
  entry = history.state;
  return fresh ? undefined : departures.get(entry);
}

/** @param {{scroll: number, next: string, link: number}} departure */
function comeBack({ scroll, next, link }) {
  const chosen = linksTo(next)[Math.max(link, 0)];
  chosen?.closest(".heat td, tr")?.classList.add("left-by");
  chosen?.focus({ preventScroll: true });
  scrollTo(0, scroll);
}

const shownRows = () => [...document.querySelectorAll("section:not([hidden]) tbody > tr:not(.total)")];

/**
 * Restores the keyboard focus after a redraw. If it was on a "Show more" that has gone, it moves to the first new row.
 * @param {string} id @param {number} rowsBefore
 */
function keepFocus(id, rowsBefore) {
  const element = document.getElementById(id);
  if (element?.offsetParent || !id.startsWith("more-")) return element?.focus({ preventScroll: true });
  shownRows()[Math.min(rowsBefore, shownRows().length - 1)]?.querySelector("a")?.focus({ preventScroll: true });
}

function showState() {
  const before = state;
  const focused = document.activeElement?.id;
  const rowsBefore = shownRows().length;
  const departure = changeEntry();
  for (const marked of document.querySelectorAll(".left-by")) marked.classList.remove("left-by");
  state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (!views.has(state.view)) state = { view: "answer" };
  for (const view of views.keys()) byId(`${view}-view`).hidden = view !== state.view;
  for (const view of Object.keys(viewTitles)) {
    if (view === (parentViews[state.view] ?? state.view)) byId(`to-${view}`).setAttribute("aria-current", "page");
    else byId(`to-${view}`).removeAttribute("aria-current");
  }
  fill("meaning");
  views.get(state.view)?.();
  const heading = /** @type {HTMLElement} */ (byId(`${state.view}-view`).firstElementChild);
  document.title = `${heading.textContent} - ${report.title} - inlinesim`;
  if (["view", "function", "setting"].every((key) => before[key] === state[key])) {
    if (focused) keepFocus(focused, rowsBefore);
  } else if (before.view) {
    heading.focus({ preventScroll: true });
    if (departure) comeBack(departure);
    else scrollTo(0, 0);
  }
}

function start() {
  fill("program", report.title);
  fill("views", Object.entries(viewTitles).map(([view, title]) => link(title, { view }, { id: `to-${view}` })));
  history.scrollRestoration = "manual";
  addEventListener("hashchange", showState);
  showState();
  document.querySelector("section:not([hidden]) tr.chosen")?.scrollIntoView({ block: "center" });
}

addEventListener("DOMContentLoaded", start);
