# --- The steps ---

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
ask_probes
try_tree_tools
describe_stack
check_answers
write_outputs
exit 0
