#pragma once

#include "base/process/context.hpp"
#include "base/support/json.hpp"

namespace kfeat {

/// Renders some templates once, in a Python with jinja2. A template is an absolute path, or
/// `kfeat/NAME` for a built-in one.
class Renderer {
 public:
  Renderer(Strings templates, Context& context)
      : templates_(std::move(templates)), context_(context) {}

  const Strings& templates() const { return templates_; }
  /// Lets Python load jinja2 and the templates on a spare core, while the data is still unknown.
  void start_early();
  /// The text of each template, given `data`, which is JSON. Adds the files read to `inputs`.
  Strings run(std::string_view data, Inputs& inputs);

 private:
  Command command(const fs::path& python);

  Strings templates_;
  Context& context_;
  fs::path folder_;
  bool started_ = false;
};

/// The text of each template, given `data`. Python is started only if the cache lacks the result.
Strings render(const Strings& templates, const Json& data, Context& context);

}  // namespace kfeat
