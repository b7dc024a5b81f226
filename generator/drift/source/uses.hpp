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
  bool is_local = false;   ///< It means a variable or a parameter, which hides the kernel's name.
};

/// The names that a module's C files and headers spell, whichever branch of an #if they are in.
class Uses {
 public:
  explicit Uses(const std::vector<fs::path>& folders);

  const SourceFile* file_at(const fs::path& path) const;

  /// Every word of the files, whatever it means.
  std::set<std::string> identifiers() const;

  std::list<SourceFile> files;
  /// By name; a tag as "struct name".
  std::map<std::string, std::vector<Use>> names;
  /// The headers of its #include lines.
  std::map<std::string, std::vector<Use>> headers;
  /// False if it has a MODULE_LICENSE that is not the GPL's.
  bool is_gpl = true;

 private:
  void read(const SourceFile& file);

  std::map<fs::path, const SourceFile*> by_path_;
};

}  // namespace kfeat
