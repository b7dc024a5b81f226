#!/usr/bin/env python3
"""Holds kfeat import to a random project's own configure or cmake, in the current folder.

Usage: difference.py KFEAT KERNEL autoconf|cmake SEED.
It prints each fault, and exits 1 if there is one.
"""

import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import autoconf_project
import cmake_project

KFEAT, KERNEL, TOOL, SEED = sys.argv[1:]
FRAMES = {"autoconf": ["build.m4"], "cmake": ["build.cmake", "check.c.in", "check.sh"]}


def run(*command, cwd=".", allowed=(0,)):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode not in allowed:
        sys.exit("%s in %s exited %d\n%s%s" % (
            " ".join(command), cwd, done.returncode, done.stdout[-2000:], done.stderr))
    return done


def macros(header):
    return dict(re.findall(r"^#define (HAVE_\w+) (.*)$", Path(header).read_text(), re.M))


def own_results(folder):
    """The macros and the substituted variables that the project's own build arrives at."""
    if TOOL == "cmake":
        run("cmake", "-S", ".", "-B", "build", "-DKERNEL_DIR=" + KERNEL, cwd=folder)
        return macros(folder + "/build/config.h")
    run("sh", "-c", "autoheader && autoconf", cwd=folder)
    said = run("./configure", "LINUX_OBJ=" + KERNEL, cwd=folder).stderr
    if said:
        sys.exit("configure in %s says:\n%s" % (folder, said))
    log = Path(folder, "config.log").read_text()
    substituted = dict(re.findall(r"^(TOY_VALUE_\w+)=(.*)$", log, re.M))
    return {**macros(folder + "/config.h"), **substituted}


def delete(passages, folder):
    for passage in reversed(passages):
        path = Path(folder, passage["file"])
        lines = path.read_text().splitlines(keepends=True)
        replacement = [passage["replacement"] + "\n"] if passage["replacement"] else []
        lines[passage["first_line"] - 1:passage["last_line"]] = replacement
        path.write_text("".join(lines))


def differences(expected, found):
    return [(name, expected.get(name), found.get(name)) for name in sorted({*expected, *found})
            if expected.get(name) != found.get(name)]


def main():
    Path("project").mkdir()
    generator = autoconf_project if TOOL == "autoconf" else cmake_project
    for name, text in generator.files(random.Random(SEED)).items():
        Path("project", name).parent.mkdir(exist_ok=True)
        Path("project", name).write_text(text)
    for name in FRAMES[TOOL]:
        shutil.copy(Path(__file__).parent / "frames" / name, "project")
    shutil.copytree("project", "whole")
    shutil.copytree("project", "cut")
    expected = own_results("whole")

    wrapper = ["--wrapper", "TOY_TRY(prelude, code, yes, no)"] if TOOL == "autoconf" else []
    done = run(KFEAT, "import", "project", "-o", "pack.toml", "--json", *wrapper, allowed=(0, 1))
    summary = json.loads(done.stdout)
    run(KFEAT, "configure", "--with-linux", KERNEL, "--probes", "pack.toml")
    answers = macros("kfeat_config.h")
    listed = {entry.get("macro") for entry in summary["not_converted"]}
    faults = ["%s is %s for the project, and %s for the pack" % entry
              for entry in differences(expected, answers) if entry[0].startswith("HAVE_")
              and (entry[0] not in listed or entry[0] in summary["converted"])]
    faults += [name + " is said not to depend on the kernel"
               for name in summary["other_macros"] if name.startswith("HAVE_")]
    if done.returncode != bool(listed):
        faults.append("import exited %d" % done.returncode)
    faults += [name + " depends on no condition, and was not converted" for name in listed
               if name and name.startswith(("HAVE_PLAIN_", "HAVE_ELSE_RUNS_"))]
    if len(summary["converted"]) < 6 or len(summary["delete"]) < 4:
        faults.append("too little was converted, or can be deleted, to show anything")

    delete(summary["delete"], "cut")
    faults += ["%s was %s, and is %s after the deletions" % entry
               for entry in differences(expected, {**answers, **own_results("cut")})]
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
