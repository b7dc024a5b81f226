#include "export/pieces.hpp"

#include <nlohmann/json.hpp>

#include "engine/report/render.hpp"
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
                                       {"$(comma)", "|comma"}}) {
      if (contains(shown, sign)) filters += filter;
    }
    text.replace(bar, shown.size(), filters);
  }
  // The script gives these as one text, already quoted for the shell.
  return replace_all(text, "'@{make_args|make}'", "@{make_args|make}");
}

// The four digits of a variant of kfeat.mk say whether it has a prefix, an OFED, its compat header,
// and its Module.symvers.
const Strings kMakeVariants = {"0000", "0100", "0101", "0110", "0111",
                               "1000", "1100", "1101", "1110", "1111"};

Json make_data(const std::string& variant) {
  const bool external = variant[1] == '1';
  const Json o2ib = Json::object(
      {{"stack", external ? "external" : mark("stack")},
       {"path", mark("ofed")},
       {"include_flags", external ? Strings{mark("include_flags")} : Strings()},
       {"compat_flags", variant[2] == '1' ? Strings{"-include", mark("compat_header")} : Strings()},
       {"symvers", variant[3] == '1' ? mark("symvers") : ""}});
  return Json::object({{"template", "kfeat/kfeat.mk.j2"},
                       {"prefix", variant[0] == '1' ? mark("prefix") : ""},
                       {"target", Json::object({{"release", mark("release")},
                                                {"linux_obj", mark("linux_obj")},
                                                {"make_args", Strings{mark("make_args")}},
                                                {"o2ib", o2ib}})},
                       {"results", Json::object()},
                       {"defines", Strings()}});
}

Json header_data() {
  Json data = make_data("1000");
  data["template"] = "kfeat/kfeat_config.h.j2";
  Json& target = data["target"];
  target["o2ib"] = Json::object({{"stack", mark("stack_text")}, {"version", ""}, {"path", ""}});
  target["compiler"] = mark("compiler");
  target["release_header"] = mark("release_header");
  target["user_compiler"] = "";
  target["quoted_namespaces"] = false;
  return data;
}

Json with_result(Json data, const char* answer, const Strings& more = {}) {
  Json result = Json::object({{"answer", answer}, {"question", ""}});
  for (const char* name : {"macro", "doc", "literal", "value", "reason"}) result[name] = mark(name);
  if (has(more, "fallback")) result["fallback"] = mark("fallback");
  if (has(more, "namespace")) result["namespaces"] = Strings{mark("namespace")};
  if (has(more, "quoted")) data["target"]["quoted_namespaces"] = true;
  data["results"]["probe"] = result;
  return data;
}

Json all_renderings() {
  const Json header = header_data();
  Json all = Json::object({{"header", header},
                           {"header-yes0", with_result(header, "yes", {"namespace"})},
                           {"header-yes1", with_result(header, "yes", {"namespace", "quoted"})},
                           {"header-no0", with_result(header, "no")},
                           {"header-no1", with_result(header, "no", {"fallback"})},
                           {"header-skipped", with_result(header, "skipped")},
                           {"header-define", header},
                           {"make-yes", with_result(make_data("0000"), "yes")}});
  all["header-define"]["defines"] = Strings{mark("define")};
  for (const auto& variant : kMakeVariants) all["make-end" + variant] = make_data(variant);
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

// A file is a start, a piece for each result, and an end.
std::map<std::string, std::string> cut_pieces(const Json& rendered) {
  std::map<std::string, std::string> texts;
  for (const auto& entry : rendered.items()) texts[entry.key()] = name_filters(entry.value());
  const std::string header_start = common_start(texts["header"], texts["header-no0"]);
  const std::string header_end = between(texts["header"], header_start, "");
  const std::string make_start = common_start(texts["make-end0000"], texts["make-yes"]);
  const std::string make_end = between(texts["make-end0000"], make_start, "");
  texts.erase("header");
  for (auto& [name, text] : texts) {
    text = name.starts_with("header")
               ? between(text, header_start, header_end)
               : between(text, make_start, name == "make-yes" ? make_end : "");
  }
  texts.insert(
      {{"header-start", header_start}, {"header-end", header_end}, {"make-start", make_start}});
  return texts;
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
