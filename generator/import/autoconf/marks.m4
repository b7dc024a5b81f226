m4_divert_push([KILL])
# kfeat import expands a project's configure.ac after this file. The macros that
# check or define something then leave a word kfeat_mark_N in the script, and
# kfeat_list_marks prints what each stands for. configure_script.cpp reads them.
# The files in ../projects define each known check macro in these terms.

m4_pattern_allow([.])
m4_define([kfeat_count], [0])

# kfeat_mark(KIND, FIELD...): the word, with a record of the fields and of the
# macros that are being expanded, from the innermost out, with their places.
m4_define([kfeat_mark],
[m4_define([kfeat_count], m4_incr(kfeat_count))]dnl
[m4_define([kfeat_record_]kfeat_count,
  m4_stack_foreach_lifo([_m4_expansion_stack], [kfeat_defined_at])]dnl
[m4_quote(m4_location)m4_map_args([kfeat_field], $@))]dnl
[[kfeat_mark_]kfeat_count[]])
m4_define([kfeat_field], [[@kfeat-field@$1]])
m4_define([kfeat_defined_at],
[m4_ifdef([m4_location($1)], [[$1 ]m4_defn([m4_location($1)])[
]])])

m4_define([kfeat_list_marks],
[m4_if(kfeat_count, [0], [], [m4_for([kfeat_n], [1], kfeat_count, [1],
  [
@kfeat-record@m4_defn([kfeat_record_]kfeat_n)@kfeat-field@])])])

# kfeat_do(KIND, FIELD...): a mark as a command of its own. It ends its line, as
# AC_DEFINE does, because the project may write dnl after it.
m4_define([kfeat_do], [
kfeat_mark($@)
])

# kfeat_take(NAME, BODY): gives NAME a new meaning. The project's own definition
# is kept as kfeat_own_NAME, whether it came before this file or comes later.
m4_define([kfeat_take],
[m4_ifdef([kfeat_taken($1)], [], [m4_ifdef([$1], [m4_copy([$1], [kfeat_own_$1])])])]dnl
[m4_define([kfeat_taken($1)])m4_defun([$1], [$2])m4_undefine([m4_location($1)])])
# kfeat_adapt(NAME, BODY): the same for a macro that is no check of the kernel.
m4_define([kfeat_adapt], m4_defn([kfeat_take]))
m4_define([AC_DEFUN],
[m4_defun(m4_ifdef([kfeat_taken($1)], [[kfeat_own_$1]], [[$1]]), [$2])])

# kfeat_watch_definitions: from here on, the same holds for m4_define. That slows
# m4 down, so it is called only for a project that needs it.
m4_define([kfeat_watch_definitions],
[m4_define([define], m4_defn([kfeat_define]))m4_define([m4_define], m4_defn([kfeat_define]))])
m4_define([kfeat_define],
[m4_if([$#], [0], [[$0]],
  [m4_builtin([define], m4_ifdef([kfeat_taken($1)], [[kfeat_own_$1]], [[$1]]), [$2])])])

# kfeat_definition(HOW, COUNT, NAME, VALUE, DOC): HOW is shell if the shell expands
# it, and hidden if later checks do not see it. COUNT is the number of arguments.
# Autoconf expands a definition's name and value once more, and not its description.
m4_define([kfeat_definition],
[kfeat_do([define], m4_expand([$3]), m4_if([$2], [1], [[1]], [m4_expand([$4])]), [$5], [$1])])
m4_define([AC_DEFINE], [kfeat_definition([], [$#], $@)])
m4_define([AC_DEFINE_UNQUOTED], [kfeat_definition([shell], [$#], $@)])
m4_define([AC_MSG_ERROR], [
kfeat_mark([stop], [$1])])
m4_define([AC_MSG_CHECKING], [
kfeat_mark([message], [$1])])
m4_define([AC_MSG_RESULT], [
: kfeat_answered[]])
m4_foreach_w([kfeat_name], [AC_MSG_NOTICE AC_MSG_WARN],
  [m4_define(m4_defn([kfeat_name]), [
:[]])])

# These write into the header's template, so they leave a record and no word.
m4_define([AH_VERBATIM], [m4_ignore(kfeat_mark([verbatim], [$2]))])
m4_define([AH_TEMPLATE], [m4_ignore(kfeat_mark([template], m4_expand([$1])))])

# kfeat_program(NAME, C, FLAGS, OPTIONS, INCLUDES): a check that compiles this
# whole file, with the flags INCLUDES before the kernel's include path.
# The options are: shell, if the shell expands the text; confdefs, if it sees the
# macros defined so far; link, if the module must link; cached, if the result of
# an earlier check of this name is used in its place.
m4_define([kfeat_program], [kfeat_do([program], $@)])

# kfeat_written_program(NAME, CALL, PRELUDE, CODE, SOURCE, FLAGS, OPTIONS, MACROS):
# the same for the file that the macro call CALL writes, which is found by the
# comment kfeat_tag in it. If it writes none, the next three arguments are used.
# MACROS are those that CALL is known to define for a result.
m4_define([kfeat_tag], [[/*kfeat*/]])
m4_define([kfeat_written_program], [
if kfeat_mark([written], [$1], [$3], [$4], [$5], [$6], [$7], [$8]); then
$2
fi ])

# kfeat_question(NAME, KIND, SUBJECT, FLAGS, INCLUDES): a check that is another
# kind of probe. The kind file is a header that only has to exist.
m4_define([kfeat_question], [kfeat_do([question], $@)])

# kfeat_if(NAME, YES, NO, DOC, OBSTACLE, VARIABLE): the branches for a check's
# result. An OBSTACLE says why no probe can give that result. The shell VARIABLE
# is set to yes or no.
m4_define([kfeat_if], [
if kfeat_mark([result], [$1], [$4], [$5], [$6]); then
$2
else
$3
fi ])

# kfeat_if_question(KIND, SUBJECT, YES, NO): asks and branches at once. The ? keeps
# it apart from a check that the project has named after the same subject.
m4_define([kfeat_if_question],
[kfeat_question([?$2], [$1], [$2])kfeat_if([?$2], [$3], [$4])])

# kfeat_frame(PRELUDE, CODE, LICENCE): the C file around a snippet, for a project
# that has no macro of its own for that.
m4_define([kfeat_frame], [[#include <linux/module.h>
$1
int main(void)
{
$2
;
return 0;
}
MODULE_LICENSE($3);]])
m4_divert_pop([KILL])dnl
