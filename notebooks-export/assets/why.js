// What a call's row opens to: each inliner's decision in a sentence, its figures, and what would change the outcome.

/** The CGSCC inliner gives a callee without branches half as much again. */
const SINGLE_BLOCK_FACTOR = 1.5;

/** @param {number} a @param {number} b */
const relation = (a, b) => (a === b ? "equal to" : a < b ? "under" : "over");

/** @param {number} turn @returns {Content} */
const turnTitle = (turn) => [turn % 2 ? term("CGSCC inliner") : term(firstInliner), report.inputs.build.lto === "none" ? "" : turn < 2 ? ", compiling" : ", at the link"];

/** @param {Turn} turn @returns {Content} */
function describeTurn([turn, reason, count, cost, threshold, cause = -1, size, limit]) {
  const [word, meaning, inlines] = report.reasons[reason];
  /** @type {Content[]} */
  const figures = [["Its ", term("count"), ` is ${asCount(count)}, ${relation(count, subject.hot_count)} the `, term("hot count"), ` of ${asCount(subject.hot_count)}. `]];
  if (cost !== null)
    figures.push("Its ", term("cost"), ` is ${asCount(cost)}`, threshold === null ? "" : [`, ${relation(cost, threshold)} the `, term("threshold"), ` of ${asCount(threshold)}`], ". ");
  if (size !== undefined && limit !== undefined) figures.push(`The caller had ${asCount(size)} instructions then, ${relation(size, limit)} its limit of ${asCount(limit)}. `);
  if (turn === 1 && threshold === 0 && count >= subject.hot_count && report.inputs.build.lto === "thin") figures.push("ThinLTO leaves hot calls to the link.");
  return [make("b", inlines ? "Inlines it" : "Leaves it"), ` (${word}): ${meaning}${cause < 0 ? "" : ` (${textAt(cause)})`}. `, figures];
}

/** @param {Call} call @returns {[Content, Content][]} */
function describeTurns(call) {
  /** @type {[Content, Content][]} */
  const lines = call.turns.map((turn) => [turnTitle(turn[0]), describeTurn(turn)]);
  const noted = call.note < 0 ? "" : ` Here, ${textAt(call.note)}.`;
  if (call.turns[0][0] % 2 === 0) lines[0][1] = [lines[0][1], noted];
  else if (call.policyReason >= 0) lines.unshift([turnTitle(0), [make("b", "Does not weigh it"), `: ${report.reasons[call.policyReason][1]}.${noted}`]]);
  else lines.unshift([turnTitle(0), [make("b", "Does not see it"), ": the call came here with a body that was inlined later."]]);
  if (call.reason !== lastTurn(call)[1] && call.fate === "called") lines.push(["link", [make("b", "Cannot inline it"), `: ${report.reasons[call.reason][1]}.`]]);
  return lines;
}

// The one that inlined it, or else the last.
/** @param {Call} call */
const lastTurn = (call) => call.turns.find((turn) => report.reasons[turn[1]][2]) ?? call.turns[call.turns.length - 1];

// The parameters whose value a turn's threshold is.
/** @param {Turn} turn @returns {Content} */
function thresholdSources([turn, , , , threshold]) {
  const names = report.thresholds.filter(([, value, cgscc]) =>
    cgscc === (turn % 2 === 1) && (value === threshold || (cgscc && Math.trunc(value * SINGLE_BLOCK_FACTOR) === threshold)));
  return names.length ? [" That threshold comes from ", joined(names.map(([name]) => code(name)), " or "), "."] : "";
}

/** @type {Record<string, string>} */
const remedies = {
  "always-inline": "Only taking the attribute off the callee.",
  never: "Only a change to the callee's source or attributes; no parameter overrules this.",
  recursive: "Only a change to the source; LLVM does not inline a function into itself.",
  stack: "Fewer than 1,024 bytes of locals in the callee.",
  "no-definition": "A body that the caller's module can see: in a header, or through LTO. A library's function has none.",
  "not-imported": "A higher import-limit or import-hot-multiplier, or the callee's body in a header.",
  "no-debug-info": "Compiling the callee with -gline-tables-only.",
  "size-limit": "A higher growth-limit or limit-max.",
  budget: "A higher max-bloat.",
  frame: "A higher max-frame, or smaller locals in the callee.",
  cold: "A hot-count under its count, or a higher hot-percentile.",
  "no-context": "A profile in which this call runs.",
  "not-promotable": "A direct call in the source, or one target that takes most of the calls.",
  "promotion-limit": "A higher icp-max.",
  "minor-target": "A lower icp-relative-hotness.",
  deferred: "A caller that is not inlined itself, or a higher threshold for the calls to that caller.",
};

/** @param {Call} call @returns {Content} */
function describeRemedy(call) {
  const turn = lastTurn(call);
  const [, reason, count, cost, threshold] = turn;
  const [word, , inlines] = report.reasons[call.reason];
  if (reason === call.reason && cost !== null && threshold !== null) {
    if (word === "too-costly") {
      const warmer = count > 0 && count < subject.hot_count ? ` A hot-count under ${asCount(count)} would make the call hot.` : "";
      const dead = threshold === 0 && turn[0] % 2 ? " A call on the way to a throw or an abort always has a threshold of 0." : "";
      return [`It needs a threshold over ${asCount(cost)}, or a callee that costs ${asCount(cost - threshold + 1)} less.`, thresholdSources(turn), warmer, dead];
    }
    if (word === "last-call") return "A second call to the callee, which would end its discount of 15,000; or the attribute noinline.";
    if (inlines && cost > 0) return [`A threshold of ${asCount(cost)} or less would make this inliner leave it.`, thresholdSources(turn)];
  }
  return remedies[word] ?? (inlines ? "The attribute noinline on the callee." : "Another policy, or other parameters of this one.");
}

/** @param {Call} call @returns {Content} */
function describeFlips(call) {
  const search = report.searches.find((each) => each.call === call.id);
  if (!search?.flips.length) return "";
  const items = search.flips.map((flip) => make("li", [
    code(`--set ${flip.parameter}=${flip.to}`), ` (now ${asCount(flip.from)}): ${fateTitles[flip.outcome]}; in all, about `,
    `${asDifference(flip.text_bytes_change)} bytes and ${asDifference(flip.calls_change)} calls.`,
  ]));
  return [paragraph(`Each of these was simulated${search.cut_short ? ", in a short search that may have missed smaller ones" : ""}:`), make("ul", items)];
}

// Outermost first.
/** @param {Call} call */
function framesOf(call) {
  const frames = [];
  for (let at = call.frame; at >= 0; at = report.frames[at][0]) frames.unshift(report.frames[at]);
  return frames;
}

// `explain` knows the calls of the policy's plan, so a later one goes by its last frame.
/** @param {Call} call */
function explainCommand(call) {
  const frames = framesOf(call).slice(call.policyReason < 0 ? -1 : 0).map(([, name, place]) => `${symbolOf(name)}:${place}`);
  const query = [...frames, ...(labels[call.callee] === "(indirect)" ? [] : [symbolOf(call.callee)])].join(" @ ");
  return command(`inlinesim explain ${report.arguments} --policy ${quoted(subject.policy)} ${quoted(query)}`, "the explain command");
}

/** @param {Call} call @returns {Content} */
function describeCopies({ calledCopies, inlinedCopies, fate, decisions, turns }) {
  const others = decisions > turns.length ? ` ${counted(decisions - turns.length, "more decision was", "more decisions were")} made on it, in other modules or rounds.` : "";
  if (!calledCopies && !inlinedCopies) return `No copy of this code is left: it is unused, or was simplified away.${others}`;
  const gone = fate === "copies" ? "The caller has no body of its own left. " : "";
  return `${gone}Counting each place that the caller is inlined into, it is inlined in ${counted(inlinedCopies, "place")} and called in ${asCount(calledCopies)}.${others}`;
}

/** @param {Call} call @returns {Content} */
function explainCall(call) {
  const chain = [...framesOf(call).map(([, name, place]) => [functionLink(name), `:${place}`]), functionLink(call.callee)];
  /** @type {[Content, Content][]} */
  const remedy = call.fate === "copies" || call.fate === "removed" ? [] : [["what would change it", [describeRemedy(call), describeFlips(call)]]];
  return [
    definitions([
      ...describeTurns(call),
      ["in the binary", describeCopies(call)],
      ...remedy,
      [term("context"), joined(chain, " @ ")],
      ["source", sourceOf(call) || "unknown"],
      ["callee", code(fullName(call.callee))],
    ]),
    make("details", [make("summary", "The command that searches for the smallest change"), explainCommand(call)]),
  ];
}
