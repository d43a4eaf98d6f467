// Lines and numbers, for the formats that are text.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace texelscope::io {

std::string_view trimmed(std::string_view text);
std::string lowercase(std::string_view text);
/// With its dot, in lower case.
std::string extension_of(const std::filesystem::path& path);
/// Quoted, short and printable, for a message.
std::string excerpt(std::string_view text);
/// Splits at runs of spaces and tabs.
void split_words(std::string_view line, std::vector<std::string_view>& words);
/// All of `text` as a decimal number, "nan" or "inf".
std::optional<double> parse_number(std::string_view text);

/// The lines that are not blank, whatever ends them.
class Lines {
 public:
  /// Skips a byte-order mark. Throws Error for bytes that cannot be UTF-8 text.
  explicit Lines(std::string_view text);
  enum class Tabs { are_blank, count };
  std::optional<std::string_view> next(Tabs tabs = Tabs::are_blank);
  /// Of the line last returned, from 1.
  std::size_t number() const { return number_; }

 private:
  std::string_view rest_;
  std::size_t number_ = 0;
};

}  // namespace texelscope::io
