#include "base/process/lock.hpp"

#include <sys/file.h>
#include <unistd.h>

#include "base/process/signals.hpp"

namespace kfeat {

// Any other failure means that the file system has no locks, and the run goes on without one.
void wait_for_lock(const Fd& fd, const fs::path& path, Context& context) {
  const auto start = std::chrono::steady_clock::now();
  while (flock(fd.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    check_interrupt();
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > std::chrono::seconds(context.timeout)) {
      throw broken(
          "another process has held the lock on {} for {} s\nfix: end that process, or raise "
          "--timeout",
          path.string(), context.timeout);
    }
    if (waited > std::chrono::milliseconds(900))
      context.console.notice(
          fmt::format("waiting for another process's lock on {}", path.string()));
    usleep(10000);
  }
}

}  // namespace kfeat
