// like="exact" against a float64 reference written from the textbook definitions.
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstring>
#include <numbers>
#include <random>

#include "tests/sampling/harness.h"
#include "tests/support/sanitizers.h"

namespace texelscope::test {
namespace {

constexpr std::array addresses = {"clamp", "wrap", "mirror", "reflect101", "mirror_once", "border"};
constexpr std::array filters = {"nearest", "linear", "cubic", "bspline", "mitchell", "lanczos3"};
constexpr std::array conventions = {"index", "texel", "normalized", "unit", "ndc", "ndc_corners"};

// Mitchell and Netravali's family holds Keys's cubic (b = 0, c = -a) and the B-spline.
double cubic_family(double d, double b, double c) {
  if (d < 1)
    return ((12 - 9 * b - 6 * c) * d * d * d + (12 * b + 6 * c - 18) * d * d + 6 - 2 * b) / 6;
  if (d >= 2) return 0;
  return (-(b + 6 * c) * d * d * d + (6 * b + 30 * c) * d * d - (12 * b + 48 * c) * d + 8 * b +
          24 * c) /
         6;
}

double kernel(std::string_view filter, double offset) {
  const double d = std::abs(offset);
  const auto sinc = [](double t) {
    return t == 0 ? 1 : std::sin(std::numbers::pi * t) / (std::numbers::pi * t);
  };
  if (filter == "nearest") return offset > -0.5 && offset <= 0.5 ? 1 : 0;
  if (filter == "linear") return std::max(0.0, 1 - d);
  if (filter == "cubic") return cubic_family(d, 0, 0.5);
  if (filter == "bspline") return cubic_family(d, 1, 0);
  if (filter == "mitchell") return cubic_family(d, 1.0 / 3, 1.0 / 3);
  return d < 3 ? sinc(d) * sinc(d / 3) : 0;
}

// Steps back into the texture one bounce at a time. `size` stands for the border.
std::int64_t walk_home(std::string_view mode, std::int64_t i, std::int64_t size) {
  if (mode == "border") return i < 0 || i >= size ? size : i;
  if (mode == "mirror_once" && i < 0) i = -1 - i;
  if (mode == "clamp" || mode == "mirror_once" || size == 1)
    return std::clamp<std::int64_t>(i, 0, size - 1);
  while (i < 0 || i >= size) {
    if (mode == "wrap") {
      i += i < 0 ? size : -size;
    } else {
      i = mode == "mirror" ? (i < 0 ? -1 - i : 2 * size - 1 - i) : (i < 0 ? -i : 2 * size - 2 - i);
    }
  }
  return i;
}

// The conversions of docs/sampling.md, step by step in the coordinates' type.
template <class Real>
double to_index(std::string_view convention, Real x, Real size) {
  if (convention.starts_with("ndc")) x = (x + 1) / 2;
  if (convention == "unit" || convention == "ndc_corners") return x * (size - 1);
  if (convention == "normalized" || convention == "ndc") x *= size;
  return convention == "index" ? x : x - Real(0.5);
}

double from_index(std::string_view convention, double i, double size) {
  const bool corners = convention == "unit" || convention == "ndc_corners";
  if (convention == "index" || convention == "texel") return convention == "index" ? i : i + 0.5;
  const double unit = corners ? i / std::max(size - 1, 1.0) : (i + 0.5) / size;
  return convention.starts_with("ndc") ? 2 * unit - 1 : unit;
}

struct Case {
  Shape size;  // x first
  std::int64_t channels;
  DType type;
  std::vector<std::string_view> modes;
  std::string_view filter;
  std::string_view convention;
  bool normalize;
  /// The lowest and highest index to sample at. Without it, points lie well outside too.
  std::optional<std::pair<double, double>> span = {};
};

using Weights = std::vector<std::pair<std::int64_t, double>>;

Weights axis_weights(const Case& c, std::size_t axis, double x) {
  if (axis >= c.size.size()) return {{0, 1.0}};
  Weights weights;
  double total = 0;
  for (auto i = std::llround(x) - 3; i <= std::llround(x) + 3; ++i) {
    const double weight = kernel(c.filter, static_cast<double>(i) - x);
    if (weight != 0) weights.emplace_back(walk_home(c.modes[axis], i, c.size[axis]), weight);
    total += weight;
  }
  for (auto& tap : weights) tap.second /= total;
  return weights;
}

void add_reference(const Case& c, const Numbers& texels, double border,
                   const std::array<double, 3>& at, Numbers& out) {
  Shape size = c.size;
  size.resize(3, 1);
  const auto first = out.size();
  out.resize(first + c.channels);
  const Weights columns = axis_weights(c, 0, at[0]);
  const Weights rows = axis_weights(c, 1, at[1]);
  for (const auto& [k, wz] : axis_weights(c, 2, at[2])) {
    for (const auto& [j, wy] : rows) {
      for (const auto& [i, wx] : columns) {
        const bool outside = i == size[0] || j == size[1] || k == size[2];
        for (int channel = 0; channel < c.channels; ++channel) {
          const auto offset = ((k * size[1] + j) * size[0] + i) * c.channels + channel;
          out[first + channel] += wx * wy * wz * (outside ? border : texels[offset]);
        }
      }
    }
  }
}

class Exact : public WithImages {
 protected:
  void expect_reference(const Case& c, std::uint32_t seed, int points) const {
    Shape shape(c.size.rbegin(), c.size.rend());
    shape.push_back(c.channels);
    const Tensor texture = random_texels(shape, c.type, seed);
    const bool narrow = c.type == DType::uint8 || c.type == DType::int8;
    const double range = !is_integer(c.type) ? 1 : narrow ? 255 : 65535;
    const bool scaled = c.normalize && (c.type == DType::uint8 || c.type == DType::uint16);
    Numbers texels = elements(texture);
    for (auto& texel : texels) texel /= scaled ? range : 1;

    std::mt19937 random(seed);
    const auto dimensions = std::ssize(c.size);
    const bool wide = c.type == DType::float64;
    Numbers coordinates;
    Numbers expected;
    for (int point = 0; point < points; ++point) {
      std::array<double, 3> index{};
      for (int axis = 0; axis < dimensions; ++axis) {
        const auto size = static_cast<double>(c.size[axis]);
        const double unit = random() * 0x1p-32;
        double i = random() % 4 == 0 ? (unit * 7 - 3) * size : unit * (size + 3) - 2;
        if (random() % 4 == 0) i = std::round(i * 2) / 2;
        if (c.span) i = std::lerp(c.span->first, c.span->second, point < 2 ? point : unit);
        const double x = from_index(c.convention, i, size);
        coordinates.push_back(x);
        index[axis] = wide
                          ? to_index(c.convention, x, size)
                          : to_index(c.convention, static_cast<float>(x), static_cast<float>(size));
      }
      add_reference(c, texels, 1, index, expected);
    }
    std::string arguments;
    std::string modes;
    for (int axis = 0; axis < dimensions; ++axis) {
      arguments += fmt::format("p[:, {}:{}], ", axis, axis + 1);
      modes += fmt::format("'{}', ", c.modes[axis]);
    }
    const auto script = fmt::format(
        "t = load('t', normalize={}); p = load('p')\n"
        "sample(t, {}address=({}), border=1, filter='{}', coords='{}')",
        scaled ? "True" : "False", arguments, modes, c.filter, c.convention);
    const DType real = wide ? DType::float64 : DType::float32;
    const Tensor result =
        run(script, {{"t", texture}, {"p", tensor_of({points, dimensions}, real, coordinates)}});
    const auto where = fmt::format("{} {}: {}", name_of(c.type), to_string(shape), script);
    ASSERT_EQ(result.shape(), (Shape{points, c.channels})) << where;
    ASSERT_EQ(result.dtype(), c.filter == "nearest" && !scaled ? c.type : real) << where;
    ASSERT_TRUE(within(elements(result), expected,
                       wide     ? 1e-13
                       : scaled ? 1e-6
                                : 1e-6 * range))
        << where;
  }
};
RUN_ON_EACH_BACKEND(Exact);

TEST_P(Exact, EveryModeFilterConventionRankAndTypeMatchesTheReference) {
  constexpr std::uint32_t combinations = 3 * 6 * 6 * 6 * dtype_count;
  // Each is a kernel to compile, so a GPU takes a stride that shares no factor with the counts.
  for (std::uint32_t n = 0; n < combinations && !HasFailure();
       n += on_gpu() || sanitized ? 37 : 1) {
    std::mt19937 random(n);
    Case c{.channels = 1 + static_cast<std::int64_t>(random() % 5),
           .type = static_cast<DType>(n / 648),
           .filter = filters[n / 18 % 6],
           .convention = conventions[n / 108 % 6],
           .normalize = random() % 2 == 0};
    for (std::uint32_t axis = 0; axis <= n % 3; ++axis) {
      c.size.push_back(1 + static_cast<std::int64_t>(random() % 7));
      c.modes.emplace_back(addresses[axis == 0 || random() % 2 == 0 ? n / 3 % 6 : random() % 6]);
    }
    expect_reference(c, n, 19);
  }
}

// The CPU skips the address mode for a block that has no tap outside.
TEST_P(Exact, PointsWhoseTapsStopJustShortOfAnEdgeOrJustPastItMatchTheReference) {
  for (std::uint32_t n = 0; n < 6 * 6 && !HasFailure(); ++n) {
    Case c{{12, 12},       1 + n % 4, DType::float32, {addresses[n / 6], addresses[n / 6]},
           filters[n % 6], "index",   false};
    for (const double margin : {-0.75, 0.25, 1.25, 2.25}) {
      for (const auto& span : {std::pair(margin, 6.0), std::pair(5.0, 11 - margin)}) {
        c.span = span;
        expect_reference(c, n, 32);
      }
    }
  }
}

TEST_P(Exact, AxesWiderThan32767AreAddressedExactly) {
  for (const auto* mode : addresses) {
    expect_reference({{70001, 2}, 1, DType::uint8, {mode, mode}, "linear", "index", true}, 1, 300);
    expect_reference({{2, 40000}, 1, DType::float32, {mode, mode}, "cubic", "normalized", false}, 2,
                     300);
  }
}

TEST_P(Exact, HugeInfiniteAndNanCoordinatesFollowTheStatedRules) {
  // 2^100 leaves 1 when divided by 5, 6 by 10 and 0 by 8.
  const std::array<Numbers, 6> expected = {{{NAN, 50, 10, 50, 10},
                                            {NAN, NAN, NAN, 20, 50},
                                            {NAN, NAN, NAN, 40, 50},
                                            {NAN, NAN, NAN, 10, 10},
                                            {NAN, 50, 50, 50, 50},
                                            {NAN, 7, 7, 7, 7}}};
  for (std::size_t mode = 0; mode < addresses.size(); ++mode) {
    for (const auto* filter : {"nearest", "linear", "cubic", "lanczos3"}) {
      const auto script = fmt::format(
          "sample(float32([10, 20, 30, 40, 50]), {}([nan, inf, -inf, 2.0**100, -2.0**100]),"
          " address='{}', border=7, filter='{}')",
          mode % 2 == 0 ? "float32" : "float64", addresses[mode], filter);
      EXPECT_TRUE(within(numbers(script), expected[mode], 0)) << script;
    }
  }
}

TEST_P(Exact, SamplingAtTexelCentresKeepsEveryBit) {
  Tensor image = random_texels({5, 9, 3}, DType::float32, 3);
  const std::array<std::uint32_t, 5> odd = {0x7FC12345, 0x7F800000, 0xFF800000, 0x80000000, 1};
  for (std::size_t i = 0; i < odd.size(); ++i) image.data<std::uint32_t>()[23 * i + 4] = odd[i];
  for (const auto* filter : {"nearest", "linear", "cubic", "lanczos3"}) {
    const Tensor result =
        run(fmt::format("sample(load('t'), x, y, filter='{}')", filter), {{"t", image}});
    ASSERT_EQ(result.shape(), image.shape());
    EXPECT_EQ(std::memcmp(result.data(), image.data(), image.bytes()), 0) << filter;
  }
}

TEST_P(Exact, ATapOfWeightZeroContributesNothing) {
  EXPECT_TRUE(within(numbers("sample(float32([[1, 3], [nan, inf]]), float32([0.5]), 0)"), {2}, 0));
}

TEST_P(Exact, TheShapeOfAResultDoesNotDependOnAChanceOfSizes) {
  const std::pair<const char*, Shape> cases[] = {
      {"t, 1, 2", {3}},
      {"t, zeros(1), zeros(1)", {1, 3}},
      {"t, [1.5], 2", {1, 3}},
      {"t, zeros(1), zeros(3)", {3, 3}},
      {"t[0], zeros(1)", {1, 3}},
      {"t[None], zeros(1), 0, 0", {1, 3}},
      {"t[..., :1], zeros(1), 0", {1, 1}},
      {"t[..., 0], zeros(1), 0", {1}},
      {"t, zeros(1), 0, like='scipy', filter='cubic'", {1, 3}},
      {"t, zeros(1), 0, antialias=True", {1, 3}},
      {"load('batch', layout='NCHW'), zeros(1), 0", {2, 1, 3}},
      {"t, zeros((1, 1)), 0", {1, 3}},
      {"t, zeros((2, 1)), zeros(1)", {2, 3}},
      {"t, zeros((1, 2)), 0", {1, 2, 3}},
      {"t, zeros(4), zeros((2, 1))", {2, 4, 3}},
      {"t, zeros(4), zeros((4, 1))", {4, 4, 3}},
      {"t, zeros(4), zeros((1, 1))", {1, 4, 3}},
      {"t, zeros((2, 4, 1)), zeros(1)", {2, 4, 3}},
      {"t, zeros((2, 4, 1)), zeros((2, 4))", {2, 4, 3}}};
  const Tensors images = {{"t", random_texels({4, 5, 3}, DType::float32, 5)},
                          {"batch", random_texels({2, 3, 4, 5}, DType::float32, 6)}};
  for (const auto& [arguments, shape] : cases) {
    const Program program(fmt::format("t = load('t'); sample({})", arguments), with_images(images));
    EXPECT_EQ(program.variable().shape, shape) << arguments;
  }
  EXPECT_TRUE(within(numbers("sample(load('t'), arange(4), arange(4)[:, None])", images),
                     numbers("load('t')[:, :4]", images), 0));
}

TEST_P(Exact, EachImageOfABatchIsSampledByItself) {
  const Tensors images = {{"t", random_texels({3, 2, 4, 5}, DType::float32, 4)}};
  for (const auto* options :
       {"filter='cubic'", "like='cuda'", "like='opencv'", "like='torch'", "like='cvcuda'",
        "like='scipy', filter='cubic', address='border', border=(1, 2)", "antialias=True"}) {
    const auto prefix = fmt::format(
        "size(4, 3); t = load('t', layout='NCHW')\n"
        "def warp(image): return sample(image, x * 1.7 - 0.4, y * 2.1 + x * 0.2, {})\n",
        options);
    const Tensor batch = run(prefix + "warp(t)", images);
    EXPECT_EQ(batch.shape(), (Shape{3, 3, 4, 2}));
    const auto apart =
        "a = transpose(load('t'), (0, 2, 3, 1)); stack([warp(a[0]), warp(a[1]), warp(a[2])])";
    EXPECT_TRUE(within(elements(batch), numbers(prefix + apart, images), 0)) << options;
  }
}

}  // namespace
}  // namespace texelscope::test
