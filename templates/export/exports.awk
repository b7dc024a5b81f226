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

function obstacle_to(symbol,    owner, key) {
  owner = arg["ofed"] != "" && exports("ofed", symbol) ? "ofed" : "kernel"
  if (!exports(owner, symbol)) {
    # Building only the image, or only the modules, leaves a file that lacks the other half.
    if (!(("kernel", "vmlinux") in lists))
      unknown(arg["kernel"] " lists no symbol of vmlinux, so whether " symbol " is exported", whole_tree)
    if (!(("kernel", "modules") in lists) && arg["many_modules"] != "")
      unknown(arg["kernel"] " lists no symbol of any module, so whether " symbol " is exported", whole_tree)
    return symbol " is not exported"
  }
  key = owner SUBSEP symbol
  if (arg["ofed"] != "" && owner == "kernel" && ofed_replaces(export_module[key]))
    return "only the kernel's " export_module[key] " exports " symbol "; the OFED in use does not"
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
