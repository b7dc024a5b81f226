#include "base/process/process_runner.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/process/signals.hpp"

namespace kfeat {

ProcessRunner::ProcessRunner(int jobs, int timeout)
    : slots_(jobs, get_env("MAKEFLAGS")), timeout_(timeout) {
  catch_signals();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void ProcessRunner::submit(Command command, Callback done) {
  queue_.emplace_back(std::move(command), std::move(done));
}

void ProcessRunner::wait() {
  try {
    while (!queue_.empty() || !running_.empty()) {
      check_interrupt();
      start_jobs();
      sleep_until_event();
      check_interrupt();
      finish_jobs();
    }
  } catch (...) {
    queue_.clear();
    running_.clear();
    slots_.release_down_to(0);
    throw;
  }
  slots_.release_down_to(0);
}

bool ProcessRunner::hold(const Command& command) {
  // Under make's jobserver, every process that runs must hold one of its tokens.
  if (jobs() == 1 || slots_.fd() >= 0) return false;
  held_.clear();
  if (on_start) on_start(command);
  held_.emplace_back(command, timeout_, nullptr, true);
  return true;
}

Finished ProcessRunner::release() {
  Finished result;
  for (auto& job : held_) {
    job.done = [&](Finished finished) { result = std::move(finished); };
    job.child.release();
  }
  running_.splice(running_.end(), held_);
  finish_jobs();  // it may have ended long ago, and then no signal is to come
  wait();
  return result;
}

void ProcessRunner::start_jobs() {
  while (!queue_.empty() && slots_.acquire(running_.size())) {
    auto& [command, done] = queue_.front();
    if (on_start) on_start(command);
    running_.emplace_back(command, command.timeout > 0 ? command.timeout : timeout_,
                          std::move(done));
    queue_.pop_front();
  }
  slots_.release_down_to(running_.size());
}

void ProcessRunner::sleep_until_event() {
  std::vector<pollfd> fds = {{signal_fd(), POLLIN, 0}};
  if (!queue_.empty() && running_.size() < jobs()) fds.push_back({slots_.fd(), POLLIN, 0});
  for (const auto& job : running_) {
    for (const int fd : job.child.fds()) fds.push_back({fd, POLLIN, 0});
  }
  constexpr int kTimeoutCheckMs = 250;
  poll(fds.data(), fds.size(), kTimeoutCheckMs);
  std::array<char, 256> wakeups{};
  if (fds[0].revents == 0) return;
  while (read(signal_fd(), wakeups.data(), wakeups.size()) > 0) {
  }
}

void ProcessRunner::finish_jobs() {
  for (auto job = running_.begin(); job != running_.end();) {
    if (!job->child.poll()) {
      ++job;
      continue;
    }
    const Callback done = std::move(job->done);
    Finished result = job->child.take_result();
    job = running_.erase(job);
    done(std::move(result));
  }
}

}  // namespace kfeat
