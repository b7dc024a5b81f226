#include "support/runner.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "support/signals.hpp"

namespace kfeat {

Runner::Runner(int jobs, int timeout) : slots_(jobs, get_env("MAKEFLAGS")), timeout_(timeout) {
  catch_signals();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void Runner::submit(Command command, Callback done) {
  queue_.emplace_back(std::move(command), std::move(done));
}

void Runner::wait() {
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

Finished Runner::run(Command command) {
  Finished result;
  submit(std::move(command), [&](Finished finished) { result = std::move(finished); });
  wait();
  return result;
}

void Runner::hold(const Command& command) {
  held_.clear();
  if (on_start) on_start(command);
  held_.emplace_back(command, timeout_, nullptr, true);
}

Finished Runner::release() {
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

void Runner::start_jobs() {
  while (!queue_.empty() && slots_.acquire(running_.size())) {
    auto& [command, done] = queue_.front();
    if (on_start) on_start(command);
    running_.emplace_back(command, command.timeout > 0 ? command.timeout : timeout_,
                          std::move(done));
    queue_.pop_front();
  }
  slots_.release_down_to(running_.size());
}

void Runner::sleep_until_event() {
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

void Runner::finish_jobs() {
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
