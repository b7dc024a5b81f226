#!/usr/bin/env bats
# The guesses at successors, on real removals between Debian's two kernels.

load ../cli/lib/common

# The table's rows for these kernels, as kind, header, name and guess.
rows() {
  awk -F'\t' -v OFS='\t' '$1 == "deb6.1" { print $5, $6, $7, $9 }' "$CASES/successors.tsv"
}

# A C file that includes each row's header and names its subject. It need not compile.
write_source() {
  echo '#include <linux/module.h>'
  # struct file_lock has moved there.
  printf '#if __has_include(<linux/filelock.h>)\n#include <linux/filelock.h>\n#endif\n'
  rows | cut -f2 | sort -u | sed 's/.*/#include <&>/'
  rows | awk -F'\t' '
    $1 == "member" { split($3, part, "."); print "void f" NR "(" part[1] " *p) { (void)p->" part[2] "; }" }
    $1 == "type" { print "int f" NR " = sizeof(" $3 ");" }
    $1 ~ /function|macro|constant|variable/ { print "void f" NR "(void) { " $3 "(); }" }'
}

@test "each removal from 6.1 to 6.12 gets the guess that the table records, or none" {
  mkdir driver
  write_source >driver/uses.c
  printf '[HAVE_FS_H]\nheader = "linux/fs.h"\n' >quick.toml
  kfeat 1 diff "$K61" "$K612" --source driver --probes ./quick.toml --json
  rows | cut -f3,4 | sort >expected
  [ "$(wc -l <expected)" -ge 60 ]
  jq -r '.source[] | select(.change == "vanished") | [.name, .successor.name // "-"] | @tsv' <<<"$output" | sort | diff expected -
}
