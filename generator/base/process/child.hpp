#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>

#include "base/process/runner.hpp"

namespace kfeat {

/// A running command, in a process group of its own that ends with this object.
class Child {
 public:
  /// With `held`, its standard input is empty but does not end until `release`.
  Child(const Command& command, int timeout, bool held = false);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { end_group(); }

  /// The output pipes that are still open; -1 for a closed one.
  std::array<int, 2> fds() const { return {pipes_[0].get(), pipes_[1].get()}; }
  /// Also starts its time limit anew.
  void release();
  /// Collects output and enforces the limits. True once the command is over.
  bool poll();
  Finished take_result() { return std::move(result_); }

 private:
  void stop(Ending ending, std::string trouble);
  void drain();
  void end_group();

  pid_t pid_ = -1;
  Fd hold_;
  std::array<Fd, 2> pipes_;
  int timeout_;
  std::function<void(std::string_view)> on_output_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Finished result_;
};

}  // namespace kfeat
