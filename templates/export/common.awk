# What all the awk programs share. Each takes its arguments as NAME=VALUE, which land in arg[] as
# they were typed, and prints assignments for the shell.
#
# gawk 5.2.1 crashes if a function is handed an array's element that does not exist. So wherever one
# may not, "" is appended to it.

BEGIN {
  for (argument = 1; argument < ARGC; argument++) {
    equals = index(ARGV[argument], "=")
    arg[substr(ARGV[argument], 1, equals - 1)] = substr(ARGV[argument], equals + 1) ""
  }
}

function starts(text, part) { return substr(text, 1, length(part)) == part }
function ends(text, part) { return length(text) >= length(part) && substr(text, length(text) - length(part) + 1) == part }
function after(text, part) { return substr(text, index(text, part) + length(part)) }
function before(text, part) { return index(text, part) ? substr(text, 1, index(text, part) - 1) : text }
function trim(text) { sub(/^[ \t\r]+/, "", text); sub(/[ \t\r]+$/, "", text); return text }
function has(list, word) { return index(" " list " ", " " word " ") > 0 }
function add(list, word) { return has(list, word) ? list : list (list == "" ? "" : " ") word }
function is_identifier(text) { return text ~ /^[A-Za-z_][A-Za-z0-9_]*$/ }

function replace(text, from, to,    done, at) {
  for (done = ""; (at = index(text, from)) > 0; text = substr(text, at + length(from)))
    done = done substr(text, 1, at - 1) to
  return done text
}

function quote(text) { return "'" replace(text, "'", "'\\''") "'" }
# The word as Python's shlex.quote spells it, which is what kfeat's outputs have.
function shell_word(word) { return word ~ /^[-A-Za-z0-9_@%+=:,.\/]+$/ ? word : "'" replace(word, "'", "'\"'\"'") "'" }
function assign(name, value) { print name "=" quote(value) }
function finish() { assign("awk_ended", "y"); exit }
function trouble(message) { assign("trouble", message); finish() }

# Undoes the escapes of printf's %b that a pack's text has: \\, \n and \0 with three octal digits.
function unescape(text,    done, at, c) {
  for (; (at = index(text, "\\")) > 0; text = substr(text, at + (c == "0" ? 5 : 2))) {
    c = substr(text, at + 1, 1)
    done = done substr(text, 1, at - 1) (c == "n" ? "\n" : c != "0" ? c : \
      sprintf("%c", substr(text, at + 2, 1) * 64 + substr(text, at + 3, 1) * 8 + substr(text, at + 4, 1)))
  }
  return done text
}

# Reads the file's next line into `line`.
function read_line(file,    got) {
  if ((got = (getline line < file)) < 0) trouble("cannot read " file)
  if (!got) close(file)
  return got
}

# The path that the compiler means, which runs in arg["cwd"].
function resolve(path) {
  while (starts(path, "./")) path = substr(path, 3)
  sub(/\/+$/, "", path)
  return path == "." ? arg["cwd"] : starts(path, "/") ? path : (arg["cwd"] == "/" ? "" : arg["cwd"]) "/" path
}

function hex(digits,    i, sum) {
  for (i = 1; i <= length(digits); i++) sum = sum * 16 + index("0123456789abcdef", substr(digits, i, 1)) - 1
  return sum + 0
}

# Adds the bytes in `line`, a line of readelf's hex dump, to bytes[], each as two digits.
function take_bytes(bytes,    digits, i) {
  digits = substr(line, index(line, "0x"))
  digits = substr(digits, index(digits, " ") + 1, 35)
  gsub(/ /, "", digits)
  for (i = 1; i < length(digits); i += 2) bytes[byte_count++] = substr(digits, i, 2)
}

# The hex digits of the number at bytes[start].
function number_at(bytes, start, size, little_endian,    i, digits) {
  for (i = 0; i < size; i++) digits = little_endian ? bytes[start + i] digits : digits bytes[start + i]
  return digits
}

function module_name(path) {
  sub(/.*\//, "", path)
  return replace(before(path, ".ko"), "-", "_")
}

# Reads a Module.symvers into the arrays export_*, under (owner, symbol), and the names of its
# modules into exporters[owner, name]. In early 5.4 the namespace stands before the module.
function read_symvers(file, owner,    field, count, kind, number, key, seen) {
  while (read_line(file)) {
    number++
    sub(/\r$/, "", line)
    if (!(count = split(line, field))) continue
    kind = field[4] ~ /^EXPORT_/ ? 4 : count
    if (count < 4 || count > 5 || field[1] !~ /^0x[0-9a-fA-F]*$/ || field[kind] !~ /^(EXPORT_|\(unknown\)$)/)
      trouble(file ":" number ": this is no line of a Module.symvers: " substr(line, 1, 120) "\nfix: reinstall or rebuild the tree")
    key = owner SUBSEP field[2]
    export_crc[key] = field[1]
    export_module[key] = field[kind - 1]
    export_kind[key] = field[kind]
    export_namespace[key] = count == 5 ? field[kind == 4 ? 5 : 3] : ""
    if (field[kind - 1] in seen) continue
    seen[field[kind - 1]] = exporters[owner, module_name(field[kind - 1])] = 1
    lists[owner, field[kind - 1] == "vmlinux" ? "vmlinux" : "modules"] = 1
  }
}

# Reads the table of probes into probe_*[1..probe_count], and their answers into answer_*[].
function read_answers(    field, known, n, id) {
  while (read_line(arg["work"] "/journal")) if (starts(line, "probe ")) known[before(line, "\t")] = after(line, "\t")
  while (read_line(arg["work"] "/table")) {
    split(line, field, "\t")
    probe_name[n = ++probe_count] = field[1]; probe_keys[n] = field[2]
    probe_doc[n] = field[3]; probe_fallback[n] = field[4]; probe_define[n] = field[5]
    id = "probe " field[1]
    if (!((id, "diagnostic") in known)) trouble(field[1] " has no answer\nfix: see whether the disk under TMPDIR is full")
    answer[n] = known[id, "answer"]; answer_literal[n] = known[id, "literal"]; answer_value[n] = known[id, "value"]
    answer_namespaces[n] = known[id, "namespaces"]; answer_reason[n] = known[id, "reason"]; answer_diagnostic[n] = known[id, "diagnostic"]
  }
}
