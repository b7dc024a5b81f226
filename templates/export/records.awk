# Reads the assignments in the files that an OFED's configure leaves.

function take(text,    key, value) {
  sub(/^export /, "", text)
  if (!index(text, "=")) return
  key = text
  sub(/[=:?].*/, "", key)
  value = trim(after(text, "="))
  if (value ~ /^".*"$/ || value ~ /^'.*'$/) value = substr(value, 2, length(value) - 2)
  if (value != "") record[trim(key)] = value
}

BEGIN {
  count = split(arg["files"], files)
  for (i = 1; i <= count; i++) {
    for (text = ""; read_line(arg["tree"] "/" files[i]);) {
      if (sub(/\\$/, " ", line)) text = text line; else { take(text line); text = "" }
    }
    take(text)
  }
  # BACKPORT_INCLUDES speaks of the folder in which the OFED was built, which is gone by now.
  flags = record["BACKPORT_INCLUDES"] ""
  if (record["CWD"] != "") flags = replace(flags, record["CWD"] "/", "${CWD}/")
  flags = replace(replace(replace(flags, "${CWD}", arg["tree"]), "$(CWD)", arg["tree"]), "$CWD", arg["tree"])
  gsub(/[ \t]+/, " ", flags)
  objects = record["KSRC_OBJ"] ""
  sub(/\/+$/, "", objects)
  assign("ofed_backports", trim(flags))
  assign("recorded_release", record["KVERSION"] "")
  assign("recorded_objects", objects)
  finish()
}
