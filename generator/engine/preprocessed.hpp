#pragma once

#include <unordered_map>

#include "support/c_tokens.hpp"

namespace kfeat {

enum class Entity { function, variable, type_name, tag, enumerator, member, macro };

/// A range of tokens, with the last one included.
struct Span {
  size_t first = 0;
  size_t last = 0;
};

struct Position {
  uint32_t file = 0;  ///< an index into `Preprocessed::files`
  uint32_t line = 0;
};

struct Declared {
  Entity kind = Entity::variable;
  std::string_view name;  ///< for a tag, without struct, union or enum
  Span span;              ///< without a function's body; unused for a macro
  Position position;
  size_t name_token = 0;
  bool is_static = false;
  std::string_view definition;  ///< of a macro: what follows its name
};

struct InputFile {
  std::string path;
  uint32_t includer = 0;  ///< the file that first included it; itself for the main file
};

/// An index of where things are declared in the output of `-E -dD`. It finds the bounds and names
/// of declarations by their brackets, and leaves their types to the compiler.
class Preprocessed {
 public:
  explicit Preprocessed(std::string text);
  Preprocessed(const Preprocessed&) = delete;
  Preprocessed& operator=(const Preprocessed&) = delete;

  /// A function, variable, typedef or enumerator; or a complete type, as "struct name".
  const Declared* find(const std::string& name) const;
  const Declared* find_macro(std::string_view name) const;
  /// The members of a struct or union, of a typedef of one, or of a member that is one.
  std::vector<Declared> members(const Declared& owner) const;
  std::optional<Declared> member(const Declared& owner, std::string_view name) const;
  /// The tokens as C, on one line.
  std::string spell(Span span) const;

  /// One file-scope declaration or definition.
  struct Item {
    Span span;
    size_t body = 0;  ///< where a function's body opens, or 0
  };

  Tokens tokens;
  std::vector<Position> positions;   ///< of each token
  std::vector<Position> directives;  ///< of each #define, #undef and #include
  std::vector<InputFile> files;
  std::vector<Item> items;
  /// The first declaration of each name in each file that declares it.
  std::unordered_multimap<std::string, Declared> declared;
  std::unordered_map<std::string_view, Declared> macros;

 private:
  void read_lines();
  void read_directive(std::string_view line, Position position);
  void read_items();
  void read_tags(Span span);
  void add(std::string key, Declared entry);
  std::vector<Declared> declarators(Span span) const;
  size_t skip_attributes(size_t at) const;

  std::string text_;
};

}  // namespace kfeat
