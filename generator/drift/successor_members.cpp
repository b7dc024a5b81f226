#include "drift/successor_members.hpp"

#include "drift/successor_clues.hpp"

namespace kfeat {
namespace {

// Unrelated structs often have a short name such as `flags` or `cpu` in common.
bool is_telling_name(const std::string& name) {
  return name.size() >= 7 || (name.size() == 6 && contains(name, "_"));
}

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
  if (!is_telling_name(lost.name)) return "";
  Strings found;
  for (const auto& other : sketch_files(after, {type.position.file})) {
    if (other.declared->kind == Entity::tag && has(other.shape, lost.name) &&
        Members(after, other.declared).has_twin(lost) &&
        Members(before, before.find(other.name)).find(lost.name) == nullptr)
      found.push_back(other.name);
  }
  return found.size() == 1 ? found[0] : "";
}

// A function that reads the member, such as inode_get_mtime for inode.i_mtime, or a new flag
// that has its name, such as BD_READ_ONLY for block_device.bd_read_only.
std::optional<MemberGuess> accessor_or_flag(const std::string& member, const Declared& type,
                                            const HeaderIndex& before, const HeaderIndex& after) {
  const std::string unprefixed = member.substr(member.substr(0, 3).find('_') + 1);
  for (const auto& other : sketch_files(after, {type.position.file})) {
    const bool is_new = before.find(other.name) == nullptr && !before.macros.contains(other.name);
    for (const std::string& word : {member, unprefixed}) {
      // A getter often comes some releases before its member goes.
      if (other.role == Sketch::Role::call &&
          (other.name == fmt::format("{}_get_{}", type.name, word) ||
           (is_new && other.name == fmt::format("{}_{}", type.name, word))))
        return MemberGuess{{other.name}, "it is named after the struct and the member"};
    }
    if (is_new && other.role == Sketch::Role::constant && is_telling_name(member) &&
        ("_" + lower_case(other.name)).ends_with("_" + member))
      return MemberGuess{{other.name}, "it is a new constant that has the member's name"};
  }
  return std::nullopt;
}

}  // namespace

std::optional<MemberGuess> member_set_by(const Sketch& gone, const HeaderIndex& after) {
  if (gone.role != Sketch::Role::call || gone.shape.size() != 3 || gone.shape[0] != "void" ||
      !gone.shape[1].ends_with(" *"))
    return std::nullopt;
  Strings types = {gone.shape[1].substr(0, gone.shape[1].size() - 2)};
  const Members parts(after, after.find(types[0]));
  for (const auto& part : parts.sketches) {
    if (part.shape[0].starts_with("struct ") && !is_pointer(part)) types.push_back(part.shape[0]);
  }
  CName found;
  for (const auto& type : types) {
    const Members members(after, after.find(type));
    for (const auto& member : members.sketches) {
      if (is_telling_name(member.name) && gone.name.ends_with("_" + member.name) &&
          member.name.size() > found.member.size())
        found = {type, member.name};
    }
  }
  if (found.member.empty()) return std::nullopt;
  return MemberGuess{found, "the old function was named after it, and took a value"};
}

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

  if (auto found = accessor_or_flag(lost->name, *new_type, before, after)) return found;

  // Other structs have members of the same name, so only the lines that lead to this one count.
  std::erase_if(replacements, [&](const std::string& name) { return !has(added, name); });
  if (const std::string name = majority(replacements); !name.empty())
    return guess(name, describe_replacement(replacements, name));

  if (const auto match = closest_newcomer(*lost, was.sketches, now.sketches))
    return guess(match->sketch->name, "it is a new member with " + match->shared);

  for (const auto& part : now.sketches) {
    const Members inner(after, part.declared);
    const Sketch* old_part = was.find(part.name);
    // A callback such as `probe_new` lives until `probe` has been given its type.
    if (old_part != nullptr && part.shape == lost->shape && old_part->shape != lost->shape &&
        name_likeness(lost->name, part.name) >= 0.6)
      return guess(part.name, "it has a like name, and has changed to the old one's type");
    if (inner.has_twin(*lost) &&
        (old_part == nullptr
             ? is_telling_name(lost->name)
             : !is_pointer(part) && !Members(before, old_part->declared).has_twin(*lost))) {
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
