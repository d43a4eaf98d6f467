// The Live panel: each array that a running program shows, with its sender, its rate and its path.
#include "app/ui/live.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/document/live_guide.h"
#include "app/document/live_scripts.h"

namespace texelscope::ui {
namespace {

/// Of the script's first live input; null if it has none.
const link::Frame* frame_in_use(document::Session& session) {
  if (!session.result().program) return nullptr;
  for (const Input& input : session.result().program->inputs()) {
    if (const link::Frame* frame = session.inputs().live().find(input.live)) return frame;
  }
  return nullptr;
}

class LivePanel : public Panel {
 public:
  explicit LivePanel(bool first_is_spare) : guide_(first_is_spare) {}

  const char* name() const override { return "Live"; }

  void draw(Context& context) override {
    document::Live& live = context.session.inputs().live();
    guide_.follow(context.session);
    const link::Frame* in_use = frame_in_use(context.session);
    context.view.linear_light = in_use && !in_use->channels.empty();  // as tev takes it
    if (live.frames().empty() && !live.paused()) return;

    std::vector<const link::Frame*> frames;
    double bytes = 0;
    for (const auto& entry : live.frames()) {
      frames.push_back(entry.second.get());
      bytes += static_cast<double>(entry.second->bytes());
    }
    std::ranges::sort(frames, {}, &link::Frame::born);

    heading("Live");
    if (toggle("Pause", live.paused(), "Hold these frames; the programs run on (P)", px(72)))
      live.set_paused(!live.paused());
    ImGui::SameLine();
    ImGui::AlignTextToFramePadding();
    label(fmt::format("{} array{}, {:.1f} MiB", frames.size(), frames.size() == 1 ? "" : "s",
                      std::ceil(bytes * 10 / (1 << 20)) / 10),
          colour::dim, Font::small);
    draw_rows(context, frames);
  }

 private:
  void draw_rows(Context& context, const std::vector<const link::Frame*>& frames) {
    constexpr float most_rows = 4.5F;
    const float height = px(40), rows = std::min(static_cast<float>(frames.size()), most_rows);
    ImGui::BeginChild("arrays", {0, std::max(rows * height, 1.F)});
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 0);
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(frames.size()), height);
    while (clipper.Step()) {
      for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
        ImGui::PushID(static_cast<int>(frames[i]->born));
        draw_row(context, *frames[i], height);
        ImGui::PopID();
      }
    }
    const std::uint64_t youngest = frames.empty() ? 0 : frames.back()->born;
    if (std::exchange(youngest_, youngest) < youngest && !context.session.inputs().live().paused())
      ImGui::SetScrollY(static_cast<float>(frames.size()) * height);
    ImGui::PopStyleVar();
    ImGui::EndChild();
  }

  void draw_row(Context& context, const link::Frame& frame, float height) {
    document::Session& session = context.session;
    document::Live& live = session.inputs().live();
    const std::string name = frame.name();
    const auto& program = session.result().program;
    const bool used = program && std::ranges::contains(program->inputs(), name, &Input::live);
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const float full = ImGui::GetContentRegionAvail().x;
    const float width = std::max(used ? full : full - px(84), px(40));

    if (ImGui::Selectable("##view", used, 0, {width, height})) guide_.view(session, name);
    mark("live " + name);
    tooltip(document::explain_status(frame));
    ImGui::GetWindowDrawList()->AddCircleFilled(at + ImVec2(px(11), px(12)), px(4),
                                                live.paused()      ? colour::warning
                                                : frame.peer->gone ? colour::faint
                                                                   : colour::good);
    const Tensor& tensor = frame.array.asset.tensor;
    std::string type = document::brief_type(tensor.shape(), tensor.dtype());
    if (frame.array.bfloat16) type.replace(type.size() - 3, 3, "bf16");
    const float room = width - px(30);
    const std::string title = elide(name, room * 0.6F, Font::bold);
    const float past_title = text_size(title, Font::bold).x + px(10);
    draw_text(at + ImVec2(px(24), px(3)), title, colour::text, Font::bold);
    draw_text(at + ImVec2(px(24) + past_title, px(5)),
              elide(type, room - past_title, Font::small_code), colour::dim, Font::small_code);
    draw_text(at + ImVec2(px(24), px(22)),
              elide(document::status_of(frame, live.paused()), room, Font::small), colour::dim,
              Font::small);
    if (used) return;

    ImGui::SetCursorScreenPos(at + ImVec2(width + px(8), (height - ImGui::GetFrameHeight()) / 2));
    if (button("Add", "Add it to the script", px(44))) document::LiveGuide::add(session, name);
    mark("add " + name);
    ImGui::SameLine(0, px(4));
    if (button("×", "Forget it, until it is shown again", px(28))) live.forget(name);
    mark("forget " + name);
    ImGui::SetCursorScreenPos(at);
    ImGui::Dummy({0, height});
  }

  document::LiveGuide guide_;
  std::uint64_t youngest_ = 0;  // the list scrolls to each new name
};

void save_with_files(Context& context, const std::filesystem::path& file, const FileAction& write) {
  document::Session& session = context.session;
  session.jobs().start(
      "live files", "Saving the live arrays",
      [&context, file, write, text = session.document().text(),
       options = session.script_options()](document::Job&) -> document::Finish {
        return [&context, file, write, text,
                loading = document::save_live_inputs(text, options, file)] {
          if (context.session.document().text() != text) {
            context.session.notice = {
                "The arrays were saved, but not the script, which has changed meanwhile.", true};
            return;
          }
          context.session.document().edit(loading);
          write(context, file);
        };
      });
}

}  // namespace

std::unique_ptr<Panel> make_live(bool first_is_spare) {
  return std::make_unique<LivePanel>(first_is_spare);
}

std::optional<std::pair<std::string, std::string>> live_fact(Context& context) {
  const document::Live& live = context.session.inputs().live();
  if (const link::Frame* frame = frame_in_use(context.session)) {
    return {{document::status_of(*frame, live.paused()), document::explain_status(*frame)}};
  }
  if (const auto obstacle = live.obstacle()) return {{"No link", Error(*obstacle).what()}};
  return {};
}

std::optional<std::string> live_menu(Context& context) {
  std::vector<std::string> names;
  for (const auto& entry : context.session.inputs().live().frames()) names.push_back(entry.first);
  if (names.empty()) return {};
  same_line_if_fits(px(120), px(4));
  const int clicked = menu("A live array", names, -1, px(120));
  return clicked < 0 ? std::nullopt : std::optional(names[clicked]);
}

void offer_live_files(Context& context, const std::filesystem::path& file,
                      const FileAction& write) {
  const auto& program = context.session.result().program;
  if (!program || !document::has_live_inputs(*program) || context.saved_live == file)
    return write(context, file);
  ask(context, "Save the live arrays too?",
      "A live array lasts only as long as this viewer. Saved beside the script as .npy files, "
      "which "
      "the script then loads, these frames will open anywhere.",
      {{"Save them as files", [=](Context& c) { save_with_files(c, file, write); }},
       {"Keep them live", [=](Context& c) {
          c.saved_live = file;
          write(c, file);
        }}});
}

}  // namespace texelscope::ui
