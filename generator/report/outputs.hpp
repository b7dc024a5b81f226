#pragma once

#include "report/report.hpp"
#include "support/workshop.hpp"

namespace kfeat {

struct OutputFile {
  fs::path path;
  std::string content;
};

struct UserTemplate {
  fs::path source;
  fs::path output;  ///< relative to the output folder, or absolute
};

/// Parses each `FILE:OUT`, in which OUT is relative to the output `folder`.
std::vector<UserTemplate> parse_templates(const Strings& specs, const fs::path& folder);
/// Every file that `configure` writes for this report.
std::vector<OutputFile> make_outputs(const Report& report,
                                     const std::vector<UserTemplate>& templates, Workshop& shop);
/// Writes the files whose content differs: all of them, or on a fault none. Gives their paths.
Strings write_outputs(const fs::path& folder, const std::vector<OutputFile>& files);

}  // namespace kfeat
