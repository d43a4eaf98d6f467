// Compiling, while the GPU's user rests, the scripts that a menu could lead to next.
#pragma once

#include "app/document/jobs.h"
#include "app/document/results.h"

namespace texelscope::document {

class Lookahead {
 public:
  Lookahead(const Document& document, Inputs& inputs, Jobs& jobs)
      : document_(document), inputs_(inputs), jobs_(jobs) {}

  /// Starts on the latest result if that is new, and stops while it is out of date.
  void follow(const Results& results);

 private:
  const Document& document_;
  Inputs& inputs_;
  Jobs& jobs_;
  std::string done_for_;
};

}  // namespace texelscope::document
