# Puts the round's queries into files, and reads what the last round's compiles proved. The rules are
# those of kfeat's own scheduler: a pass needs a file without any error, and a failure needs an error in
# the query's own lines. Any doubt splits the file.

function job_path(job) { return arg["work"] "/jobs/" job }

# A job's `words` follow the compiler, with $job for its files' stem. Its ids are those of its queries, or of a
# toolchain to inspect.
function add_job(ids, words, suffix, listing,    job) {
  remember("jobs", "last", job = recall("jobs", "last") + 1)
  remember("job " job, "ids", ids)
  write_file(job_path(job) ".sh", "compile_folder=" quote(arg["cwd"]) " readelf=" quote(arg["readelf"]) " has_timeout=" arg["has_timeout"] \
    " time_limit=" arg["time_limit"] " object=" job_path(job) suffix " listing=" quote(listing "") "\nset -- " arg["compiler"] " " words "\n")
  jobs = jobs " " job
  return job
}

function flags_of(toolchain, unforced, lenient,    name) {
  name = unforced (lenient || plan[toolchain, "werror"] == "" ? "flags" : "werror_flags") (plan[toolchain, "own_stack"] == "" ? "" : "_own")
  return before(after("\n" arg["flag_sets"], "\n" name "="), "\n") " " unescape(plan[toolchain, unforced "cflags"] "")
}

# Whether it is known which compiler this is, and where it looks for headers. distcc would send a named
# source to another machine, so -### is given none.
function knows_compiler(toolchain,    words, job) {
  if (recall(toolchain, "folders") != "" || inspecting[toolchain]++) return recall(toolchain, "folders") != ""
  words = flags_of(toolchain, "unforced_", 1)
  job = add_job("version " toolchain, words " -E -P -v -o $job.i $job.c", ".i")
  write_file(job_path(job) ".c", "kfeat_is __clang_major__ __clang_minor__ __GNUC__ __GNUC_MINOR__ kfeat_end\n")
  add_job("commands " toolchain, words " '-###' -c -o $job-object.o -x c -", ".log")
  return 0
}

function include_lines(names,    name, count, i, text) {
  count = split(names, name)
  for (i = 1; i <= count; i++) text = text "#include <" name[i] ">\\n"
  return text
}

# One of the query's texts, with its subject, the answers that it sees and its place in the file filled in.
function text_of(id, part, position,    text, seen, i) {
  text = plan[query_asked[id], part] ""
  if (part != "alone") text = replace(text, constant("index_mark"), position "")
  if (subject_asked[id] != "") text = replace(text, constant("subject_mark"), subject_asked[id])
  for (i = split(seen_asked[id], seen, "\n"); i > 0; i--) text = replace(text, "@kfeat_sees_" before(seen[i], "=") "@", after(seen[i], "="))
  return text
}

# The lines of that part of all the queries, each once.
function common_lines(id, count, part,    i, j, pieces, piece, known, text) {
  for (i = 1; i <= count; i++)
    for (j = 1; j <= (pieces = split(replace(text_of(id[i], part, i - 1), "\\0014", "\n"), piece, "\n")); j++)
      if (!known[piece[j]]++) text = text piece[j]
  return text
}

function write_source(file, id, count, skipped,    group, i, text) {
  group = group_asked[id[1]]
  if (query_asked[id[1]] != "silenced")
    text = constant("head_start") include_lines(substr(first_of[group], length(skipped) + 1)) constant("head_middle") \
      defines_of[group] constant("head_resumed") include_lines(later_of[group]) constant("head_end")
  if (plan[query_asked[id[1]], "marked"] != "") text = text constant("before_snippet") plan[recall(toolchain_of[group], "policy"), "pragmas"]
  if (count == 1) return write_file(file, unescape(text prefix_asked[id[1]] text_of(id[1], "alone")))
  text = unescape(text constant("frame_line") common_lines(id, count, "leading") constant("traps"))
  for (i = 1; i <= count; i++) text = text unescape(text_of(id[i], "body", i - 1))
  text = text unescape(constant("frame_line"))
  for (i = 1; i <= count; i++) text = text unescape(text_of(id[i], "roll_call", i - 1))
  write_file(file, text unescape(common_lines(id, count, "closing") constant("frame_line") constant("end_marker")))
}

# Compiles the queries in one file, after the precompiled `header` if there is one.
function start_file(ids, header,    id, count, i, query, read, toolchain, words, listing, debug, suffix, job) {
  count = split(ids, id)
  for (i = 1; i <= count; i++) {
    remember(id[i], "query", query = query_asked[id[i]]); remember(id[i], "group", group_asked[id[i]])
    read = plan[query, "read"]
    if (read == "value" || (count > 1 && plan[query, "has_condition"] != ""))
      listing = listing " -h -x " replace(constant("value_section"), constant("index_mark"), (i - 1) "")
    if (read == "parameters" || read == "member_type") remember(id[i], "needs_debug_info", debug = "y")
  }
  toolchain = toolchain_of[group_asked[id[1]]]
  words = flags_of(toolchain, header != "" || read == "undeclared" ? "unforced_" : "") " " plan[recall(toolchain, "policy"), "flags"]
  # Collecting garbage takes gcc a tenth of a parse, and the members of structs most of the debugging information.
  if (recall(toolchain, "clang") == "") words = words " --param=ggc-min-heapsize=524288" (read == "member_type" ? "" : " -femit-struct-debug-baseonly")
  if (debug || (read == "header" && has_debug_info[group_asked[id[1]]] != "")) words = words " -g -gdwarf-2"
  if (debug) listing = listing " --debug-dump=info"
  if (read == "undefined" || (count > 1 && plan[query, "is_program"] != "")) listing = listing " -S -s"
  # There is no such header, so gcc cannot quietly read it in place of a precompiled one that it rejects.
  if (header != "") words = words " -include " recall(header, "path")
  # -H lists the headers that the text itself opens, even if the compile fails.
  if (plan[query, "folder"] != "") words = words " -iquote " arg["work"] "/packs/" plan[query, "folder"] " -H -MD -MF $job.d"
  suffix = read == "header" ? ".h.gch" : plan[query, "stage"] == "-E" ? ".i" : ".o"
  job = add_job(ids, words " " plan[query, "flags"] " " recall(id[1], "way_past") (suffix == ".i" ? " -E" : " -c") " -o $job" suffix " $job.c", suffix, listing)
  remember("job " job, "header", header ""); remember("job " job, "toolchain", toolchain)
  write_source(job_path(job) ".c", id, count, header == "" ? "" : recall(header, "includes"))
}

# The plan's header with the most of the query's first includes; "" if it is to start from none.
function planned_header(id,    group, toolchain, i, includes, best) {
  toolchain = toolchain_of[group = group_asked[id]]
  # A header carries neither a plugin's state nor, for clang, the stack of push_macro.
  if (plan[query_asked[id], "marked"] == "" || recall(id, "repeated") recall(toolchain, "clang") recall(toolchain, "no_headers") != "" ||
      plan[query_asked[id], "read"] == "member_type" || plan[query_asked[id], "folder"] != "" || index(flags_of(toolchain), "-fplugin=")) return ""
  for (i = 1; i <= lines_of["header"]; i++) {
    includes = plan["header " i, "includes"]
    if (plan["header " i, "toolchain"] != toolchain || !starts(first_of[group] " ", includes " ") || length(includes) < length(first_of[best])) continue
    best = group_of(toolchain, includes); has_debug_info[best] = plan["header " i, "debug_info"]
  }
  return plan[query_asked[id], "read"] == "parameters" && has_debug_info[best] == "" ? "" : best ""
}

# For the group of a planned header that so many files want: its id once it is built, "" if those do
# without, and "wait" meanwhile. Only a few exist at a time, since each takes some 50 MB.
function header_for(group, files,    id, scan) {
  if (group in header_state) return header_state[group]
  id = id_of(group "|precompile||")
  if (recall(id, "done") == "" && files < 3) return header_state[group] = ""
  if (recall(id, "done") == "" && headers_alive++ >= 4) return header_state[group] = "wait"
  remember(id, "includes", first_of[group])
  scan = ask(group, "pragmas")
  if (!ask(group, "precompile") || !scan) return header_state[group] = "wait"
  # It would forget a pragma that is still in force.
  return header_state[group] = error_of(id) error_of(scan) recall(scan, "lasting") recall(id, "dropped") == "" ? id : ""
}

function may_share(id) { return plan[query_asked[id], "body"] != "" && prefix_asked[id] == "" && recall(id, "limit") != "1" }

# Where warnings decide, a query may spare its neighbours one, by using a static function of the headers.
# So they share a file only after their includes have compiled alone. Gives 0 until that is known.
function largest_file(id, sharing,    group, control) {
  if (!may_share(id) || sharing[group = group_asked[id]] < 2) return 1
  if (plan[toolchain_of[group], "lenient"] == "") {
    if (sharing[group] < 3 && recall(id_of(group "|control||"), "done") == "") return 1
    if (!(control = ask(group, "control"))) return 0
    if (error_of(control) != "") return 1
  }
  return recall(id, "limit") == "" ? 200 : recall(id, "limit") + 0
}

function start_jobs(    sharing, count, i, id, key, open, size, file, files, group, group_id, wants, others, alive, header) {
  seen_values = ""
  for (i = 1; i <= wanted_count; i++) {
    group_id = group_asked[id = wanted[i]]
    sharing[group_id] += may_share(id)
    if (query_asked[id] != "control" && plan[query_asked[id], "marked"] != "" && plan[toolchain_of[group_id], "lenient"] != "") others[group_id] = 1
  }
  for (i = 1; i <= wanted_count; i++) {
    id = wanted[i]
    # Unless warnings decide, any other file that passes is the control of its includes.
    if (query_asked[id] == "control" && group_asked[id] in others && recall(group_asked[id], "suspect") == "") continue
    if (!(size = largest_file(id, sharing))) { wants[planned_header(id)]++; continue }
    key = group_asked[id] " " plan[query_asked[id], "is_program"] " " size
    if (!(count[key]++ % size)) { open[key] = ++files; wants[group[files] = planned_header(id)] += size > 1 ? 2 : 1 }
    file[open[key]] = file[open[key]] " " id
  }
  for (i = split(recall("headers", "alive"), alive); i > 0; i--) {
    if (recall(alive[i], "group") in wants) { headers_alive++; header = add(header "", alive[i]); continue }
    remember(alive[i], "dropped", "y"); unwanted = unwanted " " recall(alive[i], "path") ".gch"
  }
  remember("headers", "alive", header "")
  size = wanted_count
  for (i = 1; i <= files; i++) if ((header = group[i] == "" ? "" : header_for(group[i], wants[group[i]])) != "wait") start_file(file[i], header)
  for (i = size + 1; i <= wanted_count; i++) start_file(wanted[i], "")
  if (jobs lookups == "") trouble("a round of compiles made no progress, which is a bug in kfeat")
  remember("jobs", "running", jobs "")
  assign("jobs", jobs ""); assign("unwanted", unwanted "")
}

function limit_files(id, count, limit,    i) { for (i = 1; i <= count; i++) remember(id[i], "limit", limit) }

function record_error(id, number) {
  remember(id, "done", "y"); remember(id, "error", error_line[number])
  if (error_file[number] !~ /^kfeat-(probe|output)-[0-9]+\.c$/) remember(id, "in_header", "y")
  if (!error_is_late[number]) remember(id, "in_includes", "y")
}

# A program may fail in a shared file for its other names there, so only a check's error is believed.
function attribute_errors(id, count,    i, owner, judged, blamed) {
  for (i = 1; i <= errors; i++) {
    if (error_file[i] ~ /^kfeat-(probe|output)-[0-9]+\.c$/ && (owner = substr(error_file[i], match(error_file[i], /[0-9]/)) + 1) <= count) {
      if (!(owner in judged)) judged[owner] = i
      blamed = 1
    } else if (!blamed || error_file[i] ~ /^kfeat-/ || error_is_trapped[i]) break
  }
  if (i <= errors || !reached_end) return limit_files(id, count, int((count + 1) / 2))
  for (owner in judged) {
    i = judged[owner]
    if (error_is_trapped[i] || error_file[i] ~ /output/ || plan[recall(id[owner], "query"), "is_program"] != "") remember(id[owner], "limit", 1)
    else record_error(id[owner], i)
  }
}

function read_results(job, id, count,    i, query, read, control) {
  if (read_object(job_path(job)) && count > 1) return limit_files(id, count, int((count + 1) / 2))
  for (i = 1; i <= count; i++) {
    read = plan[query = recall(id[i], "query"), "read"]
    remember(id[i], "done", "y")
    if (read == "header") { remember(id[i], "path", job_path(job) ".h"); remember("headers", "alive", add(recall("headers", "alive"), id[i])) }
    else if (plan[query, "stage"] == "-E") read_preprocessed(id[i], read, job_path(job))
    else read_from_object(id[i], read, i - 1, count > 1 && plan[query, "has_condition"] != "")
  }
  if (plan[query, "marked"] != "" && plan[recall("job " job, "toolchain"), "lenient"] != "") remember(id_of(recall(id[1], "group") "|control||"), "done", "y")
}

# What may come of sharing, of a precompiled header, or of a header that was away for a moment, is tried
# again. So is a file that a wrapper has refused for a warning, with that warning turned off.
function collect_file(job, ids, status, whole,    id, count, i, query, fault, flag, header) {
  count = split(ids, id); query = recall(id[1], "query"); header = recall("job " job, "header")
  fault = read_log(job, status, whole, query, plan[query, "marked"] != "" && !has(recall(id[1], "way_past"), "-w"))
  # Under distcc the preprocessor runs on its own, and so does not find the header.
  if (header != "" && errors && index(error_line[1], recall(header, "path"))) return remember(recall("job " job, "toolchain"), "no_headers", "y")
  if (errors && !error_is_late[1] && count > 1) remember(recall(id[1], "group"), "suspect", "y")
  if (count > 1 && status < 124 && (fault != "" || (errors && !error_is_late[1]))) return limit_files(id, count, 1)
  if (fault != "" && (flag = way_past(status, query, job)) != "" && !has(recall(id[1], "way_past"), flag)) {
    if (flag == "-w" && errors) record_error(id[1], 1)
    return remember(id[1], "way_past", add(recall(id[1], "way_past"), flag))
  }
  if (count == 1 && status < 124 && (header_failed || (fault != "" && header != "")) && recall(id[1], "repeated") == "") return remember(id[1], "repeated", "y")
  if (fault != "" && query == "precompile" && status < 124) { remember(id[1], "done", "y"); return remember(id[1], "error", fault) }
  if (fault != "") trouble("the compiler " fault "\nfix: see whether memory or the disk under TMPDIR is full, or pass another compiler as CC=...\ncommand: cd " \
    arg["cwd"] " &&" arg["compiler"] flags_of(recall("job " job, "toolchain")) " -c FILE")
  if (opened != "") remember(id[1], "opened", opened)
  if (query == "silenced") { remember(id[1], "done", "y"); remember(id[1], "undeclared", undeclared) }
  else if (!errors) read_results(job, id, count)
  else if (count == 1) record_error(id[1], 1)
  else attribute_errors(id, count)
}

function collect_jobs(    job, count, i, ids, said, missing) {
  count = split(recall("jobs", "running"), job)
  for (i = 1; i <= count; i++) {
    # A job that another's fault has stopped leaves no such file. That fault is then among the rest.
    if ((getline line < (job_path(job[i]) ".done")) <= 0 || split(line, said) != 3) { missing = 1; continue }
    close(job_path(job[i]) ".done")
    ids = recall("job " job[i], "ids")
    if (ids ~ /^[a-z]/) read_inspection(before(ids, " "), after(ids, " "), job_path(job[i]), said[1] + 0)
    else collect_file(job[i], ids, said[1] + 0, said[2] == "y")
    unwanted = unwanted " " job_path(job[i]) ".o " job_path(job[i]) ".i " job_path(job[i]) ".txt"
  }
  if (missing) trouble("the probes were not all asked\nfix: see whether memory or the disk under TMPDIR is full")
}
