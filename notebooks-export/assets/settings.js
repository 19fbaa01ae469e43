// Every setting that was tried: two plots, a table and two heat maps. Each leads to the page of a setting.

/** @param {Point["series"]} series */
const pointsOf = (series) => report.points.filter((point) => point.series === series);

/** Smallest first. */
function frontierPoints() {
  let fewest = Infinity;
  return [...report.points].sort((a, b) => sizeChange(a) - sizeChange(b) || costChange(a) - costChange(b)).filter((point) => {
    const better = costChange(point) < fewest;
    fewest = Math.min(fewest, costChange(point));
    return better;
  });
}

const recommended = () => report.points.filter((point) => point !== usual && roleOf(point));

function showComparison() {
  const points = [...new Set([usual, ...recommended(), ...pointsOf("compared"), ...frontierPoints()])];
  fillTable(byId("comparison"), [
    { title: term("setting"), cell: (p) => [link(code(p.policy), settingState(p)), " ", make("b", roleOf(p)), make("small", p.series === "compared" ? policySummary(p) : ""),
      make("small", describeMeasurement(p))], left: true },
    { title: term("size"), cell: (p) => asChange(sizeChange(p)) },
    { title: term("instructions"), cell: (p) => asChange(costChange(p)) },
    { title: "bytes", cell: (p) => asCount(p.text_bytes) },
    { title: "calls left", cell: (p) => asCount(p.calls) },
    { title: "policy's inlinings", cell: (p) => asCount(p.inlined) },
    { title: "calls that they remove", cell: (p) => asCount(p.calls_removed) },
    { title: [term("IR"), " that they add"], cell: (p) => asChange(p.ir_growth) },
  ], points);
}

/** @typedef {{x: number, y: number, point?: Point}} Dot */
/** @typedef {import("chart.js").ChartDataset<"scatter", Dot[]>} Dots */
/** @typedef {(point: Point) => Dot} Placing */

/** @param {string} label @param {Dot[]} data @param {string} colour @param {Partial<Dots>} style @returns {Dots} */
function dots(label, data, colour, style) {
  return { label, data, borderColor: colour, backgroundColor: colour, pointHoverRadius: 8, clip: 12, ...style };
}

/**
 * The series that both plots have. Shapes tell them apart as well as colours.
 * @param {Placing} place
 */
function commonSeries(place) {
  /** @param {Point} point */
  const policyOf = (point) => point.policy.split(":")[0];
  const budgeted = pointsOf("budget");
  const curves = [...new Set(budgeted.map(policyOf))].map((policy, i) =>
    dots(`${policy}, by budget`, budgeted.filter((p) => policyOf(p) === policy).map(place), i ? "#009e73" : "#cc79a7", {
      pointStyle: i ? "rect" : "triangle",
      pointRadius: 4,
    }),
  );
  return [
    dots("LLVM's default", [place(usual)], "#d55e00", { pointStyle: "rectRot", pointRadius: 9 }),
    dots("recommended", recommended().map(place), "#000", { pointRadius: 10, pointHoverRadius: 10, backgroundColor: "#0000", borderWidth: 2 }),
    dots("policies", pointsOf("compared").filter((p) => p !== usual).map(place), "#0072b2", { pointRadius: 5 }),
    ...curves,
    dots("lower thresholds", pointsOf("thrifty").map(place), "#7a4b00", { pointStyle: "crossRot", pointRadius: 5, borderWidth: 2 }),
    dots("two parameters", pointsOf("grid").map(place), "#868f9c", { pointRadius: 3 }),
  ];
}

/**
 * Writes a name under each recommended or compared point, or over it if another name is there.
 * @param {import("chart.js").Chart} chart @param {Placing} place
 */
function namePoints({ ctx, scales, chartArea }, place) {
  /** @type {{left: number, right: number, y: number}[]} */
  const taken = [];
  /** @type {[number, number][]} */
  const named = [];
  ctx.save();
  Object.assign(ctx, { fillStyle: "#1c2430", strokeStyle: "#fff", lineWidth: 3 });
  for (const point of new Set([...recommended(), usual, ...pointsOf("compared")])) {
    const spot = /** @type {[number, number]} */ ([scales.x.getPixelForValue(place(point).x), scales.y.getPixelForValue(place(point).y)]);
    // A second name for one spot would be pushed away, and seem to belong to a neighbour.
    if (!roleOf(point) && named.some(([x, y]) => Math.hypot(x - spot[0], y - spot[1]) < 12)) continue;
    named.push(spot);
    const text = roleOf(point) || point.policy.split(":")[0];
    ctx.font = `${roleOf(point) ? "bold " : ""}12px system-ui, sans-serif`;
    const width = ctx.measureText(text).width;
    const x = spot[0] - width / 2;
    const left = Math.max(chartArea.left + 2, Math.min(x, chartArea.right - width));
    const y = [24, -15].map((offset) => spot[1] + offset).find((at) =>
      at < chartArea.bottom && at > chartArea.top &&
      !taken.some((other) => Math.abs(other.y - at) < 13 && left < other.right && other.left < left + width));
    if (y === undefined) continue;
    taken.push({ left, right: left + width, y });
    ctx.strokeText(text, left, y);
    ctx.fillText(text, left, y);
  }
  ctx.restore();
}

/** @param {string} id @param {Placing} place @param {Dots} line @param {string} xTitle @param {string} yTitle */
function plot(id, place, line, xTitle, yTitle) {
  const datasets = [...commonSeries(place), line].filter((series) => series.data.length);
  /** @param {{datasetIndex: number, index: number}} element */
  const pointAt = ({ datasetIndex, index }) => datasets[datasetIndex].data[index].point;
  /** @param {import("chart.js").TooltipItem<"scatter">} item */
  const describe = (item) => {
    const point = /** @type {Dot} */ (item.raw).point;
    // A tooltip cannot leave its canvas, so a long setting takes several lines.
    return point ? [...point.policy.match(/.{1,36}(?:[,:]|$)|.{1,36}/g) ?? [], `size ${asChange(sizeChange(point))}, instructions ${asChange(costChange(point))}`] : [];
  };
  new Chart(/** @type {HTMLCanvasElement} */ (byId(id)), {
    type: "scatter",
    data: { datasets },
    plugins: [{ id: "names", afterDatasetsDraw: (chart) => namePoints(chart, place) }],
    options: {
      animation: false,
      maintainAspectRatio: false,
      locale: "en-US",
      scales: {
        x: { title: { display: true, text: xTitle } },
        y: { title: { display: true, text: yTitle }, grace: "8%" },
      },
      plugins: {
        legend: { position: "bottom", labels: { usePointStyle: true, boxHeight: 8 } },
        tooltip: { filter: (item, i) => i < 3 && describe(item).length > 0, callbacks: { label: describe } },
      },
      onClick: ({ x, y }, elements) => {
        /** @param {import("chart.js").ActiveElement} active */
        const distance = ({ element }) => Math.hypot(element.x - (x ?? 0), element.y - (y ?? 0));
        const point = [...elements].sort((a, b) => distance(a) - distance(b)).map(pointAt).find(Boolean);
        if (point) go(settingState(point));
      },
    },
  });
}

function showPlots() {
  /** @type {Placing} */
  const after = (point) => ({ x: sizeChange(point) * 100, y: costChange(point) * 100, point });
  const frontier = frontierPoints().map((point) => ({ ...after(point), point: undefined }));
  /** @type {Partial<Dots>} */
  const line = { showLine: true, pointStyle: "line", pointRadius: 0, pointHoverRadius: 0, borderWidth: 2 };
  plot("frontier", after, dots("frontier", frontier, "#1c2430", { ...line, stepped: "before" }),
    "size against LLVM's default (%)", "instructions against LLVM's default (%)");

  /** @type {Placing} */
  const before = (point) => ({ x: point.ir_growth * 100, y: point.calls_removed, point });
  const bound = report.bound.map((b) => ({ x: b.ir_growth * 100, y: b.calls_removed }));
  plot("bound", before, dots("upper bound", bound, "#1c2430", { ...line, borderDash: [6, 4] }),
    "IR added (%)", "calls removed (samples)");
}

/** @param {string} id @param {(point: Point) => number} change */
function showHeatMap(id, change) {
  const [down, across] = report.axes;
  const cells = pointsOf("grid");
  const most = Math.max(...cells.map((point) => Math.abs(change(point)))) || 1;
  // Even the darkest is light enough for black text.
  /** @param {Point} point */
  const cell = (point) => make("td", link(asChange(change(point)), settingState(point), { title: point.policy }), {
    style: `background:hsl(${change(point) > 0 ? 28 : 204} 80% ${97 - (40 * Math.abs(change(point))) / most}%)`,
  });
  const width = across.values.length;
  fill(id,
    make("tr", [make("td"), make("th", across.key, { colspan: String(width), scope: "colgroup" })]),
    make("tr", [down.key, ...across.values].map((text) => make("th", text, { scope: "col" }))),
    down.values.map((value, y) => make("tr", [make("th", value, { scope: "row" }), cells.slice(y * width, (y + 1) * width).map(cell)])));
}

views.set("settings", () => {
  if (byId("comparison").childElementCount) return;
  fill("settings-note", guessed ? "Guesses" : "Estimates", ", as changes from ", term("LLVM's default"), ". Choose a point, a row or a cell to see how to build it.");
  showComparison();
  showPlots();
  showHeatMap("heat-size", sizeChange);
  showHeatMap("heat-cost", costChange);
});
