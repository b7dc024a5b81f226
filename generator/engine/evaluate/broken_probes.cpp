#include "engine/evaluate/broken_probes.hpp"

namespace kfeat {

void BrokenProbes::add(const Probe& probe, const BrokenProbe& error) {
  if (!first_) first_ = error;
  unanswered_.insert(probe.name);
  unannounced_.push_back(probe.name);
  by_cause_[error.cause].push_back(fmt::format("{} ({})", probe.name, probe.place));
  ++count_;
}

bool BrokenProbes::passes_over(const Probe& probe) {
  if (unanswered_.empty()) return false;
  if (std::ranges::any_of(probe.depends_on(),
                          [&](const auto& name) { return unanswered_.contains(name); }))
    unanswered_.insert(probe.name);
  return unanswered_.contains(probe.name);
}

void BrokenProbes::announce() {
  if (unannounced_.empty()) return;
  console_.notice(fmt::format(
      "these cannot be asked, so this run will fail once the other answers are cached: {}",
      join(std::exchange(unannounced_, {}), ", ")));
}

void BrokenProbes::throw_if_any() const {
  if (!first_) return;
  std::string message = first_->what();
  // The list goes before the first one's command, which is long.
  const size_t at = std::min(message.rfind("\ncommand: "), message.size());
  std::string more = first_->is_header_error
                         ? "\nor give header-errors = \"no\" to a probe for which that means no"
                         : "";
  if (count_ > 1) {
    more += fmt::format("\nin all, {} probes cannot be asked:", count_);
    for (const auto& [cause, probes] : by_cause_)
      more += fmt::format("\n- {}\n  {}", cause, join(probes, ", "));
  }
  throw BrokenProbe({Exit::broken, message.insert(at, more)}, first_->cause, first_->includes,
                    first_->is_header_error);
}

}  // namespace kfeat
