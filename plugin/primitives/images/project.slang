// A projective transform of images. Variants: T.

#include "warp.slang"

TENSOR(0, T, images)
TENSOR(1, Float32, transforms)
TENSOR(2, T, output)

float brought_inside(float at, int side) {
  float size = float(side), last = size - 1;
  if (p.border == Border::kConstant) return at;
  if (side > 1 && (at < 0 || at > last)) {
    if (p.border == Border::kReflect) {
      float phase = abs(at) - 2 * size * floor(divide(abs(at), 2 * size));
      float back = 2 * size - phase;
      at = at < 0 ? (phase > size ? back : phase - 1) : (phase >= size ? back - 1 : phase);
    } else if (p.border == Border::kWrap) {
      // The CPU counts laps of size - 1, and then moves by laps of size.
      float laps = floor(divide(abs(at), last));
      at += at < 0 ? size * (laps + 1) : -size * laps;
    }
  }
  return minimum(maximum(at, 0), last);
}

// The fill value, as the images' dtype holds it.
float outside() { return float(T.decode(T.encode(T.Value(p.outside)))); }

float pixel(Sample sample, float y, float x) {
  int row = int(clamp(y, -1, 2e9)), column = int(clamp(x, -1, 2e9));
  bool inside = uint(row) < uint(p.image_height) && uint(column) < uint(p.image_width);
  if (!inside || is_nan(y) || is_nan(x)) return outside();
  int number = pixel_number(sample.batch, row, column);
  return float(images().load(number * int(p.channels.value) + sample.channel));
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 64);
  if (thread >= p.threads) return;
  Sample sample = Sample(thread);
  float m[8];
  [ForceUnroll] for (int i = 0; i < 8; i++) {
    m[i] = transforms().load(sample.batch * p.transform_stride + i);
  }
  float2 at = float2(sample.x, sample.y);
  float across = m[0] * at.x + m[1] * at.y + m[2];
  float down = m[3] * at.x + m[4] * at.y + m[5];
  float depth = m[6] * at.x + m[7] * at.y + 1;
  float x = brought_inside(divide(across, depth), p.image_width);
  float y = brought_inside(divide(down, depth), p.image_height);

  float value;
  if (depth == 0) {
    value = outside();
  } else if (p.bilinear == 0) {
    value = pixel(sample, nearest_whole(y), nearest_whole(x));
  } else {
    float top = floor(y), left = floor(x), bottom = top + 1, right = left + 1;
    float2 share = float2(right - x, x - left);
    float upper = share.x * pixel(sample, top, left) + share.y * pixel(sample, top, right);
    float lower = share.x * pixel(sample, bottom, left) + share.y * pixel(sample, bottom, right);
    value = (bottom - y) * upper + (y - top) * lower;
  }
  output().store(int(thread), T.Value(value));
}
