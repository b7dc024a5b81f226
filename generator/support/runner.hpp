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
  /// Starts what there is room for, so that it runs while the caller goes on.
  void start_jobs();
  /// Returns when the queue is empty. If it throws, no child is left running.
  void wait();
  /// Runs one command to its end, and with it whatever else is queued.
  Finished run(Command command);

  /// Whether a short command may run beside the queue: there are several cores, and no jobserver.
  bool has_spare_core() const { return jobs() > 1 && slots_.fd() < 0; }
  /// Starts one command beside the queue. It is to get ready, and wait for its input to end.
  void hold(const Command& command);
  /// Ends that input, and runs the command to its end.
  Finished release();

  /// Called with each command as it starts.
  std::function<void(const Command&)> on_start;

 private:
  struct Job {
    Job(const Command& command, int timeout, Callback callback, bool held = false)
        : child(command, timeout, held), done(std::move(callback)) {}
    Child child;
    Callback done;
  };

  void sleep_until_event();
  void finish_jobs();

  JobSlots slots_;
  int timeout_;
  std::deque<std::pair<Command, Callback>> queue_;
  std::list<Job> running_;
  std::list<Job> held_;
};

}  // namespace kfeat
