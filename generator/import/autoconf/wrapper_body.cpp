#include "import/autoconf/wrapper_body.hpp"

namespace kfeat {
namespace {

// marks.m4 puts this into the snippet, to tell the C file from the macro's other files.
constexpr std::string_view kProgramTag = "/*kfeat*/";

// A simple command, and where its output goes.
struct ShellStep {
  const ShellCommand* command = nullptr;
  const ShellCommands* block = nullptr;  ///< Steps of one block run under the same conditions.
  std::string output;
  bool appends = false;

  bool is_cat() const { return !command->words.empty() && command->words[0] == "cat"; }
  // Its here-document, written so that the shell's expansion gives the right text.
  std::string document() const {
    if (command->documents.empty()) return "";
    std::string text = command->documents.back()->text;
    if (!command->documents.back()->literal) return text;
    for (const char* special : {"\\", "$", "`"})
      text = replace_all(text, special, fmt::format("\\{}", special));
    return text;
  }
  bool is_tagged() const { return contains(document(), kProgramTag); }
  // Whether all that it writes is its here-document and the earlier answers.
  bool is_plain() const {
    const Strings& all = command->words;
    return all.empty() || all[0] == ":" ||
           (is_cat() && std::all_of(all.begin() + 1, all.end(), [](const std::string& word) {
              return word == "-" || word == "confdefs.h";
            }));
  }
};

void collect_steps(const ShellCommands& commands, const ShellCommands* block,
                   std::vector<ShellStep>& steps) {
  for (const auto& command : commands) {
    const size_t first = steps.size();
    if (command.form == ShellCommand::Form::simple) steps.push_back({&command, block});
    for (const auto& arm : command.arms) {
      // Such a branch is there only for autoheader to find a macro in.
      if (arm.text == "false") continue;
      collect_steps(arm.test, &arm.test, steps);
      collect_steps(arm.body, command.form == ShellCommand::Form::group ? block : &arm.body, steps);
    }
    bool appends = command.appends;
    for (size_t i = first; i < steps.size() && !command.output.empty(); ++i) {
      if (!steps[i].output.empty()) continue;
      steps[i].output = command.output;
      steps[i].appends = appends;
      appends = true;
    }
  }
}

// The file that `tagged` writes a part of. Nothing if it has parts that cannot be seen, or that
// are written only under a condition.
std::optional<std::string> whole_file(const std::vector<ShellStep>& steps,
                                      const ShellStep& tagged) {
  if (!tagged.is_cat()) return tagged.document();
  std::optional<std::string> file;
  bool past_tag = false;
  for (const auto& step : steps) {
    if (step.is_tagged() && step.document() != tagged.document()) return std::nullopt;
    if (step.output != tagged.output || (step.output.empty() && &step != &tagged)) continue;
    if (past_tag && !step.appends) break;
    if (!step.appends) file = "";
    if (step.block != tagged.block || !step.is_plain()) file.reset();
    if (file) *file += step.document();
    past_tag = past_tag || &step == &tagged;
  }
  return file;
}

}  // namespace

WrapperBody::WrapperBody(const ShellCommands& commands) {
  std::vector<ShellStep> steps;
  collect_steps(commands, &commands, steps);
  for (const auto& step : steps) {
    simple_commands.push_back(step.command);
    text += join(step.command->words, " ") + "\n" + step.document();
  }
  const auto tagged = std::ranges::find_if(steps, &ShellStep::is_tagged);
  if (tagged == steps.end()) {
    const auto prints_it = [](const ShellStep& step) {
      return step.output.ends_with(".c") && contains(join(step.command->words, " "), kProgramTag);
    };
    if (std::ranges::any_of(steps, prints_it)) obstacle = "its C is written by no here-document";
    return;
  }
  const auto file = whole_file(steps, *tagged);
  if (!file) obstacle = "a part of its C file is written under a condition, or by no here-document";
  program = replace_all(replace_all(file.value_or(tagged->document()), kProgramTag, ""),
                        "#include \"confdefs.h\"", "");
}

std::string WrapperBody::difference_from(const Question& question) const {
  const std::string spaced = replace_all(replace_all(text, "\\n", " "), "=-W", " -W");
  for (const auto& word : words(replace_all(replace_all(spaced, "\"", " "), "'", " "))) {
    if (word.size() > 2 && word.starts_with("-W") && !has(question.cflags, word) &&
        (word != "-Werror" || !question.adds_werror))
      return fmt::format("its wrapper has the flag {}, which --cflags lacks", word);
  }
  bool links = false;
  for (const ShellCommand* command : simple_commands) {
    const std::string line = replace_all(join(command->words, " "), "\"", "") + " ";
    // A wrapper that looks for the object does not care whether the link fails.
    if (line.starts_with("test ") && contains(line, ".o ")) return "";
    links =
        links || (contains(lower_case(line), "make") && contains_any(line, {" modules ", ".ko "}));
  }
  return links && !question.link ? "its wrapper links a module, and --link was not given" : "";
}

}  // namespace kfeat
