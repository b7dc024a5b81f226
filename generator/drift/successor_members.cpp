#include "drift/successor_members.hpp"

#include "drift/successor_clues.hpp"

namespace kfeat {
namespace {

// The members of a struct or union.
struct Members {
  Members(const HeaderIndex& index, const Declared* owner) {
    if (owner != nullptr) declared = index.members(*owner);
    for (const auto& entry : declared) sketches.push_back(sketch_of(index, entry));
  }
  Members(const Members&) = delete;  // The sketches point into `declared`.

  const Sketch* find(const std::string& name) const {
    const auto found = std::ranges::find(sketches, name, &Sketch::name);
    return found == sketches.end() ? nullptr : &*found;
  }
  // Whether one has the name and the type of this member of some other struct.
  bool has_twin(const Sketch& other) const {
    return find(other.name) != nullptr && find(other.name)->shape == other.shape;
  }

  std::vector<Declared> declared;
  Sketches sketches;
};

bool is_pointer(const Sketch& member) {
  return member.shape.size() > 1 || contains(member.shape[0], "*");
}

// The one other struct of the type's header that has gained such a member, or "".
std::string struct_that_gained(const Sketch& lost, const Declared& type, const HeaderIndex& before,
                               const HeaderIndex& after) {
  // Unrelated structs often have a short name such as `flags` in common.
  if (lost.name.size() < 7) return "";
  Strings found;
  for (const auto& other : sketch_files(after, {type.position.file})) {
    if (other.declared->kind == Entity::tag && has(other.shape, lost.name) &&
        Members(after, other.declared).has_twin(lost) &&
        Members(before, before.find(other.name)).find(lost.name) == nullptr)
      found.push_back(other.name);
  }
  return found.size() == 1 ? found[0] : "";
}

}  // namespace

std::optional<MemberGuess> guess_member(const CName& gone, const HeaderIndex& before,
                                        const HeaderIndex& after, Strings replacements) {
  const Declared* old_type = before.find(gone.subject);
  const Declared* new_type = after.find(gone.subject);
  if (old_type == nullptr || new_type == nullptr) return std::nullopt;
  const size_t last_step = gone.member.rfind('.') + 1;
  const std::string path = gone.member.substr(0, last_step);
  const MemberWalk old_owner = before.walk_members(*old_type, path);
  const MemberWalk new_owner = after.walk_members(*new_type, path);
  if (!old_owner.missing.empty() || !new_owner.missing.empty()) return std::nullopt;
  const Members was(before, &old_owner.reached);
  const Members now(after, &new_owner.reached);
  const Sketch* lost = was.find(gone.member.substr(last_step));
  if (lost == nullptr) return std::nullopt;
  const auto guess = [&](const std::string& member, const std::string& reason) {
    return MemberGuess{{gone.subject, path + member}, reason};
  };
  Strings added;
  for (const auto& member : now.sketches) {
    if (was.find(member.name) == nullptr) added.push_back(member.name);
  }

  // Other structs have members of the same name, so only the lines that lead to this one count.
  std::erase_if(replacements, [&](const std::string& name) { return !has(added, name); });
  if (const std::string name = majority(replacements); !name.empty())
    return guess(name, describe_replacement(replacements, name));

  Strings halves = added;
  std::erase_if(halves, [&](const auto& name) { return !name.starts_with(lost->name + "_"); });
  if (halves.size() == 2)
    return guess(halves[0],
                 fmt::format("it and {} are new, and named after the old one", halves[1]));

  if (const auto match = closest_newcomer(*lost, was.sketches, now.sketches))
    return guess(match->sketch->name, "it is a new member with " + match->shared);

  for (const auto& part : now.sketches) {
    const Members inner(after, part.declared);
    const Sketch* old_part = was.find(part.name);
    // A callback such as `probe_new` lives until `probe` has been given its type.
    if (old_part != nullptr && part.shape == lost->shape && old_part->shape != lost->shape &&
        name_likeness(lost->name, part.name) >= 0.6)
      return guess(part.name, "it has a like name, and has changed to the old one's type");
    if ((old_part == nullptr || !is_pointer(part)) && inner.has_twin(*lost) &&
        (old_part == nullptr || !Members(before, old_part->declared).has_twin(*lost))) {
      return guess(part.name + (is_pointer(part) ? "" : "." + lost->name),
                   fmt::format("{} now holds a member of that name and type", part.name));
    }
    // A new member may lead to the struct that the old one pointed to.
    if (old_part != nullptr || !lost->shape[0].starts_with("struct ") || !is_pointer(*lost))
      continue;
    for (const auto& member : inner.sketches) {
      if (member.shape == lost->shape && name_likeness(lost->name, member.name) >= 0.5) {
        return guess(part.name, fmt::format("it is new, and its member {} has the old one's type",
                                            member.name));
      }
    }
  }

  const std::string other = struct_that_gained(*lost, *new_type, before, after);
  if (other.empty()) return std::nullopt;
  return MemberGuess{{other, lost->name}, "that struct has gained a member of this name and type"};
}

}  // namespace kfeat
