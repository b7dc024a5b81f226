"""Stand-ins for the programs that kfeat starts. They number their calls, and one call fails.

For that call, the stand-in runs this file: tools.py FAULT RECORD PROGRAM ARGUMENT...
"""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

PROGRAMS = {"make": "make", "cc": "gcc", "as": "as", "ld": "ld", "pkg-config": "pkg-config",
            "python3": "/usr/bin/python3"}

# No fault: the call only records what it writes.
OBSERVE = "observe"

# Faults that last for one call, as during a package upgrade. They strike the header that
# SWEEP_HEADER names.
HEADER_FAULTS = ["header away", "header half written"]

# What make starts is make's business, and shows only in what make itself does.
STAND_IN = """#!/bin/sh
case $KILL_FLAG_TESTS:{name}:$* in y:cc:*/dev/null*) kill -9 $$ ;; esac
[ -z "$INSIDE_MAKE" ] || exec {program} "$@"
[ {name} != make ] || export INSIDE_MAKE=1
set -C
n=1
until true 2>/dev/null >"{folder}/calls/{name}.$n"; do n=$((n + 1)); done
read -r victim fault <"{folder}/victim"
case $victim in all | "{name}.$n")
  exec /usr/bin/python3 -S "{script}" "$fault" "{folder}/calls/{name}.$n" {program} "$@"
esac
exec {program} "$@"
"""


class Tools:
    def __init__(self, folder):
        self.folder = folder
        for name in ("bin", "calls", "tmp"):
            (folder / name).mkdir(parents=True)
        (folder / "victim").write_text("none\n")
        for name, program in PROGRAMS.items():
            self.path(name).write_text(STAND_IN.format(
                name=name, program=shutil.which(program), folder=folder, script=__file__))
            self.path(name).chmod(0o755)
        self.environment = dict(
            os.environ, PATH="%s/bin:%s" % (folder, os.environ["PATH"]), TMPDIR=str(folder / "tmp"),
            COMPILER_PATH=str(folder / "bin"), KFEAT_PYTHON=str(self.path("python3")))

    def path(self, name):
        return self.folder / "bin" / name

    def forget_calls(self):
        for record in (self.folder / "calls").iterdir():
            record.unlink()

    def was_called(self, call):
        return (self.folder / "calls" / call).exists()

    @contextlib.contextmanager
    def failing(self, call, fault):
        (self.folder / "victim").write_text("%s %s\n" % (call, fault))
        yield
        (self.folder / "victim").write_text("none\n")

    def observed(self):
        """Each call of the last run: its name, its command, and the faults that would change it."""
        for record in sorted((self.folder / "calls").iterdir()):
            summary, parts = json.loads(record.read_text())
            losses = parts + ["output"] * (len(parts) == 2)
            passing = {"cc": HEADER_FAULTS, "make": ["flag tests killed"]}.get(record.stem, [])
            yield record.name, summary, ["exit 1", "signal"] + passing + [
                "%s %s" % (amount, part) for part in losses for amount in ("no", "half")]


def file_states(arguments):
    """The temporary files that the arguments name, and those in make's M= folder."""
    paths = [Path(word) for word in arguments if word.startswith("/")]
    for word in arguments:
        if word.startswith("M="):
            paths += Path(word[2:]).iterdir()
    return {path: (path.stat().st_mtime_ns, path.stat().st_size)
            for path in paths if "/tools/tmp/" in str(path) and path.is_file()}


def summarize(command):
    """The command's ends, without the temporary names that differ from run to run."""
    words = [re.sub(r"/\S*/(cc\w{6}|kfeat-\w+$|\d+$)?", "", word)[:30] for word in command]
    return " ".join(" ".join(words[:1] + words[1:][-7:]).split())


@contextlib.contextmanager
def passing_fault(fault):
    if fault == "flag tests killed":
        os.environ["KILL_FLAG_TESTS"] = "y"
    if fault not in HEADER_FAULTS:
        yield
        return
    header = Path(os.environ["SWEEP_HEADER"])
    kept = header.rename(header.with_suffix(".kept"))
    if fault == "header half written":
        header.write_text(kept.read_text()[:kept.stat().st_size // 2])
    yield
    kept.replace(header)


def misbehave(fault, record, *command):
    if fault == "exit 1":
        return 1
    before = file_states(command)
    with passing_fault(fault):
        run = subprocess.run(command, capture_output=True, close_fds=False)
    files = [path for path, state in file_states(command).items() if before.get(path) != state]
    parts = ["streams"] * bool(run.stdout or run.stderr) + ["files"] * bool(files)
    Path(record).write_text(json.dumps([summarize(command), parts]))

    def kept(size, part):
        amount, _, lost = fault.partition(" ")
        if lost not in (part, "output"):
            return size
        return size // 2 if amount == "half" else 0

    for path in files:
        os.truncate(path, kept(path.stat().st_size, "files"))
    for stream, text in ((sys.stdout, run.stdout), (sys.stderr, run.stderr)):
        stream.buffer.write(text[:kept(len(text), "streams")])
        stream.flush()
    if fault == "signal":
        os.kill(os.getpid(), signal.SIGKILL)
    return run.returncode


if __name__ == "__main__":
    sys.exit(misbehave(*sys.argv[1:]))
