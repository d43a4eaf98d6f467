// SciPy's prefilter: the coefficients of the cubic B-spline that passes through every texel.
#pragma once

#include "engine/language/sample_request.h"

namespace texelscope::language {

/// How many texels SciPy adds at each end of each axis first.
int spline_padding(kernels::Address address);

/// Of `request.texture`, which is float64. `single` asks only for the accuracy of a float32.
NodeId spline_coefficients(graph::Graph& graph, const SampleRequest& request, bool single);

}  // namespace texelscope::language
