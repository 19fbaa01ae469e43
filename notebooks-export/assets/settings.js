// The settings that were tried: headline, comparison, plots, heat map, and the flags of the chosen one.

const subject = report.points[0];
/** @param {Point["series"]} series */
const pointsOf = (series) => report.points.filter((point) => point.series === series);

/** @type {Map<HTMLElement, Point>} */
const choosers = new Map();
/** @type {((point: Point) => void)[]} */
const plotMarkers = [];

/** @param {Point} point */
function choose(point) {
  byId("chosen").textContent = point.policy;
  byId("chosen-figures").textContent =
    `${asChange(point.bloat_vs_default)} size and ${asRatio(point.speedup_vs_default)} speed against LLVM's default. ${point.advice}`;
  byId("flags").textContent = point.flags;
  byId("copy").textContent = "Copy";
  for (const [element, its] of choosers) element.classList.toggle("chosen", its.policy === point.policy);
  for (const mark of plotMarkers) mark(point);
}

/** @param {HTMLElement} element @param {Point} point */
function offer(element, point) {
  choosers.set(element, point);
  onActivate(element, () => choose(point));
}

// navigator.clipboard is missing from pages that come over plain HTTP, as build artefacts often do.
function copyFlags() {
  getSelection()?.selectAllChildren(byId("flags"));
  byId("copy").textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
}

function showHeadline() {
  document.title = `inlinesim: ${subject.policy}`;
  byId("subject").textContent = subject.policy;
  byId("inputs").textContent = report.inputs;
  for (const [title, figure, remark] of [
    ["inlined by the policy", asCount(subject.inlined), `IR ${asChange(subject.ir_growth)}`],
    [".text bytes", asCount(subject.text_bytes), `${asCount(subject.text_bytes_low)} to ${asCount(subject.text_bytes_high)}`],
    ["bloat", asChange(subject.bloat), `${asChange(subject.bloat_vs_default)} against LLVM's default`],
    ["speed-up", asRatio(subject.speedup), `${asRatio(subject.speedup_low)} to ${asRatio(subject.speedup_high)}`],
  ]) {
    const card = add(byId("headline"), "div");
    add(card, "span", title);
    add(card, "b", figure);
    add(card, "span", remark);
  }
}

function showComparison() {
  const points = pointsOf("compared");
  /** @type {Column<Point>[]} */
  const columns = [
    { title: "policy", text: (p) => p.policy + (p.is_default ? " (LLVM's default)" : ""), left: true },
    { title: "inlined", text: (p) => asCount(p.inlined) },
    { title: "IR growth", text: (p) => asChange(p.ir_growth) },
    { title: "calls removed", text: (p) => asCount(p.calls_removed) },
    { title: "calls left", text: (p) => asCount(p.calls) },
    { title: ".text bytes", text: (p) => asCount(p.text_bytes) },
    { title: "bloat", text: (p) => asChange(p.bloat) },
    { title: "speed-up", text: (p) => asRatio(p.speedup) },
    { title: "size vs default", text: (p) => asChange(p.bloat_vs_default) },
    { title: "speed vs default", text: (p) => asRatio(p.speedup_vs_default) },
  ];
  fillTable("comparison", columns, points).forEach((row, i) => offer(row, points[i]));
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
  const compared = pointsOf("compared");
  return [
    dots("LLVM's default", compared.filter((p) => p.is_default).map(place), "#d55e00", { pointStyle: "rectRot", pointRadius: 9 }),
    dots("compared", compared.filter((p) => !p.is_default).map(place), "#0072b2", { pointRadius: 5 }),
    ...curves,
    dots("heat map", pointsOf("grid").map(place), "#9aa3af", { pointRadius: 3 }),
  ];
}

/**
 * Writes each compared policy's name under its point, unless another name is there.
 * @param {import("chart.js").Chart} chart @param {Placing} place
 */
function nameCompared({ ctx, scales, chartArea }, place) {
  /** @type {{left: number, right: number, y: number}[]} */
  const taken = [];
  ctx.save();
  Object.assign(ctx, { font: "12px system-ui, sans-serif", fillStyle: "#00507d", strokeStyle: "#fff", lineWidth: 3 });
  for (const point of pointsOf("compared")) {
    const width = ctx.measureText(point.policy).width;
    const x = scales.x.getPixelForValue(place(point).x) - width / 2;
    const left = Math.max(chartArea.left + 2, Math.min(x, chartArea.right - width));
    const under = scales.y.getPixelForValue(place(point).y) + 22;
    const y = under < chartArea.bottom ? under : under - 34;
    if (taken.some((other) => Math.abs(other.y - y) < 13 && left < other.right && other.left < left + width)) continue;
    taken.push({ left, right: left + width, y });
    ctx.strokeText(point.policy, left, y);
    ctx.fillText(point.policy, left, y);
  }
  ctx.restore();
}

/** @param {string} id @param {Placing} place @param {Dots} line @param {string} xTitle @param {string} yTitle */
function plot(id, place, line, xTitle, yTitle) {
  const ring = dots("chosen", [], "#000", { pointRadius: 12, pointHoverRadius: 12, backgroundColor: "#0000", borderWidth: 2 });
  const datasets = [...commonSeries(place), line, ring].filter((series) => series === ring || series.data.length);
  /** @param {{datasetIndex: number, index: number}} element */
  const pointAt = ({ datasetIndex, index }) => datasets[datasetIndex].data[index].point;
  /** @param {import("chart.js").TooltipItem<"scatter">} item */
  const describe = (item) => {
    const point = /** @type {Dot} */ (item.raw).point;
    return point ? `${point.policy}: bloat ${asChange(point.bloat)}, speed-up ${asRatio(point.speedup)}` : "";
  };
  const chart = new Chart(/** @type {HTMLCanvasElement} */ (byId(id)), {
    type: "scatter",
    data: { datasets },
    plugins: [{ id: "names", afterDatasetsDraw: (chart) => nameCompared(chart, place) }],
    options: {
      animation: false,
      maintainAspectRatio: false,
      locale: "en-US",
      scales: {
        x: { title: { display: true, text: xTitle } },
        y: { title: { display: true, text: yTitle } },
      },
      plugins: {
        legend: { position: "bottom", labels: { usePointStyle: true, boxHeight: 8 } },
        tooltip: { filter: (item, i) => i < 6 && describe(item) !== "", callbacks: { label: describe } },
      },
      onClick: (_, elements) => {
        const point = elements.map(pointAt).find(Boolean);
        if (point) choose(point);
      },
    },
  });
  plotMarkers.push((point) => {
    ring.data = [{ ...place(point), point: undefined }];
    chart.update();
  });
}

function showPlots() {
  /** @type {Placing} */
  const after = (point) => ({ x: point.bloat * 100, y: point.speedup, point });
  const frontier = report.points.filter((p) => p.frontier).map((p) => ({ x: p.bloat * 100, y: p.speedup }));
  /** @type {Partial<Dots>} */
  const line = { showLine: true, pointStyle: "line", pointRadius: 0, pointHoverRadius: 0, borderWidth: 2 };
  plot("frontier", after, dots("frontier", frontier.sort((a, b) => a.x - b.x), "#1c2430", { ...line, stepped: "before" }),
    "estimated bloat (%)", "estimated speed-up");

  /** @type {Placing} */
  const before = (point) => ({ x: point.ir_growth * 100, y: point.calls_removed, point });
  const bound = report.bound.map((b) => ({ x: b.ir_growth * 100, y: b.calls_removed }));
  plot("bound", before, dots("upper bound", bound, "#1c2430", { ...line, borderDash: [6, 4] }),
    "IR growth (%)", "calls removed (samples)");
}

/** @param {"bloat" | "speedup"} figure @param {(value: number) => string} format @param {number} hue */
function showHeatMap(figure, format, hue) {
  const [down, across] = report.axes;
  const cells = pointsOf("grid");
  const values = cells.map((point) => point[figure]);
  const low = Math.min(...values);
  const range = Math.max(...values) - low || 1;
  const table = byId(`heat-${figure}`);
  const titles = add(table, "tr");
  add(titles, "th");
  add(titles, "th", across.key).setAttribute("colspan", String(across.values.length));
  const head = add(table, "tr");
  for (const text of [down.key, ...across.values]) add(head, "th", text);
  down.values.forEach((value, y) => {
    const row = add(table, "tr");
    add(row, "th", value);
    for (const point of cells.slice(y * across.values.length, (y + 1) * across.values.length)) {
      const cell = add(row, "td", format(point[figure]));
      const lightness = 96 - (66 * (point[figure] - low)) / range;
      cell.style.background = `hsl(${hue} 75% ${lightness}%)`;
      cell.style.color = lightness < 45 ? "#fff" : "#000";
      cell.title = point.policy;
      offer(cell, point);
    }
  });
}

showHeadline();
showComparison();
showPlots();
showHeatMap("bloat", asChange, 24);
showHeatMap("speedup", asRatio, 204);
byId("copy").addEventListener("click", copyFlags);
choose(subject);
