#pragma once

#include <functional>
#include <memory>

#include "base/support/environment.hpp"
#include "base/support/files.hpp"

namespace kfeat {

struct Command {
  Strings argv;
  fs::path cwd;                          ///< Empty for this process's own.
  std::shared_ptr<const Variables> env;  ///< Null for this process's own.
  std::string input;
  int timeout = 0;  ///< In seconds; 0 for the runner's limit.
  /// If set, it is also given the standard output, piece by piece as that arrives.
  std::function<void(std::string_view)> on_output;
};

enum class Ending { exited, not_started, killed, timed_out, printed_too_much };

/// What became of a command.
struct Finished {
  Ending ending = Ending::exited;
  int code = -1;        ///< The exit code; -1 unless it exited.
  std::string trouble;  ///< For any other ending, what happened, in words.
  std::string out;
  std::string err;

  bool exited() const { return ending == Ending::exited; }
  bool ok() const { return code == 0; }
  /// "exited with status 2", or the trouble.
  std::string status() const {
    return exited() ? "exited with status " + std::to_string(code) : trouble;
  }
};

/// Runs commands, several at a time. Every child process of kfeat is started through this
/// interface, so a unit test can put a fake in its place.
class Runner {
 public:
  using Callback = std::function<void(Finished)>;

  virtual ~Runner() = default;
  /// How many commands may run at once.
  virtual size_t jobs() const = 0;
  /// Queues a command. `done` is called from `wait`, and may submit more.
  virtual void submit(Command command, Callback done) = 0;
  /// Starts the queued commands that there is room for, so that they run while the caller goes on.
  virtual void start_jobs() {}
  /// Returns when the queue is empty. If it throws, no child is left running.
  virtual void wait() = 0;
  /// Starts a command beside the queue, if a core is spare. The command is expected to get ready
  /// and then wait for its standard input to end. Returns false if it was not started.
  virtual bool hold(const Command& /*command*/) { return false; }
  /// Ends the input of the command that `hold` started, and runs that command to its end.
  virtual Finished release() { return {}; }

  /// Runs one command to its end, and with it whatever else is queued.
  Finished run(Command command) {
    Finished result;
    submit(std::move(command), [&](Finished finished) { result = std::move(finished); });
    wait();
    return result;
  }

  /// Called with each command as it starts.
  std::function<void(const Command&)> on_start;
};

}  // namespace kfeat
