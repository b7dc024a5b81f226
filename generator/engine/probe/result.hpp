#pragma once

#include <tuple>

#include "base/support/text.hpp"

namespace kfeat {

/// The fourth answer, `broken`, is an `Error`, and so never part of a report.
enum class Answer { yes, no, skipped };

std::string_view answer_name(Answer answer);

/// Whose headers a declaration is in.
enum class Origin { kernel, ofed, system };

std::string_view origin_name(Origin origin);

/// A declaration as its header has it.
struct Declaration {
  std::string name;
  std::string file;
  int line = 0;
  std::string text;
  Origin origin = Origin::kernel;
  /// True if this is only the head of a type, quoted because it lacks the member asked about.
  bool lacks_member = false;

  static auto fields(auto& d) {
    return std::tie(d.name, d.file, d.line, d.text, d.origin, d.lacks_member);
  }
};

struct Result {
  std::string name;  ///< The probe's name, without the prefix.
  std::string doc;
  std::string question;
  Answer answer = Answer::skipped;
  std::string value;   ///< The number in decimal; empty unless the probe gives one.
  std::string reason;  ///< Why the answer is not yes.
  Strings namespaces;  ///< The namespaces to import in order to use the symbols asked about.
  std::string fallback;
  bool required = false;
  /// The compiler's own words, where it was asked. They differ by engine, so kfeat.json lacks them.
  std::string diagnostic;
  Strings modules;                        ///< The modules that drive the device asked about.
  std::vector<Declaration> declarations;  ///< How the headers declare what is asked about.

  bool is_private = false;  ///< It is in kfeat.json, and in no other output.
  std::string define;
  /// Skipped only for want of Module.symvers, itself or through what it builds on. That says
  /// nothing of the target, so it is no difference from an answer.
  bool not_asked = false;

  static Result yes(std::string value = "") {
    return {.answer = Answer::yes, .value = std::move(value)};
  }
  static Result no(std::string reason, std::string diagnostic = "") {
    return {.answer = Answer::no, .reason = std::move(reason), .diagnostic = std::move(diagnostic)};
  }
  static Result skipped(std::string reason, bool not_asked = false) {
    return {.reason = std::move(reason), .not_asked = not_asked};
  }

  /// "yes", "no", "skipped", or the number.
  std::string shown() const { return value.empty() ? std::string(answer_name(answer)) : value; }
  bool same_answer(const Result& other) const {
    return answer == other.answer && value == other.value;
  }
  /// What the header defines a yes as.
  std::string literal() const;
  /// The members that kfeat.json holds.
  static auto fields(auto& r) {
    return std::tie(r.name, r.doc, r.question, r.answer, r.value, r.reason, r.namespaces,
                    r.fallback, r.modules, r.declarations, r.is_private, r.define, r.not_asked);
  }
};

}  // namespace kfeat
