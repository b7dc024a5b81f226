#include "export/refusal.hpp"

#include "base/ctext/includes.hpp"
#include "engine/evaluate/snippets.hpp"
#include "engine/probe/catalogue.hpp"
#include "export/plan.hpp"

namespace kfeat {
namespace {

// The script carries a copy of each header that lies beside the probe.
std::string why_headers_stay_behind(const Probe& probe) {
  const auto headers = local_headers(probe);
  if (headers.contains(probe.folder))
    return "a macro names a header that it includes, so the files that it needs are not known";
  for (const auto& [path, content] : headers) {
    if (path.is_absolute())
      return fmt::format("it includes {}, a file of this machine", path.string());
    if (std::ranges::count(path, "..") != std::ranges::count(path.lexically_normal(), ".."))
      return fmt::format("it includes {}, which enters a folder and leaves it", path.string());
    if (content.find('\0') != std::string::npos)
      return fmt::format("its header {} has a NUL byte", path.string());
  }
  return "";
}

std::string why_unexportable(const Probe& probe) {
  if (probe.user) return "it is about user space";
  if (probe.kind == Kind::modalias) return "a modalias needs libkmod";
  const std::string text =
      probe.prelude + "\n" + probe.code + "\n" + probe.subject + probe.signature;
  if (contains(text, kSeenMark)) return fmt::format("it has the reserved text {}", kSeenMark);
  for (const auto& name : included_headers(text)) {
    if (words(name) != Strings{name} || printable(name) != name)
      return fmt::format("it includes <{}>, which is not one word", printable(name));
  }
  return probe.method() == Method::program ? why_headers_stay_behind(probe) : "";
}

}  // namespace

void refuse_unexportable(const Probes& probes) {
  Strings refused;
  for (const auto& probe : probes) {
    if (const std::string why = why_unexportable(probe); !why.empty())
      refused.push_back(fmt::format("{}: {}: {}", probe.place, probe.name, why));
  }
  if (refused.empty()) return;
  throw bad_input(
      "the exported script could not ask {} exactly\n{}\nfix: keep those in a pack that only "
      "kfeat configure asks",
      count_of(refused.size(), "probe"), join(refused, "\n"));
}

}  // namespace kfeat
