# %% [markdown]
# # Inlining, as simulated by inlinesim
#
# The data is in the CSV files beside this notebook. Bytes, calls left and speed are estimates for the
# program after LLVM's clean-up. Bloat and speed-up compare with a build without a profile. Calls are counted
# in samples. Each plot is also saved in `inlinesim-figures/`, as SVG and PDF.

# %%
from plots import WIDTH, as_text, heat_map, pd, plt, read, show

# %%
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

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

    draw(settings[settings.series == "grid"], "heat map", "#9aa3af", "o", 5)
    budgeted = settings[settings.series == "budget"]
    curves = budgeted.groupby(budgeted.policy.str.split(":").str[0], sort=False)
    for (policy, points), colour, marker in zip(curves, ["#cc79a7", "#009e73"], "^s"):
        draw(points, f"{policy}, by budget", colour, marker, 10)
    draw(settings[settings.series == "thrifty"], "lower thresholds", "#7a4b00", "x", 10)
    others = compared[~compared.is_default]
    for row, marker in enumerate("ovP*X<>h"[: len(others)]):
        draw(others.iloc[[row]], as_text(others.policy.iloc[row], 30), "#0072b2", marker, 26)
    if len(others) > 8:
        draw(others.iloc[8:], "other policies", "#0072b2", ".", 26)
    draw(compared[compared.is_default], "LLVM's default", "#d55e00", "D", 26)
    axes.margins(0.06)
    axes.grid(alpha=0.3)


_, (after, before) = plt.subplots(1, 2, figsize=(WIDTH, 3))
frontier = settings[settings.frontier].sort_values("bloat")
after.step(frontier.bloat * 100, frontier.speedup, where="post", color="#1c2430", label="frontier")
scatter(after, "bloat", "speedup")
after.set(title="After the clean-up", xlabel="estimated bloat (%)", ylabel="estimated speed-up")

bound = read("bound")
before.plot(bound.ir_growth * 100, bound.calls_removed, "--", color="#1c2430", label="bound")
scatter(before, "ir_growth", "calls_removed")
before.set(title="Before the clean-up", xlabel="IR growth (%)", ylabel="calls removed (samples)")
before.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
legend = {label: handle for axes in (after, before)
          for handle, label in zip(*axes.get_legend_handles_labels())}
before.legend(legend.values(), legend.keys(), loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
show("frontier")

# %% [markdown]
# ## Heat map

# %%
grid = read("grid")
_, (left, right) = plt.subplots(1, 2, figsize=(WIDTH, 2.6))
heat_map(left, grid, "bloat", "Estimated bloat", "Oranges", "{x:+.1%}")
heat_map(right, grid, "speedup", "Estimated speed-up", "Blues", "{x:.3f}")
show("heat-map")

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
            if width > 5:
                colour = "white" if box.fate == "policy" else "black"
                label = as_text(box.label, int(width * 1.25))
                axes.text(start + 0.2, row, label, va="center", size=6, color=colour)
        level = wide[wide.parent.isin(level.id)]
        row += 1
    axes.figure.set_size_inches(WIDTH, 0.8 + 0.13 * row)
    cut = f"; only the first {rows} levels" if len(level) else ""
    axes.set(xlim=(0, 100), ylim=(max(row, 1) - 0.5, -0.5), xlabel=f"share of samples (%){cut}", yticks=[])
    handles = [Patch(color=colour, label=title) for title, colour in FATES.values()]
    if (contexts.step == "link").any():
        handles.append(Patch(facecolor="grey", edgecolor="white", hatch="//", label="inlined at the link"))
    axes.legend(handles=handles, ncol=5, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False,
                columnspacing=1, handlelength=1)
    show("contexts")


flame()

# %% [markdown]
# ## Sources of bloat
#
# Growth is over a build without a profile.

# %%
functions, callees = read("functions"), read("callees")
functions["growth"] = functions.text_bytes - functions.text_bytes_before


def bars(axes: plt.Axes, table: pd.DataFrame, column: str, title: str, unit: str) -> None:
    top = table[table[column] > 0].sort_values(column, ascending=False, kind="stable").head(15)
    axes.barh(range(len(top)), top[column], color="#d55e00")
    axes.set_yticks(range(len(top)), [as_text(label, 26) for label in top.label])
    axes.xaxis.set_major_locator(MaxNLocator(3, integer=True))
    axes.invert_yaxis()
    axes.set(title=title, xlabel=unit)


_, (left, right) = plt.subplots(1, 2, figsize=(WIDTH, 3))
bars(left, functions, "growth", "Functions that grew", "estimated bytes added")
bars(right, callees, "ir_added", "Callees that the policy copied", "IR instructions added")
show("bloat")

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
