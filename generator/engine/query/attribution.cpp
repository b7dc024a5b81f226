#include "engine/query/attribution.hpp"

#include "engine/query/source.hpp"

namespace kfeat {

std::vector<Attribution> attribute_errors(size_t count, const Diagnostics& diagnostics,
                                          const Strings& target_headers) {
  using Part = Place::Part;
  // A warning in the target's own headers is the same in the module, which builds all the same.
  std::vector<Diagnostic> errors = diagnostics.errors;
  std::erase_if(errors, [&](const Diagnostic& error) {
    return error.warning && (!error.after_includes || has(target_headers, error.file));
  });
  if (errors.empty()) return {count, Passed()};
  if (count == 1) return {to_error(errors[0])};
  // Each query alone would begin with the same includes, and so with the same error.
  if (diagnostics.has_markers && !errors[0].after_includes) return {count, to_error(errors[0])};
  // If the compiler stopped before the end, an error in the frame may have gone unreported.
  if (errors[0].after_includes && !diagnostics.reached_end) return {count, Retry{(count + 1) / 2}};
  std::vector<Attribution> found(count, Retry());
  bool past_includes = false;
  for (const auto& error : errors) {
    const auto [part, index, alone] = place_of(error);
    // After an error in a check, one in a header comes from some query's macro. The next round
    // shows whose it is, and it casts no doubt on the errors that have owners.
    if (part == Part::elsewhere && past_includes) continue;
    past_includes = true;
    if (part == Part::elsewhere || part == Part::frame || index >= count)
      return {count, Retry{(count + 1) / 2}};
    const auto* retry = std::get_if<Retry>(&found[index]);
    if (retry != nullptr && retry->limit == 0)
      found[index] = alone ? Attribution(Retry{1}) : to_error(error);
  }
  return found;
}

}  // namespace kfeat
