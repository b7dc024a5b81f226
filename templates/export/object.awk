# Reads readelf's listing of an object: a value, the undefined symbols, or a member's declared type.

function lacks(what) {
  trouble("the compiler's output lacks " what "\nfix: see whether CC or KCFLAGS changes what it writes")
}

# awk's numbers have fewer than 64 bits, so this works digit by digit. A negative number is the
# complement of its digits, plus one.
function decimal(digits, negative,    digit, size, i, j, carry, text) {
  size = 1
  for (i = 1; i <= length(digits); i++) {
    carry = hex(substr(digits, i, 1))
    if (negative) carry = 15 - carry + (i == length(digits))
    for (j = 1; j <= size || carry; j++) {
      carry += digit[j] * 16
      digit[j] = carry % 10
      carry = int(carry / 10)
    }
    size = j - 1
  }
  for (j = size; j > 0; j--) text = text digit[j]
  return (negative ? "-" : "") text
}

# The section holds the number, and then whether it is negative, each in 8 bytes.
function read_value(    bytes, order, value) {
  while (read_line(arg["listing"])) {
    if (line ~ /^ *Data:/) order = line
    if (line ~ /^ *0x[0-9a-f]+ /) take_bytes(bytes)
  }
  if (byte_count < 16 || order == "") lacks("a probe's value")
  value = decimal(number_at(bytes, 0, 8, order ~ /little/), number_at(bytes, 8, 8) ~ /[^0]/)
  assign("value", value)
  # C has no negative literals, and 9223372036854775808 fits no signed type.
  if (value == "-9223372036854775808") assign("literal", "(-9223372036854775807LL - 1)")
  else assign("literal", value (value !~ /^-/ && number_at(bytes, 0, 8, order ~ /little/) ~ /^[89a-f]/ ? "ULL" : ""))
}

# The linker, or the module's own .mod.c, supplies some symbols.
function needs_export(symbol,    prefix, i) {
  for (i = split(arg["supplied"], prefix); i > 0; i--) if (starts(symbol, prefix[i])) return 0
  return 1
}

function read_undefined(    field, count, announced, listed, name, names, i, text) {
  while (read_line(arg["listing"])) {
    count = split(line, field)
    if (line ~ /^Symbol table .* contains/) announced = field[count - 1]
    if (field[1] !~ /^[0-9]+:$/) continue
    listed++
    if (field[count - 1] != "UND" || field[5] == "WEAK" || !needs_export(field[count])) continue
    for (i = ++names; i > 1 && name[i - 1] > field[count] ""; i--) name[i] = name[i - 1]
    name[i] = field[count] ""
  }
  if (!listed || listed != announced + 0) lacks("its symbols")
  for (i = 1; i <= names; i++) text = add(text, name[i])
  assign("undefined", text)
}

function bare_type(die) {
  for (die = type[die] ""; tag[die] ~ /^(typedef|const_type|volatile_type|restrict_type|atomic_type)$/;) die = type[die] ""
  return die
}

# The type of the member of this struct, or of an anonymous one inside it.
function member_type(parent,    child, count, i, found) {
  count = split(members[parent], child)
  for (i = 1; i <= count && found == ""; i++) {
    if (name_of[child[i]] == "") found = member_type(bare_type(child[i]))
    else if (name_of[child[i]] == arg["member"] && name_of[type[child[i]]] != "")
      found = (tag[type[child[i]]] == "enumeration_type" ? "enum " : "") name_of[type[child[i]]]
  }
  return found
}

# An entry begins " <DEPTH><OFFSET>: Abbrev Number: N (DW_TAG_...)", and its attributes follow.
function read_member_type(    part, die, above, variable) {
  while (read_line(arg["listing"])) {
    if (line ~ /^ *<[0-9]+><[0-9a-f]+>:.*DW_TAG_/) {
      split(line, part, /[<>]/)
      above[part[2] + 0] = die = "0x" part[4]
      tag[die] = before(after(line, "DW_TAG_"), ")")
      if (tag[die] == "member") members[above[part[2] - 1]] = members[above[part[2] - 1]] " " die
    } else if (line ~ /DW_AT_name /) {
      sub(/.*: (\([a-z_0-9]+\) )?/, "", line)
      name_of[die] = trim(line)
      if (name_of[die] == "__kfeat_type_0") variable = die
    } else if (line ~ /DW_AT_type / && match(line, /<0x[0-9a-f]+>/)) {
      type[die] = substr(line, RSTART + 1, RLENGTH - 2)
    }
  }
  if (variable == "" || members[bare_type(bare_type(variable))] == "") lacks("a probe's type")
  assign("member_type", member_type(bare_type(bare_type(variable))))
}

BEGIN {
  if (arg["wanted"] == "value") read_value()
  if (arg["wanted"] == "undefined") read_undefined()
  if (arg["wanted"] == "member_type") read_member_type()
  finish()
}
