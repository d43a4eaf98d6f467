#include "app/document/summary.h"

#include <cmath>

namespace texelscope::document {

double Summary::Channel::mean() const { return tally.sum / static_cast<double>(tally.finite); }

double Summary::Channel::deviation() const {
  return std::sqrt(spread.squares / static_cast<double>(tally.finite));
}

double Summary::rms() const {
  double squares = 0;
  for (const Channel& channel : channels) {
    if (channel.tally.finite)
      squares += channel.spread.squares + channel.tally.sum * channel.mean();
  }
  return all.finite ? std::sqrt(squares / static_cast<double>(all.finite)) : 0;
}

}  // namespace texelscope::document
