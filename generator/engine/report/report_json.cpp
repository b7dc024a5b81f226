#include "engine/report/report_json.hpp"

#include <set>

#include <nlohmann/json.hpp>

namespace kfeat {
namespace {

constexpr int kFormat = 1;

TargetInfo target_from_json(const Json& json) {
  TargetInfo target{text_at(json, "release"), text_at(json, "arch"), text_at(json, "linux"),
                    text_at(json, "linux_obj"), text_at(json, "compiler")};
  for (const auto& entry : member(json, "make").items())
    target.make[entry.key()] = text_at(member(json, "make"), entry.key().c_str());
  for (const auto& entry : member(json, "packages").items())
    target.packages[entry.key()] = text_at(member(json, "packages"), entry.key().c_str());
  const Json& o2ib = member(json, "o2ib");
  for (const StackKind stack : {StackKind::kernel, StackKind::external}) {
    if (text_at(o2ib, "stack") == stack_name(stack)) target.stack = stack;
  }
  target.stack_path = text_at(o2ib, "path");
  target.stack_version = text_at(o2ib, "version");
  target.include_flags = texts_at(o2ib, "include_flags");
  target.compat_flags = texts_at(o2ib, "compat_flags");
  target.symvers = text_at(o2ib, "symvers");
  target.user_compiler = text_at(json, "user_compiler");
  target.compiler_choice = text_at(json, "compiler_choice");
  target.make_args = texts_at(json, "make_args");
  target.release_header = text_at(json, "release_header");
  target.quoted_namespaces = text_at(json, "quoted_namespaces") == "true";
  return target;
}

Result result_from_json(const std::string& name, const Json& json, const std::string& file) {
  Result result{name,
                text_at(json, "doc"),
                text_at(json, "question"),
                Answer::skipped,
                text_at(json, "value"),
                text_at(json, "reason"),
                texts_at(json, "namespaces"),
                text_at(json, "fallback")};
  result.is_private = text_at(json, "private") == "true";
  result.not_asked = text_at(json, "not_asked") == "true";
  result.define = text_at(json, "define");
  result.modules = texts_at(json, "modules");
  result.diagnostic = text_at(json, "diagnostic");
  const std::string answer = text_at(json, "answer");
  if (answer != "yes" && answer != "no" && answer != "skipped") {
    throw bad_input("{}: the answer of {} is not yes, no or skipped", file, name);
  }
  if (answer != "skipped") result.answer = answer == "yes" ? Answer::yes : Answer::no;
  for (const auto& entry : member(json, "declarations")) {
    Declaration& found = result.declarations.emplace_back(
        Declaration{text_at(entry, "name"), text_at(entry, "file"),
                    static_cast<int>(parse_integer(text_at(entry, "line")).value_or(0)),
                    text_at(entry, "text")});
    for (const Origin origin : {Origin::ofed, Origin::system}) {
      if (text_at(entry, "origin") == origin_name(origin)) found.origin = origin;
    }
    // Format 1 records this only in the text.
    found.lacks_member = contains(found.text, "/* ... no ");
  }
  return result;
}

// The first release did not write "not_asked", so there only the reasons tell.
void recover_not_asked(std::vector<Result>& results) {
  if (std::ranges::any_of(results, &Result::not_asked)) return;
  std::set<std::string> names;
  for (auto& result : results) {
    if (result.answer != Answer::skipped) continue;
    const auto is_not_asked = [&](const std::string& word) { return names.contains(word); };
    result.not_asked = result.reason.starts_with("it needs Module.symvers") ||
                       std::ranges::any_of(words(result.reason), is_not_asked);
    if (result.not_asked) names.insert(result.name);
  }
}

}  // namespace

Report report_from_json(const Json& json, const std::string& file) {
  if (!member(json, "results").is_object() || text_at(json, "format").empty()) {
    throw bad_input("{} is not a kfeat.json: it lacks 'format' or 'results'", file);
  }
  if (text_at(json, "format") != std::to_string(kFormat)) {
    throw bad_input("{} has format {}, and this kfeat reads format {}\nfix: upgrade kfeat", file,
                    text_at(json, "format"), kFormat);
  }
  Report report{target_from_json(member(json, "target")), text_at(json, "prefix")};
  for (const auto& entry : member(json, "results").items())
    report.results.push_back(result_from_json(entry.key(), entry.value(), file));
  recover_not_asked(report.results);
  report.defines = texts_at(json, "defines");
  return report;
}

Report read_report(const fs::path& path) {
  constexpr size_t kMaxBytes = size_t{64} << 20;
  return report_from_json(parse_json(read_input(path, kMaxBytes), path), path);
}

Json to_json(const std::vector<Declaration>& declarations) {
  Json list = Json::array();
  for (const auto& entry : declarations) {
    list.push_back(Json::object({{"name", entry.name},
                                 {"file", entry.file},
                                 {"line", entry.line},
                                 {"origin", origin_name(entry.origin)},
                                 {"text", entry.text}}));
  }
  return list;
}

Json to_json(const Result& result, const std::string& prefix) {
  Json json = Json::object({{"answer", answer_name(result.answer)}});
  if (!result.value.empty()) add_member(json, "value", parse_json(result.value, result.name));
  add_member(json, "macro", prefix + result.name);
  if (result.answer == Answer::yes) add_member(json, "literal", result.literal());
  add_member(json, "question", result.question);
  if (result.is_private) add_member(json, "private", true);
  if (!result.doc.empty()) add_member(json, "doc", result.doc);
  if (!result.reason.empty()) add_member(json, "reason", result.reason);
  if (result.not_asked) add_member(json, "not_asked", true);
  if (!result.namespaces.empty()) add_member(json, "namespaces", result.namespaces);
  if (!result.modules.empty()) add_member(json, "modules", result.modules);
  if (!result.fallback.empty()) add_member(json, "fallback", result.fallback);
  if (!result.define.empty()) add_member(json, "define", result.define);
  if (!result.declarations.empty()) add_member(json, "declarations", to_json(result.declarations));
  return json;
}

Json to_json(const TargetInfo& target) {
  const Json o2ib = Json::object({{"stack", stack_name(target.stack)},
                                  {"path", text_or_null(target.stack_path)},
                                  {"version", text_or_null(target.stack_version)},
                                  {"include_flags", target.include_flags},
                                  {"compat_flags", target.compat_flags},
                                  {"symvers", text_or_null(target.symvers)}});
  Json json = Json::object({{"release", target.release},
                            {"arch", target.arch},
                            {"linux", target.source},
                            {"linux_obj", target.objects},
                            {"compiler", target.compiler},
                            {"compiler_choice", text_or_null(target.compiler_choice)},
                            {"user_compiler", text_or_null(target.user_compiler)},
                            {"make", target.make},
                            {"make_args", target.make_args},
                            {"release_header", target.release_header},
                            {"quoted_namespaces", target.quoted_namespaces},
                            {"o2ib", o2ib}});
  if (!target.packages.empty()) add_member(json, "packages", target.packages);
  return json;
}

Json to_json(const Report& report, bool with_diagnostics) {
  Json results = Json::object();
  results.get_ref<Json::object_t&>().reserve(report.results.size());
  for (const auto& result : report.results) {
    Json json = to_json(result, report.prefix);
    if (with_diagnostics && !result.diagnostic.empty())
      add_member(json, "diagnostic", result.diagnostic);
    add_member(results, result.name, std::move(json));
  }
  Json json = Json::object(
      {{"format", kFormat}, {"target", to_json(report.target)}, {"prefix", report.prefix}});
  add_member(json, "results", std::move(results));
  if (!report.defines.empty()) add_member(json, "defines", report.defines);
  return json;
}

}  // namespace kfeat
