#include "report/report_json.hpp"

#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/record.hpp"

namespace kfeat {
namespace {

constexpr int kFormat = 1;

TargetInfo target_from_json(const Json& json) {
  TargetInfo target{json["release"].text(), json["arch"].text(), json["linux"].text(),
                    json["linux_obj"].text(), json["compiler"].text()};
  for (const auto& [name, value] : json["make"].members()) target.make[name] = value.text();
  const Json o2ib = json["o2ib"];
  target.stack = o2ib["stack"].text();
  target.stack_path = o2ib["path"].text();
  target.stack_version = o2ib["version"].text();
  target.include_flags = o2ib["include_flags"].texts();
  target.compat_flags = o2ib["compat_flags"].texts();
  target.symvers = o2ib["symvers"].text();
  target.user_compiler = json["user_compiler"].text();
  target.release_header = json["release_header"].text();
  target.quoted_namespaces = json["quoted_namespaces"].text() == "true";
  return target;
}

Result result_from_json(const std::string& name, const Json& json, const std::string& file) {
  Result result{name,
                json["doc"].text(),
                json["question"].text(),
                Answer::skipped,
                json["value"].text(),
                json["reason"].text(),
                json["namespaces"].texts(),
                json["fallback"].text()};
  result.modules = json["modules"].texts();
  result.diagnostic = json["diagnostic"].text();
  const std::string answer = json["answer"].text();
  if (answer != "yes" && answer != "no" && answer != "skipped") {
    throw bad_input("{}: the answer of {} is not yes, no or skipped", file, name);
  }
  if (answer != "skipped") result.answer = answer == "yes" ? Answer::yes : Answer::no;
  for (const auto& entry : json["declarations"].items()) {
    result.declarations.push_back(
        {entry["name"].text(), entry["file"].text(),
         static_cast<int>(parse_integer(entry["line"].text()).value_or(0)), entry["text"].text(),
         entry["origin"].text()});
  }
  return result;
}

}  // namespace

Report report_from_json(const Json& json, const std::string& file) {
  if (!json["results"].is_object() || json["format"].text().empty()) {
    throw bad_input("{} is not a kfeat.json: it lacks 'format' or 'results'", file);
  }
  if (json["format"].text() != std::to_string(kFormat)) {
    throw bad_input("{} has format {}, and this kfeat reads format {}\nfix: upgrade kfeat", file,
                    json["format"].text(), kFormat);
  }
  Report report{target_from_json(json["target"]), json["prefix"].text()};
  for (const auto& [name, result] : json["results"].members())
    report.results.push_back(result_from_json(name, result, file));
  return report;
}

Report read_report(const fs::path& path) {
  constexpr size_t kMaxBytes = size_t{64} << 20;
  return report_from_json(Json::parse(read_input(path, kMaxBytes), path), path);
}

Json to_json(const std::vector<Declaration>& declarations) {
  Json list = Json::array();
  for (const auto& entry : declarations) {
    list.push(Json::object({{"name", entry.name},
                            {"file", entry.file},
                            {"line", entry.line},
                            {"origin", entry.origin},
                            {"text", entry.text}}));
  }
  return list;
}

Json to_json(const Result& result, const std::string& prefix) {
  Json json = Json::object({{"answer", answer_name(result.answer)}});
  if (!result.value.empty()) json.add("value", Json::parse(result.value, result.name));
  json.add("macro", prefix + result.name);
  if (result.answer == Answer::yes) json.add("literal", result.literal());
  json.add("question", result.question);
  if (!result.doc.empty()) json.add("doc", result.doc);
  if (!result.reason.empty()) json.add("reason", result.reason);
  if (!result.namespaces.empty()) json.add("namespaces", result.namespaces);
  if (!result.modules.empty()) json.add("modules", result.modules);
  if (!result.fallback.empty()) json.add("fallback", result.fallback);
  if (!result.declarations.empty()) json.add("declarations", to_json(result.declarations));
  return json;
}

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
                       {"user_compiler", Json::text_or_null(target.user_compiler)},
                       {"make", make},
                       {"release_header", target.release_header},
                       {"quoted_namespaces", target.quoted_namespaces},
                       {"o2ib", o2ib}});
}

Json to_json(const Report& report, bool with_diagnostics) {
  std::vector<Json::Member> results;
  results.reserve(report.results.size());
  for (const auto& result : report.results) {
    Json& json = results.emplace_back(result.name, to_json(result, report.prefix)).second;
    if (with_diagnostics && !result.diagnostic.empty()) json.add("diagnostic", result.diagnostic);
  }
  Json json = Json::object(
      {{"format", kFormat}, {"target", to_json(report.target)}, {"prefix", report.prefix}});
  json.add("results", Json::object(std::move(results)));
  return json;
}

std::string json_digest(const Report& report) {
  Digest digest;
  digest.add({to_json(report.target).dump(-1), report.prefix});
  // Bound by position, so that a new field does not compile until it is dealt with here.
  for (const auto& [name, doc, question, answer, value, reason, namespaces, fallback, required,
                    diagnostic, modules, declarations] : report.results) {
    digest.add({name, doc, question, answer_name(answer), value, reason, pack_record(namespaces),
                fallback, pack_record(modules), std::to_string(declarations.size())});
    for (const auto& [declared, file, line, text, origin] : declarations)
      digest.add({declared, file, std::to_string(line), text, origin});
  }
  return digest.hex();
}

}  // namespace kfeat
