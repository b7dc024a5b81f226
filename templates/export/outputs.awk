# Puts one output together from the pieces that kfeat's own templates gave at export.
# In a piece, @{NAME|FILTER...} stands for arg[NAME]. What is put there is not looked at again.

function c_comment(text) {
  gsub(/[\001-\040]+/, " ", text)
  text = trim(text)
  while (match(text, /\*\/|\/\*|\?\?/)) text = substr(text, 1, RSTART) " " substr(text, RSTART + 1)
  return text
}

# The inside of a string literal.
function c_string(text,    i, c, done) {
  for (i = 1; i <= length(text); i++) {
    c = substr(text, i, 1)
    done = done (code[c] < 32 || code[c] > 126 || index("\"\\?", c) ? sprintf("\\%03o", code[c]) : c)
  }
  return done
}

function make_text(text,    done) {
  text = replace(text, "$", "$$")
  for (; match(text, /\\*#/); text = substr(text, RSTART + RLENGTH))
    done = done substr(text, 1, RSTART + RLENGTH - 2) substr(text, RSTART, RLENGTH - 1) "\\#"
  return done text (ends(text, "\\") ? "$()" : "")
}

function fill(text,    done, part, parts, value, i) {
  for (; index(text, "@{"); text = after(after(text, "@{"), "}")) {
    parts = split(before(after(text, "@{"), "}"), part, "|")
    value = arg[part[1]]
    for (i = 2; i <= parts; i++) {
      if (part[i] == "c_string") value = c_string(value)
      if (part[i] == "c_comment") value = c_comment(value)
      if (part[i] == "make") value = make_text(value)
      if (part[i] == "shell") value = shell_word(value "")
      if (part[i] == "cmake") value = replace(replace(replace(value "", "\\", "\\\\"), "\"", "\\\""), "$", "\\$")
      if (part[i] == "comma") value = replace(value, ",", "$(comma)")
    }
    done = done before(text, "@{") value
  }
  return done text "\n"
}

# A line that names a namespace stands once for each of them.
function piece(name, namespaces,    number, numbers, namespace, count, i, j, text) {
  numbers = split(pieces[arg["output"] ":" name], number)
  for (i = 2; i <= numbers; i++) {
    count = index(lines[number[i]], "@{namespace") ? split(namespaces, namespace) : 1
    for (j = 1; j <= count; j++) {
      arg["namespace"] = namespace[j] ""
      text = text fill(lines[number[i]])
    }
  }
  return text
}

function flag(name) { return arg[name] == "" ? "0" : "1" }

BEGIN {
  for (n = 1; n < 256; n++) code[sprintf("%c", n)] = n
  # "|TEXT" is a line, and "NAME NUMBER..." a piece made of those lines.
  while (read_line(arg["work"] "/pieces"))
    if (starts(line, "|")) lines[++line_count] = substr(line, 2); else pieces[before(line, " ")] = line
  read_answers()
  arg["stack_text"] = arg["stack"] " " arg["stack_place"]
  arg["cpp_flags"] = arg["include_flags"] (arg["compat_header"] == "" ? "" : " -include " arg["compat_header"])
  arg["cpp_list"] = replace(arg["cpp_flags"], " ", ";")
  whole = piece("start")
  for (n = 1; n <= split(arg["undone"], undone); n++) {
    arg["define"] = "#undef " undone[n] " /* the OFED's config.h defines it */"
    defines = defines piece("define")
  }
  for (n = 1; n <= probe_count; n++) {
    arg["define"] = unescape(probe_define[n])
    if (answer[n] == "yes" && arg["define"] != "") defines = defines piece("define")
    if (has(probe_keys[n], "private")) continue
    arg["macro"] = arg["prefix"] probe_name[n]
    arg["doc"] = unescape(probe_doc[n]); arg["fallback"] = unescape(probe_fallback[n])
    arg["literal"] = answer_literal[n]; arg["reason"] = answer_reason[n]; arg["value"] = answer_value[n]
    variant = answer[n] == "yes" ? flag("value") flag("quoted_namespaces") : answer[n] == "no" ? flag("fallback") : ""
    whole = whole piece(answer[n] variant, answer_namespaces[n])
  }
  assign("output_text", whole defines piece("end" flag("prefix") flag("ofed") flag("compat_header") flag("symvers")))
  finish()
}
