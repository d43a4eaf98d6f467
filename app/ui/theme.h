// Colours, fonts and sizes.
#pragma once

#include <imgui.h>

#include <string>
#include <vector>

struct ImPlotContext;

namespace texelscope::ui {

namespace colour {

constexpr ImU32 rgb(unsigned hex, unsigned alpha = 255) {
  return IM_COL32(hex >> 16, hex >> 8 & 255, hex & 255, alpha);
}
constexpr ImU32 faded(ImU32 colour, unsigned alpha) { return (colour & 0xFFFFFF) | alpha << 24; }

// The canvas is neutral, so that it does not tint how the picture looks.
inline constexpr ImU32 canvas = rgb(0x101010);
inline constexpr ImU32 sunken = rgb(0x15171C);
inline constexpr ImU32 panel = rgb(0x1C1F26);
inline constexpr ImU32 raised = rgb(0x232730);
inline constexpr ImU32 control = rgb(0x2A2F3A);
inline constexpr ImU32 hovered = rgb(0x363C4A);
inline constexpr ImU32 line = rgb(0x2E333E);
inline constexpr ImU32 text = rgb(0xDDE1E9);
inline constexpr ImU32 dim = rgb(0x939BAB);
inline constexpr ImU32 faint = rgb(0x687082);
inline constexpr ImU32 accent = rgb(0x5AA9FF);
inline constexpr ImU32 chosen = rgb(0x2B4A70);
inline constexpr ImU32 good = rgb(0x6FD08C);
inline constexpr ImU32 warning = rgb(0xF0C060);
inline constexpr ImU32 error = rgb(0xFF7A7A);
inline constexpr ImU32 not_a_number = rgb(0xFF7AFF);

/// For channel `index` of `count`.
ImU32 channel(int index, int count);

}  // namespace colour

enum class Font { text, bold, small, code, small_code };

/// Something that was drawn, under a name. Tests find widgets and read the screen by these.
struct Landmark {
  std::string name;
  ImVec2 min, max;
};

/// Owns the ImGui and ImPlot contexts, which are current while it lives.
class Interface {
 public:
  Interface();
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;
  ~Interface();

  static Interface& current() { return *static_cast<Interface*>(ImGui::GetIO().UserData); }
  /// Between frames. 2 doubles every length and font.
  void set_scale(float scale);
  ImFont* face(Font font) const { return faces_[static_cast<int>(font)]; }

  bool keep_landmarks = false;
  std::vector<Landmark> landmarks;

 private:
  ImGuiContext* imgui_;
  ImPlotContext* implot_;
  std::vector<ImFont*> faces_;
  float scale_ = 0;
};

/// A length at the current scale.
float px(float length);

/// Uses a font until it goes out of scope.
class WithFont {
 public:
  explicit WithFont(Font font);
  WithFont(const WithFont&) = delete;
  WithFont& operator=(const WithFont&) = delete;
  ~WithFont() { ImGui::PopFont(); }
};

}  // namespace texelscope::ui
