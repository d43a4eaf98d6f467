// The choices in a sampler's menus: their text in a script, and a picture that the engine draws.
#pragma once

#include <string>
#include <string_view>

#include "engine/graph/sampler_table.h"
#include "engine/runtime/engine.h"

namespace texelscope::document {

/// The choice that `sampler` has made, for an option that takes one name or is a switch.
std::string_view current_choice(const graph::SamplerOption& option, const SamplerNames& sampler);
/// A choice as a script spells it.
std::string choice_literal(const graph::SamplerOption& option, std::string_view choice);
/// (64, 192, 4) uint8. Throws Error.
Tensor draw_choice(const Engine& engine, const graph::SamplerOption& option,
                   std::string_view choice);

}  // namespace texelscope::document
