// The first screen, and the page of one setting. Every change here is from LLVM's default.

/** @param {Point} point */
const sizeChange = (point) => point.bloat_vs_default;
/** @param {Point} point */
const costChange = (point) => (usual.instructions ? point.instructions / usual.instructions - 1 : 0);
/** @param {Point} point */
const settingState = (point) => ({ view: "setting", setting: String(report.points.indexOf(point)) });

/** @type {Record<Goal, string>} */
const goalTitles = { size: "Best for size", speed: "Best for speed" };
const goals = /** @type {Goal[]} */ (["size", "speed"]);
const tuning = report.tuning;
const measuredResult = tuning?.result.measured;

// The real build of a setting, if tune made one. It is matched by point before spec, as the path of a list of calls in
// a spec may have changed.
/** @param {Point} point @returns {TunedBuild | undefined} */
function buildOf(point) {
  if (!measuredResult) return undefined;
  const index = report.points.indexOf(point);
  if (tuning.point === index) return tuning.result;
  const picked = goals.filter((goal) => report.picks[goal] === index).map((goal) => tuning.picks[goal]).find(Boolean);
  return picked ?? tuning.builds.find((build) => !build.rival && build.policy === point.policy);
}

/** @param {TunedBuild} build @param {Goal} goal @returns {Content} */
function buildFigures({ measured, predicted }, goal) {
  const figures = (/** @type {const} */ ([["size", "size_change"], ["speed", "cost_change"]])).map(([kind, key]) =>
    paragraph(make("span", asChange((measured ?? predicted)[key]), { class: kind === goal ? "figure" : "change" }),
      kind === "size" ? " size" : " run cost", measured ? ` (predicted ${asChange(predicted[key])})` : " (predicted; nothing was built)"));
  return goal === "size" ? figures : figures.reverse();
}

/** @param {Point} point @returns {Content} */
function describeMeasurement(point) {
  const build = buildOf(point);
  if (!build || point.is_default) return "";
  const { measured } = build;
  return make("b", measured ? `Measured: ${asChange(measured.size_change)} size, ${asChange(measured.cost_change)} run cost.` : "Its real build failed.");
}

// A setting's title, such as "Best for size". Most settings have none.
/** @param {Point} point */
function roleOf(point) {
  const index = report.points.indexOf(point);
  if (index === report.usual) return "LLVM's default";
  const roles = goals.filter((goal) => report.picks[goal] === index).map((goal) => goalTitles[goal]);
  return [...(tuning?.point === index ? ["Chosen by tune"] : []), ...roles].join("; ");
}

/** @param {Point} point @returns {Content} */
const describePolicy = (point) => (policySummary(point) ? note("The policy ", code(point.policy.split(":")[0]), `: ${policySummary(point)}.`) : "");

/** @param {Goal} goal @param {Point} point @returns {Content} */
function estimate(goal, point, large = false) {
  const [change, error, key] =
    goal === "size" ? [sizeChange(point), report.change_errors.size, "size"] : [costChange(point), report.change_errors.instructions, "instructions"];
  const bar = guessed ? "a guess" : term("error bar", `±${(error * 100).toFixed(1)} points`);
  return paragraph(make("span", asChange(change), { class: large ? "figure" : "change" }), " ", term(key), " ", make("span", ["(", bar, ")"], { class: "bar" }));
}

/** @param {Goal} goal @param {Point | null} point */
function tuneCommand(goal, point) {
  const measure = report.can_build ? "--run '$INLINESIM_RUN YOUR-INPUT'" : "--confirm ./YOUR-SCRIPT";
  const tolerance = goal === "size" ? ` --tolerance ${report.tolerance * 100}` : "";
  // The default's parameters describe the build, which a search of all policies needs too.
  const build = usual.policy.split(/[:,]/).slice(1).map((assignment) => ` --set ${assignment}`).join("");
  const policy = point ? ` --policy ${quoted(point.policy)}` : build;
  // The command writes another folder, so that it does not replace the result that this page shows.
  const folder = tuning ? quoted(`${tuning.folder}-2`) : "tuned";
  return command(`inlinesim tune ${report.arguments} --goal ${goal}${tolerance}${policy} ${measure} --out ${folder}`, `the command for ${goal}`);
}

/** @param {string} id @param {Content} title @param {Content[]} content */
const card = (id, title, ...content) =>
  make("div", [make("h3", title), content], { id: `card-${id}`, class: id === "default" || id === "subject" ? "card" : "card pick" });

function defaultCard() {
  const size = tuning?.builds.find((build) => build.default)?.measured?.size;
  return card("default", term("LLVM's default"),
    paragraph(make("span", asCount(usual.text_bytes), { class: "figure" }), " bytes"),
    paragraph(guessed ? "A guess; the " : "Estimated; the ", term("error bar"), ` is ${asCount(usual.text_bytes_low)} to ${asCount(usual.text_bytes_high)}.`),
    size ? paragraph(`The real build's size is ${asCount(size)}.`) : "",
    paragraph(`It leaves calls worth ${asCount(usual.calls)} `, term("sample", "samples"), "."));
}

/** @param {Goal} goal */
function pickCard(goal) {
  const index = report.picks[goal];
  const build = tuning?.picks[goal];
  if (build)
    return card(goal, `${goalTitles[goal]}, measured`, buildFigures(build, goal), paragraph("Setting: ", build.rival ? build.name ?? "" : code(build.policy)),
      index === null ? "" : paragraph(link("What it changes, and how to build it", settingState(report.points[index]))));
  if (guessed) return card(goal, goalTitles[goal], paragraph("No setting is recommended from guesses."));
  const limit = goal === "size" ? `within ${report.tolerance * 100}% of its instructions` : "without being larger";
  if (index === null)
    return card(goal, goalTitles[goal], paragraph(`No setting tried here beats LLVM's default ${limit}. A wider search may:`), tuneCommand(goal, null));
  const point = report.points[index];
  const doubtful = goal === "size" ? -sizeChange(point) < report.change_errors.size : -costChange(point) < report.change_errors.instructions;
  return card(goal, goalTitles[goal], estimate(goal, point, true), estimate(goal === "size" ? "speed" : "size", point),
    paragraph("Setting: ", code(point.policy)), describePolicy(point), paragraph(link("What it changes, and how to build it", settingState(point))),
    paragraph(doubtful ? "The gain is within the error bar. " : "", point.can_confirm ? "Confirm it with real builds:" : ""),
    point.can_confirm ? tuneCommand(goal, point) : "");
}

/** @param {NonNullable<Report["tuning"]>} tuned */
function tunedCard({ goal, result, point, folder }) {
  const title = `Tuned for ${goal}${result.measured ? ", and measured" : ""}`;
  if (result.default) return card("tuned", title, paragraph("Nothing that tune tried beats LLVM's default."));
  return card("tuned", title, buildFigures(result, goal), paragraph("Policy: ", code(folder), result.rival ? `, which is ${result.name}` : ""),
    point === null ? "" : paragraph(link("What it changes", settingState(report.points[point]))),
    paragraph("Build with this, or with the file beside it for Meson, make or Cargo:"),
    command(`cmake -DCMAKE_PROJECT_INCLUDE=${folder.startsWith("/") ? "" : '"$PWD"/'}${quoted(`${folder}/inlinesim.cmake`)} ...`, "the tuned flags"));
}

const subjectCard = () =>
  card("subject", "The setting that you gave", estimate("size", subject, true), estimate("speed", subject), paragraph(describeMeasurement(subject)), paragraph(code(subject.policy)),
    paragraph(link("What it changes, and how to build it", settingState(subject))));

/** @returns {Content} */
function describeInputs() {
  const { build, profile_kind: kind, samples, matched } = report.inputs;
  /** @param {string} key */
  const assumed = (key) => (build.sources[key] === "assumed" ? " (assumed)" : "");
  const lto = { none: ["without ", term("LTO")], thin: ["with ", term("LTO", "ThinLTO")], full: ["with full ", term("LTO")] }[build.lto];
  const tried = new Set(report.points.map((point) => point.policy)).size;
  return [
    `inlinesim simulated LLVM's inliners on this program, built at -${build.opt_level}${assumed("opt_level")} `, lto, assumed("lto"),
    `, under ${asCount(tried)} `, term("setting", "settings"), `. The ${kind} profile has ${asCount(samples)} `, term("sample", "samples"),
    guessed ? "." : `, and ${(Math.floor(matched * 1000) / 10).toFixed(1)}% of them match the program.`,
  ];
}

/** @param {NonNullable<Report["tuning"]>} tuned */
function showBuilds({ builds, folder }) {
  byId("tuned").hidden = !builds.length;
  fill("tuned-note", "From ", code(folder), ", as changes from the real build of LLVM's default. Run cost is what tune judged the builds by.");
  /** @param {TunedBuild} build @param {keyof Changes} key */
  const measured = (build, key) => (build.measured ? make("b", asChange(build.measured[key])) : "failed");
  /** @param {TunedBuild} build */
  const interval = (build) => (build.measured?.time ? `${asChange(build.measured.time.low)} to ${asChange(build.measured.time.high)}` : "");
  /** @param {TunedBuild} build */
  const name = (build) => (build.number ? `${build.number}. ${build.name}` : code(build.policy));
  fillTable(byId("builds"), [
    { title: "build", cell: (b) => [b.default ? "LLVM's default" : name(b), b.chosen ? make("b", " chosen") : ""], left: true },
    { title: "size, predicted", cell: (b) => asChange(b.predicted.size_change) },
    { title: "size, measured", cell: (b) => measured(b, "size_change") },
    { title: "run cost, predicted", cell: (b) => asChange(b.predicted.cost_change) },
    { title: "run cost, measured", cell: (b) => measured(b, "cost_change") },
    ...(builds.some(interval) ? [{ title: "its 95% interval", cell: interval }] : []),
  ], builds);
}

function showTally() {
  const parts = report.fates.filter(([, count]) => count).map(([fate, count]) =>
    make("li", [link(counted(count, "call"), { view: "calls", outcome: fate }), " ", fateBadge(fate)]));
  fill("tally", paragraph(underSubject(), `The inliners weighed ${counted(sumOf(report.fates, ([, count]) => count), "call")}:`), make("ul", parts));
  /** @type {[number, string][]} */
  const cut = [[report.calls_left_out, "coldest calls"], [report.contexts_left_out, "smallest contexts"], [report.functions_left_out, "smallest functions"]];
  const said = cut.filter(([count]) => count).map(([count, what]) => `the ${asCount(count)} ${what}`).join(", ");
  fill("left-out", said ? [`To stay small, this file leaves out ${said}. `, code("inlinesim explain"), " answers for any call."] : "");
}

views.set("answer", () => {
  fill("simulated", describeInputs());
  fill("warnings", report.warnings.filter((text) => !text.startsWith("no --program")).map((text) => make("p", `Warning: ${text}.`, { class: "warning" })));
  const picks = goals.filter((goal) => !(measuredResult && tuning?.goal === goal)).map(pickCard);
  fill("cards", tuning ? tunedCard(tuning) : "", defaultCard(), picks, subject.is_default ? "" : subjectCard());
  byId("answer-note").hidden = guessed && !tuning;
  fill("answer-note", `Changes are from LLVM's default, and are estimates${measuredResult ? " unless they say measured" : ""}. `, code("tune"),
    " builds and measures the default and the setting that it is given, and then the best that it finds by moving other parameters. ",
    report.can_build ? "YOUR-INPUT stands for your benchmark's arguments." :
      `YOUR-SCRIPT builds with the flags in the file $INLINESIM_FLAGS, ${report.inputs.build.lto === "none" ? "" : "links with link.flags beside it, "}and prints size and cost.`);
  if (tuning) showBuilds(tuning);
  showTally();
  fill("stack", describeStack());
});

/** @param {Report["examined"][number]} examined @returns {Content} */
function changesTable({ functions, others }) {
  const shown = functions.slice(0, stateRows());
  /** @param {FunctionChange[]} list @param {Content} title */
  const summed = (list, title) => ({ title, figures: [1, 2, 3, 4].map((i) => sumOf(list, (row) => row[i])) });
  const rest = others[0] + functions.length - shown.length;
  const lines = [
    ...shown.map((row) => summed([row], functionCell(row[0]))),
    ...(rest ? [summed([...functions.slice(shown.length), others], counted(rest, "other function"))] : []),
    summed([...functions, others], "total"),
  ];
  const table = newTable("changes", "Changes by function");
  const rows = fillTable(table, [
    { title: "function", cell: (line) => line.title, left: true, width: "40%" },
    { title: "bytes by default", cell: ({ figures }) => asCount(figures[0]) },
    { title: "bytes here", cell: ({ figures }) => asCount(figures[1]) },
    { title: "change", cell: ({ figures }) => asDifference(figures[1] - figures[0]) },
    { title: "change in the calls it makes", cell: ({ figures }) => asDifference(figures[3] - figures[2]) },
  ], lines);
  addBars(rows, 3, shown.map((row) => row[2] - row[1]));
  rows[rows.length - 1].className = "total";
  return [
    note("Estimates, the greatest change of bytes first. A function of 0 bytes has no body of its own left. Calls are in samples."), table,
    shown.length < functions.length ? link("Show more", { ...state, rows: String(stateRows() * 4) }, { id: "more-changes" }) : "",
  ];
}

views.set("setting", () => {
  const index = stateIndex("setting", report.points);
  if (index < 0) {
    fill("setting-title", "No such setting");
    return fill("setting-body", paragraph("This report has no setting at that address. See ", link("All settings", { view: "settings" }), "."));
  }
  const point = report.points[index];
  const examined = report.examined.find((each) => report.points[each.point].policy === point.policy);
  const diff = command(`inlinesim diff ${report.arguments} --policy ${quoted(usual.policy)} --policy ${quoted(point.policy)}`, "the command for the changes");
  fill("setting-title", roleOf(point) || "Setting", ": ", code(point.policy));
  fill("setting-body",
    point.is_default ? "" : [paragraph(describeMeasurement(point)), estimate("size", point), estimate("speed", point)],
    describePolicy(point),
    make("h3", "Build it"), paragraph(point.advice), point.flags ? command(point.flags, "the flags") : "",
    point.is_default ? "" : [
      point.can_confirm ? [make("h3", "Confirm it"), tuneCommand(report.picks.speed === index || sizeChange(point) > 0 ? "speed" : "size", point)] : "",
      make("h3", "What it changes from LLVM's default"),
      examined ? changesTable(examined) : paragraph("This page has that for the recommended settings only."),
      paragraph("For the calls that differ:"), diff,
    ]);
});

byId("guessed").hidden = !guessed;
fill("guessed", make("b", "The sizes in this report are guesses. "),
  report.inputs.facts === "elf" ? "It was made from a binary's symbols" : "It was made from the profile alone",
  ", so costs and decisions are guesses too. For real figures, give it the program's IR: ", code("--program"), ", or a study from ", code("inlinesim record"), ".");
byId("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  go({ view: "calls", q: fieldById("ask-name").value });
});
