// Tables of numbers, as programs and spreadsheets save them.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>

#include "engine/io/formats.h"
#include "engine/io/samples.h"
#include "engine/io/text.h"

namespace texelscope::io {
namespace {

using Cells = std::vector<std::string_view>;

// A separator of ' ' stands for any run of spaces and tabs. Quotes hide separators.
void split(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  if (separator == ' ') line = trimmed(line);
  bool quoted = false;
  for (std::size_t start = 0, i = 0; i <= line.size(); ++i) {
    if (i < line.size()) {
      quoted ^= line[i] == '"';
      if (quoted || (line[i] != separator && !(separator == ' ' && line[i] == '\t'))) continue;
    }
    auto cell = trimmed(line.substr(start, i - start));
    start = i + 1;
    if (separator == ' ' && cell.empty()) continue;
    if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') {
      cell = trimmed(cell.substr(1, cell.size() - 2));
    }
    cells.push_back(cell);
  }
}

// Spreadsheets translate #N/A.
bool means_missing(std::string_view cell) {
  constexpr std::array names = {"NA", "N/A", "n/a", "#N/A", "#NV", "#N/D", "#N/B"};
  return std::ranges::contains(names, cell);
}

// A failed formula's #DIV/0! or #NAME?, in any language.
bool is_spreadsheet_error(std::string_view cell) {
  return cell.size() > 3 && cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?'));
}

// Whether the cell was meant as a number, even if mistyped: such a row is never a header.
bool is_numeric(std::string_view cell) {
  const auto digit = cell.find_first_of("0123456789");
  return parse_number(cell) || means_missing(cell) || is_spreadsheet_error(cell) ||
         (digit != std::string_view::npos && digit == cell.find_first_not_of("+-.,") &&
          cell.find_first_not_of("0123456789+-.,eE%' ") == std::string_view::npos);
}

std::string_view first_word(std::string_view text) {
  return text.substr(0, text.find_first_of(",;|\t \""));
}

// A row too may start with '#', as in "#REF!,2". "#Important!" and "#NOTE! in mm" are prose.
bool is_comment(std::string_view line) {
  if (!line.starts_with('#')) return false;
  const auto word = first_word(line);
  if (!is_numeric(word)) return true;
  const auto rest = line.substr(word.size());
  if (rest.empty()) return std::ranges::any_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
  const auto next = first_word(trimmed(rest));
  return rest.starts_with(' ') && !next.empty() && !is_numeric(next);
}

std::optional<std::string_view> next_row(Lines& lines) {
  auto line = lines.next();
  while (line && is_comment(trimmed(*line))) line = lines.next();
  return line;
}

// The first separator under which some row is two or more numbers. Commas come after semicolons
// and tabs, because those files may have decimal commas.
char find_separator(Lines lines) {
  Cells cells;
  bool has_comma = false;
  for (int count = 0; count < 1000; ++count) {
    const auto line = next_row(lines);
    if (!line) break;
    if (line->size() == 5 && line->starts_with("sep=")) return line->back();
    for (const char separator : {';', '\t', ',', '|', ' '}) {
      split(*line, separator, cells);
      const auto ends_in_comma = [](auto cell) { return cell.ends_with(','); };
      if (cells.size() < 2 || std::ranges::any_of(cells, ends_in_comma)) continue;
      std::erase(cells, "");
      if (cells.size() < (separator == '\t' ? 2 : 1)) continue;
      if (std::ranges::all_of(cells, is_numeric)) return separator;
    }
    has_comma |= line->contains(',') && !line->contains(';');
  }
  return has_comma ? ',' : ';';
}

class Table {
 public:
  explicit Table(char separator) : separator_(separator) {}

  // The first row settles the columns: empty cells before and after it are a margin.
  void add(const Cells& cells, std::size_t line) {
    const auto filled = [](auto cell) { return !cell.empty(); };
    const std::size_t begin = std::ranges::find_if(cells, filled) - cells.begin();
    const std::size_t end = cells.rend() - std::find_if(cells.rbegin(), cells.rend(), filled);
    if (begin == cells.size()) return;
    if (values_.empty()) {
      if (std::ranges::none_of(cells, is_numeric)) {
        names_.assign(cells.begin() + begin, cells.begin() + end);
        begin_ = begin;
        end_ = end;
        return;
      }
      // A column that has a name is no margin.
      const bool under_names = begin >= begin_ && end <= end_ && cells.size() >= end_;
      if (!under_names) {
        begin_ = begin;
        end_ = end;
      }
      first_line_ = line;
    }
    if (begin < begin_ || end > end_ || cells.size() < end_) {
      throw Error(fmt::format("line {} has {} columns, but line {} has {}", line, end - begin,
                              first_line_, end_ - begin_),
                  "give every row the same columns, with nan for a missing value");
    }
    for (auto column = begin_; column < end_; ++column) {
      values_.push_back(number(cells[column], line, column + 1));
    }
  }

  Loaded finish() {
    if (values_.empty()) {
      throw Error("it has no row of numbers", "a table is numbers, under an optional header");
    }
    if (!comma_cell_.empty() && (saw_point_ || !saw_sure_comma_)) {
      throw Error(fmt::format("the comma in {} could mark decimals or thousands", comma_cell_),
                  "save the numbers with a decimal point and no thousands separator");
    }
    const auto columns = static_cast<std::int64_t>(end_ - begin_);
    const Tensor table({std::ssize(values_) / columns, columns}, "", DType::float64);
    std::ranges::copy(values_, table.data<double>());
    if (std::ssize(names_) != columns) names_.clear();
    return {{table}, {"csv", std::move(names_)}};
  }

 private:
  double number(std::string_view cell, std::size_t line, std::size_t column) {
    if (const auto value = parse_number(cell)) {
      saw_point_ = saw_point_ || cell.contains('.');
      return *value;
    }
    if (means_missing(cell)) return NAN;
    if (cell.empty()) {
      throw Error(fmt::format("line {}, column {} is empty", line, column),
                  "write nan for a missing value");
    }
    std::string pointed(cell);
    std::ranges::replace(pointed, ',', '.');
    const auto value = parse_number(pointed);
    if (!value) {
      throw Error(
          fmt::format("line {}, column {}: {} is not a number", line, column, excerpt(cell)),
          "below its header, a table holds only plain numbers");
    }
    // Semicolons come from the locales whose comma is decimal. Elsewhere 1,234 may be 1234.
    saw_sure_comma_ |=
        separator_ == ';' || cell.size() - cell.find(',') != 4 || std::abs(*value) < 1;
    if (comma_cell_.empty()) comma_cell_ = fmt::format("{} on line {}", excerpt(cell), line);
    return *value;
  }

  char separator_;
  std::vector<double> values_;
  std::vector<std::string> names_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t first_line_ = 0;
  std::string comma_cell_;
  bool saw_point_ = false;
  bool saw_sure_comma_ = false;
};

}  // namespace

Loaded read_csv(std::string_view text) {
  Lines lines(text);
  const char separator = find_separator(lines);
  Table table(separator);
  Cells cells;
  while (const auto line = next_row(lines)) {
    split(*line, separator, cells);
    table.add(cells, lines.number());
  }
  return table.finish();
}

void write_csv(std::ostream& stream, const Tensor& table, DType depth) {
  const auto rows = table.rank() ? table.shape()[0] : 1;
  const Tensor row({table.size() / rows}, "", depth);
  const auto columns = row.size();
  fmt::memory_buffer line;
  for (std::int64_t y = 0; y < rows; ++y, line.clear()) {
    convert_samples(table, y * columns, columns, depth, row.data());
    for (std::int64_t x = 0; x < columns; ++x) {
      const auto out = fmt::appender(line);
      // Floats get the digits of a float64, which is what a table loads as.
      if (depth == DType::int64) {
        fmt::format_to(out, "{}", row.data<std::int64_t>()[x]);
      } else if (depth == DType::uint64) {
        fmt::format_to(out, "{}", row.data<std::uint64_t>()[x]);
      } else {
        fmt::format_to(out, "{}", read_element(depth, row.data() + x * size_of(depth)));
      }
      line.push_back(x + 1 < columns ? ',' : '\n');
    }
    stream.write(line.data(), static_cast<std::streamsize>(line.size()));
  }
}

}  // namespace texelscope::io
