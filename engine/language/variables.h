// What a script's top-level statements give, from which come its variables and its result.
#pragma once

#include <set>

#include "engine/language/context.h"

namespace texelscope::language {

class Variables {
 public:
  struct Entry {
    std::string name;  // empty for an expression statement
    Span name_text;
    Span statement;
    Value value;
    bool can_be_result = true;
  };

  /// A line in a loop is listed once, with its last value.
  void add(Entry entry, bool in_loop);
  bool contains(std::string_view name) const { return names_.contains(name); }

  /// Fills `context.out` once the script has ended, when lists have their last items.
  /// Throws Error if `out` is not an array.
  void publish(Context& context) const;

 private:
  std::vector<Entry> entries_;
  std::set<std::string, std::less<>> names_;
};

}  // namespace texelscope::language
