#pragma once

#include <unordered_map>

#include "base/ctext/preprocessed.hpp"

namespace kfeat {

enum class Entity { function, variable, type_name, tag, enumerator, member, macro };

/// A range of tokens, with the last one included.
struct Span {
  size_t first = 0;
  size_t last = 0;
};

struct Position {
  uint32_t file = 0;  ///< An index into `HeaderIndex::files`.
  uint32_t line = 0;
};

struct Declared {
  Entity kind = Entity::variable;
  std::string_view name;  ///< For a struct, union or enum, this lacks that keyword.
  Span span;              ///< Its tokens, without a function's body. A macro has none.
  Position position;
  size_t name_token = 0;
  bool is_static = false;
  std::string_view definition;  ///< For a macro, what follows its name.
};

struct MemberWalk {
  Declared reached;          ///< The last member that exists, or else the type itself.
  std::string_view missing;  ///< The first step that does not exist; empty if all do.
  /// The first step that is also an object-like macro, which redirects it to another member.
  const Declared* alias = nullptr;
};

struct InputFile {
  std::string path;
  uint32_t includer = 0;  ///< The file that first included it. The main file names itself.
};

/// An index of where things are declared in the output of `-E -dD`. It finds the bounds and names
/// of declarations by their brackets, and leaves their types to the compiler.
class HeaderIndex {
 public:
  explicit HeaderIndex(std::string text);
  HeaderIndex(const HeaderIndex&) = delete;
  HeaderIndex& operator=(const HeaderIndex&) = delete;

  /// Indexes text that continues the first, in place of any that an earlier call added.
  void set_extension(std::string text);

  /// A function, variable, typedef or enumerator; or a complete type, as "struct name".
  const Declared* find(const std::string& name) const;
  const Declared* find_macro(std::string_view name) const;
  /// The members of a struct or union, of a typedef of one, or of a member that is one.
  std::vector<Declared> members(const Declared& owner) const;
  /// Follows a path such as `ops.alloc_mr` from the type, as far as its members exist.
  MemberWalk walk_members(const Declared& type, std::string_view path) const;
  /// The tokens as C, on one line.
  std::string spell(Span span) const;

  /// One file-scope declaration or definition.
  struct Item {
    Span span;
    size_t body = 0;  ///< The token that opens a function's body, or 0.
  };

  Tokens tokens;
  std::vector<Position> positions;   ///< Where each token stands.
  std::vector<Position> directives;  ///< Where each directive stands.
  std::vector<InputFile> files;
  std::vector<Item> items;
  /// The first declaration of each name in each file that declares it.
  std::unordered_multimap<std::string, Declared> declared;
  std::unordered_map<std::string_view, Declared> macros;

 private:
  void read(std::string_view text);
  void read_lines(std::string_view text);
  void read_directive(const OutputLine& line, Position position);
  void read_items(size_t first);
  void read_tags(Span span);
  void add(std::string key, Declared entry);
  std::vector<Declared> declarators(Span span) const;
  size_t skip_attributes(size_t at) const;

  /// The sizes of the lists before any extension.
  struct Sizes {
    size_t tokens, directives, files, items;
  };

  std::string text_;
  std::string extension_;
  Sizes own_{};
  /// The macros that the extension changed, each with what it was before.
  std::vector<std::pair<std::string_view, std::optional<Declared>>> changed_macros_;
};

}  // namespace kfeat
