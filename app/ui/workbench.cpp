#include "app/ui/workbench.h"

#include <fmt/format.h>
#include <imgui_impl_vulkan.h>
#include <imgui_internal.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "app/document/starters.h"
#include "app/paths.h"
#include "app/render/lines.h"
#include "app/render/summariser.h"
#include "app/ui/commands.h"
#include "app/ui/status.h"

namespace texelscope::ui {
namespace {

constexpr ImGuiWindowFlags no_scrolling =
    ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;

/// Begins a child window between two corners. With no height, it fits its contents.
void begin_pane(const char* id, ImVec2 min, ImVec2 max, ImVec2 padding,
                ImGuiWindowFlags flags = 0) {
  const bool fitted = max.y == 0;
  ImGui::SetCursorScreenPos(min);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, padding);
  ImGui::BeginChild(
      id, {std::max(max.x - min.x, 4.F), fitted ? 0 : std::max(max.y - min.y, 4.F)},
      ImGuiChildFlags_AlwaysUseWindowPadding | (fitted ? ImGuiChildFlags_AutoResizeY : 0), flags);
  ImGui::PopStyleVar();
}

void rule(ImVec2 from, float right) {
  ImGui::GetWindowDrawList()->AddRectFilled(from, {right, from.y + px(1)}, colour::line);
}

rendering::Fill fill(ImVec2 min, ImVec2 max, ImU32 colour) {
  const ImVec2 density = ImGui::GetIO().DisplayFramebufferScale;
  const ImVec2 corner = min * density, size = (max - min) * density;
  return {{std::lround(corner.x), std::lround(corner.y)},
          {std::lround(size.x), std::lround(size.y)},
          colour};
}

/// As std::clamp, but `low` wins where a small window leaves no room between them.
float between(float value, float low, float high) {
  return std::round(std::max(std::min(value, high), low));
}

/// A slow frame can hold both a key's press and the release of its Ctrl, and ImGui would report the
/// key alone. This gives the frame the modifiers that were held at the press.
void rewind_modifiers() {
  ImGuiIO& io = ImGui::GetIO();
  const auto& events = ImGui::GetCurrentContext()->InputEventsTrail;
  ImGuiKeyChord held = io.KeyMods;
  for (int i = events.Size - 1; i >= 0; --i) {
    const ImGuiInputEvent& event = events[i];
    const bool key = event.Type == ImGuiInputEventType_Key;
    if (key && (event.Key.Key & ImGuiMod_Mask_)) {
      held = event.Key.Down ? held & ~event.Key.Key : held | event.Key.Key;
    } else if (key && event.Key.Down && !ImGui::IsLRModKey(event.Key.Key)) {
      io.KeyMods = held;
      io.KeyCtrl = held & ImGuiMod_Ctrl;
      io.KeyShift = held & ImGuiMod_Shift;
      return;
    }
  }
}

}  // namespace

rendering::GpuOptions gpu_options(const ViewerOptions& options) {
  rendering::GpuOptions chosen;
  if (options.backend != BackendKind::cpu) {
    chosen.prefer = [device = options.device](const rendering::GpuInfo& gpu) {
      return rendering::can_share(gpu, cuda::list_devices(), device);
    };
  }
  if (std::getenv("TEXELSCOPE_VALIDATE")) {
    chosen.on_validation = [](const std::string& text) {
      fmt::println(stderr, "validation: {}", text);
    };
  }
  return chosen;
}

class Workbench::Screen : public document::Screen {
 public:
  Screen(const rendering::Gpu& gpu, std::optional<int> device, const WorkbenchOptions& setup)
      : pool(gpu, setup.always_stage), gpu_(gpu), device_(device), kernels_(setup.kernels) {}

  int cuda_device() override {
    return device_ ? *device_ : rendering::nearest_device(gpu_.info(), cuda::list_devices());
  }
  Kernels kernels() const override { return kernels_; }
  document::PicturePointer make(const display::Plane& plane, std::int64_t x, std::int64_t y,
                                std::int64_t step) override {
    return pool.make(plane, x, y, step);
  }
  void tidy() override { pool.tidy(); }
  document::Summary summarise(const display::Plane& plane, const std::stop_token& stop) override {
    return summariser_(plane, stop);
  }
  Tensor read_line(const display::Plane& plane, document::Line line) override {
    return rendering::read_line(plane, line);
  }
  std::int64_t step_of(const rendering::Picture& picture) const override { return picture.step; }

  rendering::PicturePool pool;

 private:
  const rendering::Gpu& gpu_;
  std::optional<int> device_;
  Kernels kernels_;
  rendering::Summariser summariser_;
};

Workbench::Workbench(const rendering::Gpu& gpu, const ViewerOptions& options,
                     const WorkbenchOptions& setup)
    : renderer_(gpu),
      screen_(std::make_unique<Screen>(gpu, options.device, setup)),
      session_(*screen_, setup.wake, setup.state_folder),
      context_{session_, renderer_},
      editor_(make_editor()) {
  controls_.push_back(make_live(!options.text && options.files.empty()));
  for (const auto make : {make_params, make_textures}) controls_.push_back(make());
  for (const auto make :
       {make_inspect, make_explain, make_compare, make_match, make_sweep, make_code})
    tabs_.push_back(make());

  session_.wishes.backend = options.backend;
  if (options.link) {
    std::function<int()> gpu_in_use;
    if (options.backend != BackendKind::cpu) gpu_in_use = [this] { return screen_->cuda_device(); };
    session_.inputs().live().listen(*options.link, std::move(gpu_in_use));
  }
  if (options.text) {
    session_.open(document::Document(*options.text, {}, options.script));
  } else if (options.files.empty()) {
    session_.open(
        document::example_document(assets_folder() / "examples/swirl.texel", options.script));
  } else {
    session_.open(document::Document());
    session_.open(options.files, options.script);
  }
  session_.flush();
}

Workbench::~Workbench() { session_.jobs().stop_all(); }

const rendering::PicturePool& Workbench::pictures() const { return screen_->pool; }

std::string Workbench::title() const {
  const document::Document& script = session_.document();
  return fmt::format("{}{} - Texelscope", script.unsaved() ? "* " : "", script.title());
}

void Workbench::update() {
  retired_dialog_.reset();  // the last frame still drew its pictures
  session_.poll();
  // If the file that quitting waits for cannot be written, the user must get to see why.
  if (session_.notice && session_.notice->is_error) context_.quitting = false;
  Interface::current().landmarks.clear();
  ImGui_ImplVulkan_NewFrame();
  ImGui::NewFrame();
  rewind_modifiers();
  ImGui::GetCurrentContext()->DimBgRatio = 1;  // a fade would need frames that nothing else wants
  context_.moving = context_.wants_summaries = false;
  // A stream of live frames is not something that the user waits for.
  const std::uint64_t answered = std::exchange(answered_, session_.result().answered);
  if (!session_.progress() || (answered != answered_ && session_.jobs().progress().empty()))
    waiting_since_ = ImGui::GetTime();
  const ImGuiIO& io = ImGui::GetIO();
  if (ImGui::IsMouseClicked(0)) session_.document().end_group();
  const bool acted =
      ImGui::IsMouseClicked(0) || io.MouseWheel != 0 || !io.InputQueueCharacters.empty();
  if (acted && session_.notice && !session_.notice->is_error) session_.notice.reset();

  if (std::exchange(asked_to_close_, false)) quit(context_);
  if (!dropped_.empty()) drop_files(context_, std::exchange(dropped_, {}));
  run_shortcuts(context_);
  if (!dialog_ && pressed(ImGuiKey_Escape)) ImGui::ClosePopupsExceptModals();

  scene_ = {.fills = {fill({0, 0}, io.DisplaySize, colour::panel)}};
  session_.results().want_line({});
  lay_out();
  send_wishes();
  ImGui::Render();
}

bool Workbench::draw() { return renderer_.draw(std::exchange(scene_, {}), *ImGui::GetDrawData()); }

void Workbench::send_wishes() {
  session_.wishes.moving = context_.moving;
  session_.wishes.live_summaries = context_.moving && context_.wants_summaries;
  session_.flush();
}

void Workbench::lay_out() {
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  context_.view.follow(session_.result(), !session_.wishes.moving);
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(size);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {px(8), px(8)});
  ImGui::Begin("Texelscope", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoBringToFrontOnFocus |
                   ImGuiWindowFlags_MenuBar | no_scrolling);
  ImGui::PopStyleVar(3);
  draw_menu_bar();

  const float top = ImGui::GetCursorScreenPos().y, bottom = size.y - px(26), grip = px(5);
  rule({0, top}, size.x);
  rule({0, bottom}, size.x);
  const float side = between(size.x * side_share_, px(280), size.x - px(320));
  draw_side({0, top + px(1)}, {side, bottom});
  context_.highlight.reset();
  const float tabs = draw_tabs({side, top}, {size.x, bottom});
  begin_pane("toolbar", {side, top + px(1)}, {size.x, 0}, {px(12), px(7)}, no_scrolling);
  draw_toolbar(context_);
  ImGui::EndChild();
  const float stage = ImGui::GetItemRectMax().y;

  // Every control has had its say, so a quick result can be in this same frame.
  send_wishes();
  session_.results().catch_answer();
  context_.view.follow(session_.result(), !context_.moving);
  begin_pane("canvas", {side, stage}, {size.x, tabs}, {0, 0}, no_scrolling);
  canvas_.draw(context_, tab_, scene_);
  draw_banners(context_);
  ImGui::EndChild();
  begin_pane("status", {0, bottom + px(1)}, size, {px(12), px(6)}, no_scrolling);
  draw_status_bar(context_, canvas_, ImGui::GetTime() - waiting_since_);
  ImGui::EndChild();
  // In a pane of its own, so that it lies over those beside it.
  begin_pane("grip", {side, top}, {side + grip, bottom}, {0, 0}, no_scrolling);
  if (const float pull = splitter("Side splitter", {side, top}, {side + grip, bottom}); pull != 0) {
    side_share_ = (side + pull) / size.x;
  }
  ImGui::EndChild();
  draw_dialog();
  ImGui::End();
}

void Workbench::draw_menu_bar() {
  if (!ImGui::BeginMenuBar()) return;
  ImGui::SetCursorPosX(px(12));
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(14), px(9)});
  ImGui::SetCursorPosY(px(4));
  draw_menus(context_);
  ImGui::PopStyleVar();

  const document::Document& document = session_.document();
  const std::string title = elide(document.title(), px(360), Font::bold);
  ImGui::SetCursorPosX(
      std::max(ImGui::GetCursorPosX(),
               std::floor((ImGui::GetWindowWidth() - text_size(title, Font::bold).x) / 2)));
  ImGui::SetCursorPosY(px(4));
  label(title, colour::text, Font::bold);
  tooltip(document.path().string());
  ImGui::SetCursorPosY(px(4));
  if (document.unsaved()) label("edited", colour::warning);

  align_right(px(176));
  ImGui::SetCursorPosY(px(4));
  if (button("Examples", "Ctrl+G", px(84))) show_gallery(context_);
  ImGui::SetCursorPosY(px(4));
  if (primary_button("Export…", px(76))) export_result(context_);
  ImGui::EndMenuBar();
}

void Workbench::draw_side(ImVec2 min, ImVec2 max) {
  // Until the user drags it, the controls get what they need, up to half.
  const float height = max.y - min.y;
  const float wanted = editor_share_ > 0
                           ? height * editor_share_
                           : std::max(height - controls_height_ - px(5), height * 0.46F);
  const float split = between(min.y + wanted, min.y + px(80), max.y - px(60));
  if (const float pull = splitter("Editor splitter", {min.x, split}, {max.x, split + px(5)});
      pull != 0) {
    editor_share_ = std::max((split + pull - min.y) / height, 0.01F);
  }
  begin_pane("controls", {min.x, split + px(5)}, max, {px(12), px(8)});
  for (const auto& panel : controls_) {
    ImGui::PushID(panel->name());
    panel->draw(context_);
    ImGui::PopID();
    // A slider's step is computed while the rest of the frame is laid out.
    if (context_.moving && session_.wishes.moving) session_.flush();
  }
  // It only grows, so that sliders do not move from under the pointer as the script changes.
  if (std::exchange(controls_for_, session_.opened()) != session_.opened())
    controls_height_ = px(270);
  controls_height_ = std::max(controls_height_, ImGui::GetCursorPosY() + px(6));
  ImGui::EndChild();

  // After the controls, so that it shows what they wrote.
  scene_.fills.push_back(fill(min, {max.x, split}, colour::sunken));
  begin_pane("editor", min, {max.x, split}, {0, 0}, no_scrolling);
  editor_->draw(context_);
  ImGui::EndChild();
}

/// Returns where they begin.
float Workbench::draw_tabs(ImVec2 min, ImVec2 max) {
  const auto show = [&](Panel* tab) {
    tab_ = tab;
    if (tab) tab_height_ = tab->height();
  };
  for (const auto& tab : tabs_) {
    if (context_.next_tab == tab->name() && tab_ != tab.get()) show(tab.get());
  }
  context_.next_tab.clear();

  const float bar = px(32);
  const float body = tab_ ? between(px(tab_height_), px(40), max.y - min.y - px(160)) : 0;
  const float top = max.y - body - bar;
  rule({min.x, top}, max.x);
  if (tab_) {
    if (const float pull = splitter("Tab splitter", {min.x, top}, {max.x, top + px(5)});
        pull != 0) {
      tab_height_ = (body - pull) / ImGui::GetStyle().FontScaleDpi;
    }
    begin_pane(tab_->name(), {min.x, top + bar}, max, {px(12), px(8)});
    tab_->draw(context_);
    ImGui::EndChild();
  }

  ImVec2 at(min.x + px(2), top + px(5));
  for (const auto& tab : tabs_) {
    const bool open = tab_ == tab.get();
    const ImVec2 size(text_size(tab->name(), Font::bold).x + px(20), bar - px(5));
    ImGui::SetCursorScreenPos(at);
    if (ImGui::InvisibleButton((std::string("tab ") + tab->name()).c_str(), size))
      show(open ? nullptr : tab.get());
    mark(tab->name());
    draw_text(at + ImVec2(px(10), px(3)), tab->name(),
              open || ImGui::IsItemHovered() ? colour::text : colour::dim, Font::bold);
    if (open) {
      ImGui::GetWindowDrawList()->AddRectFilled(at + ImVec2(px(10), size.y - px(4)),
                                                at + size - ImVec2(px(10), px(2)), colour::accent);
    }
    at.x += size.x;
  }
  return top;
}

void Workbench::draw_dialog() {
  if (context_.next_dialog) {
    dialog_ = std::exchange(context_.next_dialog, {});
    ++dialog_count_;
    ImGui::OpenPopup("dialog");
  }
  if (!dialog_) return;
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const ImVec2 size = ImMin(ImVec2(px(dialog_->size().x), px(dialog_->size().y)), screen * 0.94F);
  ImGui::SetNextWindowPos(screen / 2, ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSize(size);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(18), px(16)});
  const bool shown = ImGui::BeginPopupModal(
      "dialog", nullptr,
      ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
  ImGui::PopStyleVar();
  bool stays = false;
  if (shown) {
    const bool menu_open = ImGui::IsPopupOpen(nullptr, ImGuiPopupFlags_AnyPopupId);
    ImGui::PushID(dialog_count_);
    label(dialog_->title(), colour::text, Font::bold);
    ImGui::Spacing();
    stays = dialog_->draw(context_) && (menu_open || !pressed(ImGuiKey_Escape));
    ImGui::PopID();
    if (menu_open && pressed(ImGuiKey_Escape)) ImGui::ClosePopupsExceptModals();
    if (!stays) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
  }
  if (!stays) retired_dialog_ = std::exchange(dialog_, {});
}

}  // namespace texelscope::ui
