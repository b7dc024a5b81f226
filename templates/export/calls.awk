# Finds the calls in a macro's expansion that are handed one of its placeholder arguments; all of
# them if it was given none. Each is given as CALLEE:ARGUMENTS, or CALLEE:gap if one is empty.

function read_tokens(text) {
  while (match(text, /[A-Za-z0-9_]+|"([^"\\]|\\.)*"|'([^'\\]|\\.)*'|->|[^ \t]/)) {
    token[++tokens] = substr(text, RSTART, RLENGTH)
    text = substr(text, RSTART + RLENGTH)
  }
}

function nesting(text) {
  return length(text) > 1 ? 0 : index("([{", text) ? 1 : index(")]}", text) ? -1 : 0
}

function closing_bracket(at,    depth) {
  for (; at <= tokens; at++) if (!(depth += nesting(token[at]))) break
  return at
}

function is_declarator_or_member(at,    last) {
  last = token[at - 1] ""
  return last == "." || last == "->" || (is_identifier(last) && !has("return else do sizeof __extension__", last))
}

function read_call(name, last,    i, depth, arguments, is_empty, has_gap, is_handed) {
  is_empty = 1
  for (i = name; i <= last; i++) if (index(token[i], arg["placeholder"])) is_handed = 1
  if (!is_handed && arg["arguments"] != "0") return
  # If the function's name is itself one of the named arguments, the macro's user must get it right.
  if (index(token[name], arg["placeholder"]) && before(after(token[name], arg["placeholder"]), "_") + 0 < arg["parameters"] + 0) return
  for (i = name + 2; i < last; i++) {
    depth += nesting(token[i])
    if (depth || token[i] != ",") { is_empty = 0; continue }
    arguments++; has_gap += is_empty; is_empty = 1
  }
  if (last > name + 2) { arguments++; has_gap += is_empty }
  calls = add(calls, token[name] ":" (has_gap ? "gap" : arguments + 0))
}

BEGIN {
  while (read_line(arg["text"]))
    if ((markers || index(line, arg["marker"])) && line !~ /^[ \t]*#/) { markers = 1; text = text " " line }
  text = after(text, arg["marker"])
  if (!index(text, arg["marker"]))
    trouble("the compiler's output lacks a macro's expansion\nfix: see whether CC or KCFLAGS changes what it writes")
  read_tokens(before(text, arg["marker"]))
  for (at = 1; at < tokens; at++) {
    if (!is_identifier(token[at]) || token[at + 1] != "(") continue
    last = closing_bracket(at + 1)
    if (token[at] ~ /^__attribute/) at = last
    else if (last <= tokens && !has(arg["keywords"], token[at]) && token[at] !~ /^__builtin_/ && !is_declarator_or_member(at))
      read_call(at, last)
  }
  assign("calls", calls)
  finish()
}
