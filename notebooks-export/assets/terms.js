// The meaning of each term, where it is used and in a list.

const isLoader = /^(llvm|priority|replay)(:|$)/.test(subject.policy);
const firstInliner = isLoader ? "sample loader" : "policy";

/** @type {Record<string, string>} */
const meanings = {
  "LLVM's default": "The same build with the same profile, and no inlining options. Changes in percent are from it.",
  setting: "A policy with its parameters, as --policy takes it.",
  size: "The bytes of machine code in the linked program: its .text section.",
  instructions: "How many the program executes on the profiled workload. They stand in for time, but are not time.",
  "error bar": "Nine in ten real builds of inlinesim's benchmarks were this close to their estimate. Yours may be further off.",
  sample: "One hit of the profiler. All counts are in samples, so they compare only within one profile.",
  "sample loader": "LLVM's first inliner. It works from callers down, and inlines what the profile shows to be hot.",
  policy: "What takes the place of LLVM's first inliner, the sample loader. The policy “llvm” is that loader itself.",
  "CGSCC inliner": "LLVM's second inliner, also called the clean-up. It works from callees up, and judges each call by its cost.",
  LTO: "Link-time optimisation. Both inliners run again at the link, where they can see into other files.",
  count: "How often the call ran, in samples, as one inliner saw it. A list shows the highest.",
  "hot count": "The least count that LLVM takes for hot.",
  cost: "LLVM's price for inlining a call: about 5 for each instruction of the callee that would be left.",
  threshold: "A call is inlined if its cost is under this. It is higher for a hot call than for a cold one.",
  context: "A chain of calls with samples of its own. “main:3 @ parse” is parse, as called from place 3 in main.",
  IR: "LLVM's own form of the program, counted in its instructions.",
  frontier: "The settings that no other one tried here beats in both size and instructions.",
  "no profile": "The same build without the profile. Growth is from it, and so shows what the profile does.",
  "stack frame": "The bytes of stack that a function takes, with the locals of all that is inlined into it. It is an estimate.",
  "own code": "The bytes of the function's own code and of all its inlined copies, without what is inlined into them.",
};

/** @param {string} key @param {string} shown */
function term(key, shown = key) {
  const button = make("button", shown, { type: "button", class: "term", title: meanings[key] });
  for (const type of ["click", "focus"]) button.addEventListener(type, () => fill("meaning", `${key}: ${meanings[key]}`));
  button.addEventListener("blur", () => fill("meaning"));
  return button;
}

/** @type {Record<string, string>} */
const fateTitles = {
  policy: `inlined by the ${firstInliner}`,
  cleanup: "inlined by the CGSCC inliner",
  copies: "inlined in its caller's copies",
  called: "not inlined",
  removed: "not in the binary",
  none: "no call to decide",
};

/** @param {string} fate @param {number} step */
const fateTitle = (fate, step) => fateTitles[fate] + (step && (fate === "policy" || fate === "cleanup") ? " at the link" : "");
/** @param {string} fate @param {number} step */
const fateBadge = (fate, step = 0) => make("span", fateTitle(fate, step), { class: `badge fate-${fate}` });

// What a setting's policy does, if it is a built-in one.
/** @param {Point} point */
const policySummary = (point) => report.policies.find(([name]) => name === point.policy.split(":")[0])?.[1] ?? "";

// Names the setting that a view is of.
/** @returns {Content} */
const underSubject = () => ["Under ", subject.is_default ? term("LLVM's default") : code(subject.policy), ". "];

addEventListener("keydown", (event) => event.key === "Escape" && fill("meaning"));
views.set("terms", () => {
  const all = [
    ...Object.entries(meanings),
    ...report.policies.map(([name, summary]) => [name, `As a policy: ${summary}.`]),
    ...report.reasons.map(([name, meaning]) => [name, `As a reason: ${meaning}.`]),
  ];
  fill("terms", all.map(([key, meaning]) => [make("dt", key), make("dd", meaning)]));
});
