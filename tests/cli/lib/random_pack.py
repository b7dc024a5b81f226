#!/usr/bin/env python3
"""Prints a random pack made from the names in real RDMA headers.

usage: random_pack.py INCLUDE_DIR SEED COUNT ORDER
The probes depend on SEED and COUNT alone; ORDER only shuffles them.
"""

import json
import random
import re
import sys

HEADERS = ["rdma/rdma_cm.h", "rdma/ib_cm.h", "rdma/ib_verbs.h"]
SIGNATURES = ["int (struct ib_qp *)", "void (struct rdma_cm_id *)", "int", "u32", "u8", "void *"]


class Names:
    def __init__(self, include_dir, rng):
        text = ""
        for name in HEADERS + ["linux/list.h", "linux/wait.h", "linux/printk.h"]:
            with open("%s/%s" % (include_dir, name)) as file:
                text += re.sub(r"/\*.*?\*/", "", file.read(), flags=re.S)
        self.rng = rng
        self.calls = sorted(set(re.findall(r"\b([a-z]\w+)\(", text)))
        self.constants = sorted(set(re.findall(r"\b[A-Z][A-Z0-9_]{4,}\b", text)))
        self.words = sorted(set(re.findall(r"\b[a-z]+_\w+\b", text)))
        self.structs = re.findall(r"^struct (\w+) \{\n(.*?)^\}", text, re.M | re.S)

    def pick(self, names):
        """Mostly one of them; else one that is absent, or one that is something else."""
        roll = self.rng.random()
        name = self.rng.choice(names if roll < 0.85 else self.words)
        return name + "_gone" if roll < 0.15 else name

    def member(self):
        tag, body = self.rng.choice(self.structs)
        members = re.findall(r"(\w+)[;:]", body) or ["x"]
        return {"type": "struct " + tag, "member": self.pick(members)}


def probe(names, rng):
    call = names.pick(names.calls)
    makers = [
        lambda: {"function": call},
        lambda: {"function": call, "args": rng.randrange(5)},
        lambda: {"function": call, "signature": rng.choice(SIGNATURES[:2])},
        lambda: {"arity": call},
        lambda: {"type": rng.choice(["struct ", "union ", "enum ", ""])
                 + names.pick([tag for tag, _ in names.structs])},
        names.member,
        lambda: dict(names.member(), signature=rng.choice(SIGNATURES)),
        lambda: {"constant": names.pick(names.constants)},
        lambda: {"value": names.pick(names.constants)},
        lambda: {"value": "sizeof(struct %s) - 9" % names.pick([tag for tag, _ in names.structs])},
        lambda: {"exported": call},
        lambda: {"kconfig": rng.choice(["INFINIBAND", "INFINIBAND_GONE", "SMP"])},
        lambda: {"header": rng.choice(["rdma/ib_sa.h", "rdma/ib_fmr_pool.h"])},
        lambda: rng.choice([
            {"code": "(void)%s;" % call, "link": True},
            {"code": "%s(0);" % call},
            {"code": "if (1) { %s(0);" % call},
            {"prelude": "#define %s_gone(x) 0" % call, "code": "return %s_gone(1);" % call},
            {"prelude": "struct %s_gone { int x; };" % rng.choice(names.structs)[0], "code": ""},
        ]),
    ]
    return rng.choice(makers)()


def main():
    include_dir, seed, count, order = sys.argv[1:]
    rng = random.Random(seed)
    names = Names(include_dir, rng)
    probes = [("P%d" % i, probe(names, rng)) for i in range(int(count))]
    random.Random(order).shuffle(probes)
    print('includes = %s\nrequires = ["HAVE_O2IB"]' % json.dumps(HEADERS))
    for name, keys in probes:
        print("[%s]" % name)
        for key, value in keys.items():
            print("%s = %s" % (key, json.dumps(value)))


if __name__ == "__main__":
    main()
