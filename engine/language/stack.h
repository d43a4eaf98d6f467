// Room for the parser's and the interpreter's recursion, on any thread's stack.
#pragma once

#include <functional>
#include <limits>

namespace texelscope::language {

/// How many levels of nesting the stack in use can hold.
struct Room {
  int levels = std::numeric_limits<int>::max();

  /// Unwinds to `with_room` if `depth` is more than that.
  void require(int depth) const;
};

/// Runs `work` on the caller's stack. If it requires more room, it is run again from its start, on
/// the same thread and a stack that holds the deepest script that the limits allow.
void with_room(const std::function<void(Room)>& work);

}  // namespace texelscope::language
