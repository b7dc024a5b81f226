#include "import/checks/checks.hpp"

#include "base/ctext/tokens.hpp"

namespace kfeat {
namespace {

// The namespaces that this C names in MODULE_IMPORT_NS.
Strings namespaces_imported_by(const std::string& text) {
  Strings names;
  const Tokens tokens = c_tokens(text);
  for (size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (tokens[i] == "MODULE_IMPORT_NS" && tokens[i + 1] == "(")
      append_new(names, replace_all(tokens[i + 2], "\"", ""));
  }
  return names;
}

}  // namespace

size_t ProjectChecks::add(Check check) {
  if (check.link) check.namespaces = namespaces_imported_by(check.prelude + "\n" + check.code);
  const auto same = std::ranges::find_if(checks, [&](const Check& other) {
    return static_cast<const Question&>(other) == check && other.obstacle == check.obstacle &&
           (check.obstacle.empty() || other.place == check.place) &&
           (other.actions_seen == check.actions_seen || check.method() != Method::program);
  });
  if (same != checks.end()) return static_cast<size_t>(same - checks.begin());
  checks.push_back(std::move(check));
  return checks.size() - 1;
}

Wrapper Wrapper::parse(std::string_view typed) {
  static const Strings kRoles = words("prelude code source cflags yes no macro else-macro doc _");
  const std::string_view text = trim(typed);
  const size_t open = text.find('(');
  Wrapper wrapper{std::string(trim(text.substr(0, open)))};
  if (open == std::string_view::npos || !text.ends_with(')') || !is_identifier(wrapper.name))
    throw bad_input("--wrapper: '{}' is not of the form 'NAME(prelude, code, yes, no)'", typed);
  for (const auto part : split(text.substr(open + 1, text.size() - open - 2), ',')) {
    const std::string role = lower_case(std::string(trim(part)));
    if (!has(kRoles, role)) {
      throw bad_input("--wrapper: '{}' is not a role{}\nthe roles are: {}", role,
                      did_you_mean(role, kRoles), join(kRoles, ", "));
    }
    if (role != "_" && wrapper.find(role))
      throw bad_input("--wrapper: two arguments of {} have the role '{}'", wrapper.name, role);
    wrapper.roles.push_back(role);
  }
  if (wrapper.find("source").has_value() == (wrapper.find("code") || wrapper.find("prelude")))
    throw bad_input("--wrapper: {} needs either 'source', or 'prelude' or 'code'", wrapper.name);
  return wrapper;
}

std::optional<size_t> Wrapper::find(std::string_view role) const {
  const auto found = std::ranges::find(roles, role);
  if (found == roles.end()) return std::nullopt;
  return static_cast<size_t>(found - roles.begin());
}

}  // namespace kfeat
