# %% [markdown]
# # Inlining, as simulated by inlinesim
#
# The data is in the CSV files beside this notebook. Bytes, calls left and speed are estimates for the
# program after LLVM's clean-up. Bloat and speed-up compare with a build without a profile. Calls are counted
# in samples.

# %%
import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

plt.rcParams.update({"figure.dpi": 100, "figure.constrained_layout.use": True, "font.size": 9})
pd.set_option("display.html.use_mathjax", False, "display.max_colwidth", 100)

TEXT = ["label", "caller_label", "name", "module", "caller", "callee", "context", "file", "location",
        "profile", "flags", "advice"]


def read(name: str) -> pd.DataFrame:
    """Reads a table, and takes off the ' that keeps a spreadsheet from running a cell as a formula."""
    table = pd.read_csv(f"{name}.csv", dtype=dict.fromkeys(TEXT, str), keep_default_na=False, na_values=[""])
    for column in table.columns.intersection(TEXT):
        table[column] = table[column].fillna("").str.replace(r"^'(?= *[-=+@\t\r])", "", regex=True)
    return table


def as_text(name: str, width: int = 45) -> str:
    """Cuts a name to fit, and keeps matplotlib from reading it as mathematics."""
    return (name if len(name) <= width else name[: width - 1] + "…").replace("$", r"\$")


inputs = read("inputs")
guessed = inputs.facts.isin(["estimated", "elf"]).any()
if guessed:
    print("Without the program's IR, every size, cost and decision below is a guess.")
inputs

# %% [markdown]
# ## Comparison
#
# The first row is the setting that the contexts, the bloat and the decisions below are about.

# %%
settings = read("settings")
compared = settings[settings.series == "compared"]
figures = ["inlined", "ir_growth", "calls_removed", "calls", "text_bytes", "bloat", "speedup"]
compared.set_index("policy")[figures].round(3)

# %% [markdown]
# ## Frontier
#
# On the left, no setting tried here is both smaller and faster than one on the frontier. On the right are
# the calls that each policy removes for the IR that it adds, and the upper bound on that.


# %%
def scatter(axes: plt.Axes, x: str, y: str) -> None:
    def draw(points: pd.DataFrame, label: str, colour: str, marker: str, size: int) -> None:
        axes.scatter(points[x] * 100, points[y], label=label, color=colour, marker=marker, s=size, zorder=2)

    draw(settings[settings.series == "grid"], "heat map", "#9aa3af", "o", 12)
    budgeted = settings[settings.series == "budget"]
    curves = budgeted.groupby(budgeted.policy.str.split(":").str[0], sort=False)
    for (policy, points), colour, marker in zip(curves, ["#cc79a7", "#009e73"], "^s"):
        draw(points, f"{policy}, by budget", colour, marker, 24)
    draw(settings[settings.series == "thrifty"], "lower thresholds", "#7a4b00", "x", 24)
    draw(compared[~compared.is_default], "compared", "#0072b2", "o", 40)
    draw(compared[compared.is_default], "LLVM's default", "#d55e00", "D", 70)
    for point in compared.drop_duplicates([x, y]).to_dict("records"):
        axes.annotate(as_text(point["policy"]), (point[x] * 100, point[y]), (0, -14),
                      textcoords="offset points", ha="center", color="#00507d")
    axes.margins(0.06)
    axes.grid(alpha=0.3)
    axes.legend()


_, (after, before) = plt.subplots(1, 2, figsize=(13, 5))
frontier = settings[settings.frontier].sort_values("bloat")
after.step(frontier.bloat * 100, frontier.speedup, where="post", color="#1c2430", label="frontier")
scatter(after, "bloat", "speedup")
after.set(title="After the clean-up", xlabel="estimated bloat (%)", ylabel="estimated speed-up")

bound = read("bound")
before.plot(bound.ir_growth * 100, bound.calls_removed, "--", color="#1c2430", label="upper bound")
scatter(before, "ir_growth", "calls_removed")
before.set(title="Before the clean-up", xlabel="IR growth (%)", ylabel="calls removed (samples)")
before.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
plt.show()

# %% [markdown]
# ## Heat map

# %%
grid = read("grid")
down, across = grid.columns[:2]


def heat_map(axes: plt.Axes, figure: str, title: str, colours: str, pattern: str) -> None:
    cells = grid.pivot_table(index=down, columns=across, values=figure)
    cells = cells.loc[grid[down].unique(), grid[across].unique()]
    image = axes.imshow(cells, cmap=colours, aspect="auto")
    for axis, values in (axes.xaxis, cells.columns), (axes.yaxis, cells.index):
        step = len(values) // 13 + 1
        labels = [str(value).removesuffix(".0") for value in values[::step]]
        axis.set_ticks(range(0, len(values), step), labels)
    axes.set(title=title, xlabel=across, ylabel=down)
    if len(cells.columns) > 10 or len(cells) > 25:
        plt.colorbar(image, format=StrMethodFormatter(pattern))
        return
    for y, row in enumerate(cells.values):
        for x, value in enumerate(row):
            colour = "white" if image.norm(value) > 0.6 else "black"
            axes.text(x, y, pattern.format(x=value), ha="center", va="center", color=colour)


_, (left, right) = plt.subplots(1, 2, figsize=(13, 4.5))
heat_map(left, "bloat", "Estimated bloat", "Oranges", "{x:+.1%}")
heat_map(right, "speedup", "Estimated speed-up", "Blues", "{x:.3f}")
plt.show()

# %% [markdown]
# ## Contexts
#
# Callers are above their callees, and width is samples. Colour is what became of the call. To zoom in,
# give `flame` the `id` of a row of `contexts`.

# %%
contexts = read("contexts").merge(read("steps"), on="id")
FATES = {
    "policy": ("inlined by the policy", "#0072b2"),
    "cleanup": ("inlined by the clean-up", "#a8d8f3"),
    "called": ("still a call", "#f0ab2e"),
    "none": ("no call to decide", "#dcdfe3"),
}


def flame(top: int = 0, rows: int = 40, narrowest: float = 0.002) -> None:
    level = contexts[contexts.id == top] if top else contexts[contexts.parent == 0]
    whole = max(level.samples.astype(float).sum(), 1)
    wide = contexts[contexts.samples >= narrowest * whole]
    wide = wide.sort_values("samples", ascending=False, kind="stable")
    level = wide[wide.id.isin(level.id)]
    edge = dict.fromkeys(level.parent, 0.0)
    _, axes = plt.subplots()
    row = 0
    while len(level) and row < rows:
        for box in level.itertuples():
            edge[box.id] = start = edge[box.parent]
            width = 100 * (box.samples / whole)
            edge[box.parent] += width
            axes.barh(row, width, 1, start, color=FATES[box.fate][1], edgecolor="white", linewidth=0.4,
                      hatch="//" if box.step == "link" and box.fate in ("policy", "cleanup") else None)
            if width > 3:
                colour = "white" if box.fate == "policy" else "black"
                label = as_text(box.label, int(width * 2))
                axes.text(start + 0.2, row, label, va="center", size=7, color=colour)
        level = wide[wide.parent.isin(level.id)]
        row += 1
    axes.figure.set_size_inches(13, 1.2 + 0.18 * row)
    cut = f"; only the first {rows} levels" if len(level) else ""
    axes.set(xlim=(0, 100), ylim=(max(row, 1) - 0.5, -0.5), xlabel=f"share of samples (%){cut}", yticks=[])
    handles = [Patch(color=colour, label=title) for title, colour in FATES.values()]
    if (contexts.step == "link").any():
        handles.append(Patch(facecolor="grey", edgecolor="white", hatch="//", label="inlined at the link"))
    axes.legend(handles=handles, ncol=5, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)
    plt.show()


flame()

# %% [markdown]
# ## Sources of bloat

# %%
functions, callees = read("functions"), read("callees")
functions["growth"] = functions.text_bytes - functions.text_bytes_before


def bars(axes: plt.Axes, table: pd.DataFrame, column: str, title: str, unit: str) -> None:
    top = table[table[column] > 0].sort_values(column, ascending=False, kind="stable").head(20)
    axes.barh(range(len(top)), top[column], color="#d55e00")
    axes.set_yticks(range(len(top)), [as_text(label) for label in top.label])
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.invert_yaxis()
    axes.set(title=title, xlabel=unit)


_, (left, right) = plt.subplots(1, 2, figsize=(13, 5))
bars(left, functions, "growth", "Functions that grew", "estimated bytes over a build without a profile")
bars(right, callees, "ir_added", "Callees that the policy copied", "IR instructions added")
plt.show()

# %% [markdown]
# ## Calls
#
# Each call once, by its final outcome and the step that settled it; with LTO, that can be the link.
# `copies` means that it is inlined wherever its caller is, and `removed` that it is not in the binary.
# `decisions` has each inliner's part.

# %%
calls, decisions = read("calls"), read("decisions")
calls.groupby(["outcome", "step", "reason"]).agg(calls=("count", "size"), samples=("count", "sum"))

# %% [markdown]
# The hottest that stay calls:

# %%
hottest = calls[calls.outcome == "called"].head(20)
hottest[["count", "label", "caller_label", "step", "reason", "file", "line"]]

# %% [markdown]
# ## Flags
#
# What builds each setting on the frontier, smallest first.

# %%
if guessed:
    print("No setting is recommended from guesses. Give inlinesim the program's IR, or a study.")
for point in [] if guessed else frontier.itertuples():
    print(f"# {point.policy}: bloat {point.bloat:+.1%}, speed-up {point.speedup:.3f}. {point.advice}")
    print(point.flags, end="\n\n")
