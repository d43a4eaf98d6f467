// The choices in which two implementations of one warp differ, and the script that makes them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/core/picture_axes.h"
#include "engine/language/checked.h"
#include "engine/runtime/program.h"

namespace texelscope::inspect {

/// Those that libraries use.
inline constexpr std::array usual_cubic_a = {-0.5, -0.75, -1.0};

struct Conventions {
  enum class Transfer { none, encode, decode };

  SamplerNames sampler;
  double shift = 0;                       // texels added to every coordinate
  double canvas_shift = 0;                // pixels added to `x` and `y`
  std::array<bool, 2> flip_texture = {};  // along x and y
  std::array<bool, 2> flip_output = {};
  bool swap_red_blue = false;
  bool decode_texture = false;         // from sRGB, before filtering
  Transfer transfer = Transfer::none;  // of the output, to or from sRGB
  bool truncate = false;               // to 8 bits, in place of rounding
};

/// The `sample` options that say `sampler`: address and filter, and others unless both it and
/// `script` have their defaults.
std::string options_text(const SamplerNames& sampler, int dimensions,
                         const SamplerNames& script = {});

/// Edits the `sample` calls that read one texture.
class Rewriter {
 public:
  /// With no `texture`, that of the last call that feeds the result. Throws Error if there is none.
  Rewriter(const Program& program, const std::string& texture);

  /// As the script has them.
  const Conventions& own() const { return own_; }
  const std::string& texture() const { return texture_; }
  int dimensions() const { return trace_.spec.sampler.dimensions; }
  bool uses_canvas() const { return canvas_line_.has_value(); }
  /// Whether the result is a single picture, which can be flipped.
  bool is_picture() const;
  std::int64_t channels() const { return axes_.channel < 0 ? 1 : result_.shape[axes_.channel]; }

  /// With the script's own value for each option that has no effect.
  Conventions settled(Conventions conventions) const;
  /// The script with these conventions. Throws Error if they cannot be written into it.
  std::string script(const Conventions& conventions) const;
  /// The edits besides options, in words.
  std::vector<std::string> changes(const Conventions& conventions) const;
  /// How far they are from the script's own, for listing the simplest of equals first.
  int distance(const Conventions& conventions) const;
  /// How many things they assume besides a plain sampler: edits, and options fitted to the data.
  int liberties(const Conventions& conventions) const;

 private:
  struct Edit {
    Span span;
    std::string text;
  };
  void edit_call(const SampleCall& call, const Conventions& conventions,
                 std::vector<Edit>& edits) const;
  std::string shift_text(const Conventions& conventions, int axis) const;
  std::string finish(const std::string& name, const Conventions& conventions) const;

  Program program_;
  Variable result_;
  PictureAxes axes_;
  language::SampleTrace trace_;  // of the last call
  std::string texture_;
  Conventions own_;
  std::optional<std::uint32_t> canvas_line_;  // where `x` and `y` can be shifted
};

}  // namespace texelscope::inspect
