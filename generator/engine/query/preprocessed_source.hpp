#pragma once

#include "engine/query/header_store.hpp"

namespace kfeat {

/// A job that compiles the checks after the preprocessor's output for their headers, which spares
/// reading those again: a fifth of the compile. Macros are gone from such a file, so there is none
/// if a check could use one. Only its success counts, since its errors are worded differently.
std::optional<CompileJob> job_on_preprocessed(const std::vector<CheckQuery>& checks,
                                              const PreprocessedHeaders& headers,
                                              const Toolchain& toolchain);

}  // namespace kfeat
