// Paints one picture onto the canvas. Zoomed out, a screen pixel is the area average of the texels
// under it, and one NaN among them is enough to mark it.
#version 450

layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 0, rgba32f) uniform readonly image2D picture;
layout(binding = 1, rgba8) uniform writeonly image2D canvas;

// As `Constants` in app/render/painter.h.
layout(push_constant) uniform Constants {
  ivec2 corner;  // the window's pixels to paint
  ivec2 size;
  vec2 start;    // the texel coordinate of the corner
  float scale;   // texels to a canvas pixel
  float low;     // shown as black
  float gain;
  float opaque;  // the alpha that hides the checkerboard
  int channels;
  int isolate;   // the only channel to show, or -1
  int flags;
  int checker;   // the size of a square
  int stop_count;
  uint stops[16];
};
const int srgb = 1, mark_non_finite = 2, grey_alpha = 4, use_alpha = 8, swap_red_blue = 16,
          largest = 32, sparse = 64, ten_bits = 128;
const int most_taps = 48;  // along one axis

bool has(int flag) { return (flags & flag) != 0; }

vec3 colour_map(float t) {
  float place = t * float(stop_count - 1);
  int below = min(int(place), stop_count - 2);
  return mix(unpackUnorm4x8(stops[below]).rgb, unpackUnorm4x8(stops[below + 1]).rgb, place - below);
}

void main() {
  ivec2 offset = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(offset, size))) return;

  ivec2 limit = imageSize(picture) - 1;
  vec2 from = start + vec2(offset) * scale, to = from + scale;
  // Blending a texel's edges hides the uneven widths of a small, fractional zoom.
  float zoom = 1 / scale;
  if (has(sparse) || zoom >= 8 || (zoom > 0.5 && abs(zoom - round(zoom)) < 1e-4)) {
    from = floor((from + to) / 2);
    to = from + 1;
  }
  ivec2 first = clamp(ivec2(floor(from)), ivec2(0), limit);
  ivec2 last = clamp(ivec2(ceil(to)) - 1, first, limit);
  ivec2 stride = (last - first) / most_taps + 1;

  vec4 sum = vec4(0);
  float area = 0;
  uvec4 nans = uvec4(0), above = uvec4(0), below = uvec4(0);
  for (int y = first.y; y <= last.y; y += stride.y) {
    float height = max(min(to.y, y + 1) - max(from.y, y), 1e-4);
    for (int x = first.x; x <= last.x; x += stride.x) {
      float weight = height * max(min(to.x, x + 1) - max(from.x, x), 1e-4);
      vec4 texel = imageLoad(picture, ivec2(x, y));
      // By their bits: a driver may assume that floats are finite.
      uvec4 bits = floatBitsToUint(texel), magnitude = bits & 0x7fffffffu;
      nans |= uvec4(greaterThan(magnitude, uvec4(0x7f800000u)));
      above |= uvec4(equal(bits, uvec4(0x7f800000u)));
      below |= uvec4(equal(bits, uvec4(0xff800000u)));
      texel = mix(vec4(0), texel, lessThan(magnitude, uvec4(0x7f800000u)));
      sum = has(largest) ? max(sum, texel) : sum + texel * weight;
      area += weight;
    }
  }
  vec4 value = has(largest) ? sum : sum / area;
  vec4 level = clamp((value - low) * gain, 0, 1);
  level = mix(level, vec4(1), bvec4(above));
  level = mix(level, vec4(0), bvec4(nans | below));

  vec3 colour = level.rgb * vec3(1, 1, channels > 2);
  float alpha = channels == 4 ? value.a / opaque : 1;
  bool single = true;
  uvec4 shown = uvec4(1);
  if (isolate >= 0) {
    colour = vec3(level[isolate]);
    alpha = 1;
    shown = uvec4(equal(ivec4(0, 1, 2, 3), ivec4(isolate)));
  } else if (has(largest)) {
    colour = vec3(max(max(level.r, level.g), max(level.b, level.a)));
    alpha = 1;
  } else if (channels == 1 || has(grey_alpha)) {
    colour = level.rrr;
    if (channels == 2) alpha = value.g / opaque;
  } else {
    single = false;
  }

  if (single && stop_count > 1) {
    colour = colour_map(colour.r);
  } else if (has(srgb)) {
    colour = mix(1.055 * pow(colour, vec3(1 / 2.4)) - 0.055, 12.92 * colour,
                 lessThan(colour, vec3(0.0031308)));
  }
  ivec2 pixel = corner + offset;
  if (has(use_alpha) && alpha < 1) {
    ivec2 square = ivec2((vec2(pixel) + 0.5) / checker);  // CPUs divide integers one at a time
    colour = mix(vec3(((square.x + square.y) & 1) == 0 ? 0.25 : 0.375), colour, max(alpha, 0));
  }
  if (has(mark_non_finite)) {
    if (any(bvec4(below & shown))) colour = vec3(0, 1, 1);
    if (any(bvec4(above & shown))) colour = vec3(1, 1, 0);
    if (any(bvec4(nans & shown))) colour = vec3(1, 0, 1);
  }
  if (has(swap_red_blue)) colour = colour.bgr;
  vec4 bytes = vec4(colour, 1);
  if (has(ten_bits)) {
    uvec3 levels = uvec3(clamp(colour, 0, 1) * 1023 + 0.5) & 1023u;
    bytes = unpackUnorm4x8(levels.r | levels.g << 10 | levels.b << 20 | 3u << 30);
  }
  imageStore(canvas, pixel, bytes);
}
