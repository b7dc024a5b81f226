# --- The steps ---

if [ "${1-}" = --job ] && [ $# -eq 3 ]; then
  run_job "$2" "$3"
  exit 0
fi

require_tools
read_options "$@"
make_work_folder
unpack_packs
hand_over
unpack_programs
open_kernel
choose_stack
clean_environment
ask_kbuild
run_jobs
describe_stack
check_answers
write_outputs
exit 0
