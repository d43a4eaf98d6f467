#include "app/ui/theme.h"

#include <implot.h>

#include <cmath>

#include "engine/core/embedded.h"

namespace texelscope {
std::span<const EmbeddedFile> font_files();
}

namespace texelscope::ui {
namespace {

constexpr float font_sizes[] = {15, 15, 13, 15, 13};  // in the order of Font

ImFont* add_font(int file, bool merge) {
  const std::string_view bytes = font_files()[file].bytes;
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  config.MergeMode = merge;
  config.RasterizerMultiply = 1.15F;  // light text on a dark ground looks thin without it
  return ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(bytes.data()),
                                                    static_cast<int>(bytes.size()), 0, &config);
}

ImVec4 vec(ImU32 colour) { return ImGui::ColorConvertU32ToFloat4(colour); }

void set_colours(ImGuiStyle& style) {
  using namespace colour;
  const auto set = [&](ImU32 value, std::initializer_list<ImGuiCol> places) {
    for (const ImGuiCol place : places) style.Colors[place] = vec(value);
  };
  set(0, {ImGuiCol_ChildBg, ImGuiCol_ScrollbarBg, ImGuiCol_MenuBarBg, ImGuiCol_TableRowBg});
  set(text, {ImGuiCol_Text, ImGuiCol_InputTextCursor});
  set(faint, {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrabActive});
  set(raised, {ImGuiCol_WindowBg, ImGuiCol_PopupBg, ImGuiCol_TableHeaderBg});
  set(line, {ImGuiCol_Separator, ImGuiCol_TableBorderLight, ImGuiCol_TableBorderStrong});
  set(control, {ImGuiCol_FrameBg, ImGuiCol_Button});
  set(hovered, {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered,
                ImGuiCol_HeaderHovered, ImGuiCol_ScrollbarGrab, ImGuiCol_ScrollbarGrabHovered,
                ImGuiCol_Border});
  set(chosen, {ImGuiCol_ButtonActive, ImGuiCol_Header, ImGuiCol_HeaderActive});
  set(accent, {ImGuiCol_CheckMark, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive,
               ImGuiCol_PlotHistogram, ImGuiCol_NavCursor});
  set(faded(accent, 70), {ImGuiCol_TextSelectedBg});
  set(rgb(0xFFFFFF, 6), {ImGuiCol_TableRowBgAlt});
  set(rgb(0, 140), {ImGuiCol_ModalWindowDimBg});
}

void set_plot_style(float scale) {
  ImPlotStyle& style = ImPlot::GetStyle();
  style.Colors[ImPlotCol_FrameBg] = style.Colors[ImPlotCol_PlotBorder] = vec(0);
  style.Colors[ImPlotCol_AxisTick] = style.Colors[ImPlotCol_LegendBorder] = vec(0);
  style.Colors[ImPlotCol_PlotBg] = vec(colour::sunken);
  style.Colors[ImPlotCol_LegendBg] = vec(colour::faded(colour::raised, 220));
  style.Colors[ImPlotCol_AxisText] = style.Colors[ImPlotCol_InlayText] = vec(colour::dim);
  style.Colors[ImPlotCol_AxisGrid] = vec(colour::line);
  style.PlotPadding = ImVec2(2, 2) * scale;
  style.FitPadding = {0, 0.12F};
  style.LineWeight = 1.25F * scale;
  style.PlotMinSize = {1, 1};
}

}  // namespace

ImU32 colour::channel(int index, int count) {
  constexpr ImU32 four[] = {rgb(0xFF8080), rgb(0x7ADB8F), rgb(0x7DB8FF), rgb(0xC4C9D4)};
  return count == 1 ? text : four[index];
}

Interface::Interface() : imgui_(ImGui::CreateContext()), implot_(ImPlot::CreateContext()) {
  ImGuiIO& io = ImGui::GetIO();
  io.UserData = this;
  io.IniFilename = nullptr;
  io.ConfigInputTextCursorBlink = false;  // an idle window draws nothing
  io.ConfigDragClickToInputText = true;
  ImFont* code = add_font(2, false);
  ImFont* text = add_font(0, false);
  add_font(2, true);  // for the arrows and marks that the proportional face lacks
  ImFont* bold = add_font(1, false);
  add_font(2, true);
  faces_ = {text, bold, text, code, code};
  io.FontDefault = text;
  set_scale(1);
}

Interface::~Interface() {
  ImPlot::DestroyContext(implot_);
  ImGui::DestroyContext(imgui_);
}

void Interface::set_scale(float scale) {
  if (scale == scale_) return;
  scale_ = scale;
  ImGuiStyle style;
  style.WindowPadding = {12, 10};
  style.FramePadding = {8, 4};
  style.ItemSpacing = {8, 6};
  style.ItemInnerSpacing = {6, 4};
  style.CellPadding = {8, 3};
  style.ScrollbarSize = 11;
  style.GrabMinSize = 4;
  style.WindowRounding = 8;
  style.PopupRounding = style.ScrollbarRounding = 6;
  style.FrameRounding = 4;
  style.GrabRounding = 2;
  style.DisabledAlpha = 0.4F;
  style.ScaleAllSizes(scale);
  style.FontSizeBase = font_sizes[0];
  style.FontScaleDpi = scale;
  set_colours(style);
  ImGui::GetStyle() = style;
  set_plot_style(scale);
}

float px(float length) { return std::round(length * ImGui::GetStyle().FontScaleDpi); }

WithFont::WithFont(Font font) {
  ImGui::PushFont(Interface::current().face(font), font_sizes[static_cast<int>(font)]);
}

}  // namespace texelscope::ui
