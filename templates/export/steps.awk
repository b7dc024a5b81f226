# Walks each probe's steps, as kfeat's evaluator does. A step's function gives 1 if it holds. It gives 0
# either with a `verdict`, or without one, to be called again once the round's compiles have run.

function decide(answer, why, said) { verdict = answer; reason = why; diagnostic = said; return 0 }
function error_of(id) { return recall(id, "error") }
function is_rdma_header(name) { return name ~ /^(uapi\/)?rdma\// }

function refuse(status, message) { assign("trouble_status", status); trouble(message) }

# "there" or "absent", by the first of the folders that has the header; "" while that is not known.
function search(folders, name,    folder, count, i, state, found) {
  count = split(folders, folder); name = unescape(name)
  for (i = count; i > 0; i--) if ((state = look_up("file", (name ~ /^\// ? "" : folder[i] "/") name)) != "absent") found = state == "" ? "?" : state
  return found == "?" ? "" : found == "" ? "absent" : found
}

# With an OFED, an RDMA header that only the kernel has is absent.
function header_step(name,    state, other) {
  state = search(recall(toolchain, "folders"), name)
  if (state == "there" && probe_ofed != "" && is_rdma_header(name) && (state = search(ofed_folders, name)) == "absent")
    return decide("no", "only the kernel has <" name ">; the OFED in use does not")
  if (state != "absent") return state == "there"
  # Only netfilter has headers whose names differ in nothing but case.
  other = name == tolower(name) || name ~ /netfilter/ ? "absent" : search(recall(toolchain, "folders"), tolower(name))
  if (other == "there") refuse(2, probe_title ": there is no <" name ">; did you mean <" tolower(name) ">?")
  return other == "" ? 0 : decide("no", "there is no <" name ">")
}

function has_includes(    name, count, i) {
  count = split(first_of[group] " " later_of[group], name)
  for (i = 1; i <= count; i++) search(recall(toolchain, "folders"), name[i])
  for (i = 1; i <= count && header_step(name[i]); i++) ;
  if (verdict == "") return i > count
  if (name[i] == "linux/module.h") trouble(arg["kernel"] " has no <linux/module.h>\nfix: install the other half of its headers")
  return has(plan[probe, "file_includes"] "", name[i]) && decide("broken", reason ", which its file includes for every probe",
    "fix: if the header may be absent, name it in the probe's own 'includes'")
}

# Whether the probe's includes, and then `more`, compile without a snippet. No "no" is believed before
# that. Headers may need the macros before them, so they pass either way.
function includes_step(more,    id, base, names) {
  names = trim(first_of[group] " " later_of[group] " " more)
  if (!(id = ask(group_of(toolchain, first_of[group], defines_of[group], trim(later_of[group] " " more)), "control"))) return 0
  if (error_of(id) == "") return 1
  if (!(id = ask(group_of(toolchain, names), "control"))) return 0
  if (error_of(id) == "") return 1
  # What every probe includes must compile, whatever the pack says.
  if (plan[probe, "header_errors_are_no"] != "" && !has_any(error_of(id), "damage_phrases")) {
    if (!(base = ask(group_of(toolchain, "linux/module.h"), "control"))) return 0
    if (error_of(base) == "") return decide("no", "its headers do not compile", error_of(id))
  }
  return decide("broken", "its headers do not compile: " error_of(id),
    "headers: " names "; fix: repair or reinstall them; if one needs another before it, add that to 'includes'")
}

# Whether the query's error is its snippet's own. One in includes that compile now was a passing fault.
function blames_snippet(id, more,    control) {
  # If its headers failed too, that would be a no as well.
  if (plan[probe, "header_errors_are_no"] != "" && recall(id, "in_header") recall(id, "in_includes") == "" && plan[recall(id, "query"), "is_program"] != "") return 1
  if (!includes_step(more) || !(control = ask(group, "control"))) return 0
  if (recall(id, "in_includes") != "" && error_of(control) == "")
    trouble("headers that compile now failed a moment ago: " error_of(id) "\nfix: try again; a package upgrade or a network mount can cause this")
  if (recall(id, "in_header") == "" || recall(id, "needs_debug_info") == "") return 1
  if (!(control = ask(group_of(toolchain, ""), "debug_info"))) return 0
  if (error_of(control) == "") return 1
  trouble("the compiler fails when it is asked for debugging information: " error_of(control) "\nfix: use a compiler and binutils that suit each other")
}

# The result of a query that only preprocesses the includes.
function preprocessed(query,    id) {
  if (!(id = ask(group, query)) || error_of(id) == "") return id
  if (includes_step()) trouble(probe_title " cannot be asked: its headers compile, but cannot be preprocessed: " error_of(id))
  return 0
}

# gcc reports an undeclared function once. If a header has used that up in silence, the query is
# compiled again with a fresh name for the function.
function hides_no_call(step,    id, name, i, renames) {
  if (recall(toolchain, "clang") != "" || plan[toolchain, "werror"] != "") return 1
  if (!(id = preprocessed("pragmas"))) return 0
  if (recall(id, "may_silence") == "") return 1
  if (!(id = ask(group, "silenced", "", "#include \"" recall(id, "plain_text") "\"\\n"))) return 0
  for (i = split(recall(id, "undeclared"), name); i > 0; i--) {
    if (!(id = ask(group, "parameters", name[i]))) return 0
    if (error_of(id) != "") renames = renames "#ifndef " name[i] "\\n#define " name[i] " kfeat_undeclared_" name[i] "\\n#endif\\n"
  }
  if (renames == "") return 1
  if (!(id = ask(group, plan[step, "query"], "", renames seen_macros))) return 0
  return error_of(id) == "" || decide("no", unescape(plan[step, "if_not"]), error_of(id))
}

function check_step(step,    id, other, declared) {
  if (!(id = ask(group, plan[step, "query"], "", seen_macros))) return 0
  if (error_of(id) == "") {
    if (plan[step, "gives_number"] != "") { value = recall(id, "value"); literal = recall(id, "literal") }
    return plan[step, "may_call"] == "" || hides_no_call(step)
  }
  if (!blames_snippet(id)) return 0
  if (plan[step, "bit_field"] != "" && index(error_of(id), "bit-field")) {
    if (!(other = ask(group, plan[step, "bit_field"])) || (error_of(other) != "" && !blames_snippet(other))) return 0
    if ((declared = recall(other, "member_type")) != "" && !(other = ask(group, plan[step, "same_type"], declared))) return 0
    if (declared != "" && error_of(other) == "") return 1
  }
  return decide("no", unescape(plan[step, "if_not"]), error_of(id))
}

# An arity is the number of parameters, with a "+" if more may follow.
function accepts(arity, count) { return count + 0 == arity + 0 || (arity ~ /\+/ && count + 0 > arity + 0) }
function takes(name, arity) { return name "() takes " (arity ~ /\+/ ? "at least " : "") (arity + 0) " argument" (arity + 0 == 1 ? "" : "s") }

# The macro itself takes that many arguments. So must the calls that it hands them to.
function macro_takes_arguments(step, arity,    id, call, count, i, callee, passes, lead) {
  lead = "with " plan[step, "args"] " arguments, the macro " plan[step, "name"] "() "
  if (!(id = ask(group, plan[step, "expansion"]))) return 0
  if (error_of(id) != "") return decide("no", lead "does not expand", error_of(id))
  count = split(calls_in(recall(id, "expansion"), plan[step, "args"], arity + 0), call)
  for (i = 1; i <= count; i++) ask(group, "parameters", before(call[i], ":"))
  for (i = 1; i <= count; i++) {
    callee = before(call[i], ":"); passes = after(call[i], ":")
    if (passes == "gap") return decide("no", lead "leaves an argument of " callee "() empty")
    if (!(id = ask(group, "parameters", callee)) || (error_of(id) != "" && !blames_snippet(id))) return 0
    if (error_of(id) == "" && !accepts(recall(id, "arity"), passes))
      return decide("no", lead "passes on " passes ", but " takes(callee, recall(id, "arity")))
    # A variadic macro that picks a function by counting its arguments has run out of functions.
    if (error_of(id) == "" || arity !~ /\+/) continue
    if (!index(callee, constant("placeholder")) && !(id = ask(group, "declared", callee))) return 0
    if (error_of(id) != "") return decide("no", lead "calls nothing that is declared")
  }
  return 1
}

function function_step(step,    id, macros, scan, arity, is_macro) {
  id = ask(group, plan[step, "query"])
  if (plan[step, "args"] plan[step, "gives_number"] == "" && (!id || error_of(id) == "")) return id != 0
  macros = preprocessed("macros")
  if (!(scan = preprocessed("pragmas")) || !macros || !id || !includes_step()) return 0
  # Only a compile obeys this pragma, which changes the predefined macros.
  if (recall(scan, "optimizes") != "")
    return decide("broken", "its headers have #pragma GCC optimize, which this script cannot follow", "fix: install kfeat, or ask it as a code probe")
  is_macro = (arity = recall(macros, "macro " plan[step, "name"])) != ""
  if (!is_macro && error_of(id) != "") return blames_snippet(id) && decide("no", unescape(plan[step, "if_not"]), error_of(id))
  if (!is_macro) arity = recall(id, "arity")
  if (plan[step, "gives_number"] != "") value = literal = arity + 0
  if (plan[step, "args"] == "") return 1
  if (!accepts(arity, plan[step, "args"])) return decide("no", takes(plan[step, "name"], arity))
  return !is_macro || macro_takes_arguments(step, arity)
}

function program_step(step,    id, name, count, i, more) {
  if (!(id = ask(group, plan[step, "query"], "", seen_macros))) return 0
  count = split(recall(id, "opened"), name)
  for (i = 1; i <= count; i++) {
    if (has(first_of[group] " " later_of[group], name[i])) continue
    if (probe_ofed != "" && is_rdma_header(name[i]) && !header_step(name[i])) return 0
    opened_itself = opened_itself " " name[i]
    if (recall(id, "in_header") != "") more = add(more "", name[i])
  }
  if (error_of(id) != "") return blames_snippet(id, more) && decide("no", unescape(plan[step, "if_not"]), error_of(id))
  return hides_no_call(step) && exported_step(recall(id, "undefined"))
}

function take_step(step,    op) {
  op = plan[step, "op"]
  if (plan[step, "when"] == "with_symvers" && arg["no_symvers"] != "") return 1
  if (plan[step, "when"] == "own_stack_without_symvers" && (arg["no_symvers"] == "" || probe_ofed != "")) return 1
  if (op == "header") return header_step(plan[step, "name"])
  if (op == "exported") return exported_step(plan[step, "name"])
  if (op == "option") return option_step(plan[step, "name"])
  # After an error in a shared file's includes, these are tried before any of its queries is again.
  if ((op == "includes" || recall(group, "suspect") != "") && !includes_step()) return 0
  return op == "check" ? check_step(step) : op == "function" ? function_step(step) : op == "program" ? program_step(step) : 1
}

# Sets `state` to the answer of NAME or !NAME, and `holds` to the condition's. Gives 0 if it has none yet.
function read_condition(condition) {
  state = recall("probe " (state_of = replace(condition, "!", "")), "answer")
  holds = condition !~ /^!/ || state == "skipped" ? state : state == "yes" ? "no" : "yes"
  return state == "broken" ? decide("broken") : state != ""
}

function meets_requirements(    name, count, i) {
  count = split(plan[probe, "requires"], name)
  for (i = 1; i <= count; i++) {
    if (!read_condition(name[i])) return 0
    if (holds != "yes") return decide("skipped", "it requires " name[i] ", and " state_of " is " state)
  }
  count = split(plan[probe, "sees"], name)
  for (i = 1; i <= count; i++) {
    if (!read_condition(name[i])) return 0
    if (state == "skipped") return decide("skipped", "it sees " name[i] ", which is skipped")
    seen_values = seen_values name[i] "=" (state == "yes" ? recall("probe " name[i], "literal") : name[i]) "\n"
    if (state == "yes" && plan[probe, "sees_macros"] != "")
      seen_macros = seen_macros "#undef " name[i] "\\n#define " name[i] " " recall("probe " name[i], "literal") "\\n"
  }
  return 1
}

function combine(    name, count, i, said, answer) {
  count = split(plan[probe, "operands"], name)
  for (i = 1; i <= count; i++) {
    if (!read_condition(name[i])) return 0
    said[holds] = said[holds] (said[holds] == "" ? "" : ", ") state_of " is " state
  }
  answer = (plan[probe, "decisive"] in said) ? plan[probe, "decisive"] : ("skipped" in said) ? "skipped" : holds
  return answer == "yes" || decide(answer, said[answer])
}

# A yes may rest on a header of the kernel's stack that the OFED's own headers include. The user is told.
function reports_strays(    names, id, file, i, name, state) {
  names = first_of[group] " " later_of[group] opened_itself
  if (probe_ofed == "" || names !~ / (uapi\/)?rdma\//) return 1
  if (!(id = ask(group_of(toolchain, names), "pragmas"))) return 0
  for (i = split(recall(id, "strays"), file); i > 0; i--) {
    if ((state = search(ofed_folders, name = substr(file[i], match(file[i], /rdma\/[^\/]*$/)))) == "") return 0
    if (state == "absent" && recall("told", name) == "") notices = notices "the OFED's headers pull in <" name ">, which only the kernel has: " file[i] "\n"
    remember("told", name, "y")
  }
  return 1
}

function take_steps(    i) {
  if (!meets_requirements()) return 0
  if (plan[probe, "decisive"] != "") return combine()
  if (plan[probe, "gate"] != "") {
    if (plan[probe, "unasked"] != "" && arg["ofed"] == "" && has("auto no", arg["with_o2ib"])) return decide("skipped")
    if (arg["with_o2ib"] == "no") return decide("no", "--with-o2ib=no was given")
  } else if (arg["no_symvers"] != "" && plan[probe, "needs_symvers"] != "") {
    return decide("skipped", "it needs Module.symvers, and --no-symvers was given")
  } else if (arg["with_o2ib"] == "no" && plan[probe, "rdma_header"] != "") {
    return decide("skipped", "it names <" plan[probe, "rdma_header"] ">, and --with-o2ib=no was given")
  }
  if (!knows_compiler(toolchain) || (plan[probe, "gate"] == "" && !has_includes())) return 0
  for (i = 1; i <= step_count[probe]; i++) if (!take_step(steps[probe, i])) return 0
  return reports_strays()
}

# A gate that says no is a notice, a finding or a fault, by what the user asked for.
function report_gate(    cause, tried) {
  if (recall("gate", "said") == "") write_file(arg["work"] "/gate", verdict "\n")
  remember("gate", "said", "y")
  if (verdict != "no") return
  cause = reason (diagnostic == "" ? "" : ": " diagnostic)
  if (arg["ofed"] != "") trouble("the OFED in " arg["ofed"] " cannot be built against: " cause "\nfix: rebuild or reinstall it, or pass --with-o2ib=kernel")
  tried = arg["kernel"] " (the kernel's own): " cause
  if (arg["with_o2ib"] != "auto")
    refuse(1, "--with-o2ib asks for an RDMA stack, and none works for " arg["release"] "\n" (arg["passed_over"] == "" ? "" : arg["passed_over"] "\n") tried)
  assign("said", "no RDMA stack works, so " probe_title " is no and what requires it is skipped\n" tried)
}

# Gives whether the probe has its answer.
function walk(which) {
  if (recall(probe = which, "answer") != "") return 1
  probe_title = after(probe, " "); toolchain = plan[probe, "toolchain"]
  probe_ofed = plan[toolchain, "own_stack"] == "" ? arg["ofed"] : ""
  group = group_of(toolchain, plan[probe, "first"] "", plan[probe, "defines"] "", plan[probe, "later"] "")
  verdict = reason = diagnostic = value = namespaces = seen_values = seen_macros = opened_itself = ""; literal = 1
  if (take_steps()) verdict = "yes"
  if (verdict == "") return 0
  if (plan[probe, "gate"] != "" && has("yes no", verdict) && arg["with_o2ib"] != "no") report_gate()
  if (plan[probe, "negated"] != "" && verdict == "yes") decide("no", "what it asks holds, and it has not = true")
  else if (plan[probe, "negated"] != "" && verdict == "no") { decide("yes"); namespaces = "" }
  if (verdict != "yes" || plan[probe, "gate"] != "") namespaces = value = ""
  remember(probe, "answer", verdict); remember(probe, "literal", literal); remember(probe, "value", value)
  remember(probe, "namespaces", namespaces); remember(probe, "reason", reason); remember(probe, "diagnostic", diagnostic)
  return 1
}

# Shows that the compiler can say both yes and no, before any answer is written.
function canaries_pass(    passing, failing) {
  seen_values = ""
  if (!knows_compiler(0)) return 0
  passing = ask(group_of(0, ""), "passing"); failing = ask(group_of(0, ""), "failing")
  if (passing && recall(passing, "value") != constant("canary_value"))
    trouble("the compiler rejects correct code, so every probe would say no: " error_of(passing) "\nfix: repair the header named there, or take out the flag or wrapper that causes this")
  if (failing && (error_of(failing) == "" || recall(failing, "in_header") != ""))
    trouble("the compiler does not report wrong code, so probes would say yes falsely\nfix: take -w, or whatever hides its diagnostics, out of the compiler's wrapper")
  return passing && failing
}

# Ends the run if some probes cannot be asked, with the cause for the first.
function refuse_broken(    i, message, others) {
  for (i = 1; i <= lines_of["probe"]; i++) {
    if (recall(probes[i], "answer") != "broken" || recall(probes[i], "reason") == "") continue
    if (message != "") others = others " " after(probes[i], " ")
    else message = after(probes[i], " ") " cannot be asked: " recall(probes[i], "reason") "\n" replace(recall(probes[i], "diagnostic"), "; fix:", "\nfix:")
  }
  if (message != "") trouble(message (others == "" ? "" : "\nthese cannot be asked either:" others))
}

BEGIN {
  read_plan()
  for (n = split(arg["ofed_flags"], flag); n > 0; n--) if (flag[n] ~ /^-I/) ofed_folders = substr(flag[n], 3) " " ofed_folders
  collect_jobs()
  answered = canaries_pass()
  for (n = 1; n <= lines_of["probe"]; n++) if (!walk(probes[n])) answered = 0
  if (answered) refuse_broken(); else start_jobs()
  write_file(arg["work"] "/journal", journal)
  assign("lookups", lookups ""); assign("notices", notices "")
  assign("finished", answered ? "y" : "")
  finish()
}
