#include "target/compile/header_scans.hpp"

#include "base/binary/dwarf.hpp"
#include "target/toolchain/warnings.hpp"

namespace kfeat {
namespace {

// -dM lists macros in no order, so only many of them show that the whole list is there.
constexpr size_t kEndMacros = 64;
constexpr std::string_view kEndMacro = "#define kfeat_preprocessed_";

// Each macro is tested so that -Wunused-macros has nothing to say.
std::string with_end_macros(const Strings& includes) {
  std::string text = isolated_includes(includes);
  for (size_t i = 0; i < kEndMacros; ++i)
    text += fmt::format("{0}{1} \n#ifdef kfeat_preprocessed_{1}\n#endif\n", kEndMacro, i);
  return text;
}

std::string require_whole(std::string text) {
  size_t found = 0;
  for (size_t at = text.size(); found < kEndMacros && at > 0; ++found) {
    at = text.rfind(kEndMacro, at - 1);
    if (at == std::string::npos) break;
  }
  if (found == kEndMacros && text.ends_with('\n')) return text;
  throw broken(
      "the compiler's output for the headers is cut short\nfix: see whether CC, or the disk "
      "under TMPDIR, loses what is written");
}

}  // namespace

void preprocess_headers(const Strings& includes, Compiler& compiler,
                        std::function<void(const Compiled&, std::string)> done) {
  compiler.submit({with_end_macros(includes), Stage::preprocess, {"-dD"}},
                  [done = std::move(done)](const Compiled& compiled) {
                    done(compiled,
                         compiled.succeeded ? require_whole(read_file(compiled.output)) : "");
                  });
}

std::string past_precompiled_header(std::string text) {
  const size_t at = text.find("#pragma GCC pch_preprocess");
  return std::move(text.erase(0, at == std::string::npos ? at : text.find('\n', at)));
}

void preprocess_on_top(const fs::path& header, const Strings& includes, Compiler& compiler,
                       std::function<void(const Compiled&, std::string)> done,
                       const std::function<void()>& on_fault) {
  const auto finish = [done = std::move(done), on_fault](const Compiled& compiled) {
    if (!compiled.succeeded) return on_fault();
    done(compiled, require_whole(past_precompiled_header(read_file(compiled.output))));
  };
  compiler.submit(
      {with_end_macros(includes), Stage::preprocess, {"-dD", "-fpch-preprocess"}, header}, finish,
      on_fault);
}

// Version 2 of DWARF holds the macros in one plain list.
void list_final_macros(const Strings& includes, bool by_compiling, Compiler& compiler,
                       std::function<void(const Compiled&, MacroTable)> done) {
  CompileJob job{with_end_macros(includes), Stage::preprocess, {"-dM"}};
  if (by_compiling)
    job = {
        job.source + "int kfeat_unit;\n", Stage::compile, {"-gdwarf-2", "-gstrict-dwarf", "-g3"}};
  compiler.submit(job, [by_compiling, done = std::move(done)](const Compiled& compiled) {
    if (!compiled.succeeded) return done(compiled, MacroTable());
    done(compiled, MacroTable(require_whole(by_compiling ? DwarfFile(compiled.output).macro_lines()
                                                         : read_file(compiled.output))));
  });
}

// The headers are compiled without their diagnostic pragmas, and as if none were a system header.
void find_silenced_calls(const Strings& includes, Compiler& compiler,
                         std::function<void(Strings)> done) {
  preprocess_headers(
      includes, compiler,
      [&compiler, done = std::move(done)](const Compiled& /*compiled*/, const std::string& text) {
        CompileJob job{.preprocessed = true};
        for (const auto line : lines(text)) {
          if (read_output_line(line).kind == OutputLine::Kind::code)
            job.source.append(line).append("\n");
        }
        compiler.submit(job, [done](const Compiled& compiled) {
          Strings names;
          for (const auto& error : compiled.diagnostics.errors) {
            if (contains(error.line, "implicit declaration of function '"))
              append_new(names, std::string(split(error.line, '\'')[1]));
          }
          done(names);
        });
      });
}

}  // namespace kfeat
