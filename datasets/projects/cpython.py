"""Tokenises, parses, compares and reports on two files of the standard library."""

import ast
import collections
import difflib
import io
import json
import re
import sys
import textwrap
import tokenize

FILES = {"1": ("shlex", "cmd"), "2": ("netrc", "fileinput"), "3": ("glob", "queue")}


def describe(source):
    tree = ast.parse(source)
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    names = collections.Counter(token.string for token in tokens if token.type == tokenize.NAME)
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    return {
        "names": dict(names.most_common(60)),
        "functions": {node.name: textwrap.wrap(ast.get_docstring(node) or "", 40) for node in functions},
        "lengths": sorted((node.end_lineno - node.lineno) / 4 for node in functions),
    }


def changes(source):
    renamed = re.sub(r"\b(\w+)_(\w)", lambda found: found[1] + found[2].upper(), source)
    return list(difflib.unified_diff(source.splitlines(), renamed.splitlines(), lineterm=""))


for name in FILES[sys.argv[1]]:
    with open(f"Lib/{name}.py", encoding="utf-8") as file:
        text = file.read()
    report = json.dumps(describe(text), indent=1, sort_keys=True)
    print(name, len(json.loads(report)["functions"]), report, *changes(text), sep="\n")
