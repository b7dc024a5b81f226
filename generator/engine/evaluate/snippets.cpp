#include "engine/evaluate/snippets.hpp"

#include "base/ctext/includes.hpp"
#include "base/ctext/independence.hpp"
#include "engine/evaluate/gate.hpp"
#include "engine/query/source.hpp"

namespace kfeat {
namespace {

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

Strings declared_includes(const Probe& probe) {
  const bool whole_file =
      probe.kind == Kind::source && probe.file_includes.empty() && probe.own_includes.empty();
  if (whole_file) return {};
  Strings includes = probe.user || probe.bare ? Strings() : Strings{"linux/module.h"};
  for (const auto& name : probe.file_includes) append_new(includes, name);
  for (const auto& name : probe.own_includes) append_new(includes, name);
  if (probe.kind == Kind::gate) append(includes, core_rdma_headers());
  return includes;
}

std::string member_of(const Probe& probe) {
  return fmt::format("(({} *)0)->{}", probe.subject, probe.member);
}

// The calls, types and constants that free-form text seems to be about.
Strings subjects_in(std::string_view text) {
  constexpr size_t kMostNames = 8;
  const Tokens tokens = c_tokens(text);
  Strings names;
  for (size_t i = 0; i < tokens.size() && names.size() < kMostNames; ++i) {
    if (!is_identifier(tokens[i]) || is_c_keyword(tokens[i]) || tokens[i] == "NULL") continue;
    const bool capitals =
        std::none_of(tokens[i].begin(), tokens[i].end(), [](char c) { return c >= 'a'; });
    if (i > 0 && is_tag_keyword(tokens[i - 1])) {
      append_new(names, fmt::format("{} {}", tokens[i - 1], tokens[i]));
    } else if (capitals || tokens.size() == 1 || (i + 1 < tokens.size() && tokens[i + 1] == "(")) {
      append_new(names, std::string(tokens[i]));
    }
  }
  return names;
}

}  // namespace

Strings includes_of(const Probe& probe) {
  return probe.method() == Method::program ? program_query(probe).includes
                                           : declared_includes(probe);
}

Strings headers_named_by(const Probe& probe) {
  Strings named = includes_of(probe);
  append(named, included_headers(probe.prelude + "\n" + probe.code));
  if (probe.kind == Kind::header) named.push_back(probe.subject);
  return named;
}

ProgramQuery program_query(const Probe& probe) {
  ProgramQuery query{declared_includes(probe),
                     probe.kind == Kind::source ? probe.code : probe.prelude};
  // These then count as the probe's own includes, which are checked and can be precompiled.
  append(query.includes, take_leading_includes(query.text));
  // So do those that follow a block of #define lines, as in the files that Autoconf writes, or of
  // lines like MODULE_LICENSE("GPL");.
  std::string rest = query.text;
  std::string defines = take_leading_defines(rest);
  if (defines.empty() && has(query.includes, "linux/module.h"))
    defines = take_leading_module_lines(rest);
  if (const Strings later = take_leading_includes(rest); !later.empty()) {
    query = {query.includes, rest, "", false, std::move(defines), query.includes.size()};
    append(query.includes, later);
  }
  if (!probe.seen_macros.empty()) query.text = probe.seen_macros + "#line 1\n" + query.text;
  if (probe.kind == Kind::code) {
    const char* head = probe.emit ? "int kfeat_probe(void);\nint kfeat_probe(void)"
                                  : "static __attribute__((__unused__)) int kfeat_probe(void)";
    query.text += fmt::format("{}{}\n{{\n{}\nreturn 0;\n}}", query.text.empty() ? "" : "\n", head,
                              probe.code);
  }
  query.list_symbols = probe.link;
  if (!header_references(query.text).empty()) query.folder = probe.folder;
  return query;
}

CheckQuery check_query(const Probe& probe) {
  using Role = ExpectedDeclaration::Role;
  const std::string& subject = probe.subject;
  const auto check = [&](Role role, std::string statements, std::string condition = "") {
    return CheckQuery{.includes = declared_includes(probe),
                      .statements = std::move(statements),
                      .condition = std::move(condition),
                      .needs = plain_names(subject + " " + probe.member),
                      .expected = {role, subject, probe.member}};
  };
  switch (probe.kind) {
    case Kind::function:
      return check(Role::function, must_be_function(subject));
    case Kind::function_args:
    case Kind::arity:
      return parameters_query(declared_includes(probe), subject);
    case Kind::function_signature:
      return check(Role::function, must_be_function(subject) + "\n",
                   fmt::format("__builtin_types_compatible_p(__typeof__({}), __typeof__({}))",
                               subject, probe.signature));
    case Kind::type:
      return check(
          Role::type,
          fmt::format("typedef {} kfeat_type;\n(void)sizeof(kfeat_type);\n{}", subject,
                      must_hold("is_not_void", "!__builtin_types_compatible_p(kfeat_type, void)")));
    case Kind::member:
      return check(Role::type, fmt::format("(void){};", member_of(probe)));
    case Kind::member_signature:
      // Pointers are compared so that the member's own qualifiers count.
      return check(Role::type, "",
                   fmt::format("__builtin_types_compatible_p(__typeof__({}) *, __typeof__({}) *)",
                               member_of(probe), probe.signature));
    case Kind::constant:
      return check(Role::constant, is_constant(subject));
    case Kind::value: {
      CheckQuery query = check(Role::integer, is_integer(subject));
      query.read = CheckQuery::Read::value;
      query.subject = subject;
      // A macro may drop or paste the names after it, so only an expression's first is surely
      // needed.
      const Tokens tokens = c_tokens(subject);
      const auto first = std::ranges::find_if(tokens, is_identifier);
      query.needs = first == tokens.end() || std::find(tokens.begin(), first, "{") != first
                        ? Strings()
                        : plain_names(*first);
      // A name before a quote may be the prefix of a literal, as in L'x'.
      if (contains_any(subject, {"'", "\"", "."})) query.needs.clear();
      return query;
    }
    case Kind::gate:
      return {declared_includes(probe), kGateStatements};
    case Kind::header:
      return {probe.user ? Strings{subject} : Strings{"linux/module.h", subject}};
    case Kind::exported:
    case Kind::kconfig:
    case Kind::code:
    case Kind::source:
    case Kind::all:
    case Kind::any:
    case Kind::modalias:
      break;
  }
  return {};
}

CheckQuery debug_info_canary() {
  return {{}, ";", CheckQuery::Read::parameters, "*(int (*)(int))0"};
}

CheckQuery passing_canary() {
  return {{}, "int unused;", CheckQuery::Read::value, "-42"};
}

Probe with_seen_answers(Probe probe, const std::vector<const Result*>& yeses) {
  for (const Result* seen : yeses) {
    probe.seen_macros += fmt::format("#undef {0}\n#define {0} {1}\n", seen->name, seen->literal());
    // Checks share a file, where a macro would reach the others, so the value is put in its place.
    const auto fill_in = [&](std::string& text) {
      const std::string typed = text;
      const Tokens tokens = c_tokens(typed);
      for (auto token = tokens.rbegin(); token != tokens.rend(); ++token) {
        if (*token == seen->name)
          text.replace(static_cast<size_t>(token->data() - typed.data()), token->size(),
                       " " + seen->literal() + " ");
      }
    };
    fill_in(probe.signature);
    if (probe.kind == Kind::value) fill_in(probe.subject);
    // __LINE__ stands for any macro that is surely defined.
    if (probe.kind == Kind::constant && probe.subject == seen->name) probe.subject = "__LINE__";
  }
  return probe;
}

CheckQuery bit_field_query(const Probe& probe) {
  const std::string path = replace_all("->" + probe.member, "->", "[0].");
  const std::string member = fmt::format("(({} *)0){}", probe.subject, path);
  return {declared_includes(probe), fmt::format("(void){};", member), CheckQuery::Read::bit_field,
          member};
}

CheckQuery same_type_query(const Strings& includes, const std::string& a, const std::string& b) {
  return {includes,
          must_hold("is_this_type", fmt::format("__builtin_types_compatible_p({}, {})", a, b))};
}

std::vector<DeclarationQuery> declaration_queries(const Probe& probe, bool thorough) {
  const Method method = probe.method();
  Strings names;
  if (probe.kind == Kind::value) {
    if (thorough || is_identifier(probe.subject)) names = subjects_in(probe.subject);
  } else if (method == Method::check || method == Method::function ||
             (thorough && method == Method::exported)) {
    names = {probe.subject};
  } else if (thorough && method == Method::program) {
    names = subjects_in(probe.code + "\n" + probe.prelude);
  }
  std::vector<DeclarationQuery> queries;
  for (const auto& name : names) queries.push_back({includes_of(probe), name, probe.member});
  return queries;
}

CheckQuery example_check(const Probe& probe, Answer answer) {
  const CheckQuery real = check_query(probe);
  std::string text = text_of(real);
  if (probe.kind == Kind::function_args && answer == Answer::no) {
    text = fmt::format("{}({});", probe.subject,
                       join(Strings(static_cast<size_t>(probe.args), "0"), ", "));
  } else if (probe.method() == Method::function && answer == Answer::yes) {
    text = fmt::format("#ifndef {}\n{}\n#endif", probe.subject, text);
  } else if (!text.empty()) {
    text += " ";  // so that it is not taken for the real query, which may have needed no compile
  }
  return {.includes = real.includes, .statements = text, .expected = real.expected};
}

}  // namespace kfeat
