#include "base/process/signals.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/support/error.hpp"

namespace kfeat {
namespace {

volatile std::sig_atomic_t interrupt = 0;
std::array<int, 2> wake_pipe = {-1, -1};

void on_signal(int signal) {
  const int saved = errno;
  if (signal != SIGCHLD && signal != SIGXFSZ) {
    if (interrupt == 0) interrupt = signal;
    // A write to a pipe that nobody reads may block again after this signal, so another follows.
    alarm(1);
  }
  [[maybe_unused]] const ssize_t ignored = write(wake_pipe[1], "", 1);
  errno = saved;
}

}  // namespace

void catch_signals() {
  if (wake_pipe[0] >= 0) return;
  if (pipe2(wake_pipe.data(), O_CLOEXEC | O_NONBLOCK) != 0) {
    throw broken("cannot make a pipe: {}", std::strerror(errno));
  }
  // SIGXFSZ is caught so that a write past the file size limit fails like any other.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGALRM, SIGCHLD, SIGXFSZ}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (signal == SIGHUP && action.sa_handler == SIG_IGN) continue;  // nohup
    action.sa_handler = on_signal;
    action.sa_flags = signal == SIGCHLD ? SA_RESTART : 0;
    sigaction(signal, &action, nullptr);
  }
}

void check_interrupt() {
  if (interrupt != 0) throw Interrupted{interrupt};
}

int signal_fd() {
  return wake_pipe[0];
}

void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  _exit(128 + signal);
}

}  // namespace kfeat
