// Owns a file descriptor.
#pragma once

#include <unistd.h>

namespace texelscope::document {

class Descriptor {
 public:
  /// -1, as a failed call returns, is allowed.
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }

 private:
  int number_;
};

}  // namespace texelscope::document
