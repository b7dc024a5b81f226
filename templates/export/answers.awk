# Lists the answers, and finds the required probes that said no, and the macros that an OFED's
# config.h decides too.

function read_ofed_macros(    word, count, first, i, name) {
  while (read_line(arg["config"])) {
    if (line ~ /if|defined/ && !index(line, "/*")) conditions = conditions " " line
    count = split(replace(replace(line, "#", " # "), "*/", " */"), word)
    first = word[1] == "/*" ? 2 : 1
    if (count < first + 2 || word[first] != "#") continue
    name = word[first + 2]
    if (word[first + 1] == "undef") theirs[name] = "leaves it undefined"
    if (word[first + 1] != "define" || first == 2) continue
    theirs[name] = "defines it as"
    for (i = 4; i <= count && word[i] !~ /^\/[*\/]/; i++) theirs[name] = theirs[name] " " word[i]
  }
}

function names(text, macro) { return index(text, macro) && (" " text " ") ~ ("[^A-Za-z0-9_]" macro "[^A-Za-z0-9_]") }

# Whether the OFED's headers read the macro. Until the shell has listed them, they count as doing so.
function is_read(macro,    header, i, found) {
  found = arg["headers"] == "" || names(conditions, macro)
  while (arg["headers"] != "" && read_line(arg["headers"])) header[++i] = line
  for (; i > 0 && !found; i--) while (read_line(header[i])) if (names(line, macro)) found = 1
  return found
}

BEGIN {
  read_answers()
  if (arg["config"] != "") read_ofed_macros()
  for (n = 1; n <= probe_count; n++)
    if (!has(probe_keys[n], "private")) while (length(dots) < length(probe_name[n]) + 3) dots = dots "."
  for (n = 1; n <= probe_count; n++) {
    diagnostic = answer_diagnostic[n] == "" ? "" : answer_diagnostic[n] "\n"
    if (has(probe_keys[n], "required") && answer[n] == "no")
      unmet = unmet probe_name[n] " is required, but " answer_reason[n] "\n" diagnostic
    if (has(probe_keys[n], "private")) continue
    macro = arg["prefix"] probe_name[n]
    shown++
    said[answer[n]]++
    listing = listing "checking " macro " " substr(dots, length(probe_name[n]) + 1) " " (answer_value[n] == "" ? answer[n] : answer_value[n]) "\n"
    if (arg["verbose"] != "" && answer[n] != "yes") listing = listing "    " answer_reason[n] "\n" (diagnostic == "" ? "" : "    " diagnostic)
    if (!(macro in theirs)) continue
    ours = answer[n] == "yes" ? "defines it as " answer_literal[n] : "leaves it undefined"
    differs = answer[n] != "skipped" && ours != theirs[macro]
    if (differs && ((ours ~ /^defines/ && theirs[macro] ~ /^defines/) || is_read(macro))) disputed = disputed macro ": kfeat " ours ", the OFED " theirs[macro] "\n"
    else shared = shared (shared == "" ? "" : ", ") macro
    if (differs && answer[n] == "no") undone = undone " " macro
  }
  assign("listing", listing sprintf("\n%d probe%s: %d yes, %d no, %d skipped", shown, shown == 1 ? "" : "s", said["yes"], said["no"], said["skipped"]))
  assign("unmet", unmet)
  assign("disputed", disputed)
  assign("shared", shared)
  assign("undone", undone "")
  finish()
}
