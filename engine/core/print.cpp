// Tensors as NumPy's `print` shows them, with its default options.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <ostream>

#include "engine/core/tensor.h"

namespace texelscope {
namespace {

constexpr std::int64_t summary_threshold = 1000;
constexpr std::int64_t edge_items = 3;
constexpr std::size_t line_width = 75;
constexpr std::size_t precision = 8;

// A float in parts: whole "." fraction, then "e" exponent if it is in scientific form.
struct Digits {
  std::string whole;
  std::string fraction;
  int exponent = 0;
};

Digits split(const std::string& text) {
  const auto end = std::min(text.find('e'), text.size());
  const auto point = std::min(text.find('.'), end);
  Digits digits{text.substr(0, point), point < end ? text.substr(point + 1, end - point - 1) : ""};
  digits.fraction.erase(digits.fraction.find_last_not_of('0') + 1);
  if (end < text.size()) digits.exponent = std::stoi(text.substr(end + 1));
  return digits;
}

double rounded_to(DType type, double value) {
  std::array<std::byte, 8> element{};
  write_element(type, element.data(), value);
  return read_element(type, element.data());
}

// The fewest digits that read back as the same element.
Digits shortest(double value, DType type) {
  for (int decimals = 0;; ++decimals) {
    const auto text = fmt::format("{:.{}e}", value, decimals);
    if (decimals == 16 || rounded_to(type, std::strtod(text.c_str(), nullptr)) == value)
      return split(text);
  }
}

Digits positional(double value, const Digits& scientific, std::size_t most) {
  const auto decimals = std::ssize(scientific.fraction) - scientific.exponent;
  return split(fmt::format("{:.{}f}", value,
                           std::clamp<std::int64_t>(decimals, 0, static_cast<std::int64_t>(most))));
}

double positional_limit(DType type, double for_doubles) {
  return type == DType::float16 ? 1e3 : type == DType::float32 ? 1e6 : for_doubles;
}

std::string float_text(double value, DType type) {
  if (!std::isfinite(value)) return std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
  const Digits digits = shortest(value, type);
  if (value != 0 && (std::abs(value) < 1e-4 || std::abs(value) >= positional_limit(type, 1e16))) {
    return fmt::format("{}{}{}e{:+03}", digits.whole, digits.fraction.empty() ? "" : ".",
                       digits.fraction, digits.exponent);
  }
  const Digits plain = positional(value, digits, 30);
  return plain.whole + "." + (plain.fraction.empty() ? "0" : plain.fraction);
}

// Floats share one form and line up on their points.
std::vector<std::string> float_texts(const std::vector<double>& values, DType type) {
  double least = HUGE_VAL;
  double most = 0;
  for (const double value : values) {
    if (!std::isfinite(value) || value == 0) continue;
    least = std::min(least, std::abs(value));
    most = std::max(most, std::abs(value));
  }
  const bool scientific =
      most > 0 && (most >= positional_limit(type, 1e8) || least < rounded_to(type, 1e-4) ||
                   rounded_to(type, most / least) > 1000);
  std::vector<Digits> all(values.size());
  std::size_t decimals = 0;
  int exponent_width = 3;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) continue;
    all[i] = shortest(values[i], type);
    if (!scientific) all[i] = positional(values[i], all[i], precision);
    if (all[i].fraction.size() > precision)
      all[i] = split(fmt::format("{:.{}e}", values[i], precision));
    decimals = std::max(decimals, all[i].fraction.size());
    if (std::abs(all[i].exponent) >= 100) exponent_width = 4;
  }
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) {
      texts.push_back(float_text(values[i], type));
    } else if (scientific) {
      const Digits digits = all[i].fraction.size() == decimals
                                ? all[i]
                                : split(fmt::format("{:.{}e}", values[i], decimals));
      texts.push_back(fmt::format("{}.{:0<{}}e{:+0{}}", digits.whole, digits.fraction, decimals,
                                  digits.exponent, exponent_width));
    } else {
      texts.push_back(fmt::format("{}.{:<{}}", all[i].whole, all[i].fraction, decimals));
    }
  }
  return texts;
}

class Printer {
 public:
  explicit Printer(const Tensor& tensor)
      : shape_(tensor.shape()), summarised_(tensor.size() > summary_threshold) {
    const Tensor source = summarised_ ? tensor : tensor.to_host();
    std::vector<double> values;
    Shape index;
    const auto collect = [&](const auto& self) -> void {
      if (index.size() == shape_.size()) {
        values.push_back(source.at(index));
        if (!is_float(source.dtype())) texts_.push_back(source.text_at(index));
        return;
      }
      for (const auto i : shown(index.size())) {
        index.push_back(i);
        if (i >= 0) self(self);
        index.pop_back();
      }
    };
    collect(collect);
    if (is_float(source.dtype())) texts_ = float_texts(values, source.dtype());
    if (source.dtype() == DType::boolean) width_ = std::strlen("False");
    for (const auto& text : texts_) width_ = std::max(width_, text.size());
  }

  std::string text(std::size_t axis = 0) {
    const std::string indent(axis + 1, ' ');
    const auto indices = shown(axis);
    std::string out = "[";
    std::size_t column = indent.size();
    for (std::size_t k = 0; k < indices.size(); ++k) {
      if (axis + 1 < shape_.size()) {
        if (k > 0) out += std::string(shape_.size() - axis - 1, '\n') + indent;
        out += indices[k] < 0 ? "..." : text(axis + 1);
        continue;
      }
      const std::string word =
          indices[k] < 0 ? "..." : fmt::format("{:>{}}", texts_[next_++], width_);
      if (k > 0 && column + 1 + word.size() > line_width - shape_.size()) {
        out.erase(out.find_last_not_of(' ') + 1);
        out += '\n' + indent;
        column = indent.size();
      } else if (k > 0) {
        out += ' ';
        ++column;
      }
      out += word;
      column += word.size();
    }
    return out + "]";
  }

 private:
  // The indices to print along an axis, with -1 for the gap.
  Shape shown(std::size_t axis) const {
    Shape indices;
    for (std::int64_t i = 0; i < shape_[axis]; ++i) {
      if (summarised_ && i == edge_items && shape_[axis] > 2 * edge_items) {
        indices.push_back(-1);
        i = shape_[axis] - edge_items;
      }
      indices.push_back(i);
    }
    return indices;
  }

  Shape shape_;
  bool summarised_;
  std::vector<std::string> texts_;
  std::size_t width_ = 0;
  std::size_t next_ = 0;
};

}  // namespace

std::string Tensor::text_at(const Shape& index) const {
  if (dtype() == DType::boolean) return at(index) != 0 ? "True" : "False";
  if (is_float(dtype())) return float_text(at(index), dtype());
  if (size_of(dtype()) < 8) return fmt::format("{:.0f}", at(index));
  std::int64_t bits = 0;
  storage_->read(offset_of(index), sizeof bits, &bits);
  return is_signed(dtype()) ? fmt::to_string(bits)
                            : fmt::to_string(static_cast<std::uint64_t>(bits));
}

std::string to_string(const Tensor& tensor) {
  if (tensor.rank() == 0) return tensor.text_at({});
  return tensor.size() == 0 ? "[]" : Printer(tensor).text();
}

std::ostream& operator<<(std::ostream& stream, const Tensor& tensor) {
  return stream << to_string(tensor);
}

}  // namespace texelscope
