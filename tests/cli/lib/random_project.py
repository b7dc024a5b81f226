#!/usr/bin/env python3
"""Prints a configure.ac in OpenZFS's manner, with random branches on checks that need no header.

Usage: random_project.py SEED. Its configure runs in seconds, and so shows what the branches mean.
"""

import random
import sys

HEAD = """AC_INIT([random], [1])
AC_CONFIG_HEADERS([config.h])
m4_define([ZFS_LINUX_TEST_PROGRAM], [$1
int main(void) { $2; return 0; }])
AC_DEFUN([ZFS_LINUX_TEST_SRC], [cat confdefs.h - >$1.c <<END
ZFS_LINUX_TEST_PROGRAM([[$2]], [[$3]])
END
cc -c $1.c 2>/dev/null])
AC_DEFUN([ZFS_LINUX_TEST_RESULT], [AS_IF([test -f $1.o], [$2], [$3])])
"""


class Round:
    """Some checks, and the macros that their branches define. Later rounds may test those."""

    def __init__(self, number, earlier, rng):
        self.rng = rng
        self.checks = ["c%d_%d" % (number, i) for i in range(8)]
        self.macros = ["M%d_%d" % (number, i) for i in range(14)]
        seen = rng.sample(earlier, len(earlier[:8]))
        tests = ["1", "0"] * 4 + ["defined(%s)" % name for name in seen]
        self.text = "".join(
            "ZFS_LINUX_TEST_SRC([%s], [#if !%s\n#error %s\n#endif], [])\n"
            % (name, rng.choice(tests), name) for name in self.checks)
        self.text += "".join(self.result(3, self.checks) for _ in range(3))

    def result(self, depth, checks):
        name = self.rng.choice(checks)
        others = [other for other in checks if other != name]
        return "ZFS_LINUX_TEST_RESULT([%s], [%s], [%s])\n" % (
            name, self.branch(depth - 1, others), self.branch(depth - 1, others))

    def branch(self, depth, checks):
        text = "".join("AC_DEFINE([%s], [1], [doc])\n" % name
                       for name in self.rng.sample(self.macros, self.rng.choice([0, 1, 1, 2])))
        return text + (self.result(depth, checks) if depth and self.rng.random() < 0.5 else "")


def main():
    rng = random.Random(sys.argv[1])
    text, earlier = HEAD, []
    for number in range(5):
        one = Round(number, earlier, rng)
        text, earlier = text + one.text, earlier + one.macros
    print(text + "AC_OUTPUT")


if __name__ == "__main__":
    main()
