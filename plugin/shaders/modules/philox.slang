// Philox 4x32-10 (Salmon et al., 2011), the counter-based generator that TensorFlow uses.

struct Philox {
  uint2 key;
  uint4 counter;

  [mutating] void skip(uint64_t blocks) {
    uint64_t low = (uint64_t(counter.y) << 32 | counter.x) + blocks;
    uint64_t high = (uint64_t(counter.w) << 32 | counter.z) + (low < blocks ? 1 : 0);
    counter = uint4(uint(low), uint(low >> 32), uint(high), uint(high >> 32));
  }

  [mutating] uint4 next() {
    uint4 x = counter;
    uint2 round_key = key;
    [ForceUnroll] for (int i = 0; i < 10; i++) {
      uint64_t first = uint64_t(x.x) * 0xd2511f53u, second = uint64_t(x.z) * 0xcd9e8d57u;
      x = uint4(uint(second >> 32) ^ x.y ^ round_key.x, uint(second),
                uint(first >> 32) ^ x.w ^ round_key.y, uint(first));
      round_key += uint2(0x9e3779b9u, 0xbb67ae85u);
    }
    skip(1);
    return x;
  }
};
