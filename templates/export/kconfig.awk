# Reads the configuration, which make and the compiler must agree about.

# In C, an option that is m has _MODULE after its name, so that ending is left out on both sides.
function note(options, lead,    name) {
  if (!starts(line, lead) || line ~ /=n$/) return 0
  name = substr(line, length(lead) + 1)
  sub(/[^A-Za-z0-9_].*/, "", name)
  sub(/(_MODULE)+$/, "", name)
  return options[name] = 1
}

function compare(ours, theirs,    name) {
  for (name in ours)
    if (!(name in theirs))
      trouble(arg["for_make"] " and " arg["for_c"] " disagree about CONFIG_" name "\n" arg["advice"])
}

BEGIN {
  while (read_line(arg["for_make"])) {
    sub(/\r$/, "", line)
    options += note(in_make, "CONFIG_")
    if (line ~ /^CONFIG_.*=/) setting[before(line, "=")] = after(line, "=")
  }
  while (read_line(arg["for_c"])) note(in_c, "#define CONFIG_")
  if (!options) trouble(arg["for_make"] " sets no option\n" arg["advice"])
  compare(in_make, in_c)
  compare(in_c, in_make)
  assign("clang_version", setting["CONFIG_CLANG_VERSION"] "")
  for (name in setting) if (setting[name] ~ /^[ym]$/) enabled = enabled " " name
  assign("enabled_options", enabled)
  assign("built_with", replace(setting["CONFIG_CC_VERSION_TEXT"] "", "\"", ""))
  for (i = split(arg["architectures"], row); i > 0; i--)
    if (setting[before(row[i], "=")] == "y") assign("kernel_arch", after(row[i], "="))
  finish()
}
