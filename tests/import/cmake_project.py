"""A random CMake project, from EFA's idioms and the usual ways to pass text around in CMake."""

from snippets import MEMBERS, SNIPPETS, Names

# In each, CHECK is a check of a random snippet, and MEMBER is one that asks for the struct member
# ${member}. FIRST and SECOND are two members, MACRO is a new macro, and NAME is a new name.
IDIOMS = {
    "plain": "# Why it is needed.\nCHECK",
    "failure": 'add_compile_conftest("" "kfree(0, 0);" "" MACRO)',
    "upper": 'ADD_COMPILE_CONFTEST("" "kfree(0);" # a comment (with a bracket\n  MACRO "")',
    "brackets": 'add_compile_conftest([[#include <linux/fs.h>]] [=[int a[1]; a[0] = 0;\n'
                'return a[0];]=] MACRO "")',
    "function": "function(NAME member)\n  MEMBER\nendfunction()\nNAME(FIRST)",
    "macro": "macro(NAME member)\n  MEMBER\nendmacro()\nNAME(FIRST)",
    "loop": "foreach(member FIRST SECOND)\n  MEMBER\nendforeach()",
    "named": "foreach(word FIRST SECOND)\n  string(TOUPPER ${word} upper)\n"
             '  set(member ${word})\n  add_compile_conftest("#include <linux/fs.h>"\n'
             '    "struct file_operations f = { .${member} = 0 };" MACRO_${upper} "")\n'
             "endforeach()",
    "split": 'set(both "kfree(0)" MACRO)\nadd_compile_conftest("" ${both} "")',
    "option": 'option(NAME "doc" SWITCH)\nif(NAME)\n  CHECK\nelse()\n  CHECK\nendif()',
    "otherwise": 'if(NOT EXISTS "${KERNEL_DIR}/Makefile")\n  CHECK\nelse()\n  CHECK\nendif()',
    "else_runs": "if(FALSE)\nelse()\nendif()\nCHECK",
    "exists": 'if(EXISTS "${KERNEL_DIR}/Module.symvers")\n  config_define(MACRO)\nendif()',
    "searched": 'execute_process(COMMAND grep strlcpy "${KERNEL_DIR}/Module.symvers"\n'
                "  OUTPUT_VARIABLE NAME)\n"
                "if(NAME)\n  config_define(MACRO)\nendif()",
    "left": 'function(NAME)\n  if(EXISTS "${KERNEL_DIR}/Makefile")\n    return()\n  endif()\n'
            "  CHECK\nendfunction()\nNAME()",
    "called": "set(member FIRST)\nfunction(NAME)\n  MEMBER\nendfunction()\n"
              "cmake_language(CALL NAME)",
    "effect": "macro(NAME)\n  set(member FIRST)\n  CHECK\nendmacro()\n"
              "set(member SECOND)\nNAME()\nMEMBER",
    "commented": "#[[ A comment\n# of two lines ]]\n  CHECK # and one after it",
}
# Each of these may change ${member} before a check reads it.
CHANGES = [
    "",
    "set(member SECOND)",
    "execute_process(COMMAND printf SECOND OUTPUT_VARIABLE member)",
    'if(EXISTS "${KERNEL_DIR}/Makefile")\n  set(member SECOND)\nendif()',
    "string(REPLACE FIRST SECOND member ${member})",
    "function(NAME_set)\n  set(member SECOND PARENT_SCOPE)\nendfunction()\nNAME_set()",
    'function(NAME_set name)\n  if(EXISTS "${KERNEL_DIR}/Makefile")\n'
    "    set(${name} SECOND PARENT_SCOPE)\n  endif()\nendfunction()\nNAME_set(member)",
    'macro(NAME_set)\n  set(member SECOND)\nendmacro()\nif(EXISTS "${KERNEL_DIR}/Makefile")\n'
    "  NAME_set()\nendif()",
    "execute_process(COMMAND printf SECOND OUTPUT_VARIABLE NAME)\n"
    "set_property(GLOBAL PROPERTY NAME ${NAME})\nget_property(member GLOBAL PROPERTY NAME)",
    'if(EXISTS "${KERNEL_DIR}/Makefile")\n  include(NAME.cmake)\nendif()',
    'if(EXISTS "${KERNEL_DIR}/Makefile")\n  add_subdirectory(NAME)\nendif()',
    'set(NAME member)\nif(EXISTS "${KERNEL_DIR}/Makefile")\n  set(${NAME}_x 1)\n'
    "  set(${NAME}_y SECOND)\nendif()\nif(member_x)\n  set(member ${member_y})\nendif()",
    'function(NAME_set)\n  execute_process(COMMAND printf SECOND OUTPUT_VARIABLE NAME)\n'
    "  set(member ${NAME} PARENT_SCOPE)\nendfunction()\nNAME_set()\n"
    "function(NAME_own)\n  set(member FIRST)\nendfunction()\nNAME_own()",
]
IDIOMS.update({"change%d" % number: "set(member FIRST)\n%s\nMEMBER" % change
               for number, change in enumerate(CHANGES)})
MEMBER = ('add_compile_conftest("#include <linux/fs.h>"\n'
          '  "struct file_operations f = { .${member} = 0 };" MACRO "")')


def files(rng):
    """The project's own files by their names, with every idiom once."""
    names = Names()
    made = {}
    text = "cmake_minimum_required(VERSION 3.18)\nproject(toy NONE)\ninclude(build.cmake)\n"
    for names.idiom in rng.sample(sorted(IDIOMS), len(IDIOMS)):
        part = IDIOMS[names.idiom].replace("MEMBER", MEMBER)
        while "CHECK" in part:
            check = 'add_compile_conftest("#include <%s>" "%s" MACRO "")' % rng.choice(SNIPPETS)
            part = part.replace("CHECK", check, 1)
        # One of the two members always exists, and the other never does.
        first, second = rng.sample(MEMBERS[1:], 2)
        name = "toy_" + names.idiom
        # What import cannot know of one idiom's variable must not hide a fault in the next.
        variable = name + "_member"
        part = part.replace("member", variable)
        if "include(NAME" in part:
            made[name + ".cmake"] = "set(%s %s)\n" % (variable, second)
        if "add_subdirectory(NAME" in part:
            made[name + "/CMakeLists.txt"] = "set(%s %s PARENT_SCOPE)\n" % (variable, second)
        for word, meaning in [("FIRST", first), ("SECOND", second), ("NAME", name),
                              ("SWITCH", rng.choice(["ON", "OFF"]))]:
            part = part.replace(word, meaning)
        pieces = part.split("MACRO")
        text += "\n" + "".join(piece + names.new() for piece in pieces[:-1]) + pieces[-1] + "\n"
    return {"CMakeLists.txt": text, **made}
