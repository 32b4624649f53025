"""Records what a released program accepts and prints, for the tests beside this file.

    python3 tests/suite/release/record.py PATH_TO_MUSLIN_0.1.0

Only ever run it with that release: the files it writes are the promise that later ones keep.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
PROGRAM = Path(sys.argv[1]).resolve()

BODY = "bodies/goblin.glb"
GREAVE = "pieces/shin/greave.glb"
# Each runs in its own copy of the stored wardrobe. Between them they fill every list in the JSON.
RUNS = [
    f"inspect {BODY} --json",
    f"inspect {GREAVE} --json",
    f"check {BODY} {GREAVE} --json",
    f"check {BODY} {GREAVE} fitted/goblin/forearm/vambrace.glb --masked --json",
    "check . --look scout --json",
    f"fit {BODY} {GREAVE} --out out --json",
    f"fit {BODY} {GREAVE} --slot shin --no-enclose --no-weigh --cap 0.1 --out out --json",
    f"grow {BODY} pieces/forearm/vambrace.toml --no-fit --out out --json",
    "build . --json",
    "review . --json",
    "export . --look scout --out scout.glb",
    "grow --list",
    "completions bash",
    "--version",
    "inspect missing.glb",
    f"check {BODY} missing.glb",
    f"check {BODY} wardrobe.toml",
    f"check {BODY} {GREAVE} --clip no_such_clip",
    f"grow {BODY} no_such_recipe --out out",
    "build missing",
    "build . --body nobody",
    "review . --body goblin --approve nothing",
    "new .",
    "check",
    f"check {BODY} --no-such-flag",
    f"check {BODY} {GREAVE} --limit deep",
    f"fit {BODY} {GREAVE}",
    "build . --force --gate-only",
]
# These run once `reviews.toml` is deleted, so that the greave's spots are refused.
RUNS_UNREVIEWED = ["build . --json", "build . --gate-only --json", "review . --json"]


def run(arguments, folder=None):
    return subprocess.run([PROGRAM, *arguments], cwd=folder, capture_output=True, text=True, check=False)


def options_of(command):
    """Each option as it may be typed: `-h`, `--json`, `--only skin` or `--limit <MM>`."""
    text = run([*command, "-h"]).stdout
    for entry in re.split(r"\n(?= +(?:-\w, )?--\w| +<SHELL>|\S)", text):
        entry = " ".join(entry.split())
        choices = re.search(r"\[possible values: (.*?)\]", entry)
        choices = choices[1].split(", ") if choices else []
        if entry.startswith("<SHELL>"):
            yield from choices
        if option := re.match(r"(?:(-\w), )?(--[\w-]+)( <)?", entry):
            short, long, takes_value = option.groups()
            if long == "--unit":
                choices = re.findall(r"\w+", re.search(r"unit: (.*?) \[", entry)[1])
                choices.remove("or")
            yield from [short] if short else []
            yield f"{long} VALUE" if takes_value else long
            yield from (f"{long}={choice}" for choice in choices)


def fields_of(value, path=""):
    kinds = {dict: "object", list: "array", str: "string", bool: "boolean"}
    kinds |= {int: "integer", float: "number", type(None): "null"}
    yield f"{path or '.'} {kinds[type(value)]}"
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from fields_of(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from fields_of(inner, f"{path}[]")


def record(line, is_reviewed):
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(HERE / "wardrobe", folder, dirs_exist_ok=True)
        if not is_reviewed:
            Path(folder, "reviews.toml").unlink()
        result = run(line.split(), folder)
    fields = sorted(set(fields_of(json.loads(result.stdout)))) if "--json" in line else []
    return {"line": line, "is_reviewed": is_reviewed, "code": result.returncode, "fields": fields}


listed = re.search(r"Commands:\n(.*?)\n\n", run(["-h"]).stdout, re.DOTALL)[1]
commands = [[name] for name in re.findall(r"^  (\w+)", listed, re.MULTILINE) if name != "help"]
lines = [" ".join([*command, option]) for command in [[], *commands] for option in options_of(command)]
(HERE / "flags.txt").write_text("\n".join(lines) + "\n")

runs = [record(line, True) for line in RUNS] + [record(line, False) for line in RUNS_UNREVIEWED]
(HERE / "runs.json").write_text(json.dumps(runs, indent=1) + "\n")
