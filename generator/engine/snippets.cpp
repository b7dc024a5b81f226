#include "engine/snippets.hpp"

#include <fmt/core.h>

#include "engine/source.hpp"
#include "support/c_tokens.hpp"
#include "target/ofed.hpp"

namespace kfeat {
namespace {

// Only a function has the type of what it "points to"; a variable or a typedef fails this.
std::string is_function(const std::string& name) {
  return must_hold(
      "is_a_function",
      fmt::format("__builtin_types_compatible_p(__typeof__({0}), __typeof__(*{0}))", name));
}

// Only an integer constant times zero is a null pointer, which sets the type of ?: apart. A static
// const variable, which compilers fold as an extension, is not one.
std::string is_constant(const std::string& name) {
  return fmt::format("#ifndef {0}\nenum {{ kfeat_constant = {0} }};\n{1}\n#endif", name,
                     must_hold("is_an_enumerator",
                               fmt::format("sizeof(*(1 ? (void *)((long)({}) * 0L) : (int *)8)) "
                                           "== sizeof(int)",
                                           name)));
}

// The remainder refuses floats, pointers and addresses that only the linker knows.
std::string is_integer(const std::string& expression) {
  return fmt::format("enum {{ kfeat_is_an_integer_constant = ({}) % 251 }};\n{}", expression,
                     must_hold("fits_64_bits", fmt::format("sizeof(({}) + 0) <= 8", expression)));
}

// Names that a compiler may know without any header cannot be judged by the headers' text.
Strings plain_names(std::string_view text) {
  Strings names;
  const Tokens tokens = c_tokens(text);
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (is_opener(tokens[i])) {
      i = closing_bracket(tokens, i);
    } else if (is_identifier(tokens[i]) && tokens[i][0] != '_' && !is_c_keyword(tokens[i])) {
      names.emplace_back(tokens[i]);
    }
  }
  return names;
}

// Matches `#include <name>` at the start of `text`; gives the name and the directive's size.
std::optional<std::pair<std::string, size_t>> match_include(std::string_view text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  CLexer lexer(line);
  if (lexer.next() != "#" || lexer.next() != "include" || lexer.next() != "<") return std::nullopt;
  const size_t open = line.find('<');
  const size_t close = line.find('>', open);
  if (close == std::string_view::npos) return std::nullopt;
  return {{fs::path(line.substr(open + 1, close - open - 1)).lexically_normal(), close + 1}};
}

// Takes the `#include <...>` lines off the top of `text`, keeping its line numbers. They are then
// treated as the probe's own includes: checked, and shared through a precompiled header.
Strings take_leading_includes(std::string& text) {
  Strings names;
  size_t at = 0;
  while (true) {
    const size_t start = text.size() - CLexer(std::string_view(text).substr(at)).rest().size();
    const auto found = match_include(std::string_view(text).substr(start));
    if (!found) return names;
    names.push_back(found->first);
    text.erase(start, found->second);
    at = start;
  }
}

Strings declared_includes(const Probe& probe) {
  const bool whole_file =
      probe.kind == Kind::source && probe.file_includes.empty() && probe.own_includes.empty();
  if (whole_file) return {};
  Strings includes = probe.user ? Strings() : Strings{"linux/module.h"};
  for (const auto& name : probe.file_includes) append_new(includes, name);
  for (const auto& name : probe.own_includes) append_new(includes, name);
  if (probe.kind == Kind::gate) append(includes, gate_headers());
  return includes;
}

Query program_query(const Probe& probe) {
  Query query{Ask::program, declared_includes(probe)};
  query.text = probe.kind == Kind::source ? probe.code : probe.prelude;
  append(query.includes, take_leading_includes(query.text));
  if (probe.kind == Kind::code) {
    query.text +=
        fmt::format("{}int kfeat_probe(void);\nint kfeat_probe(void)\n{{\n{}\nreturn 0;\n}}",
                    query.text.empty() ? "" : "\n", probe.code);
  }
  if (probe.link && !probe.user) query.harvest = Harvest::symbols;
  if (contains(query.text, "include")) query.folder = probe.folder;
  return query;
}

std::string member_of(const Probe& p) {
  return fmt::format("(({} *)0)->{}", p.subject, p.member);
}

std::string type_comparison(const Probe& p) {
  if (p.kind == Kind::function_signature) {
    return fmt::format("__builtin_types_compatible_p(__typeof__({}), __typeof__({}))", p.subject,
                       p.signature);
  }
  // Pointers are compared so that the member's own qualifiers count.
  return fmt::format("__builtin_types_compatible_p(__typeof__({}) *, __typeof__({}) *)",
                     member_of(p), p.signature);
}

Role role_of(Kind kind) {
  switch (kind) {
    case Kind::type:
    case Kind::member:
    case Kind::member_signature:
      return Role::type;
    case Kind::constant:
      return Role::constant;
    case Kind::value:
      return Role::integer;
    case Kind::gate:
      return Role::unknown;
    default:
      return Role::function;
  }
}

std::string statements(const Probe& p) {
  switch (p.kind) {
    case Kind::function_signature:
      return is_function(p.subject) + "\n";
    case Kind::type:
      return fmt::format(
          "typedef {} kfeat_type;\n(void)sizeof(kfeat_type);\n{}", p.subject,
          must_hold("is_not_void", "!__builtin_types_compatible_p(kfeat_type, void)"));
    case Kind::member:
      return fmt::format("(void){};", member_of(p));
    case Kind::member_signature:
      return "";
    case Kind::constant:
      return is_constant(p.subject);
    case Kind::value:
      return is_integer(p.subject);
    case Kind::gate:
      return "(void)(sizeof(struct rdma_cm_id) + sizeof(struct ib_cm_id) + sizeof(struct "
             "ib_device));\n"
             "rdma_destroy_id((struct rdma_cm_id *)0);";
    default:
      return is_function(p.subject);
  }
}

}  // namespace

Strings includes_of(const Probe& probe) {
  const bool free_form = probe.kind == Kind::code || probe.kind == Kind::source;
  return free_form ? program_query(probe).includes : declared_includes(probe);
}

Query main_query(const Probe& probe) {
  if (probe.kind == Kind::code || probe.kind == Kind::source) return program_query(probe);
  if (probe.kind == Kind::arity || probe.kind == Kind::function_args) {
    return parameters_query(declared_includes(probe), probe.subject);
  }
  Query query{Ask::check, declared_includes(probe), statements(probe)};
  query.premise = {role_of(probe.kind), probe.subject, probe.member};
  if (!probe.signature.empty()) query.condition = type_comparison(probe);
  if (probe.kind == Kind::value) {
    query.harvest = Harvest::value;
    query.subject = probe.subject;
  }
  // In an expression a macro may drop or paste a name, so only a lone name is needed for certain.
  if (probe.kind != Kind::gate && (probe.kind != Kind::value || is_identifier(probe.subject))) {
    query.needs = plain_names(probe.subject + " " + probe.member);
  }
  return query;
}

Query includes_query(const Strings& includes) {
  return {Ask::check, includes};
}

Query parameters_query(const Strings& includes, const std::string& name) {
  Query query{Ask::check,          includes, is_function(name),
              Harvest::parameters, name,     plain_names(name)};
  query.premise = {Role::function, name};
  return query;
}

Query bit_field_query(const Probe& probe) {
  const std::string path = replace_all("->" + probe.member, "->", "[0].");
  const std::string member = fmt::format("(({} *)0){}", probe.subject, path);
  return {Ask::check, declared_includes(probe), fmt::format("(void){};", member),
          Harvest::bit_field, member};
}

Query same_type_query(const Strings& includes, const std::string& a, const std::string& b) {
  return {Ask::check, includes,
          must_hold("is_this_type", fmt::format("__builtin_types_compatible_p({}, {})", a, b))};
}

Query expansion_query(const Strings& includes, const std::string& name, int arguments) {
  Strings placeholders;
  for (int i = 0; i < arguments; ++i) placeholders.push_back(fmt::format("{}{}_", kPlaceholder, i));
  return {Ask::expansion, includes, fmt::format("{}({})", name, join(placeholders, ", ")),
          Harvest::nothing, name};
}

Strings named_includes(std::string_view text) {
  Strings names;
  for (const auto line : lines(text)) {
    if (const auto found = match_include(line)) names.push_back(found->first);
  }
  return names;
}

}  // namespace kfeat
