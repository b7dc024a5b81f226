#include "target/toolchain/inspection.hpp"

#include "base/process/shell.hpp"
#include "base/support/hash.hpp"
#include "target/toolchain/flags.hpp"
#include "target/toolchain/warnings.hpp"

namespace kfeat {
namespace {

constexpr const char* kVersionProgram =
    "kfeat_is __clang_major__ __clang_minor__ __GNUC__ __GNUC_MINOR__ kfeat_end\n";

std::string compiler_banner(const Toolchain& toolchain, Context& context) {
  const Finished version = context.runner.run(compiler_command(toolchain, {"--version"}));
  return version.ok() && contains(version.out, "\n") ? first_line(version.out) : "";
}

bool read_version(Toolchain& toolchain, std::string_view output) {
  const Strings said = words(output.substr(std::min(output.rfind("kfeat_is"), output.size())));
  if (said.size() != 6 || said[5] != "kfeat_end") return false;
  toolchain.clang = parse_integer(said[1]).has_value();
  toolchain.major = static_cast<int>(parse_integer(said[toolchain.clang ? 1 : 3]).value_or(0));
  toolchain.minor = static_cast<int>(parse_integer(said[toolchain.clang ? 2 : 4]).value_or(0));
  return toolchain.major > 0;
}

// The compiler drops a folder that does not exist, or that leads to the same place as another. That
// can change, so where those lead is an input too.
bool read_search_path(Toolchain& toolchain, std::string_view verbose_output, Inputs& inputs) {
  std::vector<fs::path>* list = nullptr;
  for (const auto line : lines(verbose_output)) {
    if (line.starts_with("ignoring ") && contains(line, " directory \"")) {
      inputs.location(toolchain.resolve(split(line, '"')[1]));
    } else if (line.starts_with("#include ") && contains(line, "search starts here")) {
      list = contains(line, "<...>") ? &toolchain.include_dirs : &toolchain.quote_dirs;
    } else if (line.starts_with("End of search list")) {
      return !toolchain.include_dirs.empty();
    } else if (list != nullptr) {
      inputs.location(list->emplace_back(toolchain.resolve(trim(line))));
    }
  }
  return false;
}

// Finds the files that the words of a command may name. It knows no flag, so that none is missed:
// any part of a word counts, if there is a file of that name.
class NamedFiles {
 public:
  NamedFiles(const Toolchain& toolchain, fs::path temporary, Inputs& inputs)
      : toolchain_(toolchain), temporary_(std::move(temporary)), inputs_(inputs) {}

  void add_word(const std::string& word) {
    if (contains(word, temporary_.native()) || !seen_.insert(word).second) return;
    const std::string cut = replace_all(word, ",", "=");
    for (const auto part : split(cut, '=')) {
      if (part.starts_with('@')) add_response_file(part.substr(1));
      // A one-letter option may be joined to its value, as in -Bdir.
      add_path(part.starts_with('-') ? part.substr(std::min<size_t>(part.size(), 2)) : part);
    }
    add_path(word);
    add_path(word.substr(word.find('=') + 1));
  }

  void add_path(std::string_view name) {
    const fs::path path = toolchain_.resolve(name);
    // A folder that cannot be entered is the compiler's to complain of, if it matters.
    std::error_code ignored;
    if (fs::is_regular_file(path, ignored)) {
      inputs_.content(path);
    } else if (contains(name, "/") && !name.starts_with('-')) {
      inputs_.location(path);
    }
  }

 private:
  void add_response_file(std::string_view name) {
    add_path(name);
    const std::string text = try_read(toolchain_.resolve(name)).value_or("");
    for (const auto& command : shell_split(text).value_or(std::vector<Strings>{words(text)})) {
      for (const auto& word : command) add_word(word);
    }
  }

  const Toolchain& toolchain_;
  fs::path temporary_;
  Inputs& inputs_;
  std::set<std::string> seen_;
};

// -### prints the commands that the driver would run, with the flags that a wrapper, a response
// file or a specs file has added. Returns false if the last of them, which writes the object, is
// missing.
bool read_commands(Toolchain& toolchain, std::string_view listing, NamedFiles& files,
                   Inputs& inputs) {
  bool writes_object = false;
  for (const auto line : lines(listing)) {
    for (const std::string_view lead : {"Reading specs from ", "Configuration file: "}) {
      if (line.starts_with(lead)) files.add_path(line.substr(lead.size()));
    }
    // gcc looks for its programs in these folders before it tries PATH.
    if (constexpr std::string_view kLead = "COMPILER_PATH="; line.starts_with(kLead)) {
      for (const auto folder : split(line.substr(kLead.size()), ':')) {
        for (const char* name : {"as", "cc1", "specs"})
          inputs.presence(toolchain.resolve(folder) / name);
      }
    }
    if (!line.starts_with(' ')) continue;
    for (const auto& argv : shell_split(line).value_or(std::vector<Strings>{words(line)})) {
      if (argv.size() < 2) continue;
      contains(argv[0], "/") ? inputs.stamp(toolchain.resolve(argv[0])) : inputs.program(argv[0]);
      for (size_t i = 1; i < argv.size(); ++i) {
        files.add_word(argv[i]);
        if (promotes_warnings(argv[i])) toolchain.hidden_werror = argv[i];
        writes_object = writes_object || argv[i].ends_with("/kfeat.o");
      }
    }
  }
  return writes_object && listing.ends_with('\n');
}

void add_own_inputs(const Toolchain& toolchain, NamedFiles& files, Inputs& inputs) {
  for (const auto& word : toolchain.compiler) {
    if (contains(word, "/")) files.add_word(word);
    if (!word.starts_with('-')) inputs.program(word);
  }
  for (size_t i = 0; i < toolchain.flags.size(); ++i) {
    const std::string_view before = i > 0 ? toolchain.flags[i - 1] : std::string_view();
    // A forced include is sought in the working directory first. Its content is each compile's
    // input.
    if (before == "-include" || before == "-imacros") {
      inputs.presence(toolchain.resolve(toolchain.flags[i]));
    } else {
      files.add_word(toolchain.flags[i]);
    }
  }
  for (const char* name : {"CPATH", "C_INCLUDE_PATH", "GCC_EXEC_PREFIX", "COMPILER_PATH",
                           "CCC_OVERRIDE_OPTIONS", "CCACHE_COMPILER", "CCACHE_CC", "CCACHE_PATH"}) {
    inputs.variable(name);
  }
}

}  // namespace

void inspect_compiler(Toolchain& toolchain, Inputs& inputs, Context& context) {
  const fs::path folder = context.scratch().make_folder();
  write_file(folder / "kfeat.c", kVersionProgram);
  std::array<Command, 2> commands;
  std::array<Finished, 2> runs;
  for (size_t i = 0; i < runs.size(); ++i) {
    Strings arguments = without_forced_includes(without_unwanted_flags(toolchain.flags));
    // distcc would send a named source to another machine, whose programs and paths differ.
    append(arguments, i == 0 ? Strings{"-E", "-P", "-v", folder / "kfeat.c"}
                             : Strings{"-###", "-c", "-o", folder / "kfeat.o", "-x", "c", "-"});
    commands[i] = compiler_command(toolchain, arguments, folder);
    context.runner.submit(commands[i], [&runs, i](Finished run) { runs[i] = std::move(run); });
  }
  toolchain.banner = compiler_banner(toolchain, context);

  Inputs own;
  NamedFiles files(toolchain, folder, own);
  const bool preprocesses = runs[0].ok() && read_version(toolchain, runs[0].out) &&
                            read_search_path(toolchain, runs[0].err, own);
  if (!preprocesses || !runs[1].ok() || !read_commands(toolchain, runs[1].err, files, own) ||
      toolchain.banner.empty()) {
    const size_t failed = preprocesses ? 1 : 0;
    throw broken(
        "the compiler {} does not answer as gcc or clang would: it {}\n{}\nfix: pass a working "
        "compiler as CC=...\ncommand: {}",
        join(toolchain.compiler, " "), runs[failed].status(), first_error(runs[failed].err),
        shell_join(commands[failed].argv));
  }
  add_own_inputs(toolchain, files, own);
  toolchain.identity = digest_of(Strings{to_record(toolchain), context.cache.fingerprint(own)});
  inputs.names.merge(own.names);
}

Toolchain vary_toolchain(const Toolchain& base, const Strings& pack_flags, bool werror,
                         bool adds_werror, Context& context) {
  // Flags may change the include path, or name files.
  const auto inspect = [&](Inputs& inputs) {
    Toolchain varied{base.compiler, base.flags, base.cwd, base.source_tree};
    append(varied.flags, pack_flags);
    inspect_compiler(varied, inputs, context);
    varied.flags = base.flags;
    return varied;
  };
  Toolchain toolchain = pack_flags.empty()
                            ? base
                            : cached_toolchain({"varied", to_record(base), to_record(pack_flags)},
                                               context, inspect, base.banner);
  toolchain.pack_flags = pack_flags;
  toolchain.werror = werror;
  toolchain.adds_werror = adds_werror;
  toolchain.identity = digest_of(toolchain);
  return toolchain;
}

Toolchain cached_toolchain(const Strings& key, Context& context,
                           const std::function<Toolchain(Inputs&)>& make,
                           const std::string& banner) {
  if (const auto entry = context.cache.load(key)) {
    auto toolchain = from_record<Toolchain>(entry->value);
    // A wrapper may have another compiler behind it today.
    if (toolchain.banner == (banner.empty() ? compiler_banner(toolchain, context) : banner))
      return toolchain;
  }
  Inputs inputs;
  Toolchain toolchain = make(inputs);
  context.cache.store(key, {inputs, to_record(toolchain)});
  return toolchain;
}

}  // namespace kfeat
