#include "engine/verdicts.hpp"

#include "engine/harvest.hpp"
#include "engine/source.hpp"

namespace kfeat {

Fact failure(const Diagnostic& error) {
  const bool in_snippet = owner_of(error.file).has_value();
  return {.diagnostic = in_snippet ? replace_all(error.line, error.file, "probe.c") : error.line,
          .in_header = !in_snippet};
}

std::vector<Verdict> judge_batch(const std::vector<Query>& batch, const Compiled& compiled) {
  // A warning in the target's own headers is the same in the module, which builds all the same.
  std::vector<Diagnostic> errors = compiled.diagnostics.errors;
  std::erase_if(errors, [&](const Diagnostic& error) {
    return error.warning && !owner_of(error.file) && !is_within(error.file, batch[0].folder);
  });
  std::vector<Verdict> verdicts(batch.size());
  if (errors.empty()) {
    auto facts = harvest(batch, compiled.output);
    for (size_t i = 0; i < batch.size(); ++i) verdicts[i].fact = std::move(facts[i]);
    return verdicts;
  }
  if (batch.size() == 1) return {{failure(errors[0])}};
  bool past_includes = false;
  for (const auto& error : errors) {
    const auto owner = owner_of(error.file);
    // After an error in a check, one in a header comes from some query's macro. Whose it is shows
    // in the next round, and it takes nothing from the errors that have owners.
    if (!owner && past_includes && !is_label(error.file)) continue;
    past_includes = true;
    if (!owner || owner->index >= batch.size()) {
      return std::vector<Verdict>(batch.size(), {std::nullopt, (batch.size() + 1) / 2});
    }
    Verdict& verdict = verdicts[owner->index];
    if (owner->harvest) {
      verdict.limit = 1;
    } else if (!verdict.fact) {
      verdict.fact = failure(error);
    }
  }
  return verdicts;
}

}  // namespace kfeat
