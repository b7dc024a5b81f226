#pragma once

#include "drift/change.hpp"
#include "engine/probe/probe.hpp"

// What to ask about a change, and what to call the answer. Includes are not chosen here.
namespace kfeat {

/// The question whose answer differs across the change.
Question question_about(const Drift& drift);
/// For a function whose type changed: whether it takes a call with arguments of the new types. That
/// stays yes after a later, harmless change. Nothing if the type is too intricate to call.
std::optional<Question> call_question_about(const Drift& drift);
/// Such as HAVE_CLASS_CREATE_1ARG or HAVE_UART_OPS_SET_TERMIOS_CONST.
std::string macro_name_for(const Drift& drift);
/// In upper case, with an underscore for all that a name cannot hold.
std::string upper_name(std::string text);

}  // namespace kfeat
