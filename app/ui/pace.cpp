#include "app/ui/pace.h"

#include <imgui_internal.h>

#include <cmath>

namespace texelscope::ui {
namespace {

/// Whether ImGui needs frames without further events: for queued input, or a key that repeats.
bool input_pending() {
  for (int key = ImGuiKey_NamedKey_BEGIN; key < ImGuiKey_GamepadStart; ++key) {
    const auto which = static_cast<ImGuiKey>(key);
    if (!ImGui::IsLRModKey(which) && ImGui::IsKeyDown(which)) return true;
  }
  return !ImGui::GetCurrentContext()->InputEventsQueue.empty() || ImGui::IsAnyMouseDown();
}

}  // namespace

double Pace::pause(const Workbench& workbench, bool hidden) {
  // ImGui lays some things out from the frame before, and shows a tooltip once the pointer rests.
  constexpr double pauses[] = {0.008, 0.008, 0.3, 0.2, 0.008};
  const bool urgent = input_pending() || (!hidden && workbench.playing());
  if (urgent || (!hidden && workbench.showing_progress())) {
    quiet_ = 0;
    return urgent ? 0.008 : 0.1;
  }
  return quiet_ < std::size(pauses) ? pauses[quiet_++] : INFINITY;
}

}  // namespace texelscope::ui
