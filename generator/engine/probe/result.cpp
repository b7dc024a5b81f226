#include "engine/probe/result.hpp"

namespace kfeat {

std::string_view answer_name(Answer answer) {
  if (answer == Answer::skipped) return "skipped";
  return answer == Answer::yes ? "yes" : "no";
}

std::string Result::literal() const {
  if (value.empty()) return "1";
  // C has no negative literals, and 9223372036854775808 fits no signed type.
  if (value == "-9223372036854775808") return "(-9223372036854775807LL - 1)";
  return parse_integer(value) ? value : value + "ULL";
}

std::string_view origin_name(Origin origin) {
  if (origin == Origin::system) return "system";
  return origin == Origin::ofed ? "OFED" : "kernel";
}

}  // namespace kfeat
