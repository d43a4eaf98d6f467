// Long work that leaves other Python threads free to run, and that Ctrl+C stops.
#pragma once

#include <functional>
#include <stop_token>

namespace texelscope::python {

/// Runs `work` without the interpreter's lock. SIGINT triggers its token, and Python's handler then
/// runs: if that raises, as the usual one does, so does this; if not, the work starts again.
void run_interruptibly(const std::function<void(const std::stop_token&)>& work);

}  // namespace texelscope::python
