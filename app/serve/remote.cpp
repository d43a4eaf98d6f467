#include "app/serve/remote.h"

#include <imgui_internal.h>

#include <algorithm>

namespace texelscope::serve {

Remote::Remote(ui::Offscreen& viewer) : viewer_(viewer) {
  ui::Interface::current().keep_landmarks = true;
  static constexpr auto of = [](ImGuiContext* imgui) {
    return static_cast<Remote*>(imgui->PlatformIO.Platform_ClipboardUserData);
  };
  ImGuiPlatformIO& platform = ImGui::GetPlatformIO();
  platform.Platform_ClipboardUserData = this;
  platform.Platform_GetClipboardTextFn = [](ImGuiContext* imgui) {
    return of(imgui)->pasted_.c_str();
  };
  platform.Platform_SetClipboardTextFn = [](ImGuiContext* imgui, const char* text) {
    of(imgui)->copied_ = text;
  };
}

void Remote::hold(ImGuiKeyChord modifiers) {
  for (const ImGuiKey modifier : {ImGuiMod_Ctrl, ImGuiMod_Shift, ImGuiMod_Alt}) {
    io_.AddKeyEvent(modifier, modifiers & modifier);
  }
}

void Remote::act(const Resize& resize) { viewer_.resize(resize.size, resize.scale); }

void Remote::act(const Pointer& pointer) {
  hold(pointer.modifiers);
  const ImVec2 at = pointer.at.value_or(ImVec2(-FLT_MAX, -FLT_MAX));
  io_.AddMousePosEvent(at.x, at.y);
  // A slider ignores a move that comes in the same frame as its release.
  if (std::exchange(buttons_, pointer.buttons) != pointer.buttons) update();
  for (int button = 0; button < 3; ++button) {
    io_.AddMouseButtonEvent(button, pointer.buttons >> button & 1);
  }
  io_.AddMouseWheelEvent(pointer.wheel.x, pointer.wheel.y);
}

void Remote::act(const Stroke& stroke) {
  hold(stroke.modifiers);
  if (stroke.key == ImGuiKey_None) return;
  for (const bool down : {true, false}) io_.AddKeyEvent(stroke.key, down);
}

void Remote::act(const Typed& typed) { io_.AddInputCharactersUTF8(typed.text.c_str()); }

void Remote::act(const Pasted& pasted) {
  pasted_ = pasted.text;
  act(Stroke{ImGuiKey_V, ImGuiMod_Ctrl});
  hold(0);
  update();  // before another takes its place
}

void Remote::release() {
  for (int button = 0; button < 3; ++button) io_.AddMouseButtonEvent(button, false);
  buttons_ = 0;
  act(Pointer{});
}

void Remote::update() {
  do {
    const auto before = std::exchange(updated_, std::chrono::steady_clock::now());
    io_.DeltaTime = std::max(std::chrono::duration<float>(updated_ - before).count(), 1e-6F);
    viewer_.update();
  } while (!ImGui::GetCurrentContext()->InputEventsQueue.empty());
}

}  // namespace texelscope::serve
