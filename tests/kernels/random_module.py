#!/usr/bin/env python3
"""usage: random_module.py SEED DIR

Writes two sibling modules whose exports, imports, namespaces, licences, sections and extra symbols
vary, and may differ between Linux 6.1 and 6.12. It does not know whether they build.
"""

import random
import sys
from pathlib import Path

LICENCES = ['MODULE_LICENSE("GPL");', 'MODULE_LICENSE("Dual BSD/GPL");',
            'MODULE_LICENSE("Proprietary");', ""]
EXPORTS = ["EXPORT_SYMBOL(core_get);", "EXPORT_SYMBOL_GPL(core_get);",
           "EXPORT_SYMBOL_NS(core_get, CORE);", ""]
# Only 6.1 exports the first, and only 6.12 the second. The third is in a namespace.
KERNEL_SYMBOLS = ["strlcpy", "kmemdup_noprof", "dma_buf_get", "kobject_del"]


def use(symbol, weak=False):
    return 'extern char as_{0} asm("{0}"){1}; void *use_{0} = &as_{0};'.format(
        symbol, " __weak" if weak else "")


def main(seed, folder):
    rng = random.Random(seed)

    def either(usual, *others):
        """Mostly the usual text, and now and then another, nearly always on the new side alone."""
        if rng.random() > 0.22:
            return usual
        other = rng.choice(others)
        old = other if rng.random() < 0.15 else usual
        return "#if LINUX_VERSION_CODE < 0x060400\n%s\n#else\n%s\n#endif" % (old, other)

    def write(name, *parts):
        head = "#include <linux/module.h>\n#include <linux/version.h>\n"
        (folder / name).write_text(head + "\n".join(parts) + "\n")

    folder.mkdir()
    write("core.c", "int core_get;", either(*EXPORTS), either(*LICENCES),
          either("", "int xdp_set_features_flag; EXPORT_SYMBOL(xdp_set_features_flag);"))
    write("user.c", use("core_get"), either("MODULE_IMPORT_NS(CORE);", ""), either(*LICENCES),
          either("", *[use(name, weak) for name in KERNEL_SYMBOLS for weak in (False, True)]),
          either("", "MODULE_IMPORT_NS(DMA_BUF);"), "int shared;")
    write("part.c", use("peer_get", rng.random() < 0.3),
          either("extern int shared;", "int shared = 1;"),
          either("", "int __initdata early; EXPORT_SYMBOL(early);",
                 "int __initdata early; int *late = &early;"))
    for side in ("1", "12"):
        kind = rng.choice(["EXPORT_SYMBOL\t"] * 5 + ["EXPORT_SYMBOL_GPL\t"]
                          + ["EXPORT_SYMBOL\tPEER", None] * (side == "12"))
        line = "0x1\tpeer_get\tpeer\t%s\n" % kind if kind else ""
        (folder / (side + ".symvers")).write_text(line)
    (folder / "Kbuild").write_text("obj-m := core.o m.o\nm-y := user.o part.o\n"
                                   "KBUILD_EXTRA_SYMBOLS := $(src)/$(PATCHLEVEL).symvers\n")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
