# --- The steps ---

if [ "${1-}" = --job ] && [ $# -eq 3 ]; then
  run_job "$2" "$3"
  exit 0
fi

require_tools
read_options "$@"
make_work_folder
unpack_programs
take_objects_word
unpack_packs
hand_over
open_kernel
choose_stack
choose_make_words
clean_environment
ask_kbuild
run_jobs
try_tree_tools
describe_stack
check_answers
write_outputs
exit 0
