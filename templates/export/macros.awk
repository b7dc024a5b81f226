# Finds, in the output of -dM, which of the names are function-like macros or aliases of one.
# Each is given as NAME:PARAMETERS:VARIADIC.

BEGIN {
  while (read_line(arg["listing"])) {
    if (!match(line, /^#define [^ (]+/)) continue
    name = substr(line, 9, RLENGTH - 8)
    rest = substr(line, RLENGTH + 1)
    if (name ~ /^kfeat_listed_/) end_macros++
    if (rest ~ /^\(/) parameters[name] = substr(rest, 2, index(rest, ")") - 2)
    else if (rest ~ /^ [A-Za-z_][A-Za-z0-9_]* *$/) alias[name] = trim(rest)
  }
  if (end_macros < 64) trouble("the compiler's list of macros is cut short\nfix: see whether CC, or the disk under TMPDIR, loses what is written")
  count = split(arg["names"], names)
  for (i = 1; i <= count; i++) {
    for (visited = name = names[i]; (name in alias) && !has(visited, alias[name]);) {
      name = alias[name]
      visited = visited " " name
    }
    if (!(name in parameters)) continue
    variadic = index(parameters[name], "...") > 0
    found = found " " names[i] ":" (split(parameters[name], unused, ",") - variadic) ":" (variadic ? "y" : "")
  }
  assign("macros", found)
  finish()
}
