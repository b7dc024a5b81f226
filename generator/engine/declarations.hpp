#pragma once

#include "engine/preprocessed.hpp"
#include "engine/query.hpp"
#include "probe/probe.hpp"
#include "report/report.hpp"
#include "target/stack.hpp"
#include "target/toolchain.hpp"

// Declarations as their headers have them, for people to read. No answer depends on them.
namespace kfeat {

/// Looks up names in one preprocessed file, and quotes them from the headers.
class Quoter {
 public:
  Quoter(const Preprocessed& unit, const Toolchain& toolchain)
      : unit_(unit), toolchain_(toolchain) {}

  /// What `name` is: a macro with the function that it calls, a declaration, or both. With a
  /// `member` path, that member of the type, or else the head of the type that lacks it.
  std::vector<Declaration> look_up(const std::string& name, const std::string& member = "");
  Declaration quote(const Declared& entry);

 private:
  std::string original_text(const std::string& file, uint32_t first, uint32_t last);

  const Preprocessed& unit_;
  const Toolchain& toolchain_;
  std::map<std::string, std::string> contents_;
};

Query declaration_query(const Strings& includes, const std::string& name,
                        const std::string& member = "");
/// The queries for the declarations that a probe is about. Only with `thorough` are there any for
/// the kinds whose headers would be preprocessed for this alone.
std::vector<Query> declaration_queries(const Probe& probe, bool thorough);
Fact to_fact(const std::vector<Declaration>& declarations);
std::vector<Declaration> declarations_of(const Fact& fact, const Stack& stack);

}  // namespace kfeat
