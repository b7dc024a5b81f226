# The steps that look in the kernel's own files: Module.symvers and the configuration.

function read_settings(    file) {
  file = arg["kernel"] "/include/config/auto.conf"
  while (!has_settings && read_line(file)) {
    if (line ~ /^CONFIG_.*=/ && (setting[before(line, "=")] = trim(after(line, "="))) == "m") module_count++
  }
  has_settings = 1
}

function is_enabled(option) { read_settings(); return (option in setting) && setting[option] ~ /^[ym]$/ }

function option_step(option,    other) {
  if (is_enabled(option)) return 1
  # A few options do have small letters, such as CONFIG_MT76x0U.
  if (option ~ /[a-z]/) for (other in setting)
    if (other != option && tolower(other) == tolower(option)) refuse(2, probe_title ": there is no option " option "; did you mean " other "?")
  return decide("no", option " is neither y nor m")
}

function unknown(cause, remedy) {
  trouble(cause " cannot be known\nfix: " (remedy == "" ? "use the distribution's devel package or a fully built tree" : remedy) \
    ", or pass --no-symvers to skip the probes that need it")
}

# 1 if the Module.symvers has the symbol, 0 if not, and -1 until the shell has looked at the file. One
# that is `extra` may be empty, since a module may export nothing.
function exports(file, symbol, is_extra,    state) {
  if ((state = look_up("text", file)) == "") return -1
  if (state == "absent") state = "missing"
  if (is_extra && state != "there" && state != "empty")
    trouble(file " is " state ", so whether " symbol " is exported cannot be known\nfix: build that module first, or take the file out of KBUILD_EXTRA_SYMBOLS")
  if (!loaded[file]++ && state == "there") read_symvers(file, file)
  if (!is_extra && !((file, "vmlinux") in lists || (file, "modules") in lists))
    unknown(file " is " (state == "there" ? "empty" : state) ", so what is exported", starts(file, arg["kernel"] "/") ? "" : "build the OFED's modules")
  return (file, symbol) in export_module
}

# An OFED also replaces drivers outside drivers/infiniband, such as mlx5_core.
function ofed_replaces(module, ofed,    word, i, file) {
  file = arg["ofed"] "/modules.order"
  if (look_up("text", file) != "absent" && !ordered++)
    while (read_line(file))
      for (i = split(line, word); i > 0; i--) { sub(/\.[^.\/]*$/, "", word[i]); exporters[ofed, module_name(word[i])] = 1 }
  return index(module, "drivers/infiniband/") || (module != "vmlinux" && (ofed, module_name(module)) in exporters)
}

# What shows that the kernel's file is not whole. Building only the image, or only the modules, leaves
# one that lacks the other half. One that is cut at a line lacks the last landmark, or several.
function gap_in(file,    landmark, count, i, missing, first, lacks_last) {
  read_settings()
  if (!((file, "vmlinux") in lists)) return "lists no symbol of vmlinux"
  if (!((file, "modules") in lists) && module_count >= 20) return "lists no symbol of any module"
  if (is_enabled("CONFIG_TRIM_UNUSED_KSYMS")) return ""
  count = split(constant("landmark_exports"), landmark)
  for (i = 1; i <= count; i++)
    if (setting["CONFIG_" before(landmark[i], ":")] == "m" && (lacks_last = !((file, after(landmark[i], ":")) in export_module)) && !missing++) first = landmark[i]
  if (lacks_last || missing > 1) return "is cut short: it lacks " after(first, ":") " of CONFIG_" before(first, ":") "=m"
  # A file that is sorted by name ends soon after this symbol.
  return is_enabled("CONFIG_ZLIB_INFLATE") && !((file, "zlib_inflate") in export_module) ? "is cut short: it lacks zlib_inflate" : ""
}

# Sets `exporter` to the Module.symvers from which a module gets the symbol.
function find_export(symbol,    kernel, ofed, found, file, count, i) {
  kernel = arg["kernel"] "/Module.symvers"; ofed = arg["ofed"] "/Module.symvers"
  look_up("text", kernel)
  if (probe_ofed != "" && (look_up("text", arg["ofed"] "/modules.order") look_up("text", ofed) == "" || (found = exports(exporter = ofed, symbol)))) return found > 0
  if ((found = exports(exporter = kernel, symbol)) < 0) return 0
  if (found && (probe_ofed == "" || !ofed_replaces(export_module[kernel, symbol], ofed))) return 1
  count = split(arg["extra_symvers"], file)
  for (i = 1; i <= count; i++) if ((found = exports(exporter = file[i], symbol, 1))) return found > 0
  if ((kernel, symbol) in export_module) return decide("no", "only the kernel's " export_module[kernel, symbol] " exports " symbol "; the OFED in use does not")
  if (gap_in(kernel) != "") unknown(kernel " " gap_in(kernel) ", so whether " symbol " is exported")
  return decide("no", symbol " is not exported")
}

# Whether an out-of-tree module may link to all of the symbols. Sets `namespaces`.
function exported_step(symbols,    symbol, count, i, name_space) {
  count = split(symbols, symbol)
  for (i = 1; i <= count; i++) {
    if (!find_export(symbol[i])) return 0
    name_space = export_namespace[exporter, symbol[i]]
    if (name_space ~ /^module:/) return decide("no", symbol[i] " is reserved for the modules " substr(name_space, 8))
    if (export_kind[exporter, symbol[i]] ~ /_GPL$/ && plan[probe, "not_gpl"] != "") return decide("no", symbol[i] " is exported to GPL modules only")
    if (name_space == "") continue
    if (plan[probe, "limits_namespaces"] != "" && !has(plan[probe, "namespaces"] "", name_space) && !is_enabled("CONFIG_MODULE_ALLOW_MISSING_NAMESPACE_IMPORTS"))
      return decide("no", symbol[i] " is in the namespace " name_space ", which is not among its 'namespaces'")
    namespaces = add(namespaces, name_space)
  }
  return 1
}
