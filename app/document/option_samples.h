// What each choice in a sampler's menus does: a line of words, and a picture that the engine draws.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "engine/runtime/engine.h"

namespace texelscope::document {

/// `option` is "address", "filter", "like" or "antialias".
std::span<const std::string_view> choices_for(std::string_view option);
/// A choice as a script spells it.
std::string choice_literal(std::string_view option, std::string_view choice);
std::string_view describe_choice(std::string_view choice);
/// (64, 192, 4) uint8. Throws Error.
Tensor draw_choice(const Engine& engine, std::string_view option, std::string_view choice);

}  // namespace texelscope::document
