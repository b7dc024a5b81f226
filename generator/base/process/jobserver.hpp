#pragma once

#include "base/support/files.hpp"

namespace kfeat {

/// How many children may run at once: a fixed limit, and GNU make's jobserver if there is one.
class JobSlots {
 public:
  /// `jobs` is the user's -j, or 0 to follow MAKEFLAGS and then the number of processors.
  /// Make this before opening any file, since MAKEFLAGS may name descriptors that are closed.
  JobSlots(int jobs, std::string_view makeflags);
  JobSlots(const JobSlots&) = delete;
  JobSlots& operator=(const JobSlots&) = delete;
  ~JobSlots() { release_down_to(0); }

  size_t limit() const { return limit_; }
  /// Whether one more child may start beside `running` others. Never blocks.
  bool acquire(size_t running);
  /// Gives back the tokens that `running` children do not need.
  void release_down_to(size_t running);
  /// Readable when the jobserver may have a token, or -1.
  int fd() const { return pipe_.get(); }

 private:
  size_t limit_ = 1;
  Fd pipe_;
  std::string tokens_;
};

}  // namespace kfeat
