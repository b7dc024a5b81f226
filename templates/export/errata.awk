# Are two releases errata of one minor release? A release is VERSION-BASE.ERRATA, and then
# .elN_MINOR.ARCH+FLAVOUR on RHEL or -FLAVOUR on SUSE.

# What all the errata have in common. The first kernel of a minor release may lack minor[release].
function series(release,    field, fields, step, steps, piece, pieces, parts, past_errata, i, j) {
  if ((fields = split(release, field, "-")) < 2) return release
  steps = split(field[2], step, ".")
  parts = field[1] " " step[1]
  for (i = 2; i <= steps; i++) {
    if (step[i] ~ /^el/ && !past_errata++) {
      pieces = split(step[i], piece, "_")
      for (j = 1; j <= pieces; j++)
        if (piece[j] ~ /^[0-9]+$/) minor[release] = piece[j] ""; else parts = parts " " piece[j]
    } else if (past_errata) {
      parts = parts " " step[i]
    } else if (step[i] ~ /^rt/) {
      parts = parts " rt"
    }
  }
  for (i = 3; i <= fields; i++) parts = parts " " field[i]
  return parts
}

BEGIN {
  a = arg["a"]; b = arg["b"]
  if (series(a) == series(b) && (minor[a] == "" || minor[b] == "" || minor[a] == minor[b])) assign("same_series", "y")
  finish()
}
