"""usage: run_notebook.py NOTEBOOK [EXPRESSION]

Executes a notebook in a Jupyter kernel. Saves its plots beside it, and prints their number and the
expression's value.
"""

import base64
import pathlib
import sys

import nbformat
from nbclient import NotebookClient

path = pathlib.Path(sys.argv[1])
notebook = nbformat.read(path, as_version=4)
nbformat.validate(notebook)
notebook.cells.append(nbformat.v4.new_code_cell(f"print({''.join(sys.argv[2:])})"))
resources = {"metadata": {"path": path.parent}}
NotebookClient(notebook, timeout=None, startup_timeout=600, resources=resources).execute()

outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
warnings = [output.text for output in outputs
            if output.get("name") == "stderr" and "font cache" not in output.text]
assert not warnings, warnings
plots = [output.data["image/png"] for output in outputs if "image/png" in output.get("data", {})]
for number, plot in enumerate(plots):
    path.with_name(f"plot-{number}.png").write_bytes(base64.b64decode(plot))
print(len(plots), "plots")
print(outputs[-1].text, end="")
