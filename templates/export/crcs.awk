# Compares the CRCs that an OFED's module needs, from readelf's listing, with the kernel's. Without
# a listing, it names the OFED's modules.

function crc_text(digits) {
  sub(/^(0x)?0*/, "", digits)
  return "0x" substr("00000000", length(digits) + 1) tolower(digits)
}

function unreadable() {
  trouble("cannot read the symbol versions of " arg["module"] "\nfix: install kfeat, or pass --with-o2ib=kernel")
}

BEGIN {
  read_symvers(arg["ofed"], "ofed")
  if (arg["listing"] == "") {
    for (key in exporters) names = add(names, after(key, SUBSEP))
    assign("wanted_modules", names)
    finish()
  }
  read_symvers(arg["kernel"], "kernel")
  while (read_line(arg["listing"])) {
    count = split(line, field)
    if (field[1] == "Class:") word = field[2] == "ELF64" ? 8 : 4
    if (field[1] == "Data:") little_endian = line ~ /little/
    if (field[5] == "WEAK") weak[field[count]] = 1
    if (line ~ /^ +0x[0-9a-f]+ /) take_bytes(bytes)
    if (index(line, " __version_ext_crcs ")) unreadable()
  }
  # An entry is a CRC of a word's size, and then the symbol's name, in 64 bytes.
  if (!word || byte_count % 64) unreadable()
  for (at = 0; at < byte_count; at += 64) {
    symbol = ""
    for (i = at + word; i < at + 64 && bytes[i] != "00"; i++) symbol = symbol sprintf("%c", hex(bytes[i]))
    if (symbol !~ /^[A-Za-z_.][A-Za-z0-9_.]*$/) unreadable()
    if (("ofed", symbol) in export_crc) continue
    crc = crc_text(number_at(bytes, at, word, little_endian))
    theirs = ("kernel", symbol) in export_crc ? crc_text(export_crc["kernel", symbol]) : ""
    if (theirs == "" ? symbol in weak : theirs == crc || theirs == crc_text("0")) continue
    assign("conflict", arg["module"] " needs " symbol " with CRC " crc ", and the kernel " (theirs == "" ? "does not export it" : "has " theirs))
    break
  }
  finish()
}
