#pragma once

#include <deque>
#include <functional>
#include <list>

#include "support/child.hpp"
#include "support/jobserver.hpp"

namespace kfeat {

/// Runs commands in parallel from one poll loop. Every child of kfeat is started here.
class Runner {
 public:
  using Callback = std::function<void(Finished)>;

  /// `timeout` is the number of seconds that one command may take.
  Runner(int jobs, int timeout);

  size_t jobs() const { return slots_.limit(); }
  /// Queues a command. `done` is called from `wait`, and may submit more.
  void submit(Command command, Callback done);
  /// Returns when the queue is empty. If it throws, no child is left running.
  void wait();
  /// Runs one command to its end, and with it whatever else is queued.
  Finished run(Command command);

  /// Called with each command as it starts.
  std::function<void(const Command&)> on_start;

 private:
  struct Job {
    Job(const Command& command, int timeout, Callback callback)
        : child(command, timeout), done(std::move(callback)) {}
    Child child;
    Callback done;
  };

  void start_jobs();
  void sleep_until_event();
  void finish_jobs();

  JobSlots slots_;
  int timeout_;
  std::deque<std::pair<Command, Callback>> queue_;
  std::list<Job> running_;
};

}  // namespace kfeat
