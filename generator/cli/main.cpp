#include "cli/commands.hpp"
#include "support/signals.hpp"

int main(int argc, char** argv) {
  using namespace kfeat;
  Console console;
  try {
    const Exit status = dispatch(
        {configure_command(), list_command(), targets_command(), explain_command(), diff_command(),
         audit_command(), verify_command(), matrix_command(), cell_command(), merge_command()},
        argc, argv, console);
    check_interrupt();
    return static_cast<int>(status);
  } catch (const Interrupted& interrupted) {
    console.clear_progress();
    die_of(interrupted.signal);
  } catch (const Error& error) {
    console.error(error.what());
    return static_cast<int>(error.code());
  } catch (const std::exception& error) {
    console.error(error.what());
    return static_cast<int>(Exit::broken);
  }
}
