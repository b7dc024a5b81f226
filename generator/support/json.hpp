#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "support/text.hpp"

namespace kfeat {

/// A JSON value whose objects keep their order. It wraps nlohmann-json, which is slow to compile,
/// so that only one source file includes it.
class Json {
 public:
  using Member = std::pair<std::string, Json>;

  /// null
  Json();
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(const Strings& texts);
  Json(bool flag);
  Json(int number);
  Json(size_t number);
  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(Json other) noexcept;
  ~Json();

  /// The names must differ.
  static Json object(std::vector<Member> members = {});
  static Json array();
  /// A string, or null for an empty one.
  static Json text_or_null(std::string_view text);
  /// Throws `bad_input` naming `file`.
  static Json parse(std::string_view text, const std::string& file);

  /// Adds a member that the object does not have yet.
  void add(std::string name, Json value);
  void push(Json value);
  std::string dump(int indent = 2) const;

  bool is_object() const;
  /// The member, or null.
  Json operator[](const std::string& name) const;
  std::vector<Member> members() const;
  std::vector<Json> items() const;
  /// A string's text, the spelling of any other value, and nothing for null.
  std::string text() const;
  Strings texts() const;

 private:
  static Json wrap(nlohmann::ordered_json value);

  std::unique_ptr<nlohmann::ordered_json> value_;
};

}  // namespace kfeat
