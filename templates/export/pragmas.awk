# Looks in the preprocessed includes for what a precompiled header would forget, for what makes a
# compile differ from the preprocessor's run, and for what could hide a header's undeclared call.

function read_pragma(text,    word, kind) {
  sub(/^(GCC|clang) +/, "", text)
  if (text ~ /^optimize/) optimizes = "y"
  if (text ~ /^diagnostic +(ignored|warning) .*-W(implicit|all"|pedantic)/) may_silence = "y"
  gsub(/[(),]/, " & ", text)
  if (!split(text, word)) return
  if (has("once message warning system_header push_macro pop_macro unroll nounroll ivdep loop", word[1])) return
  kind = has("push_options pop_options target optimize", word[1]) ? "options" : word[1]
  if (has(text, "push") || word[1] == "push_options") depth[kind]++
  else if ((has(text, "pop") || word[1] == "pop_options") && depth[kind] > 0) depth[kind]--
  else if (!depth[kind]) changed[kind] = text !~ /^pack +\( +\) *$/
}

BEGIN {
  while (read_line(arg["text"])) {
    if (line ~ /^# [0-9]/) in_system_header = line ~ /" ([12] )?3/
    else if (line ~ /^ *# *pragma /) read_pragma(trim(after(line, "pragma ")))
    else if (in_system_header && index(line, "(")) may_silence = "y"
    else if (line == "kfeat_end") whole = 1
  }
  if (!whole) trouble("the compiler's output for the headers is cut short\nfix: see whether CC, or the disk under TMPDIR, loses what is written")
  for (kind in depth) if (depth[kind] || changed[kind]) lasting = "y"
  assign("lasting_pragma", lasting)
  assign("optimizes", optimizes)
  assign("may_silence", may_silence)
  finish()
}
