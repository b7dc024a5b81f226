# Reads readelf's listing of an object: values, symbols, and types from the debugging information.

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

# An entry of the debugging information begins " <DEPTH><OFFSET>: Abbrev Number: N (DW_TAG_...)", and its
# attributes follow.
function read_entry(    part) {
  if (line ~ /^ *<[0-9]+><[0-9a-f]+>:.*DW_TAG_/) {
    split(line, part, /[<>]/)
    entry_above[part[2] + 0] = entry = "0x" part[4]
    tag[entry] = before(after(line, "DW_TAG_"), ")")
    if (part[2] > 1) children[entry_above[part[2] - 1]] = children[entry_above[part[2] - 1]] " " entry
  } else if (line ~ /DW_AT_name /) {
    sub(/.*: (\([a-z_0-9]+\) )?/, "", line)
    name_of[entry] = trim(line)
    if (tag[entry] == "variable") variable[name_of[entry]] = entry
  } else if (line ~ /DW_AT_type / && match(line, /<0x[0-9a-f]+>/)) type[entry] = substr(line, RSTART + 1, RLENGTH - 2)
}

# The linker, or the module's own .mod.c, supplies some symbols.
function needs_export(symbol,    prefix, i) {
  for (i = split(constant("supplied_symbols"), prefix); i > 0; i--) if (starts(symbol, prefix[i])) return 0
  return 1
}

# Gives whether the object keeps a function of the headers. The optimizer may do so for several callers,
# and inlined into one it might have failed. Or a variable, which is a constant until a neighbour writes to it.
function read_object(path,    file, section, field, count, announced, has_foreign_code, writable, i) {
  split("", bytes); split("", start_of); split("", tag); split("", children); split("", name_of); split("", type); split("", variable)
  byte_count = needed_count = symbol_count = 0; file = path ".txt"
  if ((getline line < (path ".err")) > 0)
    trouble("cannot read the compiler's output: " line "\nfix: see whether the disk under TMPDIR is full, or CC or KCFLAGS changes what it writes")
  close(path ".err")
  while ((getline line < file) > 0) {
    if (line ~ /^ *</) read_entry()
    else if (line ~ /^ *Data:/) little_endian = line ~ /little/
    else if (line ~ /^ *\[ *[0-9]+\] [^ ]*\.s?(data|bss)/) writable[after(line, "[") + 0] = 1
    else if (line ~ /^Hex dump of section /) start_of[section = before(after(line, "'"), "'")] = byte_count
    else if (line ~ /^ *0x[0-9a-f]+ /) { take_bytes(bytes); end_of[section] = byte_count }
    else if ((count = split(line, field)) && line ~ /^Symbol table .* contains/) announced = field[count - 1]
    else if (count && field[1] ~ /^[0-9]+:$/) {
      symbol_count++
      if (field[4] == "FUNC" ? field[count - 1] != "UND" : field[4] == "OBJECT" && (field[count - 1] in writable))
        if (field[count] !~ /kfeat_/) has_foreign_code = 1
      if (field[count - 1] != "UND" || field[5] == "WEAK" || !needs_export(field[count])) continue
      for (i = ++needed_count; i > 1 && needed[i - 1] > field[count] ""; i--) needed[i] = needed[i - 1]
      needed[i] = field[count] ""
    }
  }
  close(file)
  if (symbol_count != announced + 0) lacks("its symbols")
  return has_foreign_code
}

# The section holds the number, and then whether it is negative, each in 8 bytes.
function read_value(id, section,    digits, value) {
  if (!(section in start_of) || end_of[section] - start_of[section] < 16) lacks("a probe's value")
  digits = number_at(bytes, start_of[section], 8, little_endian)
  remember(id, "value", value = decimal(digits, number_at(bytes, start_of[section] + 8, 8) ~ /[^0]/))
  # C has no negative literals, and 9223372036854775808 fits no signed type.
  remember(id, "literal", value == "-9223372036854775808" ? "(-9223372036854775807LL - 1)" : value (value !~ /^-/ && digits ~ /^[89a-f]/ ? "ULL" : ""))
}

function bare_type(die) {
  for (die = type[die] ""; tag[die] ~ /^(typedef|const_type|volatile_type|restrict_type|atomic_type)$/;) die = type[die] ""
  return die
}

# The type of the member of this struct, or of an anonymous one inside it.
function member_type(parent, member,    child, count, i, found) {
  count = split(children[parent] "", child)
  for (i = 1; i <= count && found == ""; i++) {
    if (tag[child[i]] != "member") continue
    if (name_of[child[i]] == "") found = member_type(bare_type(child[i]), member)
    else if (name_of[child[i]] == member && name_of[type[child[i]]] != "")
      found = (tag[type[child[i]]] == "enumeration_type" ? "enum " : "") name_of[type[child[i]]]
  }
  return found ""
}

# Remembers what the query at this position of the last object has left there.
function read_from_object(id, read, position, has_condition,    name, subject, child, i, count, more) {
  if (read == "value" || has_condition) read_value(id, replace(constant("value_section"), constant("index_mark"), position ""))
  if (has_condition && recall(id, "value") == "0") remember(id, "error", "the compiler finds that the types differ")
  if (read == "undefined" && !symbol_count) lacks("its symbols")
  for (i = 1; read == "undefined" && i <= needed_count; i++) remember(id, "undefined", add(recall(id, "undefined"), needed[i]))
  if (read != "parameters" && read != "member_type") return
  name = replace(constant("type_variable"), constant("index_mark"), position "")
  if (!(name in variable) || tag[subject = bare_type(bare_type(variable[name]))] == "") lacks("a probe's type")
  if (read == "member_type") return remember(id, read, member_type(subject, plan[recall(id, "query"), "member"]))
  for (i = split(children[subject] "", child); i > 0; i--) {
    count += tag[child[i]] == "formal_parameter"
    if (tag[child[i]] == "unspecified_parameters") more = "+"
  }
  remember(id, "arity", (count + 0) more)
}
