#pragma once

#include <list>
#include <map>
#include <set>

#include "drift/source_tree.hpp"

namespace kfeat {

/// One place where the module's source spells a name.
struct Use {
  const SourceFile* file = nullptr;
  uint32_t line = 0;
  std::string_view macro;  ///< the module's own macro in whose body it stands
  int arguments = -1;      ///< for a call
  bool is_member = false;  ///< it follows . or ->
  uint32_t last_line = 0;  ///< of a call's closing bracket
};

/// The names that a module's C files and headers spell, whichever branch of an #if they are in.
class Uses {
 public:
  explicit Uses(const std::vector<fs::path>& folders);

  const SourceFile* file_at(const fs::path& path) const;
  /// Whether the file seems to have a variable or parameter of this name, which hides the kernel's.
  bool is_local(const SourceFile* file, const std::string& name) const {
    return locals_.contains({file, name});
  }

  std::list<SourceFile> files;
  /// By name; a tag as "struct name".
  std::map<std::string, std::vector<Use>> names;
  /// The headers of its #include lines.
  std::map<std::string, std::vector<Use>> headers;

 private:
  void read(const SourceFile& file);

  std::map<fs::path, const SourceFile*> by_path_;
  std::set<std::pair<const SourceFile*, std::string>> locals_;
};

}  // namespace kfeat
