// What a call's row opens to: each inliner's decision in a sentence, its figures, and any change that is known to flip it.

/** A context of this many frames may have been cut. */
const MOST_FRAMES = 100;

/** @param {number} a @param {number} b */
const relation = (a, b) => (a === b ? "equal to" : a < b ? "under" : "over");

/** @param {number} turn @returns {Content} */
const turnTitle = (turn) => [turn % 2 ? term("CGSCC inliner") : term(firstInliner), report.inputs.build.lto === "none" ? "" : turn < 2 ? ", compiling" : ", at the link"];

/** @param {Turn} turn @param {Turn | undefined} before @returns {Content} */
function describeTurn([turn, reason, count, cost, threshold, cause = -1, size, limit], before) {
  const [word, meaning, inlines] = report.reasons[reason];
  /** @type {Content[]} */
  const figures = [["Its ", term("count"), ` is ${asCount(count)}, ${relation(count, subject.hot_count)} the `, term("hot count"), ` of ${asCount(subject.hot_count)}. `]];
  if (before && before[2] !== count) figures.push(`That is not the ${asCount(before[2])} above: ${report.recounted}. `);
  if (cost !== null)
    figures.push("Its ", term("cost"), ` is ${asCount(cost)}`, threshold === null ? ", which was not held against a threshold" : [`, ${relation(cost, threshold)} the `, term("threshold"), ` of ${asCount(threshold)}`], ". ");
  if (size !== undefined && limit !== undefined) figures.push(`The caller had ${asCount(size)} instructions then, ${relation(size, limit)} its limit of ${asCount(limit)}. `);
  if (turn === 1 && threshold === 0 && count >= subject.hot_count && report.inputs.build.lto === "thin") figures.push("ThinLTO leaves hot calls to the link.");
  return [make("b", inlines ? "Inlines it" : "Leaves it"), ` (${word}): ${meaning}${cause < 0 ? "" : ` (${textAt(cause)})`}. `, figures];
}

/** @param {Call} call @returns {[Content, Content][]} */
function describeTurns(call) {
  /** @type {[Content, Content][]} */
  const lines = call.turns.map((turn, i) => [turnTitle(turn[0]), describeTurn(turn, call.turns[i - 1])]);
  const noted = call.note < 0 ? "" : ` Here, ${textAt(call.note)}.`;
  if (call.turns.length && call.turns[0][0] % 2 === 0) lines[0][1] = [lines[0][1], noted];
  else if (call.policyReason >= 0) lines.unshift([turnTitle(0), [make("b", "Does not weigh it"), `: ${report.reasons[call.policyReason][1]}.${noted}`]]);
  else lines.unshift([turnTitle(0), [make("b", "Does not see it"), ": the call came here with a body that was inlined later."]]);
  if (call.reason !== lastTurn(call)?.[1] && call.fate === "called") lines.push(["link", [make("b", "Cannot inline it"), `: ${report.reasons[call.reason][1]}.`]]);
  return lines;
}

// The turn that inlined the call, or else the last. A call that was weighed only in discarded copies has none.
/** @param {Call} call */
const lastTurn = (call) => call.turns.find((turn) => report.reasons[turn[1]][2]) ?? call.turns[call.turns.length - 1];

// Only changes that were simulated are listed, since a rule of thumb would be wrong for too many calls.
/** @param {Call} call @returns {[Content, Content][]} */
function describeFlips(call) {
  const flips = report.searches.find((each) => each.call === call.id)?.flips ?? [];
  const items = flips.map((flip) => make("li", [
    code(`--policy ${quoted(flip.policy)}`), ` (${flip.parameter} is now ${flip.from}): ${fateTitles[flip.outcome]}`,
    flip.moved ? " in a copy of its caller, where its samples then go" : "",
    `; in all, about ${asDifference(flip.text_bytes_change)} bytes and ${asDifference(flip.calls_change)} calls.`,
  ]));
  return items.length ? [["what would change it", [paragraph("Each of these was simulated. The command below may find more."), make("ul", items)]]] : [];
}

// Outermost first.
/** @param {Call} call */
function framesOf(call) {
  const frames = [];
  for (let at = call.frame; at >= 0; at = report.frames[at][0]) frames.unshift(report.frames[at]);
  return frames;
}

// `explain` knows only the contexts of the policy's plan. A call that arose later is named by its innermost frame.
/** @param {Call} call */
function explainQuery(call) {
  const frames = framesOf(call).slice(call.policyReason < 0 ? -1 : -MOST_FRAMES).map(([, name, place]) => `${symbolOf(name)}:${place}`);
  const anchor = call.policyReason < 0 || frames.length === MOST_FRAMES ? "" : "^";
  return anchor + [...frames, ...(labels[call.callee] === "(indirect)" ? [] : [symbolOf(call.callee)])].join(" @ ");
}

/** @param {Call} call */
const explainCommand = (call) =>
  command(`inlinesim explain ${report.arguments} --policy ${quoted(subject.policy)} ${quoted(explainQuery(call))}`, "the explain command");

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
  const title = call.policyReason < 0 ? `The command that explains this call as ${labels[call.writer]} has it` : "The command that searches for the smallest change";
  return [
    definitions([
      ...describeTurns(call),
      ["in the binary", describeCopies(call)],
      ...describeFlips(call),
      [term("context"), joined(chain, " @ ")],
      ["source", sourceOf(call) || "unknown"],
      ["callee", code(fullName(call.callee))],
    ]),
    make("details", [make("summary", title), explainCommand(call)]),
  ];
}
