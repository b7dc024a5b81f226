#include "engine/query/scheduler.hpp"

namespace kfeat {

void settle(const std::vector<QueryScheduler*>& schedulers, Runner& runner,
            const std::function<void()>& step) {
  const auto progress = [&] {
    size_t sum = 0;
    for (const auto* scheduler : schedulers) sum += scheduler->progress();
    return sum;
  };
  while (true) {
    try {
      step();
      for (auto* scheduler : schedulers) scheduler->save();
      return;
    } catch (const Pending&) {
      const size_t before = progress();
      for (auto* scheduler : schedulers) scheduler->start_round();
      runner.wait();
      if (progress() == before)
        throw broken("a round of compiles made no progress, which is a bug in kfeat");
    }
  }
}

}  // namespace kfeat
