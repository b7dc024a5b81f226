#pragma once

#include "drift/port/workbench.hpp"
#include "drift/source/side.hpp"

namespace kfeat {

/// What one target's headers make of a name or of a member.
struct Form {
  bool exists = false;
  bool is_shadowed = false;  ///< A macro of the driver's has the name, so the rest is unknown.
  Subject entity = Subject::function;
  int arity = -1;
  TypeText type;
  Strings headers;  ///< The one that declares it, and those that lead there.
};

struct Includes {
  Strings always;     ///< Every target has these, and no condition stands around them.
  Strings sometimes;  ///< Every target has these, but a condition stands around them.
  Strings elsewhere;  ///< Some target lacks these.
};

/// The headers of every target, as some of the driver's C files include them.
class HeaderViews {
 public:
  HeaderViews(Workbenches& benches, const std::set<std::string>& units, const Uses& uses,
              Context& context);

  const Uses& uses() const { return uses_; }
  Form form_of(const CName& name, const Workbench& bench, const std::string& unit) const;
  /// Whether the driver itself declares the name, under some condition.
  bool is_drivers(const std::string& name, const std::string& unit) const;
  /// The kernel's names and members that the driver spells at this "file:line".
  std::vector<CName> names_at(const std::string& place, const std::string& unit);
  /// The kernel's headers that the C file includes, itself or through the driver's own.
  Includes includes_of(const std::string& unit) const;

 private:
  using MemberUses = std::vector<std::pair<CName, Use>>;

  const MemberUses& uses_of_member(const std::string& member, const std::string& unit);
  void add_includes(const SourceFile& file, bool always, std::set<const SourceFile*>& seen,
                    Includes& includes) const;

  const Uses& uses_;
  Context& context_;
  std::list<std::pair<const Workbench*, Side>> sides_;
  std::map<std::pair<std::string, std::string>, MemberUses> member_uses_;
};

}  // namespace kfeat
