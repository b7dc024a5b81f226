# Compares kernel releases as kfeat does: which of a list is the newest, and whether the first two
# are errata of one minor release.

# What all the errata of VERSION-BASE.ERRATA.elN_MINOR.ARCH or VERSION-BASE.ERRATA-FLAVOUR have in
# common. The first kernel of a minor release may lack minor[release].
function minor_release(release,    field, fields, step, steps, piece, pieces, parts, i, j) {
  if ((fields = split(release, field, "-")) < 2) return release
  steps = split(field[2], step, ".")
  parts = field[1] " " step[1]
  for (i = 2; i <= steps; i++) {
    if (step[i] ~ /^el/) {
      pieces = split(step[i], piece, "_")
      for (j = 1; j <= pieces; j++)
        if (piece[j] ~ /^[0-9]+$/) minor[release] = piece[j] ""; else parts = parts " " piece[j]
    } else if (step[i] !~ /^([0-9]+|alma|rocky)$/) {
      parts = parts " " (step[i] ~ /^rt/ ? "rt" : step[i])
    }
  }
  for (i = 3; i <= fields; i++) parts = parts " " field[i]
  return parts
}

# Text that sorts as rpm sorts the field, or dpkg. For both, a tilde comes before the field's end.
function field_key(text, as_dpkg,    key, piece) {
  while (match(text, /^([0-9]+|[A-Za-z]+|.)/)) {
    piece = substr(text, 1, RLENGTH)
    text = substr(text, RLENGTH + 1)
    if (piece ~ /^[0-9]/) {
      sub(/^0+/, "", piece)
      key = key (as_dpkg ? "1" : "4") sprintf("%02d", length(piece)) piece
    } else if (piece == "~") key = key "0"
    else if (piece ~ /^[A-Za-z]/) key = key (as_dpkg ? piece : "3" piece "!")
    else if (as_dpkg) key = key "{" piece
    else if (piece == "^") key = key "2"
  }
  return key "100!"
}

function release_key(release, as_dpkg) {
  sub(/\.(x86_64|aarch64|ppc64|s390x|i686|noarch).*/, "", release)
  gsub(/-rc/, "~rc", release)
  if (match(release, /[0-9]rc/)) release = substr(release, 1, RSTART) "~" substr(release, RSTART + 1)
  if (!match(release, as_dpkg ? "-[^-]*$" : "-")) return field_key(release, as_dpkg)
  revision = substr(release, RSTART + 1)
  return field_key(substr(release, 1, RSTART - 1), as_dpkg) field_key(revision, as_dpkg)
}

# Each line of the list begins with a release.
BEGIN {
  count = split(arg["list"], entry, "\n")
  if (entry[count] == "") count--
  debian = 1
  for (n = 1; n <= count; n++) {
    name[n] = before(entry[n], " ")
    if (name[n] !~ /[+~.]deb|bpo|ubuntu|-amd64|-arm64|-generic|-lowlatency/) debian = 0
  }
  for (newest = n = 1; n <= count; n++)
    if ("k" release_key(name[n], debian) >= "k" release_key(name[newest], debian)) newest = n
  assign("newest", entry[newest] "")
  a = name[1] ""; b = name[2] ""
  assign("same_series", minor_release(a) == minor_release(b) && (minor[a] == "" || minor[b] == "" || minor[a] == minor[b]) ? "y" : "")
  finish()
}
