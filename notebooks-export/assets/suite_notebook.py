# %% [markdown]
# # A suite, by inlinesim
#
# The data is in the CSV files beside this notebook. Each change is an estimate, from LLVM's default, of the
# size of `.text` or of time; less is better. Means are geometric. Each plot is also saved in
# `inlinesim-figures/`, as SVG and PDF.

# %%
from plots import WIDTH, as_text, heat_map, pd, plt, read, show

# %% [markdown]
# ## Policies
#
# A policy wins on a study where it has less than the default. `unclear` counts the wins and losses that are
# within the model's error, and `within_error` says the same of the mean.

# %%
results, means = read("results"), read("means")
compared = means[(means.series == "compared") & ~means.is_default]
compared.set_index("policy").filter(regex="^(size|time)_").round(4).T

# %% [markdown]
# ## Each study
#
# The band is the error of an estimate for one study.

# %%
studies = read("studies")
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000", "#56b4e9"]
MARKERS = "osv^DPX*"
MEASURES = {"size": "estimated change of .text (%)", "time": "estimated change of time (%)"}


def style(index: int) -> dict[str, str]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


_, panels = plt.subplots(1, 2, figsize=(WIDTH, 1 + 0.16 * len(studies)), sharey=True)
for axes, (measure, label) in zip(panels, MEASURES.items()):
    error = 100 * studies[f"{measure}_error"]
    axes.barh(range(len(studies)), 2 * error, 1, -error, color="#eceff3")
    for index, (_, mean) in enumerate(compared.iterrows()):
        changes = [*results[results.setting == mean.setting][f"{measure}_change"], mean[f"{measure}_change"]]
        axes.scatter([100 * change for change in changes], range(len(changes)), s=12,
                     label=as_text(mean.policy, 30), **style(index))
    axes.axvline(0, color="#1c2430", linewidth=0.5)
    axes.set(xlabel=label, ylim=(len(studies) + 0.7, -0.7))
names = [as_text(name, 24) for name in studies["name"]]
panels[0].set_yticks(range(len(studies) + 1), [*names, "geometric mean"])
panels[1].legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
show("studies")

# %% [markdown]
# ## Frontier
#
# No setting tried here is both smaller and faster, in the mean, than one on the frontier. The bands are the
# error of a mean.


# %%
def draw(points: pd.DataFrame, label: str, size: int, **look: str) -> None:
    plt.scatter(100 * points.size_change, 100 * points.time_change, label=label, s=size, zorder=2, **look)


_, axes = plt.subplots(figsize=(WIDTH, 2.8))
axes.axvspan(-100 * means.size_error[0], 100 * means.size_error[0], color="#1c2430", alpha=0.06, linewidth=0)
axes.axhspan(-100 * means.time_error[0], 100 * means.time_error[0], color="#1c2430", alpha=0.06, linewidth=0)
frontier = means[means.frontier].sort_values("size_change")
axes.step(100 * frontier.size_change, 100 * frontier.time_change, where="post", color="#1c2430",
          linewidth=0.8, label="frontier")
draw(means[means.series != "compared"], "other settings", 5, color="#9aa3af")
for index in range(len(compared)):
    draw(compared.iloc[[index]], as_text(compared.policy.iloc[index], 30), 26, **style(index))
draw(means[means.is_default], "LLVM's default", 50, color="#000000", marker="+")
axes.set(xlabel=MEASURES["size"], ylabel=MEASURES["time"])
axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
show("frontier")
frontier.set_index("policy")[["size_change", "size_worst", "time_change", "time_worst"]].round(4)

# %% [markdown]
# ## Heat map

# %%
grid = read("mean-grid")
_, (left, right) = plt.subplots(1, 2, figsize=(WIDTH, 2.6))
heat_map(left, grid, "size_change", "Mean change of .text", "Oranges", "{x:+.1%}")
heat_map(right, grid, "time_change", "Mean change of time", "Blues", "{x:+.1%}")
show("heat-map")
