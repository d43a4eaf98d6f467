// What a script takes from outside: files, tensors and the canvas.
#pragma once

#include <filesystem>
#include <optional>

#include "engine/language/context.h"

namespace texelscope::language {

/// The value of a name that ScriptOptions gives a file or a tensor.
Array given_input(Context& context, const std::string& name);
bool is_given(const ScriptOptions& options, std::string_view name);

/// `x`, `width`, `time`, `pi` and the like.
std::optional<Array> canvas_value(Context& context, std::string_view name);

/// Throws Resize if a canvas of another size has been used already.
void set_canvas(Context& context, Size size, Context::CanvasFrom from);

}  // namespace texelscope::language
