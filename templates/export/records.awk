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

# Under DKMS, DOCA 3.2 records the kernel that was running as KVERSION. Only the tree that it was
# compiled against, and its folder's name, are right then.
function release_built_for(objects, named) {
  sub(/\/+$/, "", objects)
  if (match(objects, "lib/modules/[^/]+/build$")) return before(after(substr(objects, RSTART), "modules/"), "/")
  if (named != "" && (ends(objects, named) || index(arg["tree"], "/ofa_kernel-dkms/"))) return named
  return record["KVERSION"] == "" ? named : record["KVERSION"]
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
  assign("ofed_backports", trim(flags))
  assign("recorded_release", record["KVERSION"] "")
  assign("ofed_kernel", release_built_for(record["KSRC_OBJ"] "", arg["named_release"] ""))
  finish()
}
