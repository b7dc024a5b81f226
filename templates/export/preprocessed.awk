# Reads the preprocessor's output: the macros, the pragmas, or one macro's expansion.

function cut_short(what) { trouble("the compiler's output for " what " is cut short\nfix: see whether CC, or the disk under TMPDIR, loses what is written") }

# Remembers the arity of each name that a step asks about and that is a function-like macro, or an alias of one.
function read_macros(id, file,    name, rest, end_macros, parameters, alias, visited, i, unused) {
  while (read_line(file)) {
    if (!match(line, /^#define [^ (]+/)) continue
    name = substr(line, 9, RLENGTH - 8); rest = substr(line, RLENGTH + 1)
    if (rest ~ /^\(/) parameters[name] = substr(rest, 2, index(rest, ")") - 2)
    else if (rest ~ /^ [A-Za-z_][A-Za-z0-9_]* *$/) alias[name] = trim(rest)
    else if (name ~ /^kfeat_listed_/) end_macros++
  }
  if (end_macros < 64) cut_short("the macros")
  for (i = 1; i <= lines_of["step"]; i++) {
    if (plan["step " i, "op"] != "function") continue
    for (visited = name = plan["step " i, "name"]; (name in alias) && !has(visited, alias[name]);) visited = visited " " (name = alias[name])
    if (name in parameters)
      remember(id, "macro " plan["step " i, "name"], index(parameters[name], "...") ? split(parameters[name], unused, ",") - 1 "+" : split(parameters[name], unused, ","))
  }
}

function read_pragma(id, text, depth, changed,    word, kind) {
  sub(/^(GCC|clang) +/, "", text)
  if (text ~ /^optimize/) remember(id, "optimizes", "y")
  if (text ~ /^diagnostic +(ignored|warning) .*-W(implicit|all"|pedantic)/) may_silence = 1
  gsub(/[(),]/, " & ", text)
  if (!split(text, word) || has("once message warning system_header push_macro pop_macro unroll nounroll ivdep loop", word[1])) return
  kind = has("push_options pop_options target optimize", word[1]) ? "options" : word[1]
  if (has(text, "push") || word[1] == "push_options") depth[kind]++
  else if ((has(text, "pop") || word[1] == "pop_options") && depth[kind] > 0) depth[kind]--
  else if (!depth[kind]) changed[kind] = text !~ /^pack +\( +\) *$/
}

# Looks for what a precompiled header would forget, for what could hide a header's undeclared call, and
# for RDMA headers that are not the OFED's.
function read_pragmas(id, path,    depth, changed, in_system_header, whole, kind, file, strays) {
  split("", depth); split("", changed); may_silence = 0; file = path ".i"
  while (read_line(file)) {
    if (arg["ofed"] != "" && line ~ /^# 1 ".*\/rdma\/[^\/]*" 1/ && !index(line, "\"" arg["ofed"] "/")) strays = add(strays "", before(after(line, "\""), "\""))
    if (line ~ /^# [0-9]/) in_system_header = line ~ /" ([12] )?3/
    else if (line ~ /^ *# *pragma /) read_pragma(id, trim(after(line, "pragma ")), depth, changed)
    else if (in_system_header && index(line, "(")) may_silence = 1
    else if (line == "kfeat_end") whole = 1
  }
  if (!whole) cut_short("the headers")
  remember(id, "strays", strays "")
  for (kind in depth) if (depth[kind] || changed[kind]) remember(id, "lasting", "y")
  if (!may_silence) return
  # Without its directives, the text silences nothing.
  while (read_line(file)) if (line !~ /^[ \t]*#|^kfeat_end$/) print line > (path ".plain")
  if (close(path ".plain")) disk_trouble(path ".plain")
  remember(id, "may_silence", "y"); remember(id, "plain_text", path ".plain")
}

function read_preprocessed(id, read, path,    marker, text, file) {
  if (read == "macros") return read_macros(id, path ".i")
  if (read == "pragmas") return read_pragmas(id, path)
  marker = constant("expansion_marker"); file = path ".i"
  while (read_line(file)) if ((text != "" || index(line, marker)) && line !~ /^[ \t]*#/) text = text " " line
  if (!index(text = after(text "", marker), marker)) cut_short("a macro's expansion")
  remember(id, "expansion", before(text, marker))
}

function nesting(text) { return length(text) > 1 ? 0 : index("([{", text) ? 1 : index(")]}", text) ? -1 : 0 }

# CALLEE:ARGUMENTS for the call from token[name] to token[last], or CALLEE:gap if an argument is empty.
# Gives "" unless it is handed one of the macro's arguments, or the macro was given none.
function read_call(token, name, last, given, named,    i, mark, depth, count, is_empty, has_gap, is_handed) {
  mark = constant("placeholder"); is_empty = 1
  for (i = name; i <= last; i++) if (index(token[i], mark)) is_handed = 1
  # If the function's name is itself one of the named arguments, the macro's user must get it right.
  if ((!is_handed && given + 0) || (index(token[name], mark) && after(token[name], mark) + 0 < named)) return ""
  for (i = name + 2; i < last; i++) {
    depth += nesting(token[i])
    if (depth || token[i] != ",") { is_empty = 0; continue }
    count++; has_gap += is_empty; is_empty = 1
  }
  if (last > name + 2) { count++; has_gap += is_empty }
  return token[name] ":" (has_gap ? "gap" : count + 0)
}

# The calls in the expansion of a macro that was `given` so many arguments, and has so many `named` ones.
function calls_in(text, given, named,    token, tokens, at, last, depth, previous, call, calls) {
  for (; match(text, /[A-Za-z0-9_]+|"([^"\\]|\\.)*"|'([^'\\]|\\.)*'|->|[^ \t]/); text = substr(text, RSTART + RLENGTH)) token[++tokens] = substr(text, RSTART, RLENGTH)
  for (at = 1; at < tokens; at++) {
    if (!is_identifier(token[at]) || token[at + 1] != "(") continue
    depth = 0
    for (last = at + 1; last <= tokens && (depth += nesting(token[last])); last++) ;
    previous = at > 1 ? token[at - 1] : ""
    if (token[at] ~ /^__attribute/) at = last
    # After a type it is a declarator, and after "." or "->" a member.
    else if (last <= tokens && !has(constant("c_keywords"), token[at]) && token[at] !~ /^__builtin_/ && previous != "." && previous != "->" &&
             (!is_identifier(previous) || has("return else do sizeof __extension__", previous)) && (call = read_call(token, at, last, given, named)) != "")
      calls = add(calls "", call)
  }
  return calls ""
}
