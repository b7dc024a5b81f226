#pragma once

#include "base/ctext/directives.hpp"
#include "base/process/context.hpp"
#include "drift/change.hpp"
#include "drift/source/uses.hpp"
#include "target/toolchain/toolchain.hpp"

// The places where a driver asks for the kernel's or the distribution's version.
namespace kfeat {

/// The largest part of an `#if` or `#elif` condition that is about versions alone. In
/// `LINUX_VERSION_CODE > X || RHEL_MAJOR > 8 || defined(MINE)` it is the first two terms.
struct VersionTest {
  const SourceFile* file = nullptr;
  const std::vector<Directive>* directives = nullptr;  ///< All those of the file.
  size_t directive = 0;                                ///< The one that it stands in.
  std::string_view text;                               ///< It points into the file's text.
  uint32_t line = 0;
  uint32_t endif_line = 0;
  /// The same for all tests of one version, however they compare it. They make up a *group*.
  std::string version;
  bool true_when_newer = false;  ///< Its value on a kernel of the far future.

  std::string place() const { return fmt::format("{}:{}", file->path.string(), line); }
  /// The text on one line.
  std::string condition() const;
  /// Whether this "file:line" lies between the test and its `#endif`.
  bool governs(const std::string& place) const;
  /// Whether the name stands in the code for the kernels on that side of the test.
  bool branch_has(bool newer, const Use& use) const;
  /// Whether there is any code for the kernels on that side of the test.
  bool has_code_for(bool newer) const;
};

/// The tests' values on one target.
struct TestValues {
  std::vector<bool> of_tests;
  long long version_code = 0;
};

class VersionTests {
 public:
  /// A file that is a link to one outside `folder` is no part of a patch, so its tests are left
  /// out.
  VersionTests(const Uses& uses, const fs::path& folder);

  /// Has the preprocessor evaluate each test, whether or not a build would reach it.
  TestValues values_on(const Toolchain& toolchain, Context& context) const;
  /// Sets each test's `true_when_newer`.
  void find_directions(const Toolchain& toolchain, Context& context);

  std::vector<VersionTest> all;

 private:
  void find_own_macros();
  void find_in(const VersionTest& where, const Tokens& condition);
  bool is_about_versions(const Tokens& tokens) const;
  bool is_one_test(const Tokens& tokens) const;
  void add(VersionTest test, const Tokens& tokens);
  TestValues evaluate(std::string_view overrides, const Toolchain& toolchain,
                      Context& context) const;

  std::map<const SourceFile*, std::vector<Directive>> directives_;
  std::set<std::string_view> versions_;  // Macros that stand for a version, or for a test of one.
  std::set<std::string_view> helpers_;   // Macros that only spell one, as KERNEL_VERSION does.
  std::string own_macros_;               // The driver's definitions of such macros.
};

/// Whether no condition but its file's include guard stands around the directive.
bool is_unconditional(const Directive& directive, const std::vector<Directive>& all);
/// The driver's own places that an error comes from, each as "file:line".
Strings places_of(const BuildError& error);

}  // namespace kfeat
