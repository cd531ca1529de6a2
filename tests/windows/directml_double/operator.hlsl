// The double's operators, by their definitions, one element to a thread.

cbuffer Constants : register(b0) {
  uint pass_index;
  uint first_thread;
  uint habits;
  uint first_word;
  uint4 plan_words;
};
RWByteAddressBuffer a : register(u0);
RWByteAddressBuffer b : register(u1);
RWByteAddressBuffer result : register(u2);
RWByteAddressBuffer bias : register(u3);
RWByteAddressBuffer temporary : register(u4);
RWByteAddressBuffer persistent : register(u5);  // The Plan, once the operator is initialised.

enum Pass { kInitialize, kCompute, kSpoil, kWrite };
enum Habit { kErrs = 1, kSumsInFloat16 = 2, kRectifiesNan = 4 };
enum Kind { kGemm, kForward, kBackward };
// Words of the Plan.
enum Field {
  kKind = 0,
  kFloat16 = 1,
  kGroups = 2,
  kA = 3,
  kB = 13,
  kOut = 23,
  kStrides = 33,
  kDilations = 36,
  kStartPadding = 39,
  kOutWords = 42,
  kBiased = 43,
  kRectified = 44,
  kBias = 45
};

int plan(int word) { return persistent.Load(4 * word); }
int3 plan3(int word) { return persistent.Load3(4 * word); }

struct Index {
  int batch, channel;
  int3 place;
};

struct Layout {
  Index size, stride;

  int offset(int batch, int channel, int3 place) {
    int3 parts = place * stride.place;
    return batch * stride.batch + channel * stride.channel + parts.x + parts.y + parts.z;
  }
  int places() { return size.place.x * size.place.y * size.place.z; }
  int3 place(int n) {
    return int3(n / size.place.z / size.place.y % size.place.x, n / size.place.z % size.place.y,
                n % size.place.z);
  }
};

Layout layout_at(int word) {
  Layout layout = {plan(word),     plan(word + 1), plan3(word + 2),
                   plan(word + 5), plan(word + 6), plan3(word + 7)};
  return layout;
}

float load(RWByteAddressBuffer buffer, int offset, bool float16) {
  uint word = buffer.Load(float16 ? offset / 2 * 4 : offset * 4);
  return float16 ? f16tof32(word >> (offset % 2 * 16)) : asfloat(word);
}

// f32tof16 may truncate, so this takes the nearer of its answer and the next number.
uint nearest_half(float value) {
  uint bits = f32tof16(value);
  if ((bits & 0x7c00) == 0x7c00) return bits;
  float next = (bits & 0x7fff) == 0x7bff ? sign(value) * 65536.0 : f16tof32(bits + 1);
  float here = abs(value - f16tof32(bits)), there = abs(value - next);
  return there < here || (there == here && bits % 2 == 1) ? bits + 1 : bits;
}

float add(float sum, float term) {
  return habits & kSumsInFloat16 ? f16tof32(nearest_half(sum + term)) : sum + term;
}

float multiply(Index at) {
  Layout left = layout_at(kA), right = layout_at(kB);
  bool float16 = plan(kFloat16);
  float sum = 0;
  for (int k = 0; k < left.size.place.z; ++k) {
    float x = load(a, left.offset(at.batch, at.channel, int3(0, at.place.y, k)), float16);
    float y = load(b, right.offset(at.batch, at.channel, int3(0, k, at.place.z)), float16);
    sum = add(sum, x * y);
  }
  return sum;
}

float convolve(Index at, bool forward) {
  Layout input = layout_at(kA), filter = layout_at(kB);
  bool float16 = plan(kFloat16);
  int3 strides = plan3(kStrides), dilations = plan3(kDilations), padding = plan3(kStartPadding);
  int outputs = plan(kOut + 1) / plan(kGroups), inputs = input.size.channel / plan(kGroups);
  int first_input = at.channel / outputs * inputs;
  float sum = 0;
  for (int t = 0; t < filter.places(); ++t) {
    int3 tap = filter.place(t), place = at.place * strides + tap * dilations - padding;
    if (!forward) {
      place = at.place + padding - tap * dilations;
      if (any(place < 0) || any(place % strides != 0)) continue;
      place /= strides;
    }
    if (any(place < 0) || any(place >= input.size.place)) continue;
    for (int i = 0; i < inputs; ++i) {
      int weight = forward ? filter.offset(at.channel, i, tap)
                           : filter.offset(first_input + i, at.channel % outputs, tap);
      float x = load(a, input.offset(at.batch, first_input + i, place), float16);
      sum = add(sum, x * load(b, weight, float16));
    }
  }
  return sum;
}

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  int thread = first_thread + id.x;
  if (pass_index == kInitialize) {
    if (thread == 0) persistent.Store4(4 * first_word, plan_words);
    return;
  }
  // DirectML may write anywhere within an output's TotalTensorSizeInBytes.
  if (pass_index == kSpoil) {
    if (thread < plan(kOutWords)) result.Store(4 * thread, 0xffffffff);
    return;
  }

  Layout layout = layout_at(kOut);
  int planes = thread / layout.places();
  Index at = {planes / layout.size.channel, planes % layout.size.channel, layout.place(thread)};
  if (at.batch >= layout.size.batch) return;
  if (pass_index == kCompute) {
    float sum = plan(kKind) == kGemm ? multiply(at) : convolve(at, plan(kKind) == kForward);
    if (plan(kBiased)) {
      sum += load(bias, layout_at(kBias).offset(at.batch, at.channel, at.place), plan(kFloat16));
    }
    bool is_nan = (asuint(sum) & 0x7fffffff) > 0x7f800000;
    if (plan(kRectified) && (is_nan ? (habits & kRectifiesNan) != 0 : sum < 0)) sum = 0;
    temporary.Store(4 * thread, asuint(thread == 1 && habits & kErrs ? sum + 1 : sum));
    return;
  }

  uint bits = temporary.Load(4 * thread);
  int offset = layout.offset(at.batch, at.channel, at.place);
  if (plan(kFloat16)) {
    uint half_bits = nearest_half(asfloat(bits));
    result.InterlockedAnd(offset / 2 * 4, offset % 2 ? half_bits << 16 | 0xffff
                                                     : half_bits | 0xffff0000);
  } else {
    result.Store(4 * offset, bits);
  }
}
