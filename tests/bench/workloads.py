"""Probes for the benchmark, made from the names in a kernel's own RDMA headers."""

import collections
import itertools
import os
import random
import re

HEADERS = ["rdma/rdma_cm.h", "rdma/ib_cm.h"]
LICENCE = 'MODULE_LICENSE("GPL");\n'

# The same question as a pack's keys, and as C for the folder-a-probe way.
Probe = collections.namedtuple("Probe", "keys body")


def c_file(body):
    includes = "".join("#include <%s>\n" % name for name in ["linux/module.h"] + HEADERS)
    return '%sint probe(void);\nint probe(void)\n{\n%s\nreturn 0;\n}\nMODULE_LICENSE("GPL");\n' % (
        includes, body)


def pack(probes):
    head = 'includes = %r\nrequires = ["HAVE_O2IB"]\n' % HEADERS
    return head + "".join("[P%d]\n%s\n" % (i, probe.keys) for i, probe in enumerate(probes))


def spread_questions():
    """(header, function) pairs over 54 headers, in MLNX_OFED's proportions; 3 in 10 are absent."""
    with open(os.path.join(os.path.dirname(os.path.abspath(__file__)), "spread.tsv")) as file:
        return [tuple(line.split()) for line in file if not line.startswith(("#", "header"))]


def spread_file(header, function, defines=0):
    return "".join("#define HAVE_EARLIER_%d 1\n" % i for i in range(defines)) + (
        "#include <linux/module.h>\n#include <%s>\n\nint main(void);\nint main(void)\n{\n"
        '\t(void)%s;\n\treturn 0;\n}\n%s' % (header, function, LICENCE))


def licence_first_file(header, function):
    """A file whose module line stands between its includes, where some projects' macros put it."""
    return spread_file(header, function).replace(LICENCE, "").replace("\n", "\n" + LICENCE, 1)


def spread_table(questions, keys, head=""):
    return head + "".join('[P%d]\nincludes = ["%s"]\n%s\n' % (i, header, keys(i, name))
                          for i, (header, name) in enumerate(questions))


def code_keys(i, name):
    if i % 4:
        return 'code = "(void)%s;"' % name
    return 'prelude = "static void *get(void) { return %s; }"\ncode = "return !get();"' % name


def imported_pack(questions):
    """The code probes, under the two keys that nearly every imported pack begins with."""
    return spread_table(questions, code_keys, 'werror = true\nheader-errors = "no"\n')


def spread_packs(questions):
    """For each way to write those probes, the files of its pack."""
    def table(keys):
        return {"pack.toml": spread_table(questions, keys)}

    # As in Autoconf's files, each probe has the answers so far above it.
    return {
        "function probes": table(lambda i, name: 'function = "%s"' % name),
        "code probes": table(code_keys),
        "C files": {"P%d.c" % i: spread_file(*pair) for i, pair in enumerate(questions)},
        "C files with #defines": {"P%d.c" % i: spread_file(*pair, defines=10 + i // 2)
                                  for i, pair in enumerate(questions)},
    }


def header_text(linux):
    source = linux if os.path.isdir(linux + "/include/rdma") else linux.replace("-amd64", "-common")
    text = ""
    for name in HEADERS + ["rdma/ib_verbs.h", "rdma/ib_sa.h", "rdma/ib_mad.h", "rdma/ib_addr.h"]:
        with open(os.path.join(source, "include", name)) as file:
            text += file.read()
    return re.sub(r"/\*.*?\*/", "", text, flags=re.S)


def questions(text):
    """For each kind, functions that give a probe with a suffix added to its subject."""
    def named(keys, body, names):
        return [lambda suffix, name=name: Probe(keys % (name + suffix), body % (name + suffix))
                for name in sorted(set(names))]

    functions = re.findall(r"^[a-z][\w \*]*?\b((?:ib|rdma)_\w+)\(", text, re.M)
    constants = re.findall(r"^\t((?:IB|RDMA)_[A-Z0-9_]+)\s*[,=]", text, re.M)
    structs = re.findall(r"^struct (\w+) \{\n(.*?)^\}", text, re.M | re.S)
    members = []
    for tag, body in structs:
        members += named('type = "struct %s"\nmember = "%%s"' % tag,
                         "(void)((struct %s *)0)->%%s;" % tag,
                         re.findall(r"^\t\w[\w \t\*]*?(\w+);", body, re.M))
    return [
        named('function = "%s"', "(void)%s;", functions),
        named('arity = "%s"', "(void)%s;", functions),
        named('constant = "%s"', "(void)%s;", constants),
        named('value = "%s"', "(void)%s;", constants),
        named('type = "struct %s"', "(void)sizeof(struct %s);", [tag for tag, _ in structs]),
        members,
    ]


def declarative(linux, count):
    """Distinct probes of every kind in turn, of which three in ten say no."""
    rng = random.Random(1)
    kinds = questions(header_text(linux))
    for kind in kinds:
        rng.shuffle(kind)
    makers = [maker for row in itertools.zip_longest(*kinds) for maker in row if maker]
    present = iter(makers)
    probes = [rng.choice(makers)("_gone%d" % i) if i % 10 in (3, 6, 9) else next(present)("")
              for i in range(count)]
    # Some of the noes are of the costly kind, where the name exists and only the compiler can tell.
    tags = re.findall(r"^struct (\w+) \{", header_text(linux), re.M)
    for i, tag in zip(range(9, count, 50), tags):
        probes[i] = Probe('type = "struct %s"\nmember = "jiffies"' % tag,
                          "(void)((struct %s *)0)->jiffies;" % tag)
    probes[0] = Probe('function = "rdma_create_id"\nargs = 5',
                      "(void)rdma_create_id(NULL, NULL, NULL, 0, 0);")
    return probes
