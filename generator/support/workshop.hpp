#pragma once

#include "support/cache.hpp"
#include "support/console.hpp"
#include "support/runner.hpp"

namespace kfeat {

struct WorkshopOptions {
  int jobs = 0;
  int timeout = 300;
  fs::path cache_dir;  ///< empty for no cache
  uintmax_t cache_bytes = uintmax_t{256} << 20;
};

/// The services of one run. The runner is declared last, so children end before their folder goes.
struct Workshop {
  Workshop(const WorkshopOptions& options, Console& output)
      : console(output),
        cache(options.cache_dir, options.cache_bytes, output),
        runner(options.jobs, options.timeout) {}

  /// Made on first use, which a warm run never reaches.
  TempDir& scratch() { return scratch_ ? *scratch_ : scratch_.emplace(); }

  /// Says that the cache lacks something that make or the compiler must find out.
  void going_cold() const {
    if (when_cold) when_cold();
  }

 private:
  std::optional<TempDir> scratch_;

 public:
  Console& console;
  Cache cache;
  Runner runner;
  std::function<void()> when_cold;
};

}  // namespace kfeat
