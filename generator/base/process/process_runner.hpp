#pragma once

#include <deque>
#include <list>

#include "base/process/child.hpp"
#include "base/process/jobserver.hpp"
#include "base/process/runner.hpp"

namespace kfeat {

/// Runs commands as child processes, and watches them all from one poll loop.
class ProcessRunner : public Runner {
 public:
  /// `timeout` is the number of seconds that one command may take.
  ProcessRunner(int jobs, int timeout);

  size_t jobs() const override { return slots_.limit(); }
  void submit(Command command, Callback done) override;
  void start_jobs() override;
  void wait() override;
  bool hold(const Command& command) override;
  Finished release() override;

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
