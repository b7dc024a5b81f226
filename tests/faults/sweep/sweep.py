#!/usr/bin/env python3
"""Runs kfeat configure with one fault at a time: in a child process, or in a file below ./target.

A run with a fault must give the true answers or exit 2 or 3, and the next run on the same cache,
without the fault, must give the true answers. Those are the `doc` texts of the pack's probes.
"""

import argparse
import collections
import contextlib
import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import tools

# Root reads any file, unless it gives up these two capabilities.
OBEY_PERMISSIONS = ["setpriv", "--bounding-set=-dac_override,-dac_read_search",
                    "--inh-caps=-all"] if os.geteuid() == 0 else []

# `victim` is a call, such as "cc.3", or a file.
Case = collections.namedtuple("Case", "victim fault detail")


def is_undetectable(case):
    """Whether the fault leaves just what a sound, but different, target would.

    Then the run's own answers cannot be judged. Its exit status and the next run still are.
    """
    # What is left of these two is still a Makefile. It gives other flags, to the module as well.
    if case.victim.endswith(("/arch/x86/Makefile", "/scripts/Makefile.compiler")):
        return case.fault != "unreadable"
    # A header may be empty. These two may not, since the tree says the same things elsewhere.
    return (case.fault == "empty" and case.victim.endswith(".h")
            and not case.victim.endswith(("/autoconf.h", "/utsrelease.h")))


@contextlib.contextmanager
def damaged(path, fault):
    content, mode = path.read_bytes(), path.stat().st_mode
    if fault == "unreadable":
        path.chmod(0)
    elif fault == "cut at a line":
        path.write_bytes(content[:content.rindex(b"\n", 0, len(content) // 2) + 1])
    else:
        path.write_bytes(b"" if fault == "empty" else content[:len(content) // 2].rstrip(b"\n"))
    try:
        yield
    finally:
        path.chmod(mode)
        path.write_bytes(content)


class Sweep:
    def __init__(self, command, pack):
        self.tools = tools.Tools(Path("tools").resolve())
        self.command = command + ["--quiet", "-j1", "-o", "out", "--cache-dir", "cache",
                                  "CC=%s" % self.tools.path("cc")]
        self.pack = pack
        self.truth = None

    def run(self, pack=None, prefix=()):
        shutil.rmtree("out", ignore_errors=True)
        self.tools.forget_calls()
        return subprocess.run(
            [*prefix, *OBEY_PERMISSIONS, *self.command, "--probes", pack or self.pack],
            env=self.tools.environment, stdin=subprocess.DEVNULL, capture_output=True, text=True,
            errors="replace", timeout=600)

    def must_run(self, **options):
        run = self.run(**options)
        if run.returncode != 0:
            sys.exit("without a fault, kfeat exits %d: %s" % (run.returncode, run.stderr))

    def reset_cache(self, warm):
        """A warm one holds the compile command, and none of the pack's answers."""
        shutil.rmtree("cache", ignore_errors=True)
        if warm:
            shutil.copytree("warm-cache", "cache")

    @staticmethod
    def answers():
        report = json.loads(Path("out/kfeat.json").read_text())
        found = {name: str(result.get("value", result["answer"]))
                 for name, result in report["results"].items()}
        found["release"] = report["target"]["release"]
        found["stack"] = report["target"]["o2ib"]["stack"]
        found["lines of kfeat_config.h"] = Path("out/kfeat_config.h").read_text().count("\n#")
        return found

    def learn_truth(self):
        self.truth = self.answers()
        for name, result in json.loads(Path("out/kfeat.json").read_text())["results"].items():
            if name != "HAVE_O2IB" and self.truth[name] != result["doc"]:
                sys.exit("without a fault, %s is %s: %s" % (name, self.truth[name], result))

    def file_cases(self):
        """For each file of the target that a cold run opens."""
        self.reset_cache(warm=False)
        self.must_run(prefix=["strace", "-f", "--seccomp-bpf", "-qq", "-y", "-o", "trace",
                              "-e", "trace=open,openat"])
        self.learn_truth()
        opened = re.findall(r"= \d+<%s/(target/.*)>$" % re.escape(os.getcwd()),
                            Path("trace").read_text(), re.M)
        return [Case(name, fault, "") for name in sorted(set(opened)) if os.path.isfile(name)
                for fault in ("unreadable", "empty", "cut short")
                if fault == "unreadable" or os.path.getsize(name) > 0] + [
            # Any other list that lacks whole lines is just a shorter list.
            Case(name, "cut at a line", "") for name in set(opened)
            if name.endswith("kernel/Module.symvers")]

    def process_cases(self, warm):
        self.reset_cache(warm)
        with self.tools.failing("all", tools.OBSERVE):
            self.must_run()
        return [Case(call, fault, summary) for call, summary, faults in self.tools.observed()
                for fault in faults]

    def cases(self, first_pack):
        self.reset_cache(warm=False)
        self.must_run(pack=first_pack)
        os.rename("cache", "warm-cache")
        files = self.file_cases()
        # Only a cold cache has the calls that find the compile command.
        cold, warm = self.process_cases(warm=False), self.process_cases(warm=True)
        known = {case.detail for case in warm}
        return files + warm + [case._replace(detail="cold: " + case.detail) for case in cold
                               if case.detail not in known]

    def mistakes(self, run):
        if run.returncode != 0:
            return "exit %d: %s" % (run.returncode, run.stderr[:300])
        found = self.answers()
        return ", ".join("%s=%s" % (name, found.get(name)) for name in self.truth
                         if found.get(name) != self.truth[name])

    def attempt(self, case):
        """The outcome in a word, and what was wrong."""
        self.reset_cache(warm=not case.detail.startswith("cold"))
        is_file = case.victim.startswith("target/")
        with (damaged(Path(case.victim), case.fault) if is_file
              else self.tools.failing(case.victim, case.fault)):
            run = self.run()
        if not is_file and not self.tools.was_called(case.victim):
            return "wrong", "the call never came"
        outcome, wrong = "refused", ""
        if run.returncode not in (2, 3):
            outcome, wrong = "right", self.mistakes(run)
        if wrong and run.returncode == 0 and is_undetectable(case):
            outcome, wrong = "undetectable", ""
        later = self.mistakes(self.run())
        if later:
            wrong += "; the next run: " + later
        return "wrong" if wrong else outcome, wrong


def sample(cases, count, seed):
    """Some cases, taken in turn from each tool, the headers and the other files."""
    groups = collections.defaultdict(list)
    for case in random.Random(seed).sample(cases, len(cases)):
        is_file = case.victim.startswith("target/")
        groups[case.victim.endswith(".h") if is_file else case.victim.split(".")[0]].append(case)
    ranked = [(rank, case) for group in groups.values() for rank, case in enumerate(group)]
    return [case for _, case in sorted(ranked, key=lambda entry: entry[0])[:count]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pack", required=True)
    parser.add_argument("--first-pack", required=True, help="another pack, to warm the cache")
    parser.add_argument("--cases", required=True, help="how many to try, or a pattern, or 'all'")
    parser.add_argument("--seed", required=True)
    parser.add_argument("command", nargs="+", help="kfeat configure, and the target")
    options = parser.parse_args()
    sweep = Sweep(options.command, options.pack)
    chosen = cases = sweep.cases(options.first_pack)
    if options.cases.isdigit():
        chosen = sample(cases, int(options.cases), options.seed)
    elif options.cases != "all":
        chosen = [case for case in cases if re.search(options.cases, "%s: %s" % case[:2])]
    counts = collections.Counter()
    for case in chosen:
        outcome, wrong = sweep.attempt(case)
        counts[outcome] += 1
        if wrong:
            print("%s: %s: %s\n    %s" % (case.victim, case.fault, wrong, case.detail), flush=True)
    print("%d of %d faults: %s" % (len(chosen), len(cases), ", ".join(
        "%d %s" % (counts[name], name) for name in ("right", "refused", "undetectable", "wrong"))))
    return 1 if counts["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
