#pragma once

namespace kfeat {

/// Thrown after Ctrl-C, SIGTERM or SIGHUP, so that unwinding ends children and removes files.
struct Interrupted {
  int signal;
};

/// Turns the signals that end a process into `Interrupted`. Calling it again does nothing.
void catch_signals();
/// Throws `Interrupted` if such a signal has arrived.
void check_interrupt();
/// A descriptor that is readable after any caught signal, SIGCHLD included.
int signal_fd();
/// Ends this process as the signal would have.
[[noreturn]] void die_of(int signal);

}  // namespace kfeat
