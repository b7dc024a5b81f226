#!/usr/bin/env python3
"""Measures kfeat in probe-times. Not a test: it prints figures and judges nothing.

A probe-time is one RDMA probe built through Kbuild to its object. Run it on an idle machine.
"""

import argparse
import glob
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time

import gate
import workloads

ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


class Bench:
    def __init__(self, options, work):
        self.options = options
        self.work = work
        self.linux = options.linux
        self.unit = None
        self.cpu = None

    def path(self, *names):
        return os.path.join(self.work, *names)

    def write(self, name, text):
        os.makedirs(os.path.dirname(self.path(name)), exist_ok=True)
        with open(self.path(name), "w") as file:
            file.write(text)
        return self.path(name)

    def measure(self, label, argv, before=lambda: None, repeat=None, codes=(0,)):
        """Prints and returns the median wall time, with the CPU time of all children."""
        walls, cpus = [], []
        for _ in range(repeat or self.options.repeat):
            before()
            used, start = os.times(), time.perf_counter()
            done = subprocess.run(argv, cwd=self.work, stdout=subprocess.DEVNULL,
                                  stderr=subprocess.PIPE, universal_newlines=True)
            walls.append(time.perf_counter() - start)
            cpus.append(sum(os.times()[2:4]) - sum(used[2:4]))
            if done.returncode not in codes:
                sys.exit("%s failed:\n%s" % (label, done.stderr))
        wall = statistics.median(walls)
        self.unit = self.unit or wall
        self.cpu = statistics.median(cpus)
        print("%-58s %8.3f %8.2f %12.3f" % (label, wall, statistics.median(cpus), wall / self.unit),
              flush=True)
        return wall

    def remove(self, *names):
        for name in names:
            shutil.rmtree(self.path(name), ignore_errors=True)

    def kfeat(self, command, *arguments):
        return [self.options.kfeat, command, "--cache-dir", "cache", *arguments]

    def configure(self, *packs):
        probes = [word for pack in packs for word in ("--probes", pack)]
        return self.kfeat("configure", "--with-linux", self.linux, "-o", "out", *probes)

    def cold(self):
        self.remove("cache", "out")

    def cold_and_warm(self, label, *packs):
        self.measure("kfeat, %s, cold" % label, self.configure(*packs), self.cold)
        self.measure("kfeat, %s, warm" % label, self.configure(*packs), repeat=21)

    def probe_time(self):
        def fresh():
            self.remove("unit")
            self.write("unit/Kbuild", "obj-m := p.o\n")
            self.write("unit/p.c", workloads.c_file("rdma_destroy_id(NULL);"))

        argv = ["make", "-C", self.linux, "M=" + self.path("unit"), "p.o"]
        self.measure("one RDMA probe through Kbuild", argv, fresh, max(5, self.options.repeat))

    def peers(self, label, files, flags=""):
        """The way of Lustre, OpenZFS and MLNX_OFED: a folder a probe, and one make -k -j."""
        self.remove("peers")
        for i, text in enumerate(files):
            self.write("peers/p%d/Makefile" % i, "obj-m := p%d.o\nccflags-y := %s\n" % (i, flags))
            self.write("peers/p%d/p%d.c" % (i, i), text)
        self.write("peers/Makefile", "".join("obj-m += p%d/\n" % i for i in range(len(files))))
        argv = ["make", "-k", "-j%d" % len(os.sched_getaffinity(0)), "-C", self.linux,
                "M=" + self.path("peers"), "modules"]
        return self.measure("a folder a probe, " + label, argv, repeat=1, codes=(0, 2))

    def built(self):
        """The probes that said yes in the last run of `peers`."""
        return {"P" + os.path.basename(folder)[1:] for folder in glob.glob(self.path("peers/p*"))
                if os.path.exists(os.path.join(folder, os.path.basename(folder) + ".o"))}

    def once(self, label, argv):
        """The CPU time of one cold run, and the macros that its header defines."""
        self.measure(label, argv, self.cold, repeat=1)
        with open(self.path("out/kfeat_config.h")) as file:
            return self.cpu, dict(re.findall(r"^#define (\w+) *(.*)", file.read(), re.M))

    def script(self, label, *packs):
        """As `once`, for the exported script, which is kept from handing its work to kfeat."""
        probes = [word for pack in packs for word in ("--probes", pack)]
        subprocess.run([self.options.kfeat, "export", *probes, "-o", "."],
                       cwd=self.work, check=True, stdout=subprocess.DEVNULL)
        return self.once("the script, " + label,
                         ["env", "KFEAT=no", "sh", "kfeat-configure", "--with-linux", self.linux,
                          "-o", "out"])


def declarative(bench):
    probes = workloads.declarative(bench.linux, 200)
    pack = bench.write("p200.toml", workloads.pack(probes))
    bench.cold_and_warm("200 declarative probes", pack)
    more = iter(workloads.declarative(bench.linux, 400)[200::10])

    def add_one():
        probes.append(next(more))
        bench.write("p200.toml", workloads.pack(probes))

    bench.measure("kfeat, one probe added to them", bench.configure(pack), add_one)


def large(bench):
    pack = bench.write("p2000.toml", workloads.pack(workloads.declarative(bench.linux, 2000)))
    bench.cold_and_warm("2,000 declarative probes", pack)
    bench.cold()
    peaks = [peak_kib(bench.configure(pack), bench.work)[0] // 1024 for _ in ("cold", "warm")]
    print("  kfeat's own peak memory: %d MiB cold, %d MiB warm" % tuple(peaks))


def catalogue(bench):
    bench.cold_and_warm("the o2ib, net and lustre packs", "o2ib", "net", "lustre")


def free_form(bench):
    """The limit is a fifth of the time that a folder a probe takes."""
    bodies = [probe.body for probe in workloads.declarative(bench.linux, 100)]
    probes = [workloads.Probe("code = %r" % body, body) for body in bodies]
    pack = bench.write("code.toml", workloads.pack(probes))
    for i, body in enumerate(bodies):
        bench.write("files/P%d.c" % i, workloads.c_file(body))
    walls = [bench.measure("kfeat, 100 %s probes, cold" % kind, bench.configure(probes), bench.cold)
             for kind, probes in (("code", pack), (".c", bench.path("files")))]
    theirs = bench.peers("the same 100", [workloads.c_file(body) for body in bodies])
    print("  kfeat is %.1f and %.1f times as fast" % (theirs / walls[0], theirs / walls[1]))


def peers(bench):
    probes = workloads.declarative(bench.linux, 200)
    bench.peers("200 probes", [workloads.c_file(probe.body) for probe in probes])


def spread(bench):
    """In CPU time, kfeat is to be 7, 5, 4 and 4 times as fast as a folder a probe."""
    questions = workloads.spread_questions()
    bench.peers("200 over 54 headers", [workloads.spread_file(*pair) for pair in questions])
    theirs = bench.cpu
    built = bench.built()
    for label, files in workloads.spread_packs(questions).items():
        bench.remove("spread")
        for name, text in files.items():
            bench.write("spread/" + name, text)
        bench.measure("kfeat, those as %s, cold" % label, bench.configure("./spread"), bench.cold)
        with open(bench.path("out/kfeat.json")) as file:
            yeses = {name for name, result in json.load(file)["results"].items()
                     if result["answer"] == "yes"}
        print("  %.1f times as fast in CPU time; %d answers differ from make's"
              % (theirs / bench.cpu, len(yeses ^ built)))


def ratios(bench):
    """Real shapes of packs, as ratios of CPU times, each beside the figure that it is to reach."""
    rows = []

    def compare(label, goal, above, below):
        names = above[1].keys() | below[1].keys()
        differ = sum(above[1].get(name) != below[1].get(name) for name in names)
        rows.append((label, above[0] / below[0], goal, differ))

    def folders(label, files, flags=""):
        bench.peers(label, files, flags)
        return bench.cpu, dict.fromkeys(bench.built(), "1")

    def probes_only(run):
        return run[0], {name: value for name, value in run[1].items() if re.match(r"P\d+$", name)}

    label = "o2ib and net"
    compare("the script over kfeat, on " + label, "2 or less", bench.script(label, "o2ib", "net"),
            bench.once("kfeat, " + label, bench.configure("o2ib", "net")))

    questions = workloads.spread_questions()
    label = "the spread pack with werror"
    pack = bench.write("werror.toml", workloads.imported_pack(questions))
    theirs = folders(label, [workloads.spread_file(*pair) for pair in questions], "-Werror")
    compare("a folder a probe over kfeat, on " + label, "5 or more", theirs,
            probes_only(bench.once("kfeat, " + label, bench.configure(pack))))
    compare("the same over the script", "3 or more", theirs, probes_only(bench.script(label, pack)))

    label = "C files with a module line first"
    files = [workloads.licence_first_file(*pair) for pair in questions]
    for i, text in enumerate(files):
        bench.write("licensed/P%d.c" % i, text)
    compare("a folder a probe over kfeat, on " + label, "4 or more", folders(label, files),
            probes_only(bench.once("kfeat, " + label, bench.configure("./licensed"))))

    for pack in bench.options.packs:
        label, argv = os.path.basename(pack), bench.configure(pack)
        compare("kfeat now over before, on " + label, "0.75 or less",
                bench.once("kfeat, " + label, argv),
                bench.once("the earlier kfeat, " + label, [bench.options.before] + argv[1:]))

    print("\n%-66s %6s  %-13s %s" % ("CPU time", "ratio", "to reach", "answers that differ"))
    for row in rows:
        print("%-66s %6.2f  %-13s %d" % row)


def many_lists(bench):
    """Four times the probes and lists may cost four times the time, but not the memory or disk."""
    headers = sorted({header for header, _ in workloads.spread_questions()})
    pairs = [(a, b) for a in headers for b in headers if a != b]
    random.Random(1).shuffle(pairs)
    for count in (500, 2000):
        pack = bench.write("lists.toml", "".join(
            '[P%d]\nincludes = %r\nheader-errors = "no"\nfunction = "%s"\n'
            % (i, list(pairs[i // 4]), ["kfree", "gone", "dev_name", "schedule"][i % 4])
            for i in range(count)))
        bench.cold()
        used = os.times()
        peak, disk = peak_kib(bench.configure(pack), bench.work)
        print("%d probes over %d lists: %.1f CPU s, %d MiB of own memory, %d MiB in TMPDIR"
              % (count, count // 4, sum(os.times()[2:4]) - sum(used[2:4]), peak // 1024,
                 disk // 1024))


def drift(bench):
    """The limits are 2 probe-times for explain, and for a passing gate 1.2 times the two builds."""
    for name in ("HAVE_RDMA_CREATE_ID_4ARG", "rdma_reject"):
        argv = bench.kfeat("explain", name, "--with-linux", bench.linux)
        bench.measure("explain %s, cold" % name, argv, bench.cold)
    gate.measure(bench, (bench.linux, newest_tree("6.12")))


def matrix(bench):
    """Ten times the cells may cost eleven times the time, and no memory beyond their results."""
    walls = []
    for count in (4, 40):
        table = '[[target]]\nname = "t%d"\nlinux = "%s"\n'
        plan = bench.write("matrix.toml", "".join(table % (i, bench.linux) for i in range(count)))
        argv = bench.kfeat("matrix", plan, "-o", "matrix")
        peak, _ = peak_kib(argv, bench.work)  # this run also fills the cache
        walls.append(bench.measure("matrix, %d cells, warm" % count, argv))
        size = os.path.getsize(bench.path("matrix", "matrix.json"))
        print("  the parent's peak memory: %d KiB; matrix.json: %d KiB" % (peak, size // 1024))
    print("  ten times the cells: %.1f times the time" % (walls[1] / walls[0]))


def peak_kib(argv, cwd):
    """The peak memory of this process alone, where getrusage() would give that of its largest
    child; and the most that it had in TMPDIR, which is looked at once a second."""
    peak, disk, looked = 0, 0, time.monotonic()
    temporary = os.path.join(cwd, "tmp")
    os.makedirs(temporary, exist_ok=True)
    process = subprocess.Popen(argv, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                               env=dict(os.environ, TMPDIR=temporary))
    while process.poll() is None:
        with open("/proc/%d/status" % process.pid) as status:
            found = re.search(r"VmHWM:\s*(\d+)", status.read())
        peak = int(found.group(1)) if found else peak
        if time.monotonic() - looked > 1:
            sizes = subprocess.run(["du", "-sk", temporary], stdout=subprocess.PIPE,
                                   stderr=subprocess.DEVNULL).stdout
            disk, looked = max(disk, int(sizes.split()[0])), time.monotonic()
        time.sleep(0.002)
    return peak, disk


SECTIONS = {function.__name__: function
            for function in (declarative, large, catalogue, free_form, peers, spread, ratios,
                             many_lists, drift, matrix)}


def newest_tree(series):
    trees = glob.glob("/usr/src/linux-headers-%s.*[0-9]-amd64" % series)
    return max(trees, key=lambda tree: [int(n) for n in re.findall(r"\d+", tree)], default=None)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--kfeat", default=os.path.join(ROOT, "build", "kfeat"))
    parser.add_argument("--linux", default=newest_tree("6.1"), help="a kernel's object tree")
    parser.add_argument("--repeat", type=int, default=3, help="runs to take the median of")
    parser.add_argument("--packs", nargs="+", default=[], type=os.path.abspath, metavar="FILE",
                        help="packs on which the section 'ratios' compares kfeat with --before")
    parser.add_argument("--before", type=os.path.abspath, metavar="BINARY", help="an earlier kfeat")
    options = parser.parse_args()
    if bool(options.packs) != bool(options.before):
        parser.error("--packs and --before go together")
    if not options.linux or not set(options.sections) <= set(SECTIONS):
        parser.error("give --linux, and sections from: " + ", ".join(SECTIONS))
    print("%s, %d processors" % (options.linux, len(os.sched_getaffinity(0))))
    print("%-58s %8s %8s %12s" % ("", "wall s", "CPU s", "probe-times"))
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(options, work)
        bench.probe_time()
        for name in options.sections or SECTIONS:
            SECTIONS[name](bench)


if __name__ == "__main__":
    main()
