#!/usr/bin/env python3
"""Writes a random pack from the names in a target's real headers.

The first N probes depend on the seed and the headers alone; --order only shuffles them.
"""

import argparse
import json
import os
import random
import re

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
        self.calls = sorted(set(re.findall(r"\b([a-z_]\w+)\(", text)))
        self.constants = sorted(set(re.findall(r"\b[A-Z][A-Z0-9_]{4,}\b", text)))
        self.words = sorted(set(re.findall(r"\b[a-z]+_\w+\b", text)))
        self.types = sorted(set(re.findall(r"\b(?:struct|union|enum) \w+|\b\w+_t\b", text)))
        self.prototypes = [
            (name, " ".join(result.split()), " ".join(parameters.split()))
            for result, name, parameters in re.findall(
                r"^(?:extern |static inline )?([a-z][\w *]*?[ *])(\w+)\(([\w\s,*]+)\)", text, re.M)]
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


def probe(index, names, rng):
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
            keys = {"source": "%s\nint f(void);\nint f(void)\n{\n%s\nreturn 0;\n}\n"
                              % (prelude, code)}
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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", help="a kfeat.json of the target")
    parser.add_argument("folder", help="the pack to make")
    parser.add_argument("--seed", required=True)
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--order", required=True)
    options = parser.parse_args()
    with open(options.report) as file:
        target = json.load(file)["target"]
    folders = [tree + "/include" for tree in (target["o2ib"]["path"], target["linux"])]
    rng = random.Random(options.seed)
    names = [Names(folders, includes + more, rng) for includes, _, more in SCOPES]
    probes = []
    for index in range(options.count):
        scope, = rng.choices(range(len(SCOPES)), weights=[4, 4, 1])
        probes.append(("P%d" % index, scope, probe(index, names[scope], rng)))

    order = random.Random(options.order)
    order.shuffle(probes)
    tables = ["%d.toml" % number for number in order.sample(range(len(SCOPES)), len(SCOPES))]
    files = {table: "includes = %s\nrequires = %s\n" % (json.dumps(includes), json.dumps(requires))
             for table, (includes, requires, _) in zip(tables, SCOPES)}
    for name, scope, keys in probes:
        if "source" in keys:
            files[name + ".c"], keys["source"] = keys["source"], name + ".c"
        files[tables[scope]] += "[%s]\n" % name + "".join(
            "%s = %s\n" % (key, json.dumps(value)) for key, value in keys.items())
    os.makedirs(options.folder)
    for name, text in files.items():
        with open(os.path.join(options.folder, name), "w") as file:
            file.write(text)


if __name__ == "__main__":
    main()
