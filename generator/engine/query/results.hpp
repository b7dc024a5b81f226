#pragma once

#include "engine/query/query.hpp"
#include "target/compile/compiler.hpp"

// Reads the results of queries from what the compiler wrote for their file.
namespace kfeat {

/// One result for each query of a file that compiled without an error.
std::vector<CheckQuery::Result> read_results(const std::vector<CheckQuery>& checks,
                                             const fs::path& output);
std::vector<ExpansionQuery::Result> read_results(const std::vector<ExpansionQuery>& expansions,
                                                 const fs::path& output);
std::vector<ProgramQuery::Result> read_results(const std::vector<ProgramQuery>& programs,
                                               const fs::path& output);

/// The headers on the include path that a program, or a header beside it, includes. `files` are all
/// those that its compile read.
Strings own_includes(const ProgramQuery& program, const Compiled& compiled, const Strings& files,
                     const Toolchain& toolchain);
/// The target's headers that a program's own text opened, as the compiler names them.
Strings target_headers_opened(const ProgramQuery& program, const Diagnostics& said,
                              const Toolchain& toolchain);
/// The files that a compile read, by its dependency file and by -H.
Strings files_read(const Compiled& compiled, const Toolchain& toolchain);
/// The first error of a run of the preprocessor, if it had any.
std::optional<CompileError> preprocessing_error(const Compiled& compiled);
/// The files in a folder named rdma that the line markers of preprocessed text name.
Strings rdma_files_in(std::string_view text);

}  // namespace kfeat
