import pathlib

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.ticker import StrMethodFormatter

# Each figure is as wide as the text of a two-column paper, and its fonts stay text in SVG and PDF.
WIDTH = 7
FIGURES = pathlib.Path("inlinesim-figures")
plt.rcParams.update({"figure.dpi": 130, "figure.constrained_layout.use": True, "font.size": 8,
                     "axes.titlesize": 8, "legend.fontsize": 7, "pdf.fonttype": 42, "svg.fonttype": "none",
                     "axes.spines.top": False, "axes.spines.right": False})
pd.set_option("display.html.use_mathjax", False, "display.max_colwidth", 100)

TEXT = ["label", "caller_label", "name", "module", "caller", "callee", "context", "file", "location",
        "profile", "flags", "advice", "study", "policy", "size_worst_study", "time_worst_study"]


def read(name: str) -> pd.DataFrame:
    """Reads a table, and takes off the ' that keeps a spreadsheet from running a cell as a formula."""
    table = pd.read_csv(f"{name}.csv", dtype=dict.fromkeys(TEXT, str), keep_default_na=False, na_values=[""])
    for column in table.columns.intersection(TEXT):
        table[column] = table[column].fillna("").str.replace(r"^'(?= *[-=+@\t\r])", "", regex=True)
    return table


def as_text(name: str, width: int = 45) -> str:
    """Cuts a name to fit, and keeps matplotlib from reading it as mathematics."""
    return (name if len(name) <= width else name[: width - 1] + "…").replace("$", r"\$")


def show(name: str) -> None:
    """Shows the figure, and saves it as SVG and PDF."""
    FIGURES.mkdir(exist_ok=True)
    for suffix in "svg", "pdf":
        plt.savefig(FIGURES / f"{name}.{suffix}")
    plt.show()


def heat_map(axes: plt.Axes, grid: pd.DataFrame, figure: str, title: str, colours: str, pattern: str) -> None:
    """Draws a figure over the first two columns of the grid."""
    down, across = grid.columns[:2]
    cells = grid.pivot_table(index=down, columns=across, values=figure)
    cells = cells.loc[grid[down].unique(), grid[across].unique()]
    image = axes.imshow(cells, cmap=colours, aspect="auto")
    for axis, values in (axes.xaxis, cells.columns), (axes.yaxis, cells.index):
        step = len(values) // 9 + 1
        labels = [str(value).removesuffix(".0") for value in values[::step]]
        axis.set_ticks(range(0, len(values), step), labels)
    axes.set(title=title, xlabel=across, ylabel=down)
    if len(cells.columns) > 6 or len(cells) > 14:
        plt.colorbar(image, format=StrMethodFormatter(pattern))
        return
    for y, row in enumerate(cells.values):
        for x, value in enumerate(row):
            colour = "white" if image.norm(value) > 0.6 else "black"
            axes.text(x, y, pattern.format(x=value), ha="center", va="center", color=colour, size=7)
