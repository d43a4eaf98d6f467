// Named results, printed as lines for people or as one JSON object.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace texelscope::cli {

class Report {
 public:
  using Value =
      std::variant<std::string, bool, std::int64_t, std::uint64_t, double,
                   std::vector<std::int64_t>, std::vector<double>, std::vector<std::string>>;

  /// `note` follows the value, for people only.
  void add(std::string key, Value value, std::string note = {});
  /// To stdout. In JSON, NaN and infinity are null.
  void print(bool as_json) const;

 private:
  struct Row {
    std::string key;
    Value value;
    std::string note;
  };
  std::vector<Row> rows_;
};

}  // namespace texelscope::cli
