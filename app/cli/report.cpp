// The two spellings of a report.
#include "app/cli/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/core/shape.h"

namespace texelscope::cli {
namespace {

std::string for_people(const Shape& shape) { return to_string(shape); }
std::string for_people(double value) { return fmt::format("{:.7g}", value); }
std::string for_people(bool value) { return value ? "yes" : "no"; }
std::string for_people(const std::string& text) { return text.empty() ? "none" : text; }

template <class T>
std::string for_people(const std::vector<T>& values) {
  return fmt::format("{}", fmt::join(values, ", "));
}

std::string for_people(std::integral auto value) { return fmt::to_string(value); }

}  // namespace

void Report::add(std::string key, Value value, std::string note) {
  rows_.push_back({std::move(key), std::move(value), std::move(note)});
}

void Report::print(bool as_json) const {
  if (as_json) {
    nlohmann::ordered_json object;
    for (const auto& row : rows_) {
      std::visit([&](const auto& value) { object[row.key] = value; }, row.value);
    }
    fmt::print("{}\n", object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
    return;
  }
  std::size_t width = 0;
  for (const auto& row : rows_) width = std::max(width, row.key.size());
  for (const auto& row : rows_) {
    fmt::print("{:<{}}  {}{}{}\n", row.key, width,
               std::visit([](const auto& value) { return for_people(value); }, row.value),
               row.note.empty() ? "" : " ", row.note);
  }
}

}  // namespace texelscope::cli
