# Reads the compiler's messages, and tells an error in the source from a fault of the toolchain.

# Whether the text has one of the parts that a constant of the plan lists.
function has_any(text, name,    part, i) {
  for (i = split(constant(name), part, "|"); i > 0; i--) if (index(text, part[i])) return 1
  return 0
}

# Whether a warning with this text means that a call is wrong. Older compilers tag it with no option.
function decides(message) {
  return match(message, / \[-W[^ ]*\]$/) ? has_any(substr(message, RSTART), "deciding_tags") : has_any(message, "deciding_phrases")
}

# Whether an error is only a harmless warning, which a -Werror has promoted.
function is_promoted(text) {
  return text ~ /\[-Werror|\[-Wpedantic|-extension/ && !decides(replace(replace(replace(text, "[-Werror=", "[-W"), "[-Werror,", "["), " [-Werror]", ""))
}

function is_marker(text) { return index(line, text) && line ~ /: note: '?#pragma message: kfeat|\[-W#pragma-messages\]/ }

# An error is trapped if it may come of sharing the file. distcc runs the preprocessor first, whose
# errors so come once before the marker as well.
function note_error(file, is_warning) {
  if (errors && past_includes && !error_is_late[1] && error_line[1] == line) error_is_late[1] = 1
  error_file[++errors] = file; error_line[errors] = line; error_is_warning[errors] = is_warning
  error_is_late[errors] = past_includes || file ~ /^kfeat-probe-/
  error_is_trapped[errors] = reached_end || index(line, "kfeat_trap") || is_promoted(line)
  if (is_warning && reached_end) late_warnings = add(late_warnings, errors)
}

# Gives the line if it shows a fault.
function read_message(toolchain, status,    kind, place, message, file) {
  if (!match(line, /: (error|fatal error|warning|note|Error|Warning|Fatal error|internal compiler error|sorry, unimplemented): /))
    return line ~ /^(fatal )?error: / || has_any(line, "fault_phrases") ? line : ""
  kind = substr(line, RSTART + 2, RLENGTH - 4); place = substr(line, 1, RSTART - 1); message = substr(line, RSTART + RLENGTH)
  if (match(place, /:[0-9]+(:[0-9]+)?$/)) file = substr(place, 1, RSTART - 1)
  if (match(message, /^implicit declaration of function '[A-Za-z0-9_]+/)) undeclared = add(undeclared, after(substr(message, 1, RLENGTH), "'"))
  if (kind == "note") {
    if (errors && file != error_file[errors] && file ~ /^kfeat-(trap|probe-)/) error_is_trapped[errors] = 1
  } else if (kind ~ /^[Ww]arning/) {
    # A warning in the target's own headers is the same in the module, which builds all the same.
    last_warning = line
    if (kind == "warning" && file != "" && past_includes && !(file in of_the_target) && plan[toolchain, "werror"] == "" && decides(message)) note_error(file, 1)
  } else if (kind == "Error" || message ~ /^unterminated argument list/ ||
             (file != "" && (kind == "error" || (kind == "fatal error" && message ~ /^'.*' file not found|^[^ ]+: No such file or directory$/)))) {
    # After a success, what looks like an error is only text that a message of the source quotes.
    if (status == 0) return ""
    note_error(file "", 0)
    if (!hard_errors++) header_failed = !error_is_late[errors] || kind == "fatal error" || (file in of_the_target)
    if (recall(toolchain, "hidden_werror") == "" || plan[toolchain, "lenient"] == "" || !is_promoted(line)) true_errors++
    if (kind == "Error" && file !~ /\.[ch]$/ && assembler_error == "") assembler_error = line
  } else return line
  return ""
}

# What #include <...> calls this file; empty if it is not on the include path.
function header_name(file, toolchain,    folder, i, longest) {
  for (i = split(recall(toolchain, "folders"), folder); i > 0; i--) if (starts(file, folder[i] "/") && length(folder[i]) > longest) longest = length(folder[i])
  return longest ? substr(file, longest + 2) : ""
}

# A line of -H: a dot for each level, and the file.
function read_opened(toolchain,    depth, file, name) {
  depth = index(line, " ") - 1
  includer[depth] = file = substr(line, depth + 2)
  was_read[resolve(file)] = 1
  if (past_includes && !starts(file, arg["work"] "/packs/")) of_the_target[file] = 1
  name = header_name(resolve(file), toolchain)
  if (name != "" && (depth == 1 || starts(includer[depth - 1] "", arg["work"] "/packs/"))) opened = add(opened, name)
}

# -H omits a header that was read before, so the names in the probe's own text count too.
function add_references(job, query, toolchain,    reference, folder, word, i, j) {
  if (plan[query, "folder"] == "") return
  while ((getline line < (job_path(job) ".d")) > 0) for (i = split(line, word); i > 0; i--) was_read[resolve(word[i])] = 1
  close(job_path(job) ".d")
  for (i = split(unescape(plan[query, "references"] ""), reference); i > 0; i--)
    for (j = split(recall(toolchain, "folders"), folder); j > 0; j--) if ((folder[j] "/" reference[i]) in was_read) opened = add(opened, reference[i])
}

# Fills error_*[1..errors], and gives why the run says nothing about its source; "" if it does.
function read_log(job, status, whole, query, marked,    toolchain, fault, found, last_line) {
  toolchain = recall("job " job, "toolchain")
  errors = hard_errors = true_errors = past_includes = reached_end = header_failed = 0
  opened = undeclared = last_warning = assembler_error = late_warnings = ""
  split("", of_the_target); split("", was_read)
  while (read_line(job_path(job) ".log")) {
    if (line ~ /^( |\.*$)/) continue
    if (line ~ /^\.+ /) { read_opened(toolchain); continue }
    gsub(/\033\][^\007\\]*[\007\\]|\033[^mK]*[mK]/, "", line)
    # A distcc server quotes as its own locale does.
    gsub(/\342\200[\230\231]/, "'", line)
    if (line ~ /: warning: kfeat: /) last_warning = line
    if (is_marker("kfeat: snippet")) {
      # Under distcc, clang prints the markers when it preprocesses, and again when it compiles.
      while (reached_end && has(late_warnings, errors)) errors--
      past_includes = 1; reached_end = 0
    } else if (is_marker("kfeat: end")) reached_end = 1
    else if ((found = read_message(toolchain, status)) != "" && fault == "") fault = "failed: " found
    last_line = line
  }
  # A query that was silenced to get it past a wrapper has shown its markers before.
  if (!marked && plan[query, "marked"] != "") error_is_late[1] = 1
  add_references(job, query, toolchain)
  if (status == 124) return "did not finish in time; see why it hangs, or raise --timeout"
  if (status > 128) return "was killed by signal " (status - 128)
  if (fault != "") return fault
  if (status == 0) return !whole ? "reported success, but wrote no output" : marked && !reached_end ? "does not report wrong code, or its messages are cut short" : ""
  if (assembler_error != "" && plan[query, "has_assembly"] == "") return "wrote assembly that its assembler refuses: " assembler_error
  if (status != 1 || !hard_errors || !whole) return "ended with status " status ": " last_line
  return true_errors ? "" : "is given " recall(toolchain, "hidden_werror") " by a wrapper or a file of flags, so a harmless warning would decide: " error_line[errors]
}

# The flag that gets the last run past a wrapper which fails on any warning: -w if all that decides has
# been heard, and otherwise one that turns off that warning. "" if there is none.
function way_past(status, query, job) {
  if (status != 1 || hard_errors || last_warning == "") return ""
  if (plan[recall("job " job, "toolchain"), "werror"] == "" && (reached_end || errors || plan[query, "stage"] != "" || query == "precompile")) return "-w"
  return match(last_warning, / \[-W[^] =]*[]=]/) ? "-Wno-" substr(last_warning, RSTART + 4, RLENGTH - 5) : ""
}

# Reads the compiler's version and its include path from -v, or from -### any -Werror that a wrapper or
# a file of flags adds.
function read_inspection(kind, toolchain, path, status,    listing, folders, sound, text, said, first, i) {
  while (read_line(path ".log")) {
    if (status && text == "" && line ~ /[Ee]rror[: ]|not found|No such file/) text = line
    if (line ~ /^End of search list/) { sound = folders != ""; listing = 0 }
    if (listing && trim(line) ~ /[ \t]/) trouble("this script cannot take the include folder '" trim(line) "', which has a space\nfix: move it, or install kfeat")
    if (listing) folders = folders " " resolve(trim(line))
    if (line ~ /^#include <\.\.\.> search starts here/) listing = 1
    if (kind != "commands" || line !~ /^ /) continue
    if (index(line, "-object.o")) sound = 1
    if (match(line, /[ "]-Werror[^ "]*|-pedantic-errors/)) remember(toolchain, "hidden_werror", substr(line, RSTART + 1, RLENGTH - 1))
  }
  if (kind == "version" && !status) {
    while ((getline line < (path ".i")) > 0) text = text " " line
    sub(/.*kfeat_is/, "", text)
    sound = sound && split(text, said) == 5 && said[5] == "kfeat_end" && said[first = said[1] ~ /^[0-9]+$/ ? 1 : 3] + 0 > 0
  }
  if (status || !sound) trouble("the compiler does not answer as gcc or clang would" (status ? " (status " status "): " text : "") \
    "\nfix: pass a working compiler as CC=..." (plan[toolchain, "cflags"] == "" ? "" : ", or correct the cflags " plan[toolchain, "cflags"]))
  if (kind != "version") return
  remember(toolchain, "folders", folders); remember(toolchain, "clang", first == 1 ? "y" : "")
  for (i = 1; i <= lines_of["policy"]; i++)
    if (plan["policy " i, "clang"] == recall(toolchain, "clang") && plan["policy " i, "werror"] == plan[toolchain, "werror"] &&
        plan["policy " i, "since"] + 0 <= said[first] * 100 + said[first + 1]) remember(toolchain, "policy", "policy " i)
}
