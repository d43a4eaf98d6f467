// SciPy's prefilter: the coefficients of the cubic B-spline that passes through every texel.
#pragma once

#include "engine/language/sample_request.h"

namespace texelscope::language {

/// How many texels SciPy adds at each end of each axis first.
int spline_padding(kernels::Address address);

/// Of `request.texture`, which has been converted to float64 from `stored`.
NodeId spline_coefficients(graph::Graph& graph, const SampleRequest& request, DType stored);

}  // namespace texelscope::language
