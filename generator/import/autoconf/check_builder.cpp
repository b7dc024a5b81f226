#include "import/autoconf/check_builder.hpp"

#include "import/checks/known_projects.hpp"
#include "import/checks/test_program.hpp"

namespace kfeat {
namespace {

// Whether the folder has a header that the check names.
bool supplies_header(const fs::path& folder, const Check& check) {
  Strings names = check.own_includes;
  const std::string text = check.prelude + check.code;
  for (const auto part : split(text, '<')) {
    const std::string_view name = part.substr(0, part.find('>'));
    if (name.ends_with(".h")) names.emplace_back(name);
  }
  return std::ranges::any_of(names, [&](const auto& name) { return is_file(folder / name); });
}

}  // namespace

std::string CheckBuilder::filled(const std::optional<std::string>& text, std::string_view what,
                                 Check& check) {
  if (!text && check.obstacle.empty())
    check.obstacle = fmt::format("{} {}", what, values_.last_unknown);
  return text.value_or("");
}

void CheckBuilder::set_flags(Check& check, const std::string& flags) {
  const std::string own_folder = fmt::format("-I{}/", kProjectFolder);
  Strings kept;
  for (const auto& flag : words(filled(values_.expand_flags(flags), "its flags need", check))) {
    // The project's folders come after the kernel's, so they matter only if they add a header.
    if (flag.starts_with(own_folder)) {
      if (supplies_header(root_ / flag.substr(own_folder.size()), check))
        check.obstacle = "it includes a header of the project's";
    } else if (contains_any(flag, {kStackFlags, kProjectFolder})) {
      check.obstacle = "its flags name a file of the project or of an OFED";
    } else if (flag != "-g") {
      kept.push_back(flag);
    }
  }
  decide_with_flags(check, kept);
}

// A check has an OFED's headers only if these flags give them to it.
void CheckBuilder::set_include_path(Check& check, const std::string& flags) {
  Strings all = words(filled(values_.expand_flags(flags), "its include path needs", check));
  check.own_stack = std::erase(all, kStackFlags) == 0;
  if (!all.empty()) check.obstacle = "it puts folders of its own before the kernel's headers";
}

Check CheckBuilder::whole_file(const std::string& program, const Strings& options,
                               size_t actions_so_far) {
  Check check;
  static_cast<Question&>(check) = question_of_program(
      has(options, "shell") ? filled(values_.expand_text(program), "its C needs", check) : program,
      known_projects().undefined_macros);
  check.link = has(options, "link");
  if (has(options, "confdefs")) check.actions_seen = actions_so_far;
  return check;
}

Check CheckBuilder::program(const Mark& mark, size_t actions_so_far) {
  Check check = whole_file(mark.field(1), words(mark.field(3)), actions_so_far);
  set_flags(check, mark.field(2));
  set_include_path(check, mark.field(4));
  return check;
}

Check CheckBuilder::question(const Mark& mark) {
  static const std::map<std::string, Kind> kKinds = {
      {"exported", Kind::exported}, {"kconfig", Kind::kconfig}, {"constant", Kind::constant},
      {"header", Kind::header},     {"file", Kind::header},     {"gate", Kind::gate}};
  Check check;
  check.kind = kKinds.at(mark.field(1));
  check.subject = trim(filled(values_.expand_text(mark.field(2)), "its subject needs", check));
  if (check.kind != Kind::gate) set_include_path(check, mark.field(4));
  if (mark.field(1) == "header") {
    check.own_includes = {"linux/kernel.h", check.subject};
    check.header_errors_are_no = true;
    set_flags(check, mark.field(3));
  } else if (mark.field(1) == "file") {
    check.own_includes = {check.subject};
  }
  return check;
}

Check CheckBuilder::written_program(const Mark& mark, const WrapperBody& body,
                                    size_t actions_so_far) {
  Strings options = words(mark.field(5));
  if (contains(body.text, "confdefs.h")) options.emplace_back("confdefs");
  if (body.program) {
    options.emplace_back("shell");
  } else {
    append_new(notes,
               "Where a macro writes its file in no here-document, that file is taken to be "
               "linux/module.h, the prelude, and the code in main().");
  }
  const std::string given =
      mark.field(3).empty() ? usual_program(mark.field(1), mark.field(2)) : mark.field(3);
  std::string flags = mark.field(4);
  for (const auto& name : known_projects().flag_variables) {
    if (has(shell_variables_in(body.text), name)) flags += " $" + name;
  }
  Check check = whole_file(body.program.value_or(given), options, actions_so_far);
  set_flags(check, flags);
  // A known project's file says how its checks are built, and those have names.
  if (trim(mark.field(0)).empty()) {
    if (check.obstacle.empty()) check.obstacle = body.difference_from(check);
    if (contains_any(lower_case(body.text), {"ofed", "ofa_", "o2ib"})) {
      check.own_stack = false;
      append_new(notes,
                 "Where a wrapper or its check names an OFED, it is taken to have that OFED's "
                 "headers.");
    }
  }
  if (!body.obstacle.empty()) check.obstacle = body.obstacle;
  return check;
}

}  // namespace kfeat
