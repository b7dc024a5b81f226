# Reads the plan, which "kfeat export" wrote, and the journal of what earlier rounds have found.
#
# A line of the plan is a kind and KEY=VALUE fields, which land in plan[id, KEY]. C stays escaped until
# it is written. A line without an id is known by its kind and its number, as "step 3".

function read_plan(    field, count, kind, id, i, probe) {
  while (read_line(arg["work"] "/plan")) {
    count = split(line, field, "\t")
    id = (kind = field[1]) " " (++lines_of[kind])
    for (i = 2; i <= count; i++) if (starts(field[i], "id=")) id = (kind == "probe" ? "probe " : "") substr(field[i], 4)
    for (i = 2; i <= count; i++) plan[id, before(field[i], "=")] = after(field[i], "=")
    if (kind == "probe") probes[lines_of[kind]] = probe = id
    if (kind == "step") steps[probe, ++step_count[probe]] = id
  }
  if (kind != "end") disk_trouble(arg["work"] "/plan")
  while (read_line(arg["work"] "/journal")) memo[before(line, "\t")] = after(line, "\t")
}

function constant(name) { return plan["constants 1", name] "" }
function recall(owner, name) { return memo[owner, name] "" }

function remember(owner, name, value) {
  gsub(/[\t\n]/, " ", value)
  memo[owner, name] = value
  journal = journal owner SUBSEP name "\t" value "\n"
}

# A short name for a long key, the same in every round.
function id_of(key) {
  if (recall("id", key) == "") { remember("ids", "last", recall("ids", "last") + 1); remember("id", key, "#" recall("ids", "last")) }
  return recall("id", key)
}

function disk_trouble(file) { trouble("cannot write " file "\nfix: free some space, or point TMPDIR elsewhere") }

function write_file(file, text) {
  printf "%s", text >> file
  if (close(file)) disk_trouble(file)
}

# What the shell has found at the path: "there", "absent", "empty" or "cut short"; "" until it has looked.
function look_up(kind, path) {
  if (!((kind " " path) in memo) && !looked_for[kind, path]++) lookups = lookups kind " " path "\n"
  return (kind " " path) in memo ? memo[kind " " path] : ""
}

# A toolchain with a list of includes, among which some #define lines may stand.
function group_of(toolchain, first, defines, later,    group) {
  if (defines == "") { first = trim(first " " later); later = "" }
  group = id_of(toolchain "|" first "|" defines "|" later)
  toolchain_of[group] = toolchain; first_of[group] = first; defines_of[group] = defines; later_of[group] = later
  return group
}

# ask(GROUP, QUERY [, SUBJECT [, PREFIX]]): gives the id under which the result is remembered. If
# there is none yet, it gives 0, and the query is compiled in this round. PREFIX goes before its C.
function ask(group, query, subject, prefix,    id) {
  id = id_of(group "|" query "|" subject "|" prefix)
  if (recall(id, "done") != "") return id
  if (!(id in group_asked)) {
    wanted[++wanted_count] = id; group_asked[id] = group; query_asked[id] = query
    subject_asked[id] = subject; prefix_asked[id] = prefix; seen_asked[id] = seen_values
  }
  return 0
}
