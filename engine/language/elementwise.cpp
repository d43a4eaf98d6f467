// Types and shapes of elementwise operations, and what to say when they do not fit.
#include "engine/language/elementwise.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace texelscope::language {
namespace {

using graph::Typing;

int kind_of(DType type) { return is_float(type) ? 2 : is_integer(type); }

DType float_for(DType type) { return promote(type, DType::float16); }

bool fits(graph::Scalar value, DType from, DType to) {
  const auto there = graph::convert(value, from, to);
  return graph::convert(there, to, from) == value &&
         (graph::to_double(value, from) < 0) == (graph::to_double(there, to) < 0);
}

// A number written in the weak integer array `id` that `type` cannot hold.
std::optional<double> misfit(Context& context, NodeId id, DType type) {
  const auto& graph = context.graph;
  const DType from = graph[id].dtype;
  if (!is_integer(from) || !is_integer(type) || from == type) return std::nullopt;
  for (std::vector pending = {id}; !pending.empty();) {
    context.tick();
    const auto& node = graph[id = pending.back()];
    pending.pop_back();
    if (node.kind == graph::Kind::concat) {
      pending.insert(pending.end(), node.operands.begin(), node.operands.end());
    } else if (node.kind == graph::Kind::view &&
               node.shape.size() > graph[node.operands[0]].shape.size()) {
      pending.push_back(node.operands[0]);
    } else if (node.kind == graph::Kind::constant && !fits(node.value, from, type)) {
      return graph::to_double(node.value, from);
    } else if (node.kind == graph::Kind::input && graph.source(id).constant) {
      const Tensor& data = *graph.source(id).constant;
      for (std::int64_t i = 0; i < data.size(); ++i) {
        const graph::Scalar value{data.data<std::uint64_t>()[i]};
        if (!fits(value, from, type)) return graph::to_double(value, from);
      }
    }
  }
  return std::nullopt;
}

[[noreturn]] void refuse_shapes(const Shape& a, const Shape& b, std::string_view doing) {
  std::size_t back = 1;
  const auto size = [&](const Shape& shape) { return shape[shape.size() - back]; };
  while (size(a) == size(b) || size(a) == 1 || size(b) == 1) ++back;
  std::string hint = "shapes line up from the right, and sizes must be equal or 1";
  const Shape& longer = a.size() > b.size() ? a : b;
  const Shape& shorter = a.size() > b.size() ? b : a;
  std::string index = "...";
  for (Shape grown = shorter; grown.size() < longer.size();) {
    grown.push_back(1);
    index += ", None";
    if (!graph::broadcast_shapes(grown, longer)) continue;
    hint = fmt::format("index the {} array with [{}] to line it up", to_string(shorter), index);
    break;
  }
  throw Error(fmt::format("cannot broadcast {} with {} in {}: axis -{} has sizes {} and {}",
                          to_string(a), to_string(b), doing, back, size(a), size(b)),
              hint);
}

// An (H, W) plane would line up with W and C, which is legal and never meant.
void refuse_plane_against_image(const Context& context, const Array& plane, const Array& image) {
  if (!image.layout.ends_with("HWC") || plane.mask >= 0 || image.mask >= 0) return;
  const Shape& shape = context.shape(plane);
  const Shape picture(context.shape(image).end() - 3, context.shape(image).end() - 1);
  const Shape canvas = {context.out.canvas.height, context.out.canvas.width};
  const bool looks_like_plane = plane.layout.empty() && !plane.weak && shape.size() == 2 &&
                                shape[0] > 1 && shape[1] > 1 &&
                                (shape == picture || shape == canvas);
  if (!plane.layout.ends_with("HW") && !looks_like_plane) return;
  if (plane.layout.contains('C')) return;
  throw Error(fmt::format("the (H, W) array {} would line up with the W and C axes of the HWC "
                          "value {}",
                          to_string(shape), to_string(context.shape(image))),
              "give it a channel axis with [..., None]");
}

void merge_masks(Context& context, std::span<const Array> arrays, Array& result) {
  const auto masked = std::ranges::find_if(arrays, [](const Array& a) { return a.mask >= 0; });
  if (masked == arrays.end()) return;
  for (const Array& a : arrays) {
    const bool agrees =
        a.mask >= 0 ? same_mask(context, a.mask, masked->mask) && a.unmasked == masked->unmasked
                    : context.rank(a) <= masked->unmasked || element_count(context.shape(a)) == 1;
    if (!agrees) {
      throw Error("`a[mask]` combines only with numbers and with selections by the same mask",
                  "work on whole arrays, and choose with where(mask, a, b)");
    }
  }
  result.mask = masked->mask;
  result.unmasked = masked->unmasked;
}

// Python's integers grow. Ours must not wrap unnoticed.
void refuse_overflow(const Context& context, Op op, const std::vector<Array>& operands) {
  const auto a = context.known(operands.front());
  const auto b = context.known(operands.back());
  if (!a || !b) return;
  const double exact = op == Op::add             ? *a + *b
                       : op == Op::subtract      ? *a - *b
                       : op == Op::multiply      ? *a * *b
                       : op == Op::integer_power ? std::pow(*a, *b)
                       : op == Op::left_shift    ? *a * std::exp2(*b)
                                                 : 0;
  const bool grows = op != Op::add && op != Op::subtract;
  if (exact > 0x1p63 || exact < -0x1p63 || (grows && exact == 0x1p63)) {
    throw Error("this integer does not fit in 64 bits", "compute it in floats, as in 2.0**64");
  }
}

// NumPy compares integers exactly, though no type may hold both sides.
NodeId compare_signed_with_uint64(Context& context, Op op, const std::vector<Array>& operands) {
  auto& graph = context.graph;
  const int side = is_signed(context.dtype(operands[0])) ? 0 : 1;
  const NodeId with_sign = operands[side].node;
  const NodeId negative = graph.map(Op::less, {with_sign, graph.number(0, graph[with_sign].dtype)});
  const bool if_negative = op == Op::not_equal || (op != Op::equal && side == 0);
  const NodeId otherwise = graph.map(op, {graph.cast(operands[0].node, DType::uint64),
                                          graph.cast(operands[1].node, DType::uint64)});
  return graph.map(Op::where, {negative, graph.number(if_negative, DType::boolean), otherwise});
}

// NumPy squares, inverts and takes roots exactly; a few multiplications also beat pow.
std::optional<NodeId> simple_power(graph::Graph& graph, NodeId base, double exponent) {
  const DType type = graph[base].dtype;
  if (exponent == 1) return base;
  if (exponent == 0.5) return graph.map(Op::sqrt, {base});
  if (exponent == -1) return graph.map(Op::divide, {graph.number(1, type), base});
  if (exponent != 2 && ((exponent != 3 && exponent != 4) || type == DType::float16)) return {};
  const NodeId square = graph.map(Op::multiply, {base, base});
  return exponent == 2 ? square : graph.map(Op::multiply, {square, exponent == 3 ? base : square});
}

// The type that `op` works in. It may replace `op` with what that means for such operands.
DType operand_type(Context& context, Op& op, const std::vector<Array>& operands, bool weak) {
  const auto& operation = graph::describe(op);
  DType type = common_type(context, operands);
  if (operation.typing == Typing::real) {
    if (weak) return DType::float64;
    DType real = DType::float16;
    for (const Array& a : operands)
      real = promote(real, float_for(a.weak ? type : context.dtype(a)));
    return real;
  }
  if (operation.typing == Typing::ratio && !is_float(type)) return DType::float64;
  if (operation.typing == Typing::compare) {
    for (const Array& a : operands) {
      if (a.weak && misfit(context, a.node, type)) type = promote(type, context.dtype(a));
    }
    return type == DType::boolean ? DType::int32 : type;
  }
  if (is_float(type) && !contains(operation.domain, type)) {
    throw Error(fmt::format("{} needs integers or bools, not {}", operation.name, name_of(type)),
                op == Op::bitwise_xor ? "a power is written `**`"
                : op == Op::bitwise_and || op == Op::bitwise_or
                    ? "comparisons bind less tightly: write (a > 0) & (b > 0)"
                    : "convert with int32(...)");
  }
  if (type == DType::boolean && operation.domain != graph::Domain::bits) {
    if (op == Op::minimum || op == Op::fmin || (op == Op::multiply && !weak)) {
      op = Op::bitwise_and;
    } else if (op == Op::maximum || op == Op::fmax || (op == Op::add && !weak)) {
      op = Op::bitwise_or;
    } else if (!weak && (op == Op::subtract || op == Op::negative || op == Op::sign)) {
      throw Error(fmt::format("{} does not work on bools", operation.name),
                  "use `^` or `~`, or convert with float32(...)");
    } else {
      type = weak ? DType::int64 : DType::int8;
    }
  }
  if (op == Op::power && !is_float(type)) {
    const bool negative = context.known(operands[1]).value_or(0) < 0;
    if (negative && weak) return DType::float64;
    if (negative) {
      throw Error("an integer array cannot be raised to a negative integer power",
                  "write the exponent as a float, as in -1.0");
    }
    op = Op::integer_power;
  }
  return type;
}

}  // namespace

DType common_type(Context& context, std::span<const Array> arrays) {
  std::optional<DType> strong;
  std::optional<DType> weak;
  // Floats go first, as in NumPy: int8, uint8 and float16 meet in float16.
  for (const bool floats : {true, false}) {
    for (const Array& a : arrays) {
      const DType type = context.dtype(a);
      auto& found = a.weak ? weak : strong;
      if (is_float(type) != floats) continue;
      const bool large_literal = a.weak && found && is_integer(type) && is_integer(*found);
      found = !found ? type : large_literal ? std::max(type, *found) : promote(*found, type);
    }
  }
  if (!strong) return *weak;
  return weak && kind_of(*weak) > kind_of(*strong) ? *weak : *strong;
}

Array convert(Context& context, const Array& a, DType type) {
  if (const auto number = a.weak ? misfit(context, a.node, type) : std::nullopt) {
    throw Error(fmt::format("the integer {:.0f} does not fit in {}", *number, name_of(type)),
                "convert to a wider type first");
  }
  Array result = a;
  result.node = context.graph.cast(a.node, type);
  result.weak = false;
  if (result.node != a.node) result.input = -1;
  return result;
}

Array broadcast_together(Context& context, std::span<const Array> arrays, std::string_view doing,
                         Shape* shape) {
  Array result{.weak = std::ranges::all_of(arrays, &Array::weak)};
  merge_masks(context, arrays, result);
  Shape whole;
  for (const Array& a : arrays) {
    if (context.rank(a) == 2 || a.layout.ends_with("HW")) {
      context.tick(std::ssize(arrays) / 8);
      for (const Array& b : arrays) refuse_plane_against_image(context, a, b);
    }
    const auto wider = graph::broadcast_shapes(whole, context.shape(a));
    if (!wider) refuse_shapes(whole, context.shape(a), doing);
    whole = *wider;
  }
  for (const Array& a : arrays) {
    if (result.layout.empty() && a.layout.size() == whole.size()) result.layout = a.layout;
  }
  if (shape) *shape = whole;
  return result;
}

Array apply(Context& context, Op op, std::vector<Array> operands) {
  auto& graph = context.graph;
  const auto& operation = graph::describe(op);
  Array result = broadcast_together(context, operands, operation.name);
  const DType first = context.dtype(operands.front());
  const DType last = context.dtype(operands.back());
  if ((operation.typing == Typing::rounding && !is_float(first)) ||
      (op == Op::absolute && first == DType::boolean)) {
    return operands[0];
  }
  const DType type = operand_type(context, op, operands, result.weak);
  if (result.weak && type == DType::int64) refuse_overflow(context, op, operands);
  if (operation.typing == Typing::compare && is_float(type) && is_integer(first) &&
      is_integer(last)) {
    result.node = compare_signed_with_uint64(context, op, operands);
    return result;
  }
  std::vector<NodeId> nodes;
  nodes.reserve(operands.size());
  for (const Array& a : operands) nodes.push_back(convert(context, a, type).node);
  const auto exponent = op == Op::power ? context.known(operands[1]) : std::nullopt;
  const auto simple = exponent ? simple_power(graph, nodes[0], *exponent) : std::nullopt;
  if (op == Op::integer_power && context.known(operands[1]) == 2.0) {
    op = Op::multiply;
    nodes[1] = nodes[0];
  }
  result.node = simple ? *simple : graph.map(op, std::move(nodes));
  return result;
}

Array select(Context& context, const Array& condition, const Array& a, const Array& b) {
  const Array all[] = {condition, a, b};
  Array result = broadcast_together(context, all, "where");
  const DType type = common_type(context, std::span(all).subspan(1));
  result.node = context.graph.map(Op::where,
                                  {context.graph.cast(condition.node, DType::boolean),
                                   convert(context, a, type).node, convert(context, b, type).node});
  return result;
}

Array apply_operator(Context& context, std::string_view symbol, const Array& a, const Array& b) {
  if (symbol == ">" || symbol == ">=") {
    broadcast_together(context, std::array{a, b}, "a comparison");  // so that a message is in order
    return apply(context, symbol == ">" ? Op::less : Op::less_equal, {b, a});
  }
  const auto operations = graph::operations();
  const Op op = symbol == "**"   ? Op::power
                : symbol == "//" ? Op::floor_divide
                : symbol == "%"  ? Op::remainder
                : symbol == "<<" ? Op::left_shift
                : symbol == ">>"
                    ? Op::right_shift
                    : std::ranges::find(operations, symbol, &graph::Operation::symbol)->op;
  return apply(context, op, {a, b});
}

bool same_mask(Context& context, NodeId a, NodeId b) {
  std::set<std::pair<NodeId, NodeId>> seen;
  for (std::vector pending = {std::pair(a, b)}; !pending.empty();) {
    context.tick();
    const auto pair = pending.back();
    pending.pop_back();
    if (pair.first == pair.second || !seen.insert(pair).second) continue;
    graph::Node first = context.graph[pair.first];
    const graph::Node& second = context.graph[pair.second];
    if (first.operands.size() != second.operands.size()) return false;
    for (std::size_t i = 0; i < first.operands.size(); ++i) {
      pending.emplace_back(std::exchange(first.operands[i], second.operands[i]),
                           second.operands[i]);
    }
    first.tunable = second.tunable;
    if (first != second) return false;
  }
  return true;
}

}  // namespace texelscope::language
