#pragma once

#include "base/ctext/header_index.hpp"

// How much two declarations resemble each other, by their names, their types and their places.
namespace kfeat {

/// A declaration, reduced to what is compared.
struct Sketch {
  /// Only things of one role can replace each other. A macro is a `call` or a `constant`.
  enum class Role { call, constant, variable, type, member };

  std::string name;  ///< A struct, union or enum has that keyword.
  Role role = Role::variable;
  /// A function's result and parameters, a type's members, a constant's value, or else the type.
  Strings shape;
  Strings parameters;  ///< Their names, which is all that a macro has.
  const Declared* declared = nullptr;
};

using Sketches = std::vector<Sketch>;

Sketch sketch_of(const HeaderIndex& index, const Declared& entry);
/// What these files declare and define, in the order of their lines.
Sketches sketch_files(const HeaderIndex& index, const std::set<uint32_t>& files);

/// From 0 to 1, by the words that the names share.
double name_likeness(std::string_view a, std::string_view b);

struct Match {
  const Sketch* sketch = nullptr;
  std::string
      shared;  ///< What it has in common with the lost one: "a like name and the same type".
};

/// Compares a header or a struct in two kernels. Among the things that only `after` has, finds the
/// one that resembles `lost` closely, and clearly more than the others do.
std::optional<Match> closest_newcomer(const Sketch& lost, const Sketches& before,
                                      const Sketches& after);

}  // namespace kfeat
