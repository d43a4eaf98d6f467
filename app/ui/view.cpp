#include "app/ui/view.h"

#include <implot.h>

#include <algorithm>
#include <cmath>

#include "app/ui/theme.h"

namespace texelscope::ui {

using document::Result;
using document::Shown;

std::vector<std::uint32_t> colour_map(int index) {
  if (index == 0) return {};
  const ImPlotColormap map =
      std::array{ImPlotColormap_Viridis, ImPlotColormap_Plasma, ImPlotColormap_RdBu}[index - 1];
  std::vector<std::uint32_t> stops;
  for (int i = 0; i < ImPlot::GetColormapSize(map); ++i) {
    stops.push_back(ImGui::ColorConvertFloat4ToU32(ImPlot::GetColormapColor(i, map)));
  }
  if (map == ImPlotColormap_RdBu) std::ranges::reverse(stops);
  return stops;
}

double white_of(DType dtype) {
  return dtype == DType::uint8 ? 255 : dtype == DType::uint16 ? 65535 : 1;
}

bool can_show_as(const Shown& shown, Form form) {
  if (form == Form::picture) return shown.picture != nullptr;
  if (form == Form::table) return shown.host.has_value();
  return shown.picture && std::min(shown.width, shown.height) == 1 && shown.width != shown.height;
}

void View::follow(const Result& result, bool steady) {
  if (result.document != document_) {
    *this = {};
    document_ = result.document;
  }
  if (!result.main) return;
  const Shown& shown = *result.main;
  if (isolate >= shown.channels || shown.channels == 1) isolate = -1;
  if (picked && (picked->x >= shown.width || picked->y >= shown.height)) picked.reset();

  const std::vector<Input>& inputs = result.recipe->program.inputs();
  guessed_srgb_ = grey_alpha_ = false;
  if (!inputs.empty() && inputs.front().asset.tensor.layout() == "HWC") {
    const Tensor& first = inputs.front().asset.tensor;
    const Input& input = inputs.front();
    const std::string extension =
        (input.live.empty() ? input.path : std::filesystem::path(input.live)).extension().string();
    guessed_srgb_ = shown.channels == first.shape().back() && is_float(shown.dtype) &&
                    (linear_light || !strcasecmp(extension.c_str(), ".exr") ||
                     !strcasecmp(extension.c_str(), ".hdr"));
    grey_alpha_ = first.shape().back() == 2;
  }
  if (steady && shown.summary_current) {
    // Coordinates, distances and counts: shown from 0 to 1, they would be a black and white blot.
    const display::Tally& all = shown.summary->all;
    const double white = white_of(shown.dtype);
    guessed_auto_range_ = !guessed_srgb_ && (shown.channels < 3 || is_integer(shown.dtype)) &&
                          all.high > all.low && (all.low < -0.4 * white || all.high > 1.9 * white);
  }
}

bool View::shows_difference(const Result& result) const {
  return comparison == Comparison::difference && result.difference;
}

const Shown* View::displayed(const Result& result) const {
  if (shows_difference(result)) return &*result.difference;
  return result.main ? &*result.main : nullptr;
}

Form View::form_of(const Shown& shown) const {
  if (form && can_show_as(shown, *form)) return *form;
  if (!shown.host) return Form::picture;
  const std::int64_t pixels = shown.width * shown.height;
  if (can_show_as(shown, Form::plot)) return pixels > 8 ? Form::plot : Form::table;
  const bool list = shown.layout.empty() && shown.shape.size() == 2 && shown.width <= 8;
  const bool small = pixels <= (shown.layout.contains('H') ? 1 : 64);
  return !shown.picture || list || small ? Form::table : Form::picture;
}

rendering::Look View::look(const Result& result) const {
  const Shown& shown = *displayed(result);
  const bool difference = shows_difference(result);
  double low = 0, high = white_of(shown.dtype);
  if (shown.summary && (difference || is_auto_range())) {
    display::Tally range{};
    for (int c = 0; c < shown.channels; ++c) {
      const bool alpha = !difference && (c == 3 || (c == 1 && grey_alpha_ && shown.channels == 2));
      if (isolate >= 0 ? c == isolate : !alpha) range.merge(shown.summary->channels[c].tally);
    }
    const double from = difference ? 0 : range.low;
    if (range.finite && range.high > from) low = from, high = range.high;
    if (map == 3 && low < 0 && high > 0) low = -(high = std::max(-low, high));  // white is zero
  }
  const double pivot = map == 3 && low == -high ? 0 : low, gain = std::exp2(-exposure);
  const auto exposed = [&](double value) {
    return static_cast<float>(std::clamp(pivot + (value - pivot) * gain, -3e38, 3e38));
  };
  return {.low = exposed(low),
          .high = exposed(high),
          .opaque = static_cast<float>(white_of(shown.dtype)),
          .isolate = isolate,
          .srgb = is_srgb() && !difference,
          .mark_non_finite = mark_non_finite,
          .grey_alpha = grey_alpha_,
          .use_alpha = use_alpha,
          .largest = difference,
          .colour_map = colour_map(difference && map == 0 ? 1 : map)};
}

void View::zoom_to(double to, glm::dvec2 anchor) {
  to = std::clamp(to, std::min(zoom, 1.0 / 256), std::max<double>(zoom, px(512)));
  centre = anchor + (centre - anchor) * (zoom / to);
  zoom = to;
  fit = false;
}

void View::go_to(Pixel pixel) {
  picked = pixel;
  centre = glm::dvec2(pixel.x, pixel.y) + 0.5;
  zoom = std::max<double>(zoom, px(88) * ImGui::GetIO().DisplayFramebufferScale.x);
  fit = false;
}

const Tensor* Probe::read(const Shown& shown, const rendering::Region& region) {
  // Where there is a detail, the picture under it is either coarse or out of date.
  const document::PicturePointer& picture = shown.detail ? shown.detail : shown.picture;
  if (!picture || !picture->has_values(region)) return nullptr;
  if (picture->serial != picture_ || region != region_) {
    values_ = picture->values(region);
    picture_ = picture->serial;
    region_ = region;
  }
  return &values_;
}

}  // namespace texelscope::ui
