#include "engine/query/declarations.hpp"

namespace kfeat {
namespace {

constexpr size_t kMostLines = 24;

}  // namespace

std::string Quoter::original_text(const std::string& file, uint32_t first, uint32_t last) {
  const auto [content, added] = contents_.try_emplace(file);
  if (added) content->second = try_read(file).value_or("");
  std::string_view rest = content->second;
  Strings kept;
  for (uint32_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    if (number < first) continue;
    if (kept.size() == kMostLines) return join(kept, "\n") + "\n\t...";
    kept.emplace_back(line);
    if (number >= last && !line.ends_with('\\')) break;
  }
  return std::string(trim(join(kept, "\n")));
}

Declaration Quoter::quote(const Declared& entry) {
  const std::string& path = index_.files[entry.position.file].path;
  Declaration found{std::string(entry.name),
                    path.starts_with('<') ? fs::path(path) : toolchain_.resolve(path),
                    static_cast<int>(entry.position.line)};
  if (entry.kind == Entity::macro) {
    found.text = original_text(found.file, entry.position.line, entry.position.line);
    if (!contains(found.text, entry.name))
      found.text = fmt::format("#define {}{}", entry.name, entry.definition);
    return found;
  }
  const Position first = index_.positions[entry.span.first];
  const Position last = index_.positions[entry.span.last];
  if (first.file == entry.position.file && last.file == first.file) {
    found.text = original_text(found.file, first.line, last.line);
  }
  // A macro wrote this declaration.
  if (!has(c_tokens(found.text), entry.name)) found.text = index_.spell(entry.span);
  return found;
}

std::vector<Declaration> Quoter::look_up(const std::string& name, const std::string& member) {
  const Declared* declared = index_.find(name);
  if (declared != nullptr && !member.empty()) {
    const MemberWalk walk = index_.walk_members(*declared, member);
    Declaration found = quote(walk.alias != nullptr ? *walk.alias : walk.reached);
    found.lacks_member = walk.alias == nullptr && !walk.missing.empty();
    if (found.lacks_member)
      found.text = fmt::format("{} /* ... no {} */", first_line(found.text), walk.missing);
    return {found};
  }
  std::vector<Declaration> found;
  const Declared* macro = index_.find_macro(name);
  if (macro != nullptr && (declared == nullptr || trim(macro->definition) != name)) {
    found.push_back(quote(*macro));
    for (const auto token : c_tokens(macro->definition)) {
      const Declared* callee = declared == nullptr ? index_.find(std::string(token)) : nullptr;
      if (callee != nullptr && callee->kind == Entity::function) declared = callee;
    }
  }
  if (declared != nullptr) found.push_back(quote(*declared));
  return found;
}

std::vector<Declaration> with_origins(std::vector<Declaration> declarations, const Stack* stack) {
  for (auto& entry : declarations) {
    const bool in_ofed =
        stack != nullptr && stack->ofed && is_within(entry.file, stack->ofed->path);
    entry.origin = stack == nullptr ? Origin::system : in_ofed ? Origin::ofed : Origin::kernel;
  }
  return declarations;
}

}  // namespace kfeat
