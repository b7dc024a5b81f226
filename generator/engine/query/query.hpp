#pragma once

#include <variant>

#include "base/ctext/tokens.hpp"
#include "engine/probe/result.hpp"
#include "target/compile/link.hpp"

// The few things that a compiler is asked. A probe's answer is reasoned from one or more of them.
//
// Every query has `includes`, the headers that come before it, and names the type of its `Result`.
// `fields` lists what is kept in the cache. For a query that is what tells it from others with the
// same includes, so it leaves out hints that cannot change the result.
namespace kfeat {

/// The first error of a compile that failed.
struct CompileError {
  std::string message;
  bool in_header = false;    ///< It lies in a header, and not in the query's own lines.
  bool in_includes = false;  ///< It came before the compiler had reached the query's own lines.

  static auto fields(auto& e) { return std::tie(e.message, e.in_header, e.in_includes); }
};

/// Is this header on the include path?
struct HeaderQuery {
  struct Result {
    bool found = false;
    static auto fields(auto& r) { return std::tie(r.found); }
  };
  std::string name;
  Strings includes;  ///< Always empty.
  static auto fields(auto& q) { return std::tie(q.name); }
};

/// Is this name a function-like macro, or an alias of one?
struct MacroQuery {
  struct Result {
    std::optional<CompileError> error;  ///< The includes could not be preprocessed.
    std::optional<Arity> arity;         ///< Set if it is such a macro.
    /// The preprocessor alone may define it otherwise, so only a compile can expand it.
    bool needs_compile = false;
    static auto fields(auto& r) { return std::tie(r.error, r.arity, r.needs_compile); }
  };
  Strings includes;
  std::string name;
  bool then_dwarf =
      false;  ///< A hint: if it is not, a check that needs debugging information follows.
  static auto fields(auto& q) { return std::tie(q.name); }
};

/// Which files in a folder named rdma do the includes open?
struct RdmaFilesQuery {
  struct Result {
    std::optional<CompileError> error;
    Strings files;
    static auto fields(auto& r) { return std::tie(r.error, r.files); }
  };
  Strings includes;
  static auto fields(auto& /*query*/) { return std::tie(); }
};

/// How do the headers declare this name, or this member of it? No answer depends on that.
struct DeclarationQuery {
  struct Result {
    std::optional<CompileError> error;
    std::vector<Declaration> declarations;
    static auto fields(auto& r) { return std::tie(r.error, r.declarations); }
  };
  Strings includes;
  std::string name;
  std::string member;
  static auto fields(auto& q) { return std::tie(q.name, q.member); }
};

/// Which undeclared functions do the includes call, with the warning about that silenced?
struct SilencedCallsQuery {
  struct Result {
    Strings names;
    static auto fields(auto& r) { return std::tie(r.names); }
  };
  Strings includes;
  static auto fields(auto& /*query*/) { return std::tie(); }
};

/// What does this macro expand to, when it is given so many placeholder arguments?
struct ExpansionQuery {
  struct Result {
    std::optional<CompileError> error;
    std::string text;
    static auto fields(auto& r) { return std::tie(r.error, r.text); }
  };
  Strings includes;
  std::string macro;
  int arguments = 0;
  static auto fields(auto& q) { return std::tie(q.macro, q.arguments); }
};

/// What a check expects the headers to declare. It is a hint for `predict_failure`.
struct ExpectedDeclaration {
  enum class Role { unknown, function, type, constant, integer };
  Role role = Role::unknown;
  std::string name;  ///< For an integer, the whole expression.
  std::string member;
};

/// Do these statements, which kfeat wrote, compile? With no statements: do the includes compile?
struct CheckQuery {
  /// What to read from the object if they do: the value of the expression `subject`, the parameters
  /// of the function `subject`, the declared type of the bit-field `subject`, or what the text
  /// `subject` expands to.
  enum class Read { nothing, value, parameters, bit_field, expansion };
  struct Result {
    std::optional<CompileError> error;
    std::string text;  ///< The value in decimal, the bit-field's type, or the expansion.
    Arity arity;
    static auto fields(auto& r) { return std::tie(r.error, r.text, r.arity); }
  };
  Strings includes;
  std::string statements;
  Read read = Read::nothing;
  std::string subject;
  /// A comparison of types that must be true as well. In a shared file it is read from the object,
  /// so that a false one does not fail the compile.
  std::string condition;
  Strings needs;  ///< A hint: it cannot pass unless each of these names occurs in the headers.
  ExpectedDeclaration expected;

  bool needs_dwarf() const { return read == Read::parameters || read == Read::bit_field; }
  bool is_empty() const { return statements.empty() && condition.empty() && subject.empty(); }
  static auto fields(auto& q) { return std::tie(q.statements, q.read, q.subject, q.condition); }
};

/// Does this file-scope C, which the user wrote, compile?
struct ProgramQuery {
  struct Result {
    std::optional<CompileError> error;
    Strings undefined;  ///< With `list_symbols`, the symbols that the object needs.
    Strings opened;     ///< The headers on the include path that the text itself includes.
    static auto fields(auto& r) { return std::tie(r.error, r.undefined, r.opened); }
  };
  Strings includes;
  std::string text;
  fs::path folder;  ///< Where `#include "..."` looks; empty if the text includes nothing.
  bool list_symbols = false;
  /// Lines that stand among the includes, before the one at `defines_at`. Either all are `#define`
  /// lines, or all are like `MODULE_LICENSE("GPL");`.
  std::string defines;
  size_t defines_at = 0;
  static auto fields(auto& q) {
    return std::tie(q.text, q.folder, q.list_symbols, q.defines, q.defines_at);
  }
};

/// Does this user-space program, which is known to compile, link with these flags?
struct LinkQuery : ProgramQuery {
  using Result = LinkResult;
  Strings link_flags;
  Strings undefined;  ///< The symbols that its object needs.
  static auto fields(auto& q) {
    return std::tie(q.text, q.folder, q.defines, q.defines_at, q.link_flags);
  }
};

template <typename... Kinds>
struct QueryKinds {
  using Query = std::variant<Kinds...>;
  using Result = std::variant<typename Kinds::Result...>;
};
using AllQueries =
    QueryKinds<HeaderQuery, MacroQuery, RdmaFilesQuery, DeclarationQuery, SilencedCallsQuery,
               ExpansionQuery, CheckQuery, ProgramQuery, LinkQuery>;
using Query = AllQueries::Query;
using QueryResult = AllQueries::Result;

const Strings& includes_of(const Query& query);
/// A digest that tells the query from others with the same includes.
std::string key_of(const Query& query);
/// Asks whether `name` is a function, and with which parameters.
CheckQuery parameters_query(const Strings& includes, const std::string& name);
/// The names in the text that only a header can have declared.
Strings plain_names(std::string_view text);

/// Joins lambdas into one visitor for `std::visit`, which does not compile unless every kind has
/// one.
template <typename... Lambdas>
struct Overloaded : Lambdas... {
  using Lambdas::operator()...;
};
template <typename... Lambdas>
Overloaded(Lambdas...) -> Overloaded<Lambdas...>;

}  // namespace kfeat
