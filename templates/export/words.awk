# Joins the VAR=value words of the command line, each given as "word:VAR=value", with those that an
# outer make was given. That make hands them to the module's build, so the probes need them too.

# In MAKEFLAGS a backslash protects the next character, and each "$" is doubled.
function read_makeflags(text,    i, c, current) {
  for (i = 1; i <= length(text) + 1; i++) {
    c = substr(text, i, 1)
    if (c == " " || c == "") { take_outer(current); current = ""; continue }
    if (c == "\\" || substr(text, i, 2) == "$$") c = substr(text, ++i, 1)
    current = current c
  }
}

function take_outer(word,    name, is_tool, names_objects, folder, i) {
  if (word !~ /^[A-Za-z_][-A-Za-z0-9_]*:*=/ || word ~ /^obj-/) return
  name = before(before(word, "="), ":")
  is_tool = has(arg["toolchain"], name)
  names_objects = name == "O" || name == "KBUILD_OUTPUT"
  if (name in value || (has(arg["steering"], name) && !is_tool)) return
  # Kbuild gives its own sub-makes words such as need-builtin=1, and kfeat.mk an OFED's flags.
  if (arg["inside_kbuild"] != "" && (names_objects || name ~ /-|^(NOSTDINC_FLAGS|KBUILD_CFLAGS)$/)) return
  # These mean the module's folder, and would mean a probe's.
  for (i = split("M src obj PWD", folder); i > 0; i--) word = replace(word, "$(" folder[i] ")", arg["module_folder"])
  if (is_tool) value[name] = names_objects && name in ENVIRON ? ENVIRON[name] : after(word, "=")
  else unrecorded = unrecorded " " quote(name "=" after(word, "="))
}

function make_value(name) { return name in value ? value[name] : ENVIRON[name] "" }

BEGIN {
  for (key in arg) if (starts(key, "word:")) value[substr(key, 6)] = arg[key]
  read_makeflags(ENVIRON["MAKEFLAGS"] "")
  assign("objects_word", value["KBUILD_OUTPUT"] != "" ? value["KBUILD_OUTPUT"] : value["O"] "")
  delete value["O"]; delete value["KBUILD_OUTPUT"]
  for (name in value) {
    for (i = ++count; i > 1 && names[i - 1] > name ""; i--) names[i] = names[i - 1]
    names[i] = name ""
  }
  list = "-C;" arg["folder"] (arg["objects"] == "" ? "" : ";O=" arg["objects"])
  for (i = 1; i <= count; i++) {
    recorded = recorded " " shell_word(names[i] "=" value[names[i]])
    list = list ";" replace(names[i] "=" value[names[i]], ";", "\\;")
  }
  assign("make_variables", recorded "")
  assign("unrecorded_variables", unrecorded "")
  assign("make_args", "-C " shell_word(arg["folder"] "") (arg["objects"] == "" ? "" : " " shell_word("O=" arg["objects"])) recorded)
  # The same words as a list of CMake's.
  assign("make_list", list)
  for (i = split(arg["suspects"], suspect); i > 0; i--)
    if (make_value(suspect[i]) != "")
      origins = "\n" suspect[i] "=" make_value(suspect[i]) " comes from the " (suspect[i] in value ? "command line" : "environment") origins
  assign("suspect_settings", origins "")
  assign("extra_symvers", make_value("KBUILD_EXTRA_SYMBOLS"))
  assign("user_flags", make_value("KCFLAGS"))
  finish()
}
