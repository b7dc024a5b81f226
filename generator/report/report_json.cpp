#include "report/report_json.hpp"

namespace kfeat {
namespace {

constexpr int kFormat = 1;

Json to_json(const Result& result, const std::string& prefix) {
  Json json = Json::object({{"answer", answer_name(result.answer)}});
  if (!result.value.empty()) json.add("value", Json::parse(result.value, result.name));
  json.add("macro", prefix + result.name);
  if (result.answer == Answer::yes) json.add("literal", result.literal());
  json.add("question", result.question);
  if (!result.doc.empty()) json.add("doc", result.doc);
  if (!result.reason.empty()) json.add("reason", result.reason);
  if (!result.namespaces.empty()) json.add("namespaces", result.namespaces);
  if (!result.fallback.empty()) json.add("fallback", result.fallback);
  return json;
}

}  // namespace

Json to_json(const TargetInfo& target) {
  Json make = Json::object();
  for (const auto& [name, value] : target.make) make.add(name, value);
  const Json o2ib = Json::object({{"stack", target.stack},
                                  {"path", Json::text_or_null(target.stack_path)},
                                  {"version", Json::text_or_null(target.stack_version)},
                                  {"include_flags", target.include_flags},
                                  {"compat_flags", target.compat_flags},
                                  {"symvers", Json::text_or_null(target.symvers)}});
  return Json::object({{"release", target.release},
                       {"arch", target.arch},
                       {"linux", target.source},
                       {"linux_obj", target.objects},
                       {"compiler", target.compiler},
                       {"make", make},
                       {"release_header", target.release_header},
                       {"quoted_namespaces", target.quoted_namespaces},
                       {"o2ib", o2ib}});
}

Json to_json(const Report& report) {
  std::vector<Json::Member> results;
  for (const auto& result : report.results)
    results.emplace_back(result.name, to_json(result, report.prefix));
  Json json = Json::object(
      {{"format", kFormat}, {"target", to_json(report.target)}, {"prefix", report.prefix}});
  json.add("results", Json::object(std::move(results)));
  return json;
}

}  // namespace kfeat
