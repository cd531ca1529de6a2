// Boxes cut from images and resized. Variants: T, and one of
//   CROP:         the samples;
//   BOX_TERMS:    what each sample's gradient adds to those of its box's four edges;
//   IMAGE_SHARES: the four pixels that each sample is made of, and their weights.

#include "warp.slang"

TENSOR(0, Float32, boxes)
TENSOR(1, Int32, box_images)
TENSOR(2, Float32, output)
#if CROP
TENSOR(3, T, images)
ERROR_FLAG(4)
#elif BOX_TERMS
TENSOR(3, T, images)
TENSOR(4, Float32, gradients)
ERROR_FLAG(5)
#else
TENSOR(3, Int32, pixels)
TENSOR(4, Int32, samples)
ERROR_FLAG(5)
#endif

// A sample's place along one axis. The steps round as the CPU's do, since a box that ends at the
// image's edge keeps or loses its last row by one bit.
struct Position {
  bool inside;
  int low, high;
  float share;             // Of `high`.
  float by_start, by_end;  // Its derivatives.

  __init(float start, float end, int number, uint count, int side) {
    float last = float(side - 1), gaps = float(count - 1), pitch = divide(last, gaps);
#if BOX_TERMS
    float step = (end - start) * pitch;
#else
    float step = divide((end - start) * last, gaps);
#endif
    float at = count > 1 ? start * last + float(number) * step : 0.5 * (start + end) * last;
    inside = is_finite(at) && at >= 0 && at <= last;
    at = !inside ? 0 : p.bilinear != 0 ? at : nearest_whole(at);
    low = min(int(floor(at)), side - 1);
    high = min(int(ceil(at)), side - 1);
    share = at - floor(at);
    by_end = count > 1 ? float(number) * pitch : 0.5 * last;
    by_start = last - by_end;
  }
};

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 64);
  if (thread >= p.threads) return;
  Sample sample = Sample(thread);
  int image = box_images().load(sample.batch);
  float box[4];
  bool valid = uint(image) < uint(p.images);
  [ForceUnroll] for (int i = 0; i < 4; i++) {
    box[i] = boxes().load(4 * sample.batch + i);
    valid = valid && is_finite(box[i]);
  }
  if (!valid) fault();
  Position y = Position(box[0], box[2], sample.y, p.height.value, p.image_height);
  Position x = Position(box[1], box[3], sample.x, p.width.value, p.image_width);
  bool inside = valid && y.inside && x.inside;
  image = valid ? image : 0;
  int corners[4] = {pixel_number(image, y.low, x.low), pixel_number(image, y.low, x.high),
                    pixel_number(image, y.high, x.low), pixel_number(image, y.high, x.high)};
#if IMAGE_SHARES
  [ForceUnroll] for (int i = 0; i < 4; i++) {
    int slot = 4 * int(thread) + i;
    pixels().store(slot, inside && (i == 0 || p.bilinear != 0) ? corners[i] : -1);
    samples().store(slot, int(thread));
    output().store(slot, (i < 2 ? 1 - y.share : y.share) * (i % 2 == 0 ? 1 - x.share : x.share));
  }
#else
  float4 near;
  [ForceUnroll] for (int i = 0; i < 4; i++) {
    near[i] = float(images().load(corners[i] * int(p.channels.value) + sample.channel));
  }
  float2 rows = near.xz + (near.yw - near.xz) * x.share;
#if CROP
  float value = p.bilinear != 0 ? rows.x + (rows.y - rows.x) * y.share : near.x;
  output().store(int(thread), inside ? value : p.outside);
#else
  float2 slope = float2(rows.y - rows.x, lerp(near.y - near.x, near.w - near.z, y.share));
  float4 terms = gradients().load(int(thread)) * slope.xyxy *
                 float4(y.by_start, x.by_start, y.by_end, x.by_end);
  output().store4(4 * int(thread), to_array(inside ? terms : float4(0)));
#endif
#endif
}
