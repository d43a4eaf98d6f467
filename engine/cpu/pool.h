// Host memory that is kept between runs, since fresh pages cost more than most kernels do.
#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "engine/core/tensor.h"

namespace texelscope::cpu {

class Pool {
 public:
  /// Not initialised. It comes back when its last user lets go, which may be after the pool has.
  std::shared_ptr<Storage> take(std::size_t bytes);

 private:
  struct Idle {
    std::mutex mutex;
    std::list<Tensor> blocks;  // the most recently used first
    std::size_t bytes = 0;

    void add(Tensor block);
  };
  std::shared_ptr<Idle> idle_ = std::make_shared<Idle>();
};

}  // namespace texelscope::cpu
