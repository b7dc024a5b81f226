#!/usr/bin/env python3
"""Writes a random pack from the names in a target's real headers.

The first N probes depend on the seed and the headers alone; --order only shuffles them, and picks
those that --share keeps.
"""

import argparse
import json
import os
import random
import re

import awkward

# One file of the pack for each: its includes, its requirements, and further headers to take names
# from. Some of those are reached through the includes, and some are not.
SCOPES = [
    (["rdma/rdma_cm.h", "rdma/ib_cm.h", "rdma/ib_verbs.h"], ["HAVE_O2IB"],
     ["rdma/ib_sa.h", "rdma/ib_addr.h", "rdma/ib_umem.h"]),
    (["linux/slab.h", "linux/wait.h"], [],
     ["linux/list.h", "linux/kernel.h", "linux/timer.h", "linux/gfp.h", "linux/kobject.h",
      "linux/workqueue.h", "linux/kthread.h"]),
    (["net/sock.h"], [], ["linux/skbuff.h", "linux/net.h", "linux/socket.h", "net/tcp.h"]),
]
OWN_INCLUDES = ["linux/kthread.h", "linux/no_such_header.h"]
HEADERS = ["rdma/ib_sa.h", "rdma/ib_fmr_pool.h", "rdma/rw.h", "linux/xarray.h", "linux/stdarg.h"]
OPTIONS = ["INFINIBAND", "CONFIG_INFINIBAND_GONE", "SMP", "CONFIG_NR_CPUS", "KASAN", "IPV6"]

# In user space, each probe has a list of its own: one of these beginnings, the first most often,
# and then a few more headers.
BEGINNINGS = [["stddef.h", "linux/sysinfo.h", "string.h", "awk.h"],
              ["stddef.h", "linux/sysinfo.h", "stdlib.h", "awk.h"],
              ["stddef.h", "infiniband/verbs.h", "awk.h"], ["awk.h", "linux/sysinfo.h"]]
FURTHER = ["stdio.h", "unistd.h", "time.h", "sys/socket.h", "assert.h", "rdma/rdma_cma.h"]


class Names:
    """What some headers declare, as far as patterns can tell. Their mistakes make good noes."""

    def __init__(self, folders, headers, rng):
        text = ""
        for name in headers:
            paths = [path for path in (os.path.join(folder, name) for folder in folders)
                     if os.path.isfile(path)]
            for path in paths[:1]:
                with open(path, errors="replace") as file:
                    text += re.sub(r"/\*.*?\*/", "", file.read(), flags=re.S)
        self.rng = rng
        self.calls = sorted(set(re.findall(r"\b([a-z_]\w+) ?\(", text)))
        self.constants = sorted(set(re.findall(r"\b[A-Z][A-Z0-9_]{4,}\b", text)))
        self.words = sorted(set(re.findall(r"\b[a-z]+_\w+\b", text)))
        self.types = sorted(set(re.findall(r"\b(?:struct|union|enum) \w+|\b\w+_t\b", text)))
        self.prototypes = [
            (name, " ".join(result.split()), " ".join(parameters.split()))
            for result, name, parameters in re.findall(
                r"^(?:extern |static inline )?([a-z][\w *]*?[ *])(\w+) ?\(([\w\s,*]+)\)",
                text, re.M)]
        self.members = [
            ("struct " + tag, name, " ".join(kind.split()))
            for tag, body in re.findall(r"^struct (\w+) \{\n(.*?)^\}", text, re.M | re.S)
            for kind, name in re.findall(r"^\t+(\w[\w \t*]*?[ \t*])(\w+) ?[;:]", body, re.M)]

    def absent(self):
        """One of a few names, so that what one probe leaks is what another asks about."""
        return "gone_%d" % self.rng.randrange(4)

    def pick(self, names):
        """Mostly one of them; else one that is absent, or one that is something else."""
        roll = self.rng.random()
        if roll < 0.12:
            return self.absent()
        return self.rng.choice(names if roll < 0.85 else self.words)

    def vary(self, rows):
        """A row of a table, at times with one field from another row."""
        row = list(self.rng.choice(rows))
        if self.rng.random() < 0.4:
            field = self.rng.randrange(len(row))
            row[field] = self.rng.choice(rows)[field]
        return row


def declarative(names, rng):
    call, constant = names.pick(names.calls), names.pick(names.constants)
    function, result, parameters = names.vary(names.prototypes)
    owner, member, kind = names.vary(names.members)
    some_type = rng.choice([names.pick(names.types)] * 5 + ["struct " + names.absent()])
    expression = rng.choice([
        "sizeof(%s) - 9" % some_type, "offsetof(%s, %s)" % (owner, member), "-(%s)" % constant,
        "__alignof__(%s)" % some_type, "%s | %s" % (constant, names.pick(names.constants)),
        "%s(8)" % call, "sizeof(%s(0))" % call, "__builtin_constant_p(%s(0))" % call])
    return rng.choice([
        {"function": call},
        {"function": call, "args": rng.randrange(5)},
        {"function": function, "args": parameters.count(",") + 1},
        {"function": function, "signature": "%s (%s)" % (result, parameters)},
        {"arity": call},
        {"type": some_type},
        {"type": owner, "member": rng.choice([member] * 4 + [names.absent()])},
        {"type": owner, "member": member, "signature": kind},
        {"constant": constant},
        {"value": constant},
        {"value": expression},
    ])


def free_form(names, rng):
    """A prelude and a body. Most would change other probes' answers if they shared a file."""
    if rng.random() < 0.5:
        return awkward.free_form(names, rng)
    call, gone = names.pick(names.calls), names.absent()
    function, _, parameters = rng.choice(names.prototypes)
    use = "%s(%s);" % (function, ", ".join("0" * (parameters.count(",") + 1)))
    owner, member, _ = names.vary(names.members)
    return rng.choice([
        ("", use),
        ("", "(void)%s;" % call),
        ("", "%s(0);" % gone),
        ("", "BUILD_BUG_ON(sizeof(%s) > 64);" % owner),
        ("", "const %s *p = NULL; void *q = &p->%s;" % (owner, member)),
        ("", "if (1) { " + use),
        ("", use + " } /*"),
        ("#if 0", use),
        ("#define %s(x) 0" % gone, "return %s(1);" % gone),
        ("#undef %s\n#define %s %s" % (function, function, gone), use),
        ("struct %s { int %s; };\nenum { %s = 7 };" % (gone, member, gone), ""),
        ("int %s(int a, int b);" % gone, "return %s(1, 2);" % gone),
        ('#pragma pack(1)\n#pragma GCC diagnostic ignored "-Wint-conversion"', "return NULL;"),
        ('#line 1 "kfeat-probe-1.c"', "(void)%s;" % call),
    ])


def as_file(prelude, code):
    return "%s\nint f(void);\nint f(void)\n{\n%s\nreturn 0;\n}\n" % (prelude, code)


def kernel_probe(index, names, rng):
    """The probe's keys. Under "source" stands the file's text."""
    def earlier():
        return rng.choice(["", "!"]) + "P%d" % rng.randrange(index)

    roll = rng.random()
    if roll < 0.72:
        keys = declarative(names, rng)
    elif roll < 0.86:
        prelude, code = free_form(names, rng)
        keys = {"prelude": prelude, "code": code}
        if rng.random() < 0.25:
            keys = {"source": as_file(prelude, code)}
        if rng.random() < 0.3:
            keys.update(link=True, gpl=rng.random() < 0.7)
    elif roll < 0.96 or index == 0:
        return rng.choice([{"exported": names.pick(names.calls), "gpl": rng.random() < 0.7},
                           {"kconfig": rng.choice(OPTIONS)}, {"header": rng.choice(HEADERS)}])
    else:
        return {rng.choice(["all", "any"]): [earlier(), earlier()]}
    if rng.random() < 0.04:
        keys["includes"] = [rng.choice(OWN_INCLUDES)]
    if index > 0 and rng.random() < 0.04:
        keys["requires"] = [earlier()]
    return keys


def kernel_probes(report, count, rng):
    """The keys at the top of each file of the pack, and each probe's file and keys."""
    with open(report) as file:
        target = json.load(file)["target"]
    folders = [tree + "/include" for tree in (target["o2ib"]["path"], target["linux"])]
    names = [Names(folders, includes + more, rng) for includes, _, more in SCOPES]
    probes = []
    for index in range(count):
        scope, = rng.choices(range(len(SCOPES)), weights=[4, 4, 1])
        probes.append((scope, kernel_probe(index, names[scope], rng)))
    return [{"includes": includes, "requires": needs} for includes, needs, _ in SCOPES], probes


def spread_includes(beginning, rng):
    """The awkward headers come last, since a real one may not compile after them."""
    return (beginning + rng.sample(FURTHER, rng.choice([0] * 7 + [1, 1, 2]))
            + rng.sample(sorted(awkward.HEADERS), rng.choice([0] * 3 + [1] * 2)))


def user_probe(includes, defines, names, rng):
    """`defines` are the blocks with which a C file may begin."""
    roll = rng.random()
    if roll < 0.3:
        return dict(declarative(names, rng), includes=includes)
    if roll < 0.6:
        return dict(awkward.macro_question(names, rng), includes=includes)
    if roll < 0.62:
        return {"header": rng.choice(FURTHER + ["gone.h"])}
    prelude, code = free_form(names, rng)
    if roll < 0.8:
        keys = {"prelude": prelude, "code": code, "includes": includes}
    elif roll < 0.84:
        keys = {"source": as_file(prelude, code), "includes": includes}
    else:
        top = rng.choice(defines) + rng.sample(awkward.DEFINES, rng.choice([0, 0, 0, 1]))
        top += ["#include <%s>" % name for name in includes]
        keys = {"source": as_file("\n".join(top + [prelude]), code)}
    if rng.random() < 0.04:
        keys["link"] = True
    elif "code" in keys and rng.random() < 0.1:
        keys["emit"] = False
    if rng.random() < 0.08:
        keys.update({"werror": rng.choice([True, "kernel"]), "cflags": ["-Wall", "-O2"],
                     "header-errors": "no"})
    return keys


def user_probes(folder, count, rng):
    """As kernel_probes. Writes the awkward headers into the folder."""
    write_files(folder, {name: "#ifndef {0}\n#define {0}\n{1}#endif\n".format(
        "GUARD_" + name[:-2], text) for name, text in awkward.HEADERS.items()})
    names = [Names(["/usr/include"], beginning + ["time.h"], rng) for beginning in BEGINNINGS]
    defines = [[]] + [rng.sample(awkward.DEFINES, size) for size in (2, 5)]
    # A few lists are common enough for a precompiled header; the others are spread thinly.
    common = [(0, BEGINNINGS[0] + [name]) for name in rng.sample(sorted(awkward.HEADERS), 3)]
    probes = []
    for _ in range(count):
        scope, = rng.choices(range(len(BEGINNINGS)), weights=[12, 3, 1, 3])
        includes = spread_includes(BEGINNINGS[scope], rng)
        if rng.random() < 0.45:
            scope, includes = rng.choice(common)
        probes.append((rng.randrange(2), user_probe(includes, defines, names[scope], rng)))
    return [{"space": "user", "cflags": ["-I" + os.path.abspath(folder)]}] * 2, probes


def write_files(folder, files):
    """Leaves alone those that are there, so that a cache which names them stays warm."""
    os.makedirs(folder, exist_ok=True)
    for name, text in files.items():
        if not os.path.exists(os.path.join(folder, name)):
            with open(os.path.join(folder, name), "w") as file:
                file.write(text)


def toml(keys):
    return "".join("%s = %s\n" % (key, json.dumps(value)) for key, value in keys.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="the pack to make")
    space = parser.add_mutually_exclusive_group(required=True)
    space.add_argument("--kernel", metavar="REPORT", help="a kfeat.json of the target")
    space.add_argument("--user", metavar="FOLDER", help="where to put the awkward headers")
    parser.add_argument("--seed", required=True)
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--order", required=True)
    parser.add_argument("--share", type=float, default=1, help="with --user, the part to keep")
    options = parser.parse_args()
    generate = user_probes if options.user else kernel_probes
    tops, probes = generate(options.user or options.kernel, options.count,
                            random.Random(options.seed))

    order = random.Random(options.order)
    kept = order.sample(list(enumerate(probes)), round(len(probes) * options.share))
    tables = ["%d.toml" % number for number in order.sample(range(len(tops)), len(tops))]
    files = {table: toml(top) for table, top in zip(tables, tops)}
    for index, (scope, keys) in kept:
        name = "P%d" % index
        if "source" in keys:
            files[name + ".c"], keys["source"] = keys["source"], name + ".c"
        files[tables[scope]] += "[%s]\n" % name + toml(keys)
    os.makedirs(options.folder)
    write_files(options.folder, files)


if __name__ == "__main__":
    main()
