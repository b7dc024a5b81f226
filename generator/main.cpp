#include <malloc.h>

#include "base/process/signals.hpp"
#include "cli/commands.hpp"

namespace kfeat {
namespace {

std::vector<Subcommand> commands() {
  return {
      {"configure", "Run the probes, and write kfeat_config.h and its companions",
       "  kfeat configure\n"
       "  kfeat configure --with-linux 5.14.0-427.el9.x86_64 --with-o2ib=yes -o build\n"
       "  kfeat configure --probes o2ib --probes ./my-probes.toml CC=\"ccache gcc\"",
       run_configure},
      {"import", "Write a pack from a project's Autoconf or CMake checks",
       "  kfeat import ~/lustre-release -o probes.toml\n"
       "  kfeat import . -o probes.toml --wrapper 'MY_CHECK(prelude, code, yes, no)' "
       "--cflags=-Werror",
       run_import},
      {"list", "Show the probes and their questions",
       "  kfeat list\n  kfeat list --probes ./my-probes.toml --verbose", run_list},
      {"targets", "Show the kernels and OFEDs on this machine",
       "  kfeat targets\n  KFEAT_ROOT=/mnt/image kfeat targets --json", run_targets},
      {"explain", "Show why a probe got its answer, or what a C name is on a target",
       "  kfeat explain HAVE_RDMA_CREATE_ID_4ARG\n"
       "  kfeat explain rdma_reject --with-o2ib /usr/src/ofa_kernel/default",
       run_explain},
      {"diff", "Show what differs between two targets, for the probes or for a module's source",
       "  kfeat diff 6.1.0-59-amd64 6.12.122+deb12-amd64 --source driver\n"
       "  kfeat diff $OLD $NEW --source driver --kbuild --fail-on breaks\n"
       "  kfeat diff baseline.json /usr/src/kernels/5.14.0-503.el9.x86_64 --markdown\n"
       "  kfeat diff $(uname -r) $(uname -r) --old-o2ib kernel --new-o2ib "
       "/usr/src/ofa_kernel/default",
       run_diff},
      {"port", "Replace a driver's version tests with probes, so that it builds on every target",
       "  kfeat port driver /usr/src/kernels/* -o ported\n"
       "  kfeat port driver 6.1.0-59-amd64 'dnf:kernel-devel-5.14.0-570.*' --repos almalinux-9 -o "
       "ported\n"
       "  kfeat port driver ci.toml -o ported",
       run_port},
      {"audit", "Find macros that are tested but never probed, unused, or constant",
       "  kfeat audit --source driver kfeat.json\n  kfeat audit --source driver el8/kfeat.json "
       "el9/kfeat.json",
       run_audit},
      {"verify", "Say whether a built module will load on a target",
       "  kfeat verify driver.ko\n"
       "  kfeat verify driver.ko.xz --with-linux 6.1.0-59-amd64 --modules-root /",
       run_verify},
      {"matrix", "Probe, build and verify on many targets at once",
       "  kfeat matrix ci.toml -o out\n  kfeat matrix ci.toml -o out-2 --shard 2/4 --baseline "
       "main/matrix.json",
       run_matrix},
      {"history", "Find the release in which an answer or a declaration changed",
       "  kfeat history --name rdma_reject pkgs/kernel-devel-*.rpm\n"
       "  kfeat history reports/*/kfeat.json --markdown\n"
       "  kfeat history --name ib_alloc_mr --bisect --prepare './mktree {name} {dir}' $(git tag)",
       run_history},
      {"export", "Write a shell script that configures a module where kfeat is not installed",
       "  kfeat export --probes o2ib --probes ./my-probes.toml -o .\n"
       "  kfeat export --probes o2ib --probes ./my-probes.toml -o . --check",
       run_export},
      {"cell", "", "  (kfeat matrix runs this, behind a cell's launcher)", run_cell},
      {"merge", "Join the results of several runs or shards of matrices",
       "  kfeat merge results/* --runs 4 -o out", run_merge}};
}

Exit run_command(int argc, char** argv, Console& console) {
  try {
    return dispatch(commands(), argc, argv, console);
  } catch (const Error&) {
    check_interrupt();  // An error that a signal caused, such as a closed pipe, needs no message.
    throw;
  }
}

}  // namespace
}  // namespace kfeat

int main(int argc, char** argv) {
  using namespace kfeat;
  // Megabytes of preprocessed text come and go. Keeping the freed memory spares their page faults.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  Console console;
  try {
    const Exit status = run_command(argc, argv, console);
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
