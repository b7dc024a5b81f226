"""The benchmark's section on the gate: what `diff --fail-on breaks` costs when it passes."""

import os
import shutil
import statistics
import subprocess
import sys

ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))

SIMPLE_DRIVER = """#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

static const struct file_operations simple_ops = { .owner = THIS_MODULE };
static struct miscdevice simple = { MISC_DYNAMIC_MINOR, "simple", &simple_ops };

module_misc_device(simple);
MODULE_LICENSE("GPL");
"""


def cpu_seconds(commands, cwd):
    used = os.times()
    for argv in commands:
        done = subprocess.run(argv, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              universal_newlines=True)
        if done.returncode != 0:
            sys.exit("%s failed:\n%s" % (" ".join(argv), done.stdout))
    return sum(os.times()[2:4]) - sum(used[2:4])


def compare(bench, trees, folder, packs):
    """`packs` are the options with which the driver is configured; empty if it needs no answers."""
    def builds():
        commands = []
        bench.remove("old", "new")
        for side, tree in zip(("old", "new"), trees):
            shutil.copytree(folder, bench.path(side))
            if packs:
                commands.append(bench.kfeat("configure", "--with-linux", tree, "-o", side, *packs))
            commands.append(["make", "-k", "-C", tree, "M=" + bench.path(side), "modules"])
        return commands

    def gate():
        return [bench.kfeat("diff", *trees, "--source", folder, "--fail-on", "breaks", *packs)]

    # The two take turns, so that a change in the machine's load falls on both.
    times = {(way, cache): [] for way in (builds, gate) for cache in ("cold", "warm")}
    for _ in range(bench.options.repeat):
        for way in (builds, gate):
            bench.cold()
            for cache in ("cold", "warm"):
                times[way, cache].append(cpu_seconds(way(), bench.work))
    for cache in ("cold", "warm"):
        theirs, ours = (statistics.median(times[way, cache]) for way in (builds, gate))
        print("%s, %s: %.1f CPU s for the two builds, %.1f for the gate: %.2f times"
              % (os.path.basename(folder), cache, theirs, ours, ours / theirs), flush=True)


def measure(bench, trees):
    bench.write("simple/Kbuild", "obj-m := simple.o\n")
    bench.write("simple/simple.c", SIMPLE_DRIVER)
    compare(bench, trees, bench.path("simple"), [])
    lnd = os.path.join(ROOT, "examples", "lnd")
    compare(bench, trees, lnd, ["--probes", "o2ib", "--probes", os.path.join(lnd, "probes.toml")])
