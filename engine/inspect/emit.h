// The files that a script's kernels can be written as.
#pragma once

#include "engine/inspect/listing.h"

namespace texelscope::inspect {

enum class Format { cuda, ptx, sass, html, graph, plan };
inline constexpr std::array<std::string_view, 6> format_names = {"cuda", "ptx",   "sass",
                                                                 "html", "graph", "plan"};

/// Throws Error, listing the names, for any other.
Format format_named(std::string_view name);

/// `title` names the script. Throws Error or Cancelled.
std::string emit(const Program& program, const Output& output, Format format,
                 ListingOptions options, std::string_view title, const std::stop_token& stop = {});

}  // namespace texelscope::inspect
