// How nearly one list of values is a straight-line function of another.
#pragma once

#include <cmath>
#include <vector>

namespace texelscope::inspect {

/// b = gain * a + offset, by least squares. All are 0 if either side is constant.
struct LineFit {
  double gain = 0;
  double offset = 0;
  double correlation = 0;
};

/// Over the pairs `first`, `first + step`... in which both are finite.
inline LineFit fit_line(const std::vector<double>& a, const std::vector<double>& b,
                        std::size_t first = 0, std::size_t step = 1) {
  double n = 0, sa = 0, sb = 0, saa = 0, sbb = 0, sab = 0;
  for (std::size_t i = first; i < a.size(); i += step) {
    if (!std::isfinite(a[i] + b[i])) continue;
    n += 1;
    sa += a[i];
    sb += b[i];
    saa += a[i] * a[i];
    sbb += b[i] * b[i];
    sab += a[i] * b[i];
  }
  const double spread = (n * saa - sa * sa) * (n * sbb - sb * sb);
  if (!(spread > 1e-12 * n * n * saa * sbb)) return {};
  const double covariance = n * sab - sa * sb, gain = covariance / (n * saa - sa * sa);
  return {gain, (sb - gain * sa) / n, covariance / std::sqrt(spread)};
}

}  // namespace texelscope::inspect
