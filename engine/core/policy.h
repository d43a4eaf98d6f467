// How an engine runs kernels on a GPU.
#pragma once

namespace texelscope {

/// The results have the same bits either way. The CPU needs no compiler, and ignores this.
enum class Kernels {
  compiled,           // preparing waits for the compiler, unless a cache holds the kernels
  interpreted_first,  // an interpreter runs them while they compile in the background
  interpreted,        // only the interpreter runs them
};

}  // namespace texelscope
