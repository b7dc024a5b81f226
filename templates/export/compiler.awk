# Reads the compiler's version, its include path from -v, and from -### any -Werror that a wrapper
# or a file of flags adds.

BEGIN {
  while (read_line(arg["version"])) text = text " " line
  sub(/.*kfeat_is/, "", text)
  count = split(text, said)
  first = said[1] ~ /^[0-9]+$/ ? 1 : 3

  while (read_line(arg["search"])) {
    if (line ~ /^End of search list/) { listed = folders != ""; listing = 0 }
    if (listing) {
      if (trim(line) ~ /[ \t]/) trouble("this script cannot take the include folder '" trim(line) "', which has a space\nfix: move it, or install kfeat")
      folders = folders " " resolve(trim(line))
    }
    if (line ~ /^#include <\.\.\.> search starts here/) listing = 1
  }
  while (read_line(arg["commands"])) {
    if (line !~ /^ /) continue
    if (index(line, "/version.o")) writes_object = 1
    if (match(line, /[ "]-Werror[^ "]*|-pedantic-errors/)) werror = substr(line, RSTART + 1, RLENGTH - 1)
  }
  if (count != 5 || said[5] != "kfeat_end" || said[first] + 0 < 1 || !listed || !writes_object)
    trouble("the compiler does not answer as gcc or clang would\nfix: pass a working compiler as CC=...")
  assign("family", first == 1 ? "clang" : "gcc")
  assign("compiler_version", said[first] * 100 + said[first + 1])
  assign("include_folders", folders)
  assign("hidden_werror", werror)
  finish()
}
