# May an out-of-tree module link to these symbols? Gives the first obstacle, or their namespaces.

function unknown(cause, remedy) {
  trouble(cause " cannot be known\nfix: " remedy ", or pass --no-symvers to skip the probes that need it")
}

function exports(owner, symbol) {
  if (!(owner in loaded)) {
    loaded[owner] = 1
    if (arg[owner "_state"] != "")
      unknown(arg[owner] " is " arg[owner "_state"] ", so what is exported", owner == "ofed" ? "build the OFED's modules" : whole_tree)
    read_symvers(arg[owner], owner)
    if (!((owner, "vmlinux") in lists || (owner, "modules") in lists))
      unknown(arg[owner] " is empty, so what is exported", whole_tree)
  }
  return (owner, symbol) in export_module
}

# An OFED also replaces drivers outside drivers/infiniband, such as mlx5_core.
function ofed_replaces(module,    word, i) {
  if (arg["order"] != "" && !ordered++)
    while (read_line(arg["order"]))
      for (i = split(line, word); i > 0; i--) { sub(/\.[^.\/]*$/, "", word[i]); exporters["ofed", module_name(word[i])] = 1 }
  return index(module, "drivers/infiniband/") || (module != "vmlinux" && ("ofed", module_name(module)) in exporters)
}

# The first file of KBUILD_EXTRA_SYMBOLS that has the symbol. It may be empty, but must be there.
function extra_exporter(symbol,    file, files, i) {
  files = split(arg["extra"], file)
  for (i = 1; i <= files; i++) {
    if (has(arg["unusable_extra"], file[i]))
      trouble(file[i] " is missing or cut short, so whether " symbol " is exported cannot be known\nfix: build that module first, or take the file out of KBUILD_EXTRA_SYMBOLS")
    if (!loaded[file[i]]++) read_symvers(file[i], file[i])
    if ((file[i], symbol) in export_module) return file[i]
  }
  return ""
}

# What shows that the kernel's file is not whole. Building only the image, or only the modules, leaves
# one that lacks the other half. One that is cut at a line lacks the last landmark, or several.
function gap(    landmark, count, i, missing, first, lacks) {
  if (!(("kernel", "vmlinux") in lists)) return "lists no symbol of vmlinux"
  if (!(("kernel", "modules") in lists) && arg["many_modules"] != "") return "lists no symbol of any module"
  count = split(arg["landmarks"], landmark)
  for (i = 1; i <= count; i++)
    if ((lacks = !(("kernel", after(landmark[i], ":")) in export_module)) && !missing++) first = landmark[i]
  if (lacks || missing > 1) return "is cut short: it lacks " after(first, ":") " of CONFIG_" before(first, ":") "=m"
  # A file that is sorted by name ends soon after this symbol.
  return arg["has_zlib"] != "" && !(("kernel", "zlib_inflate") in export_module) ? "is cut short: it lacks zlib_inflate" : ""
}

function obstacle_to(symbol,    owner, key, extra) {
  owner = arg["ofed"] != "" && exports("ofed", symbol) ? "ofed" : "kernel"
  key = owner SUBSEP symbol
  if (!exports(owner, symbol) || (arg["ofed"] != "" && owner == "kernel" && ofed_replaces(export_module[key]))) {
    if ((extra = extra_exporter(symbol)) == "") {
      if (key in export_module) return "only the kernel's " export_module[key] " exports " symbol "; the OFED in use does not"
      if (gap() != "") unknown(arg["kernel"] " " gap() ", so whether " symbol " is exported", whole_tree)
      return symbol " is not exported"
    }
    key = extra SUBSEP symbol
  }
  if (export_namespace[key] ~ /^module:/) return symbol " is reserved for the modules " substr(export_namespace[key], 8)
  if (export_kind[key] ~ /_GPL$/ && arg["not_gpl"] != "") return symbol " is exported to GPL modules only"
  if (export_namespace[key] != "") namespaces = add(namespaces, export_namespace[key])
  return ""
}

BEGIN {
  whole_tree = "use the distribution's devel package or a fully built tree"
  count = split(arg["symbols"], symbols)
  for (n = 1; n <= count && obstacle == ""; n++) obstacle = obstacle_to(symbols[n])
  assign("obstacle", obstacle)
  assign("namespaces", obstacle == "" ? namespaces : "")
  finish()
}
