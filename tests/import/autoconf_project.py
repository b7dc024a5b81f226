"""A random Autoconf project, from the idioms of Lustre, OpenZFS and MLNX_OFED."""

from snippets import MEMBERS, SNIPPETS, Names

IDIOMS = []


def idiom(function):
    IDIOMS.append(function)
    return function


class Project:
    def __init__(self, rng):
        self.rng = rng
        self.names = Names()
        self.definitions = ""
        self.count = 0

    def name(self):
        self.count += 1
        return "c%d" % self.count

    def snippet(self):
        return "[\n\t\t#include <%s>\n\t], [\n\t\t%s\n\t]" % self.rng.choice(SNIPPETS)

    def define(self):
        form = self.rng.choice(["AC_DEFINE(%s, 1, [doc])", "AC_DEFINE([%s], [1],\n\t\t[doc])"])
        return form % self.names.new()

    def macro(self, body):
        """Defines a macro, and gives its call."""
        name = "TOY_" + self.name().upper()
        mark = self.rng.choice(["#", "dnl #"])
        self.definitions += "%s\n%s Why %s is needed.\nAC_DEFUN([%s], [\n\t%s\n])\n\n" % (
            mark, mark, name, name, body)
        return name

    def maybe_macro(self, body):
        return self.macro(body) if self.rng.random() < 0.7 else body

    def serial(self, yes, no="", snippet=None, name=None):
        return "LB_CHECK_COMPILE([doc], [%s], %s, [\n\t\t%s\n\t], [%s])" % (
            name or self.name(), snippet or self.snippet(), yes, no)

    def check(self, yes, no="", snippet=None):
        """A check in one of the four manners, with these branches."""
        name, snippet = self.name(), snippet or self.snippet()
        manner = self.rng.randrange(4)
        if manner == 0:
            return self.maybe_macro(self.serial(yes, no, snippet))
        if manner == 1:
            return self.maybe_macro("TOY_TRY(%s, [%s], [%s])" % (snippet, yes, no))
        if manner == 2:
            flags = self.rng.choice(["", "-Werror"])
            parts = ["LB2_LINUX_TEST_SRC([%s], %s, [%s])" % (name, snippet, flags),
                     "LB2_MSG_LINUX_TEST_RESULT([doc], [%s], [%s], [%s])" % (name, yes, no)]
        else:
            parts = ["ZFS_LINUX_TEST_SRC([%s], %s)" % (name, snippet),
                     "ZFS_LINUX_TEST_COMPILE_ALL([batch_%s])" % name,
                     "AC_MSG_CHECKING([doc])\n\tZFS_LINUX_TEST_RESULT([%s], [\n\t\t"
                     "AC_MSG_RESULT(yes)\n\t\t%s\n\t], [%s])" % (name, yes, no)]
        return "\n".join(self.maybe_macro(part) for part in parts)


@idiom
def plain(p):
    return p.check(p.define(), p.rng.choice(["", p.define()]))


@idiom
def nested(p):
    return p.check(p.define(), "\n" + p.check(p.define(), p.define()) + "\n")


@idiom
def either(p):
    define = p.define()
    return p.check(define) + "\n" + p.check(define)


@idiom
def value(p):
    form = "AC_DEFINE([%s], [%%d], [doc])" % p.names.new()
    return p.check(form % 4, form % 5)


@idiom
def error(p):
    stop = p.rng.choice(["AC_MSG_ERROR([too old])", "ZFS_LINUX_TEST_ERROR([kfree])"])
    return p.check(p.define(), stop, "[], [kfree(0);]")


@idiom
def export(p):
    call = p.rng.choice(["LB_CHECK_EXPORT([strlcpy], [lib/string.c]", "LB_CHECK_CONFIG([MODULES]",
                         "LB_CHECK_EXPORT([gone], [lib/gone.c]", "LB_CHECK_CONFIG([GONE]"])
    return p.maybe_macro("%s, [%s], [%s])" % (call, p.define(), p.define()))


@idiom
def option_in_two_steps(p):
    names = [p.name().upper(), p.name().upper()]
    sources = p.macro("\n".join("LB2_SRC_CHECK_CONFIG([%s])" % name for name in names))
    result = "LB2_TEST_CHECK_CONFIG([%s], [], [%s])"
    return "\n".join([sources, p.macro(result % (names[0], p.define())),
                      p.macro(result % (names[1], "missing=yes"))])


@idiom
def sees(p):
    first = p.check(p.define(), "", "[], [kfree(0);]")
    snippet = "[\n#ifndef %s\n#error\n#endif\n], []" % p.names.all[-1]
    return first + "\n" + p.check(p.define() + p.rng.choice(["", "\nseen=yes"]), "", snippet)


@idiom
def batch(p):
    first, second = p.name(), p.name()
    source = "ZFS_LINUX_TEST_SRC([%s], %s)"
    result = "ZFS_LINUX_TEST_RESULT([%s], [%s])"
    rare = 'case "$toy_cpu" in\npowerpc*)\n%s\n;;\nesac'
    return "\n".join([
        p.macro(source % (first, p.snippet())), rare % p.macro(source % (second, p.snippet())),
        "ZFS_LINUX_TEST_COMPILE_ALL([batch_%s])" % first,
        p.macro(result % (first, p.define())), rare % p.macro(result % (second, p.define()))])


@idiom
def saved_flags(p):
    check = p.serial(p.define(), "", "[], [int unused;]")
    return p.maybe_macro('saved="$EXTRA_KCFLAGS"\nEXTRA_KCFLAGS="-Werror"\n%s\n'
                         'EXTRA_KCFLAGS="$saved"' % check)


@idiom
def cached(p):
    name = p.name()
    return "%s\nAS_IF([test $lb_cv_compile_%s = yes], [%s])" % (
        p.maybe_macro(p.serial(p.define(), name=name)), name, p.define())


@idiom
def cache_check(p):
    variable = "toy_cv_" + p.name()
    check = "TOY_TRY(%s, [%s=yes], [%s=no])" % (p.snippet(), variable, variable)
    return p.maybe_macro('AC_CACHE_CHECK([doc], [%s], [\n%s\n])\nif test "$%s" = yes; then\n%s\nfi'
                         % (variable, check, variable, p.define()))


@idiom
def variable(p):
    name = "toy_" + p.name()
    return "%s=no\n%s\nAS_IF([test $%s = yes], [%s])" % (
        name, p.check(p.define() + "\n%s=yes" % name), name, p.define())


@idiom
def substituted(p):
    name = "TOY_VALUE_" + p.name()
    return p.check(p.define() + "\nAC_SUBST([%s], [yes])" % name, "AC_SUBST([%s], [no])" % name)


@idiom
def option(p):
    name = p.name()
    form = p.rng.choice(['if test "$enable_%s" = yes; then\n%s\nfi',
                         'AS_IF([test "$enable_%s" = no], [:], [\n%s\n])',
                         "AS_CASE([$enable_%s], [y*], [\n%s\n])"])
    start = p.rng.choice(["enable_{0}=yes", "enable_{0}=no",
                          "AC_ARG_ENABLE([{0}], [], [], [enable_{0}=yes])"])
    return start.format(name) + "\n" + form % (name, p.check(p.define()))


@idiom
def filled_in(p):
    first, second = p.rng.sample(MEMBERS, 2)
    change = p.rng.choice([":", "member=%s", "test -d / && member=%s", "member=`echo %s`",
                           "for member in %s; do :; done", "eval member=%s", "(member=%s)",
                           "toy_set() { member=%s; }; toy_set", "export member=%s"])
    snippet = "[#include <linux/fs.h>], [return sizeof(((struct file_operations *)0)->$member);]"
    return "member=%s\n%s\n%s" % (first, change.replace("%s", second),
                                  p.check(p.define(), "", snippet))


@idiom
def helper(p):
    name = p.macro(p.serial("AC_DEFINE([$2], [1], [doc])", name="member_$1", snippet=(
        "[#include <linux/fs.h>], [return sizeof(((struct file_operations *)0)->$1);]")))
    return "\n".join("%s([%s], [%s])" % (name, member, p.names.new())
                     for member in p.rng.sample(MEMBERS, 2))


@idiom
def inner(p):
    name = "TOY_INNER_" + p.name()
    return p.macro("AC_DEFUN([%s], [\n%s\n])\n%s" % (name, p.serial(p.define()), name))


@idiom
def searched(p):
    word = p.rng.choice(["strlcpy", "gone"])
    search = "grep -qw %s $LINUX_OBJ/Module.symvers" % word
    return p.maybe_macro("AS_IF([%s], [%s])" % (search, p.define()))


@idiom
def required(p):
    return p.macro("AC_REQUIRE([%s])\n%s" % (p.macro(p.serial(p.define())), p.serial(p.define())))


@idiom
def own_define(p):
    name = p.macro("AC_DEFINE([$1], [1], [doc])")
    return p.check("%s([%s])" % (name, p.names.new()))


@idiom
def one_line(p):
    return "if true; then %s\nfi; %s" % tuple(p.macro(p.serial(p.define())) for _ in range(2))


@idiom
def loop(p):
    stem = p.names.new()
    snippet = "[#include <linux/fs.h>], [return sizeof(((struct file_operations *)0)->%s);]"
    if p.rng.random() < 0.5:
        name = p.macro(p.serial("AC_DEFINE([%s_$1], [1], [doc])" % stem, "", snippet % "$1"))
        check = name + "(toy_m)"
        return p.maybe_macro("m4_foreach_w([toy_m], [%s], [\n%s\n])" % (" ".join(MEMBERS), check))
    check = p.serial("AC_DEFINE([%s], [1], [doc])" % stem, "", snippet % "$toy_one")
    return p.maybe_macro("for toy_one in %s; do\n%s\ndone" % (" ".join(MEMBERS), check))


def files(rng):
    """The project's own files by their names, with every idiom once."""
    project = Project(rng)
    calls = []
    for function in rng.sample(IDIOMS, len(IDIOMS)):
        project.names.idiom = function.__name__
        calls.append(function(project))
    main = project.macro("\n".join(calls[::2]))
    script = ["AC_INIT([toy], [1])", "AC_CONFIG_HEADERS([config.h])", "m4_include([build.m4])",
              "m4_include([checks.m4])", "AC_DEFINE([TOY_PLAIN], [1], [doc])", main, *calls[1::2],
              "AC_OUTPUT\n"]
    return {"configure.ac": "\n".join(script), "checks.m4": project.definitions}
