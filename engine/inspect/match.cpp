// Choosing the pixels to search, confirming the best variants on all of them, and the verdict.
#include "engine/inspect/match.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "engine/inspect/search.h"

namespace texelscope::inspect {
namespace {

constexpr std::int64_t inner_pixels = 768, edge_pixels = 256;
constexpr std::int64_t confirmed_pixels = 16'000'000;  // in all, unless that is too few variants
constexpr std::int64_t fewest_confirmed = 6, most_confirmed = 64, runners_up = 4;

// Anywhere, and more densely along the edges, where taps are likeliest to leave the texture.
std::vector<std::int64_t> choose_pixels(std::int64_t count, std::int64_t width) {
  std::vector<std::int64_t> pixels(std::min(count, inner_pixels + edge_pixels));
  std::iota(pixels.begin(), pixels.end(), 0);
  if (std::ssize(pixels) == count) return pixels;
  std::mt19937_64 random(1);
  const auto below = [&](std::int64_t limit) {
    return static_cast<std::int64_t>(random() % limit);
  };
  const auto height = count / width;
  for (std::int64_t i = 0; i < std::ssize(pixels); ++i) {
    auto x = below(width), y = below(height);
    if (i < edge_pixels && (i % 4 < 2 || i < 4)) x = i % 2 * (width - 1);
    if (i < edge_pixels && (i % 4 >= 2 || i < 4) && (height > 1 || i < 4))
      y = (i < 4 ? i / 2 : i % 2) * (height - 1);
    pixels[i] = y * width + x;
  }
  return pixels;
}

bool is_unit_range(const Tensor& values) {
  return is_float(values.dtype()) && std::ranges::none_of(to_doubles(values), [](double value) {
           return std::isfinite(value) && std::abs(value) > 4;
         });
}

class Matcher {
 public:
  Matcher(const std::string& script, const Asset& file, const MatchOptions& options,
          const std::stop_token& stop)
      : trials_(options.script, stop),
        program_(trials_.check(script)),
        result_(with_elements(program_.variable())),
        rewriter_(program_, options.texture),
        channels_(result_.shape.size() > 1 && result_.shape.back() <= 4 ? result_.shape.back() : 1),
        width_(rewriter_.is_picture() && rewriter_.channels() == channels_
                   ? result_.shape[picture_axes(result_.shape, result_.layout).x]
                   : element_count(result_.shape) / channels_),
        pixels_(choose_pixels(element_count(result_.shape) / channels_, width_)),
        own_values_(trials_.run(program_, &pixels_, channels_)),
        reference_(file, result_, channels_, is_unit_range(own_values_)) {}

  Match run() {
    match_.texture = rewriter_.texture();
    match_.dimensions = rewriter_.dimensions();
    // Pixels that the search never saw may refute its answer. They join it for a second try.
    if (const auto missed = search_and_confirm(); !missed.empty()) {
      pixels_.insert(pixels_.end(), missed.begin(), missed.end());
      search_and_confirm();
    }
    judge();
    return std::move(match_);
  }

 private:
  static Variable with_elements(Variable result) {
    if (element_count(result.shape) == 0)
      throw Error("the script's result has no elements to compare");
    return result;
  }

  // Whether an error is no worse than `best` by more than noise. Equal bits beat any other.
  bool ties(const Errors& errors, const Errors& best) const {
    const double noise =
        best.differing == 0 ? 0 : 1e-7 * std::max(-reference_.low(), reference_.high());
    return errors.rmse <= best.rmse * 1.01 + noise;
  }

  // Sorts by error, with each run of ties by simplicity, and returns each one's rank.
  std::vector<int> rank(std::vector<Tried>& tried) const {
    std::ranges::stable_sort(tried, {}, [](const Tried& one) { return one.errors.rmse; });
    std::vector<int> ranks;
    for (auto first = tried.begin(); first != tried.end();) {
      const auto end = std::find_if(first + 1, tried.end(), [&](const Tried& one) {
        return !ties(one.errors, first->errors);
      });
      if (ranks.size() < most_confirmed)
        std::ranges::stable_sort(
            first, end, {}, [&](const Tried& one) { return rewriter_.distance(one.conventions); });
      ranks.resize(end - tried.begin(), static_cast<int>(ranks.size()) + 1);
      first = end;
    }
    return ranks;
  }

  // The border shows only where a tap of some weight is outside.
  bool taps_leave(Conventions conventions) {
    auto& sampler = conventions.sampler;
    sampler.address.fill("border");
    if (sampler.like == "scipy" && sampler.filter == "cubic") return true;  // it reads every texel
    if (sampler.like == "torch") sampler.like = "exact";                    // its border is 0
    conventions.truncate = false;
    std::vector<Program> programs;
    for (const double border : {0, 100}) {
      sampler.border = {border};
      programs.push_back(trials_.check(rewriter_.script(conventions)));
    }
    const auto differ = [&](const std::vector<std::int64_t>* pixels) {
      const Tensor a = trials_.run(programs[0], pixels, channels_),
                   b = trials_.run(programs[1], pixels, channels_);
      return !std::equal(a.data(), a.data() + a.bytes(), b.data());
    };
    return differ(&pixels_) || differ(nullptr);
  }

  // Returns pixels at which the best is worse than the search led one to expect.
  std::vector<std::int64_t> search_and_confirm() {
    auto tried = Search(rewriter_, trials_, reference_, pixels_, width_, channels_).run();
    match_.tried = std::max(match_.tried, tried.size());
    rank(tried);
    const Tried leader = tried.front();
    const bool hopeless =
        leader.errors.rmse > (reference_.high() - reference_.low()) / 8 + reference_.tolerance();
    match_.taps_leave_texture = hopeless || taps_leave(leader.conventions);
    if (!match_.taps_leave_texture) {
      std::erase_if(tried, [&](const Tried& one) {
        const auto &ours = one.conventions.sampler, &theirs = leader.conventions.sampler;
        return ours.address != theirs.address || ours.border != theirs.border;
      });
    }
    const auto tied = std::ranges::count(rank(tried), 1);
    const auto budget = hopeless ? 3
                                 : std::clamp(confirmed_pixels / reference_.pixels(),
                                              fewest_confirmed, most_confirmed);
    unconfirmed_ = std::max<std::int64_t>(0, tied - (budget - 1));
    tried.erase(tried.begin() + tied - unconfirmed_, tried.begin() + tied);
    tried.resize(std::min({std::ssize(tried), budget, tied + runners_up}));
    for (Tried& one : tried) {
      if (!confirmed_.contains(one.script))
        confirmed_[one.script] = reference_.compare(trials_.run(trials_.check(one.script)));
      one.errors = confirmed_[one.script];
    }
    const auto ranks = rank(tried);
    match_.candidates.clear();
    for (std::size_t i = 0; i < tried.size(); ++i) {
      const auto& [conventions, script, errors] = tried[i];
      const Fit fit = errors.differing == 0                                       ? Fit::exact
                      : is_within_rounding(errors)                                ? Fit::rounding
                      : errors.rmse < (reference_.high() - reference_.low()) / 20 ? Fit::near
                                                                                  : Fit::none;
      match_.candidates.push_back(
          {ranks[i], conventions,
           options_text(conventions.sampler, rewriter_.dimensions(), rewriter_.own().sampler),
           rewriter_.changes(conventions), script, errors, fit});
    }
    const Errors& best = tried.front().errors;
    const bool surprised = (leader.errors.differing == 0 && best.differing > 0) ||
                           (leader.errors.beyond_rounding == 0 && best.beyond_rounding > 0);
    return surprised ? best.suspects : std::vector<std::int64_t>();
  }

  void note_ties() {
    std::map<std::string_view, std::set<std::string>> choices;
    int tied = 0;
    for (const Candidate& candidate : match_.candidates) {
      if (candidate.rank > 1) break;
      ++tied;
      const auto& sampler = candidate.conventions.sampler;
      choices["the address mode"].insert(fmt::format("{}", sampler.address));
      choices["the filter"].insert(sampler.filter);
      choices["the coordinates' convention"].insert(sampler.coords);
      choices["the preset"].insert(sampler.like);
      choices["the edits"].insert(fmt::format("{}", candidate.changes));
    }
    std::vector<std::string_view> open;
    for (const auto& [name, values] : choices) {
      if (values.size() > 1) open.push_back(name);
    }
    if (tied > 1) {
      match_.notes.push_back(fmt::format("The data cannot tell the first {} candidates apart{}{}.",
                                         tied, open.empty() ? "" : "; they differ in ",
                                         fmt::join(open, ", ")));
    }
    if (unconfirmed_ > 0) {
      match_.notes.push_back(fmt::format(
          "{} more tied on the pixels that were searched, and were not run on the rest.",
          unconfirmed_));
    }
    if (!match_.taps_leave_texture) {
      match_.notes.emplace_back(
          "No tap left the image, so the data cannot tell address modes apart: any of them gives "
          "this result.");
    }
  }

  void judge() {
    const Candidate& best = match_.candidates.front();
    const Errors& errors = best.errors;
    const auto amount = [&](double error) {
      return reference_.scale() > 1
                 ? fmt::format("{:.3g}/{}", error * reference_.scale(), reference_.scale())
                 : fmt::format("{:.3g}", error);
    };
    if (best.fit == Fit::exact) {
      match_.verdict = fmt::format("Exact match: all {} values are equal.", errors.count);
    } else if (best.fit == Fit::rounding) {
      match_.verdict =
          fmt::format("Match, to within rounding: {} of {} values differ, by at most {}.",
                      errors.differing, errors.count, amount(errors.max));
    } else {
      match_.verdict = fmt::format(
          "No match: nothing that was tried produces the reference. The nearest has an RMSE of {}.",
          amount(errors.rmse));
    }
    if (best.fit <= Fit::near) note_ties();
    if (best.fit == Fit::near) {
      match_.notes.emplace_back(
          "It is close. Lossy compression, or coordinates that are computed a little differently, "
          "would leave such an error.");
    }
    if (best.fit != Fit::none) return;
    auto own = to_doubles(own_values_);
    std::erase_if(own, [](double value) { return !std::isfinite(value); });
    const auto [low, high] = own.empty() ? std::ranges::minmax({0.0}) : std::ranges::minmax(own);
    match_.notes.push_back(
        fmt::format("Check that the script has the same input and the same warp. Its values run "
                    "from about {:.3g} to {:.3g}, and the reference's from {:.3g} to {:.3g}.",
                    low, high, reference_.low(), reference_.high()));
  }

  Trials trials_;
  Program program_;
  Variable result_;
  Rewriter rewriter_;
  std::int64_t channels_, width_;
  std::vector<std::int64_t> pixels_;
  Tensor own_values_;  // at the first of those
  Reference reference_;
  std::map<std::string, Errors> confirmed_;  // by script
  std::int64_t unconfirmed_ = 0;
  Match match_;
};

}  // namespace

Match match(const std::string& script, const Asset& reference, const MatchOptions& options,
            const std::stop_token& stop) {
  return Matcher(script, reference, options, stop).run();
}

}  // namespace texelscope::inspect
