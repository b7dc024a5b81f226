#pragma once

#include "engine/report/render.hpp"
#include "engine/report/report.hpp"

namespace kfeat {

struct OutputFile {
  fs::path path;
  std::string content;
};

struct UserTemplate {
  fs::path source;
  fs::path output;  ///< relative to the output folder, or absolute
};

/// The outputs that have a built-in template, which is named "kfeat/OUTPUT.j2".
const Strings& builtin_outputs();

/// Parses each `FILE:OUT`, in which OUT is relative to the output `folder`.
std::vector<UserTemplate> parse_templates(const Strings& specs, const fs::path& folder);

/// Makes the files that `configure` writes. While it lives, a run that goes cold starts Python
/// early, since it will have something new to render.
class OutputMaker {
 public:
  OutputMaker(const std::vector<UserTemplate>& templates, Context& context);
  OutputMaker(const OutputMaker&) = delete;
  OutputMaker& operator=(const OutputMaker&) = delete;
  ~OutputMaker() { context_.cache_miss_hook = nullptr; }

  std::vector<OutputFile> make(const Report& report);

 private:
  std::vector<UserTemplate> templates_;
  Renderer renderer_;
  Context& context_;
};

/// Writes the files whose content differs: all of them, or on a fault none. Gives their paths.
Strings write_outputs(const fs::path& folder, const std::vector<OutputFile>& files,
                      Context& context);

}  // namespace kfeat
