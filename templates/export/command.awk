# Takes the compile command from the .cmd file that Kbuild has left, less the source, the output,
# and the flags that would change which warnings decide or how diagnostics look.

function unreadable() {
  trouble("Kbuild left no compile command that can be read\nfix: keep shell expansions out of CC and KCFLAGS")
}

# Kbuild doubles each "$". It writes "#" as "$(pound)", and before Linux 4.17 as "\#".
function from_make(text) {
  return replace(replace(replace(replace(text, "$$", "\n"), "\\#", "#"), "$(pound)", "#"), "\n", "$")
}

# Fills word[1..words] with the simple command in the shell line that names the source.
function find_command(text,    i, c, open, current, started, found) {
  text = text ";"
  for (i = 1; i <= length(text); i++) {
    c = substr(text, i, 1)
    if (c == open) {
      open = ""
    } else if (open == "'") {
      current = current c
    } else if (c == "$" || c == "`") {
      unreadable()
    } else if (c == "\\" && (open == "" || index("\"\\$`", substr(text, i + 1, 1)))) {
      current = current substr(text, ++i, 1); started = 1
    } else if (open == "" && (c == "'" || c == "\"")) {
      open = c; started = 1
    } else if (open != "" || !index(" \t;&|", c)) {
      current = current c; started = 1
    } else {
      if (started) word[++words] = current
      if (ends(current, arg["stem"] ".c")) found = 1
      current = ""; started = 0
      if (c == " " || c == "\t") continue
      if (found) return 1
      words = 0
    }
  }
  return 0
}

function matches(flag, patterns,    pattern, i) {
  for (i = split(patterns, pattern); i > 0; i--)
    if (flag == pattern[i] || (ends(pattern[i], "%") && starts(flag, before(pattern[i], "%")))) return 1
  return 0
}

# Two lines of NAME=FLAGS: those that match no pattern, and as "unforced_NAME" the same without forced
# includes. A name that ends in "own" lacks the OFED's.
function flag_set(name, patterns,    i, last, kept, unforced, of_ofed) {
  for (i = 1; i <= flags; i++) {
    if (flag[i] ~ /^-[DU]KFEAT_OFED$/) { of_ofed = flag[i] ~ /^-D/; continue }
    # The word after -Xassembler and its like is another program's.
    if ((of_ofed && name ~ /own$/) || (last !~ /^-X/ && matches(flag[i], patterns))) continue
    kept = kept " " quote(flag[i])
    if (last != "-include" && flag[i] != "-include") unforced = unforced " " quote(flag[i])
    last = flag[i]
  }
  return name "=" kept "\nunforced_" name "=" unforced "\n"
}

BEGIN {
  folder = arg["folder"]
  while (read_line(folder "/out"))
    if (line ~ /^kfeat-[a-z]+=/ && !(before(line, "=") in said)) said[before(line, "=")] = trim(after(line, "="))
  if (!("kfeat-readelf" in said) || said["kfeat-source"] == "")
    trouble("the output of make is cut short, or the kernel's Makefile is\nfix: reinstall the headers")
  file = folder "/." arg["stem"] ".o.cmd"
  while (!found && (getline line < file) > 0)
    if (line ~ /^(saved)?cmd_.* := /) found = find_command(from_make(after(line, " := ")))
  # More lines follow the command, unless the file is cut short.
  if (!found || (getline line < file) <= 0) unreadable()

  if (index(word[1], "=")) compiler = "env"
  for (i = 1; i <= words && word[i] !~ /^-/; i++) compiler = compiler " " quote(word[i])
  for (; i <= words; i++) {
    if (word[i] == "-o" || word[i] == "-MF" || (word[i] == "-I" && index(word[i + 1], folder)))
      i++
    else if (word[i] !~ /^(-c|-MD|-MMD|-Wp,-M.*)$/ && !ends(word[i], arg["stem"] ".c") && !index(word[i], folder))
      flag[++flags] = word[i]
  }
  assign("compiler", compiler)
  assign("flag_sets", flag_set("flags", arg["unwanted"]) flag_set("werror_flags", arg["unwanted_with_werror"]) \
    flag_set("flags_own", arg["unwanted"]) flag_set("werror_flags_own", arg["unwanted_with_werror"]))
  # Since 6.13 Kbuild runs in the module's folder, and names the kernel's by absolute paths.
  assign("compile_folder", starts(said["kfeat-cwd"] "", folder) ? "/" : said["kfeat-cwd"])
  assign("source_tree", said["kfeat-source"])
  assign("kbuild_readelf", said["kfeat-readelf"])
  finish()
}
