#include "app/document/inputs.h"

namespace texelscope::document {

ScriptOptions Inputs::supply(ScriptOptions options) {
  options.loader = [this](const std::filesystem::path& path, int page) {
    return files_.load(path, page);
  };
  return options;
}

bool Inputs::poll(const std::filesystem::path& script) {
  auto changes = files_.take_changes();
  const bool script_changed = changes.erase(script) > 0;
  if (!changes.empty()) touch();
  return script_changed;
}

}  // namespace texelscope::document
