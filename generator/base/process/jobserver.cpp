#include "base/process/jobserver.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

namespace kfeat {
namespace {

size_t processors() {
  cpu_set_t set;
  if (sched_getaffinity(0, sizeof(set), &set) != 0) return 1;
  return static_cast<size_t>(CPU_COUNT(&set));
}

// The pipe is opened anew, so that it can be non-blocking without changing make's own end.
Fd open_jobserver(const std::string& auth) {
  Strings paths;
  if (auth.starts_with("fifo:")) {
    paths = {auth.substr(5)};
  } else {
    for (const auto fd : split(auth, ','))
      paths.push_back(std::string("/proc/self/fd/").append(fd));
  }
  struct stat first {};
  struct stat last {};
  if (stat(paths.front().c_str(), &first) != 0 || stat(paths.back().c_str(), &last) != 0 ||
      !S_ISFIFO(first.st_mode) || first.st_ino != last.st_ino) {
    return Fd();
  }
  return Fd(open(paths.front().c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
}

}  // namespace

JobSlots::JobSlots(int jobs, std::string_view makeflags) : limit_(processors()) {
  std::string auth;
  for (const auto& flag : words(makeflags)) {
    if (flag == "--") break;
    if (flag.starts_with("--jobserver-auth=") || flag.starts_with("--jobserver-fds=")) {
      auth = flag.substr(flag.find('=') + 1);
    } else if (flag.starts_with("-j")) {
      if (const auto count = parse_integer(flag.substr(2)); count && *count > 0) {
        limit_ = static_cast<size_t>(*count);
      }
    }
  }
  if (jobs > 0) limit_ = static_cast<size_t>(jobs);
  if (auth.empty()) return;
  pipe_ = open_jobserver(auth);
  // Make hides its jobserver from a recipe without '+', which then has the one slot it runs in.
  if (!pipe_) limit_ = 1;
}

bool JobSlots::acquire(size_t running) {
  if (running >= limit_) return false;
  if (!pipe_ || running <= tokens_.size()) return true;
  char token = 0;
  if (read(pipe_.get(), &token, 1) != 1) return false;
  tokens_ += token;
  return true;
}

void JobSlots::release_down_to(size_t running) {
  const size_t needed = running == 0 ? 0 : running - 1;
  if (tokens_.size() <= needed) return;
  write_all(pipe_.get(), std::string_view(tokens_).substr(needed));
  tokens_.resize(needed);
}

}  // namespace kfeat
