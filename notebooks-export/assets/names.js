// How functions are named and found. Those that share a short name are numbered, and get the words that set them apart.

const HINT_WORDS = 4;

/** @param {number} name @param {number} form */
const spelling = (name, form) => report.names[name].slice(0, form + 1).reduce((shorter, longer) => longer || shorter);
/** @param {number} name */
const qualifiedName = (name) => spelling(name, 1);
/** @param {number} name */
const fullName = (name) => spelling(name, 2);
/** @param {number} name */
const symbolOf = (name) => spelling(name, 3);

/** @type {Map<string, number[]>} */
const namesakes = new Map();
const labels = report.names.map(([short], name) => {
  if (!namesakes.has(short)) namesakes.set(short, []);
  return namesakes.get(short)?.push(name) ?? 0;
}).map((number, name) => report.names[name][0] + (namesakes.get(report.names[name][0])?.length === 1 ? "" : ` #${number}`));

/** @type {Map<number, string>} */
const hints = new Map();

/**
 * Makes the hints that tell namesakes apart. It compares their full names word by word. Where they first differ, each
 * hint gets the next few words, and the names that are still alike are compared further.
 * @param {{name: number, words: string[]}[]} group @param {number} at @param {number} shown the words before this are in the hint
 */
function tellApart(group, at, shown) {
  if (group.length < 2) return;
  while (at < group[0].words.length && group.every(({ words }) => words[at] === group[0].words[at])) at++;
  /** @type {Map<string | undefined, typeof group>} */
  const branches = new Map();
  for (const member of group) branches.get(member.words[at])?.push(member) ?? branches.set(member.words[at], [member]);
  if (branches.size === 1) return;
  for (const { name, words } of group) {
    const from = Math.max(shown, /^\w/.test(words[at] ?? "") && /^\W/.test(words[at - 1] ?? "") ? at - 1 : at);
    hints.set(name, `${hints.get(name) ?? ""}${from > shown ? "…" : ""}${words.slice(from, at + HINT_WORDS).join("")}`);
  }
  for (const branch of branches.values()) tellApart(branch, at + 1, at + HINT_WORDS);
}

/** @param {number} name */
const withoutScopes = (name) => fullName(name).replace(/\w+::/g, "").replaceAll(" >", ">");

// A function's parameter types, without their template arguments.
/** @param {number} name */
function parametersOf(name) {
  let text = withoutScopes(name).replace(/operator\W+?(?=\()/g, "");
  for (let longer = ""; longer !== text; ) [longer, text] = [text, text.replace(/<[^<>]*>/g, "")];
  return text.includes("(") ? text.slice(text.indexOf("(")) : "";
}

/** @param {number} name */
function hintOf(name) {
  const group = namesakes.get(report.names[name][0]) ?? [];
  if (group.length > 1 && !hints.has(name)) {
    for (const each of group) hints.set(each, "");
    const forms = [parametersOf, withoutScopes, fullName];
    const form = forms.find((each) => new Set(group.map(each)).size === group.length) ?? fullName;
    if (form === parametersOf) for (const each of group) hints.set(each, parametersOf(each));
    else tellApart(group.map((each) => ({ name: each, words: form(each).match(/\w+|::|, |\W/g) ?? [] })), 0, 0);
  }
  return hints.get(name) ?? "";
}

/** @param {number} name */
const functionLink = (name) => link(labels[name], { view: "function", function: String(name) }, { title: fullName(name) });
/** @param {number} name @returns {Content} */
const functionCell = (name) => [functionLink(name), hintOf(name) ? make("small", hintOf(name), { title: fullName(name) }) : ""];

/** @type {string[][]} */
const lowerCased = [];

/**
 * As `explain` has them, * and ? are wildcards. A scope may be left out too, as an inline namespace is in source code.
 * @param {string} text @returns {(name: string) => boolean}
 */
function patternOf(text) {
  const pieces = text.split("*").map((piece) =>
    new RegExp(piece.replace(/[.+^${}()|[\]\\]/g, "\\$&").replaceAll("?", ".").replaceAll("::", "::(?:\\w+::)?"), "g"));
  return (name) => {
    let at = 0;
    return pieces.every((piece) => {
      piece.lastIndex = at;
      const found = piece.test(name);
      at = piece.lastIndex;
      return found;
    });
  };
}

// For each name, whether one of its spellings matches the text. `form` is an index into a Name; 0 is the label.
/** @param {number} form @param {string} text @returns {boolean[]} */
function holding(form, text) {
  lowerCased[form] ??= labels.map((label, name) => (form ? spelling(name, form) : label).toLowerCase());
  const exact = lowerCased[form].map((name) => name.includes(text.toLowerCase()));
  return exact.includes(true) || !/[*?]|::/.test(text) ? exact : lowerCased[form].map(patternOf(text.toLowerCase()));
}

/**
 * For each name, whether its label matches the text. Scopes, parameters and symbols are searched only if the text looks
 * like one, or if the reader asks for that. Otherwise "vector" would find every function that takes a vector.
 * @param {string} text
 */
function namesMatching(text) {
  const wanted = [true, text.includes("::"), /[(<]/.test(text), /^_[ZR]|\./.test(text)];
  const lists = wanted.flatMap((looks, form) => (looks || state.deep ? [holding(form, text)] : []));
  return labels.map((_, name) => lists.some((list) => list[name]));
}

/**
 * Says where else the text is, for a search that finds nothing.
 * @param {string} text @returns {Content}
 */
function whyNoName(text) {
  const hidden = state.deep ? 0 : holding(2, text).filter(Boolean).length;
  if (!hidden) return `No function here has “${text}” in its name. Names are those of the profile and of the program's IR.`;
  return [
    `“${text}” is only in the namespaces, parameters or template arguments of ${counted(hidden, "function")}. `,
    link("Search those too", { ...state, deep: "1" }), ".",
  ];
}

/** @returns {Content} */
const deepNote = () =>
  state.deep ? [" Hidden parts of names are searched too; ", link("keep to what is shown", { ...state, deep: "" }), "."] : "";
