"""What the generated projects ask of the tiny kernel, and the names of their macros."""

# A header and a function's body. Some compile on one of the two kernels, and some only warn.
SNIPPETS = [
    ("linux/slab.h", "kfree(0);"),
    ("linux/slab.h", "kfree(0, 0);"),
    ("linux/mm.h", "return get_user_pages(0, 0, 0, 0);"),
    ("linux/mm.h", "return get_user_pages(0, 0, 0, 0, 0);"),
    ("linux/mm.h", "vm_flags_set(0, 0);"),
    ("linux/fs.h", "struct file_operations f = { .iterate = 0 }; return !f.iterate;"),
    ("linux/string.h", "return strlcpy(0, 0, 0);"),
    ("linux/types.h", "int unused;"),
    ("linux/types.h", "const char *c = 0; char *p = c; return !p;"),
    ("linux/absent.h", "return 1;"),
]
MEMBERS = ["iterate", "iterate_shared", "gone"]


class Names:
    """Every macro that depends on the kernel starts with HAVE_, and then names its idiom."""

    def __init__(self):
        self.idiom = ""
        self.all = []

    def new(self):
        self.all.append("HAVE_%s_%d" % (self.idiom.upper(), len(self.all)))
        return self.all[-1]
