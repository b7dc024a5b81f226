#pragma once

#include "engine/query/query.hpp"
#include "target/compile/compiler.hpp"

// Writes the C files for queries. A `#line` directive gives each query's lines a file name of their
// own, its label, so that a diagnostic shows whose it is and holds no temporary path.
namespace kfeat {

/// C that compiles only if the constant `condition` is true. `name` shows in the error.
std::string must_hold(std::string_view name, std::string_view condition);
/// C that compiles only if `name` is a function.
std::string must_be_function(const std::string& name);
/// The query's own C: a check's statements with its condition asserted, or the macro's call.
std::string text_of(const CheckQuery& check);
std::string text_of(const ExpansionQuery& expansion);

/// Whether the query may share a file with others of its kind that have the same includes. Where
/// `more_warnings_decide`, the caller must trust a clean file only once the includes have compiled
/// alone too, and no error that `is_harmless_but_promoted`.
bool may_share(const CheckQuery& check);
bool may_share(const ProgramQuery& program, const Toolchain& toolchain);

/// A query's lines in a shared file. After the includes, such a file has the `leading` lines of all
/// its queries, `shared_traps`, each `body`, `kFrameLine`, each `roll_call`, and all the `closing`
/// lines. A leading or closing line that several queries have stands once.
struct SharedPart {
  Strings leading;
  std::string body;
  std::string roll_call;
  Strings closing;
};

SharedPart shared_part(const CheckQuery& check, size_t index);
SharedPart shared_part(const ProgramQuery& program, size_t index);
/// Lines that turn each word whose effect outlasts its line, such as `_Pragma` or `extern`, into an
/// error that `place_of` marks as `alone`.
std::string shared_traps();
/// It gives kfeat's own lines, around and between the queries, a file name of their own.
constexpr std::string_view kFrameLine = "#line 1 \"kfeat-frame.c\"\n";

struct SourceStyle {
  size_t precompiled = 0;  ///< How many of the first includes a precompiled header stands for.
  bool without_defines = false;  ///< Leaves out a program's `defines`.
  bool for_people = false;  ///< Makes the deciding warnings errors, for a compile repeated by hand.
};

/// The job for one or more queries with the same includes. Programs that share a file must each
/// have a `FileScope`.
CompileJob job_for(const std::vector<CheckQuery>& checks, const Toolchain& toolchain,
                   SourceStyle style = {});
CompileJob job_for(const std::vector<ExpansionQuery>& expansions, const Toolchain& toolchain,
                   SourceStyle style = {});
CompileJob job_for(const std::vector<ProgramQuery>& programs, const Toolchain& toolchain,
                   SourceStyle style = {});

void submit_link(const LinkQuery& link, Compiler& compiler, LinkCallback done);

/// A shell line that repeats the query's compile.
template <typename Kind>
std::string repeat_command(const Kind& query, const Compiler& compiler) {
  CompileJob job = job_for(std::vector{query}, compiler.toolchain(), {.for_people = true});
  std::erase_if(job.flags, [](const std::string& flag) { return flag == "-g" || flag == "-H"; });
  return compiler.shell_command(job.source, job.flags);
}

/// Where in a file of queries a diagnostic lies.
struct Place {
  enum class Part {
    elsewhere,  ///< In a header, or any other real file.
    frame,      ///< In the lines that kfeat puts around and between the queries.
    query,      ///< In a query's own lines.
    output,     ///< In the file-scope lines that store a check's result, which others can disturb.
  };
  Part part = Part::elsewhere;
  size_t index = 0;    ///< Which query, for the last two.
  bool alone = false;  ///< The error comes of sharing the file, so the query must be asked alone.
};

Place place_of(const Diagnostic& diagnostic);
/// The diagnostic as a query's result, with the neutral name "probe.c" for any label.
CompileError to_error(const Diagnostic& diagnostic);

/// The names under which the query at `index` leaves its result.
std::string value_section(size_t index);
std::string type_variable(size_t index);
std::string expansion_marker(size_t index);

}  // namespace kfeat
