#include "export/pieces.hpp"

#include <nlohmann/json.hpp>

#include "engine/report/outputs.hpp"
#include "export/shell_text.hpp"

namespace kfeat {
namespace {

constexpr std::string_view kMarkStart = "@{";

// Each filter changes one of the characters after the bar, so the output shows which were applied.
std::string mark(std::string_view name) {
  return fmt::format("{}{}|$,\"/*}}", kMarkStart, name);
}

// Turns each mark into "@{NAME|FILTER...}".
std::string name_filters(std::string text) {
  for (size_t at = 0; (at = text.find(kMarkStart, at)) != std::string::npos; ++at) {
    const size_t bar = text.find('|', at);
    const std::string shown = text.substr(bar, text.find('}', bar) - bar);
    std::string filters;
    for (const auto& [sign, filter] : {std::pair("\\042", "|c_string"),
                                       {"/ *", "|c_comment"},
                                       {"$$", "|make"},
                                       {"$(comma)", "|comma"},
                                       {"\\$", "|cmake"}}) {
      if (contains(shown, sign)) filters += filter;
    }
    text.replace(bar, shown.size(), filters);
  }
  // The script gives make's words as one text, in which each is already quoted for the shell.
  text = replace_all(text, "'@{make_args|make}'", "@{make_args|make}");
  text = replace_all(text, R"('"'"'@{make_args}'"'"')", "@{make_args}");
  // The filter for the shell changes no character of a mark, but puts it in quotes.
  return replace_all(replace_all(text, "'@{", "@{"), "}'", "|shell}");
}

// The four digits say whether the target has a prefix, an OFED, its compat header, and its
// Module.symvers.
const Strings kTargetVariants = {"0000", "0100", "0101", "0110", "0111",
                                 "1000", "1100", "1101", "1110", "1111"};

// The data with which an output is rendered for such a target, and for no probe at all.
Json target_data(const std::string& output, const std::string& variant) {
  const bool external = variant[1] == '1';
  Json o2ib = Json::object(
      {{"stack", external ? "external" : mark("stack")},
       {"path", mark("ofed")},
       {"include_flags", external ? Strings{mark("include_flags")} : Strings()},
       {"compat_flags", variant[2] == '1' ? Strings{"-include", mark("compat_header")} : Strings()},
       {"symvers", variant[3] == '1' ? mark("symvers") : ""}});
  const bool is_header = output == "kfeat_config.h";
  const bool is_cmake = output == "kfeat.cmake";
  // The other outputs join their texts before they quote them, so one mark stands for each whole.
  if (is_header) {
    o2ib = Json::object({{"stack", mark("stack_text")}, {"version", ""}, {"path", ""}});
  } else if (output != "kfeat.mk") {
    o2ib = Json::object({{"stack", mark("stack")},
                         {"include_flags", Strings{mark(is_cmake ? "cpp_list" : "cpp_flags")}},
                         {"compat_flags", Strings()},
                         {"symvers", mark("symvers")}});
  }
  Json target = Json::object({{"make_args", Strings{mark(is_cmake ? "make_list" : "make_args")}},
                              {"o2ib", o2ib},
                              {"user_compiler", ""},
                              {"quoted_namespaces", false}});
  for (const char* name : {"release", "linux_obj", "compiler", "release_header"})
    target[name] = mark(name);
  return Json::object({{"template", "kfeat/" + output + ".j2"},
                       {"prefix", is_header || variant[0] == '1' ? mark("prefix") : ""},
                       {"target", target},
                       {"results", Json::object()},
                       {"defines", Strings()}});
}

// A yes's two digits say whether it has a number, and whether the kernel quotes namespaces. A no's
// digit says whether it has a fallback.
Json with_result(Json data, const std::string& variant) {
  const std::string answer = variant.substr(0, variant.find_first_of("01"));
  Json result = Json::object({{"answer", answer}, {"question", ""}});
  for (const char* name : {"macro", "doc", "literal", "reason"}) result[name] = mark(name);
  if (answer == "yes") result["namespaces"] = Strings{mark("namespace")};
  if (variant.starts_with("yes1")) result["value"] = mark("value");
  if (variant == "no1") result["fallback"] = mark("fallback");
  data["target"]["quoted_namespaces"] = variant.ends_with('1');
  data["results"]["probe"] = result;
  return data;
}

// Each rendering is named "OUTPUT:PIECE".
Json all_renderings() {
  Json all = Json::object();
  for (const auto& output : builtin_outputs()) {
    const Json plain = target_data(output, kTargetVariants[0]);
    for (const char* variant : {"yes00", "yes01", "yes10", "yes11", "no0", "no1", "skipped"})
      all[output + ":" + variant] = with_result(plain, variant);
    all[output + ":define"] = plain;
    all[output + ":define"]["defines"] = Strings{mark("define")};
    for (const auto& variant : kTargetVariants)
      all[fmt::format("{}:end{}", output, variant)] = target_data(output, variant);
  }
  return all;
}

// The whole lines with which both texts begin.
std::string common_start(const std::string& a, const std::string& b) {
  const std::string same(a.begin(), std::ranges::mismatch(a, b).in1);
  return same.substr(0, same.rfind('\n') + 1);
}

std::string between(const std::string& text, const std::string& start, const std::string& end) {
  if (text.size() < start.size() + end.size() || !text.starts_with(start) || !text.ends_with(end))
    throw broken("a built-in template cannot be cut into pieces, which is a bug in kfeat");
  return text.substr(start.size(), text.size() - start.size() - end.size());
}

// An output is a start, a piece for each result and each `define`, and an end.
std::map<std::string, std::string> cut_pieces(const Json& rendered) {
  std::map<std::string, std::string> pieces;
  for (const auto& output : builtin_outputs()) {
    const std::string plain = name_filters(rendered.at(output + ":end0000"));
    const std::string start = common_start(plain, name_filters(rendered.at(output + ":yes00")));
    const std::string end = between(plain, start, "");
    pieces[output + ":start"] = start;
    for (const auto& entry : rendered.items()) {
      if (!entry.key().starts_with(output + ":")) continue;
      pieces[entry.key()] =
          between(name_filters(entry.value()), start, contains(entry.key(), ":end") ? "" : end);
    }
  }
  return pieces;
}

// The variants have most of their lines in common, so each line is kept once.
Strings number_lines(const std::map<std::string, std::string>& pieces) {
  Strings distinct;
  Strings lists;
  for (const auto& [name, text] : pieces) {
    std::string& list = lists.emplace_back(name);
    for (const auto line : lines(text)) {
      const std::string entry = fmt::format("|{}", line);
      append_new(distinct, entry);
      list += fmt::format(" {}", std::ranges::find(distinct, entry) - distinct.begin() + 1);
    }
  }
  append(distinct, lists);
  return distinct;
}

}  // namespace

OutputPieces cut_outputs(const Probes& probes, Context& context) {
  Strings comments;
  for (const auto& probe : probes)
    comments.push_back(probe.doc.empty() ? describe(probe) : probe.doc);
  const Json data = Json::object({{"renderings", all_renderings()}, {"comments", comments}});
  const Json reply =
      parse_json(render({"kfeat/pieces.json.j2"}, data, context).at(0), "pieces.json");
  OutputPieces outputs{number_lines(cut_pieces(member(reply, "renderings")))};
  comments = texts_at(reply, "comments");
  for (size_t i = 0; i < probes.size(); ++i) {
    const Probe& probe = probes[i];
    Strings keys;
    if (probe.is_private) keys.emplace_back("private");
    if (probe.required) keys.emplace_back("required");
    const std::string row = join({probe.name, join(keys, " "), escaped(comments.at(i)),
                                  escaped(probe.fallback), escaped(probe.define)},
                                 "\t");
    // The last tab keeps a row from being a here-document's end, whatever the probe's name.
    outputs.table.push_back(row + "\t.");
  }
  return outputs;
}

}  // namespace kfeat
