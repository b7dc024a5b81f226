# Reads the compiler's messages, and tells an error in the source from a fault of the toolchain.

# Whether a warning with this text means that a call is wrong. Older compilers tag it with no option.
function decides(message,    part, i, tagged) {
  tagged = match(message, / \[-W[^ ]*\]$/)
  if (tagged) message = substr(message, RSTART)
  for (i = split(arg[tagged ? "tags" : "phrases"], part, "|"); i > 0; i--) if (index(message, part[i])) return 1
  return 0
}

# Whether an error is only a harmless warning, which a -Werror behind the script's back has promoted.
function is_promoted(text) {
  if (arg["hidden_werror"] == "" || text !~ /\[-Werror|\[-Wpedantic|-extension/) return 0
  return !decides(replace(replace(replace(text, "[-Werror=", "[-W"), "[-Werror,", "["), " [-Werror]", ""))
}

function is_marker(text) {
  return index(line, text) && line ~ /: note: '?#pragma message: kfeat|\[-W#pragma-messages\]/
}

function note_error(file, is_warning) {
  error_file[++errors] = file; error_line[errors] = line
  error_is_warning[errors] = is_warning; error_is_late[errors] = past_includes || file ~ /^kfeat-probe-/
  if (reached_end && !first_after_end) first_after_end = errors
  if (is_warning && past_includes) deciding_warnings++
  if (!is_warning) { hard_errors++; if (!is_promoted(line)) true_errors++ }
}

function note_fault() {
  if (fault == "") fault = "failed: " line
}

function read_message(    kind, place, message, file, number) {
  if (!match(line, /: (error|fatal error|warning|note|Error|Warning|Fatal error|internal compiler error|sorry, unimplemented): /)) {
    if (line ~ /^(fatal )?error: |out of memory|memory exhausted|No space left on device|PLEASE submit a bug report|Segmentation fault|LLVM ERROR|Killed|Cannot allocate memory/)
      note_fault()
    return
  }
  kind = substr(line, RSTART + 2, RLENGTH - 4)
  place = substr(line, 1, RSTART - 1)
  message = substr(line, RSTART + RLENGTH)
  if (match(place, /:[0-9]+(:[0-9]+)?$/)) { file = substr(place, 1, RSTART - 1); number = substr(place, RSTART + 1) + 0 }
  if (kind ~ /^[Ww]arning/) last_warning = line
  if (kind == "fatal error") missing = 1
  if (kind == "note" || kind == "Warning") return
  if (file == "kfeat-count.c" && arg["mode"] == "counting" && (kind == "error" || kind == "warning")) {
    if (kind == "error")
      complaint[number - 1, message ~ /^too few arguments/ ? "few" : message ~ /^too many arguments/ ? "many" : "other"] = 1
  } else if (kind == "warning") {
    if (file != "" && decides(message)) note_error(file, 1)
  } else if (kind == "Error" || message ~ /^unterminated argument list/ ||
             (file != "" && (kind == "error" || (kind == "fatal error" && message ~ /^'.*' file not found|^[^ ]+: No such file or directory$/)))) {
    note_error(file, 0)
    if (kind == "Error" && file !~ /\.[ch]$/ && assembler_error == "") assembler_error = line
  } else {
    note_fault()
  }
  if (match(message, /^implicit declaration of function '[A-Za-z0-9_]+/))
    undeclared = add(undeclared, after(substr(message, 1, RLENGTH), "'"))
}

# What #include <...> calls this file; empty if it is not on the include path.
function header_name(file,    i, longest) {
  for (i = 1; i <= folders; i++) if (starts(file, folder[i] "/") && length(folder[i]) > longest) longest = length(folder[i])
  return longest ? substr(file, longest + 2) : ""
}

# A line of -H: a dot for each level, and the file.
function read_opened(    depth, file, name) {
  depth = index(line, " ") - 1
  includer[depth] = file = substr(line, depth + 2)
  was_read[resolve(file)] = 1
  if (past_includes && !starts(file, arg["own_folder"])) of_the_target[file] = 1
  name = header_name(resolve(file))
  if (name != "" && (depth == 1 || starts(includer[depth - 1] "", arg["own_folder"]))) opened = add(opened, name)
}

# -H omits a header that was read before, so the names in the probe's own text count too.
function add_references(    reference, references, word, i, j) {
  if (!(references = split(arg["references"], reference))) return
  while ((getline line < arg["dependencies"]) > 0)
    for (i = split(line, word); i > 0; i--) was_read[resolve(word[i])] = 1
  for (i = 1; i <= references; i++)
    for (j = 1; j <= folders; j++) if ((folder[j] "/" reference[i]) in was_read) opened = add(opened, reference[i])
}

# The calls have from 0 to 128 arguments, and the two of the known function follow them.
function count_parameters(    count, i, has_limit) {
  while ((count + 0, "few") in complaint && count < 128) count++
  count += 0
  has_limit = (128, "many") in complaint
  for (i = count; i <= 128; i++)
    if (((i, "few") in complaint) || ((i, "many") in complaint) != (has_limit && i > count)) return 0
  if (!((129, "few") in complaint && (130, "many") in complaint)) return 0
  # clang does not count the arguments of a call that it refuses for its return type.
  if (!count && !has_limit && (0, "other") in complaint) return 0
  assign("parameters", count)
  assign("variadic", has_limit ? "" : "y")
  return 1
}

# Why the run gives no answer about its source; empty if it gives one.
function fault_of(    status) {
  status = arg["status"] + 0
  if (status == 124) return "did not finish in time; see why it hangs, or raise --timeout"
  if (status > 128) return "was killed by signal " (status - 128)
  if (fault != "") return fault
  if (status == 0 && arg["whole"] == "") return "reported success, but wrote no output"
  if (arg["mode"] == "counting" && status <= 1 && !hard_errors)
    return reached_end && count_parameters() ? "" : "does not say how many arguments a call needs, or its messages are cut short"
  if (status == 0) return arg["mode"] == "plain" || reached_end ? "" : "does not report wrong code, or its messages are cut short"
  if (assembler_error != "" && arg["has_assembly"] == "") return "wrote assembly that its assembler refuses: " assembler_error
  if (status != 1 || !hard_errors || arg["whole"] == "") return "ended with status " status ": " last_line
  if (true_errors) return ""
  return "is given " arg["hidden_werror"] " by a wrapper or a file of flags, so a harmless warning would decide: " error_line[errors]
}

# The flag that gets a compile past a wrapper which fails on any warning; empty if there is none.
function way_past() {
  if (arg["status"] != "1" || hard_errors || last_warning == "" || (arg["mode"] == "counting" && reached_end)) return ""
  if (arg["werror"] == "" && arg["mode"] == "marked" && (reached_end || deciding_warnings)) return "-w"
  if (!match(last_warning, / \[-W[^] =]*[]=]/)) return arg["werror"] == "" && arg["mode"] == "plain" ? "-w" : ""
  return "-Wno-" substr(last_warning, RSTART + 4, RLENGTH - 5)
}

BEGIN {
  folders = split(arg["include_folders"], folder)
  while (read_line(arg["log"])) {
    if (line ~ /^( |\.*$)/) continue
    if (line ~ /^\.+ /) { read_opened(); continue }
    gsub(/\033\][^\007\\]*[\007\\]|\033[^mK]*[mK]/, "", line)
    # A distcc server quotes as its own locale does.
    gsub(/\342\200[\230\231]/, "'", line)
    if (is_marker("kfeat: snippet")) {
      # Under distcc, clang prints the markers when it preprocesses, and again when it compiles.
      for (i = first_after_end; i && i <= errors; i++) error_is_late[i] = 0
      past_includes = 1; reached_end = first_after_end = 0
    }
    if (line ~ /: warning: kfeat: /) last_warning = line
    if (is_marker("kfeat: end")) reached_end = 1
    if (is_marker("kfeat: ")) continue
    last_line = line
    read_message()
  }
  assign("fault", fault_of())
  assign("way_past", way_past())
  for (i = 1; i <= errors; i++) {
    # A warning in the target's own headers is the same in the module, which builds all the same.
    # After a success, what looks like an error is only text that a message of the source quotes.
    if (error_is_warning[i] ? arg["werror"] != "" || !error_is_late[i] || (error_file[i] in of_the_target) : arg["status"] == "0")
      continue
    assign("error", error_line[i])
    assign("in_header", error_file[i] ~ /^kfeat-(probe|output)-0\.c$/ ? "" : "y")
    # distcc runs the preprocessor first, whose errors so come once before the marker as well.
    for (j = i; j <= errors; j++) if (error_is_late[j] && error_line[j] == error_line[i]) error_is_late[i] = 1
    assign("in_includes", error_is_late[i] ? "" : "y")
    if (!error_is_warning[i] && (!error_is_late[i] || missing || error_file[i] in of_the_target)) assign("header_failed", "y")
    break
  }
  add_references()
  assign("past_includes", past_includes ? "y" : "")
  assign("opened", opened)
  assign("undeclared", undeclared)
  finish()
}
