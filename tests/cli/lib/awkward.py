"""C that is hard on its neighbours, for random_pack.py: headers, and free-form probes.

Most of it gives a meaning to one of the names gone_0 to gone_3, which other probes ask about.
"""

# Macros that are harmless until a probe expands them. Each is defined with and without a parameter.
MACROS = {
    "open_round": "(1", "close_round": "1)", "open_square": "gone_0[1", "open_curly": "({ 1;",
    "close_curly": "0); } static inline void awk_next(void) { (void)(0",
    "close_only": "}", "two_statements": "1; struct gone_1 { int a; }",
    "open_call": "AWK_SAME(1", "open_string": "AWK_STRING(1",
    "pack": '_Pragma("pack(1)") 1',
    "pasted_pack": 'AWK_PASTE(_Pra, gma)("pack(1)") 1',
    "pasted_poison": 'AWK_PASTE(_Pra, gma)("GCC poison awk_function") 1',
    "pasted_pop": 'AWK_PASTE(_Pra, gma)("pop_macro(\\"AWK_SAVED\\")") 1',
    "push": 'AWK_PRAGMA(push_macro("AWK_SAVED")) 1',
    "silence": 'AWK_PRAGMA(GCC diagnostic ignored "-Wincompatible-pointer-types") 1',
    "loud": 'AWK_PRAGMA(GCC diagnostic error "-Wunused-value") 1',
    "counter": "__COUNTER__", "pasted_counter": "AWK_PASTE(__COUN, TER__)",
    "spelt_counter": "sizeof(AWK_EXPANDED_STRING(__COUNTER__ __COUNTER__))",
    "extern": "sizeof(({ extern int gone_0; gone_0; }))",
    "pasted_extern": "sizeof(({ AWK_PASTE(ext, ern) long gone_0; gone_0; }))",
    "block_function": "sizeof(({ int gone_2(int); 1; }))",
    "other_block_function": "sizeof(({ long gone_2(void); 1; }))",
    "implicit_call": "sizeof(gone_3(1))",
    "new_struct": "sizeof(struct gone_1 { char a[3]; })",
    "new_enum": "sizeof(enum { gone_3 = 5 })",
    "pasted_macro": "AWK_PASTE(AWK_OPEN_, ROUND)", "pasted_name": "AWK_PASTE(awk_, constant)",
    "bad_paste": "AWK_PASTE(+, /)", "comment": '1 /* ) } #include <x.h> */ + sizeof("/* (")',
    "wrong_pointer": "sizeof(awk_function((long *)0))",
    "layout": "sizeof(struct { char a; long b; })", "saved": "AWK_SAVED",
    "right_call": "awk_function(x)", "wrong_call": "awk_function(x, x)",
}

MAIN_HEADER = """#define AWK_SAME(a) a
#define AWK_STRING(a) #a
#define AWK_EXPANDED_STRING(a) AWK_STRING(a)
#define AWK_PASTE(a, b) a##b
#define AWK_PRAGMA(a) _Pragma(#a)
#ifndef AWK_SAVED
#define AWK_SAVED 1
#endif
#define AWK_GROUP(tag) struct tag { int x; } member
#define AWK_CALL_GET() get()
enum { awk_constant = 3 };
void awk_refused(void) __attribute__((error("too big")));
static inline void awk_put(int n) { if (__builtin_constant_p(n) && n > 8) awk_refused(); }
int awk_function(int *a);
#ifdef AWK_WANTED
int gone_0(int a);
#endif
""" + "".join("#define AWK_%s %s\n#define awk_%s(x) %s\n" % (name.upper(), body, name, body)
              for name, body in MACROS.items())

# Each compiles, and leaves something behind it.
HEADERS = {
    "awk.h": MAIN_HEADER,
    "awk_pushed.h": '#undef AWK_SAVED\n#define AWK_SAVED 2\n#pragma push_macro("AWK_SAVED")\n'
                    "#undef AWK_SAVED\n#define AWK_SAVED 3\n",
    "awk_pushed_quietly.h": '#undef AWK_SAVED\n#define AWK_SAVED 4\n'
                            '_Pragma("push_macro(\\"AWK_SAVED\\")")\n#undef AWK_SAVED\n',
    "awk_popped.h": '#define gone_2(a, b) 0\n#pragma push_macro("gone_2")\n#undef gone_2\n'
                    '#pragma pop_macro("gone_2")\n',
    "awk_packed.h": "#pragma pack(push, 2)\n",
    "awk_poisoned.h": "#pragma GCC poison gone_3\n",
    "awk_silent.h": '#pragma GCC diagnostic ignored "-Wint-conversion"\n'
                    '#pragma GCC diagnostic ignored "-Wincompatible-pointer-types"\n',
    "awk_system.h": "#pragma GCC system_header\n#define gone_1(a) awk_function((long *)(a))\n",
    "awk_counted.h": "enum { awk_counted = __COUNTER__ + __COUNTER__ };\n",
    "awk_renumbered.h": '#line 1 "kfeat-probe-0.c"\nstruct awk_renumbered { int a; };\n',
    "awk_commented.h": "/* #pragma pack(1)\n#define gone_0 1 */\n// int gone_1; \\\nint gone_2;\n",
    "awk_block.h": "static inline int awk_block(void) { extern int gone_0(int); return 0; }\n",
}

# What may stand before a C file's #include lines. Several change what those declare.
DEFINES = [
    "#define _GNU_SOURCE", "#define _GNU_SOURCE 1", "#define _POSIX_C_SOURCE 200809L",
    "#define _FILE_OFFSET_BITS 64", "#define NDEBUG", "#define AWK_WANTED", "#define AWK_SAVED 9",
    '#define PACKAGE_NAME "a /* b"', "#define HAVE_STDIO_H 1 /* #include <stdio.h> */",
    "#define gone_0(a) \\\n  (a)", "#define gone_1 (", "#define awk_function awk_renamed",
    "#  define gone_2 2 // two", "#undef __GNUC_MINOR__", "/* confdefs.h */", "",
]

PRELUDES = [
    "/* #include <gone.h> */", "// include \\\n#error hidden", "/*\n#define GONE 1\n*/",
    '#pragma push_macro("GONE")\n#define GONE 1', '#pragma pop_macro("AWK_SAVED")',
    "#pragma GCC poison GONE", "#pragma pack(1)", "#pragma pack(pop)", "#pragma once",
    "#pragma GCC diagnostic push", "#pragma GCC diagnostic pop", "#pragma GCC system_header",
    '#pragma GCC diagnostic ignored "-Wint-conversion"', '#pragma GCC diagnostic error "-Wall"',
    "#line 7", '#line 12 "configure"', '#line 1 "/usr/include/stdio.h"', '# 3 "conftest.c"',
    '#line 1 "kfeat-frame.c"', "#define GONE (", "#define GONE(a) {", "#undef NULL",
    '#define JOIN(a, b) a##b\nJOIN(_Pra, gma)("pack(1)")', "enum { GONE = __COUNTER__ };",
    "extern long GONE;", "typedef int GONE;", "static int GONE(int a) { return a; }",
    "struct GONE { int a; };", "struct open {", "#ifdef GONE\n#error defined\n#endif",
]

BODIES = [
    "", "return 0; /* include */", 'return sizeof("#include <gone.h> /*");', "// }",
    "return GONE;", "return GONE(1);", "return sizeof(struct GONE);", "extern int GONE;",
    "long GONE(void); return GONE();", "struct GONE { char a; } b; (void)b;",
    "int *p = 1; (void)p;", "const int a = 0; int *p = &a; (void)p;",
    "long a; int *p = &a; (void)p;", "return (1;", "{", "} int later(void) {",
    "(void)sizeof(char[sizeof(struct { char a; long b; }) == 16 ? 1 : -1]);",
    "(void)sizeof(char[__COUNTER__ == 0 ? 1 : -1]);",
    "(void)sizeof(char[AWK_SAVED == 2 || AWK_SAVED == 4 ? 1 : -1]);",
    '\n#line 40 "configure"\nint *p = 1; (void)p;', '_Pragma("GCC poison GONE") return 0;',
]

# These look plain enough to share a file, where their own names are replaced.
PLAIN = [
    ("static int get(void) { return 1; }", "return get();"), ("static long get;", "return get;"),
    ("static int get(void) { return 1; }", "return AWK_CALL_GET();"), ("", "return get();"),
    ("struct own { AWK_GROUP(GONE); };", "return sizeof(struct own);"),
    ("struct own { long b; };", "return sizeof(struct own);"), ("", "return sizeof(struct own);"),
    ("static struct GONE *p;", "return !p;"), ("static long awk_function;", ""),
    ("static int g(struct GONE *p) { return !p; }", "int (*h)(struct GONE *) = g; return !h;"),
    ("int abc;", "(void)sizeof(char[sizeof(AWK_STRING(abc)) == 4 ? 1 : -1]);"),
    ('unsigned long strlen(const char *); static int n = strlen("abc");', "return n;"),
    ("struct s { char a; int b; } __attribute__((packed)); struct s packed;",
     "(void)sizeof(char[sizeof(packed) == 5 ? 1 : -1]);"),
    ("", "awk_put(16);"), ("", "awk_put(4);"), ("static int unused(void) { return 0; }", ""),
]


def free_form(names, rng):
    """A prelude and a body."""
    if rng.random() < 0.3:
        gone = names.absent()
        return tuple(part.replace("GONE", gone) for part in rng.choice(PLAIN))
    if rng.random() < 0.1:
        return '#pragma pop_macro("AWK_SAVED")', "(void)sizeof(char[AWK_SAVED % 2 ? -1 : 1]);"
    prelude = "\n".join(rng.sample(PRELUDES, rng.choice([0, 0, 1, 1, 2])))
    gone = names.absent()
    return prelude.replace("GONE", gone), rng.choice(BODIES).replace("GONE", gone)


def macro_question(names, rng):
    """The keys of a probe that expands one of MACROS, or that one of them would mislead."""
    name, gone = rng.choice(sorted(MACROS)), names.absent()
    constant, call = "AWK_" + name.upper(), "awk_" + name
    return rng.choice([
        {"value": constant}, {"value": call + "(1)"}, {"constant": constant}, {"arity": call},
        {"function": constant}, {"type": constant}, {"function": call, "args": 1},
        {"function": "awk_" + rng.choice(["right_call", "wrong_call", "open_call"]), "args": 1},
        {"function": "awk_function", "signature": "__typeof__(%s) (int *)" % constant},
        {"code": "return %s;" % constant},
        {"value": rng.choice(["AWK_LAYOUT", "AWK_SAVED", "AWK_COUNTER", "sizeof(%s)" % gone])},
        {rng.choice(["function", "arity", "constant"]): rng.choice([gone, "awk_function"])},
    ])
