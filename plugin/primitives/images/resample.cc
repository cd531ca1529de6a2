#include "primitives/images/resample.h"

#include <algorithm>
#include <numeric>

#include "primitives/images/images_parameters.h"
#include "primitives/launch.h"
#include "primitives/scratch.h"

namespace tfdml {
namespace {

constexpr int64_t kMostTapsInPlane = 64, kMostTapsInLine = 256;

// Factors long sums into short pieces, and the sums of those.
std::pair<Taps, Taps> chopped(const Taps& whole) {
  Taps pieces{{0}, whole.taps}, sums;
  for (int64_t i = 0; i < whole.outputs(); ++i, sums.finish_output()) {
    for (int64_t start = whole.starts[i]; start < whole.starts[i + 1]; start += kMostTapsInLine) {
      sums.add(pieces.outputs(), 1);
      pieces.starts.push_back(
          narrow(std::min<int64_t>(start + kMostTapsInLine, whole.starts[i + 1])));
    }
  }
  return {pieces, sums};
}

// Lays the taps out as primitives/images/resample.slang reads them, and returns where they begin.
int32_t append(std::vector<int32_t>& words, const Taps& table) {
  int64_t begin = std::ssize(words), first_tap = begin + std::ssize(table.starts);
  for (int64_t start : table.starts) words.push_back(narrow(first_tap + 2 * start));
  for (auto [source, weight] : table.taps) {
    words.insert(words.end(), {source, std::bit_cast<int32_t>(weight)});
  }
  return narrow(begin);
}

void run(Device& device, Blend blend, const Taps& rows, const Taps& columns, const View& input,
         const View& output) {
  std::vector<int32_t> words;
  append(words, rows);
  int32_t column_table = append(words, columns);
  Scratch table(device, DType::kInt32, {std::ssize(words)});
  device.memory.upload(table.address, words.data(), table.bytes());

  narrow(input.elements());
  int32_t lanes = reads_as_quads(input, 3) && reads_as_quads(output, 3) ? 4 : 1;
  ResampleParameters parameters{output.shape[3] / lanes,
                                output.shape[2],
                                output.shape[1],
                                narrow(input.strides[0]),
                                narrow(input.strides[1]),
                                narrow(input.shape[3]),
                                lanes,
                                narrow(output.elements()) / lanes,
                                column_table};
  const char *from = name_of(input.dtype), *to = name_of(output.dtype);
  const hal::Shader& program =
      blend == Blend::kNearest
          ? shader({"resample", "nearest", bits_of(input.dtype)})
          : shader({"resample", blend == Blend::kLinear ? "linear" : "weighted", from, to});
  launch(device, program, {reads(input), reads(table), writes(output)}, parameters,
         parameters.threads, 16 * (rows.longest() * columns.longest() + 2) * parameters.threads);
}

}  // namespace

Taps Taps::identity(int64_t size) {
  Taps result;
  for (int64_t i = 0; i < size; ++i, result.finish_output()) result.add(i, 1);
  return result;
}

void Taps::add(int64_t source, float weight) { taps.push_back({narrow(source), weight}); }
void Taps::finish_output() { starts.push_back(narrow(std::ssize(taps))); }

int64_t Taps::longest() const {
  int32_t most = 0;
  for (int64_t i = 0; i < outputs(); ++i) most = std::max(most, starts[i + 1] - starts[i]);
  return most;
}

Taps Taps::transposed(int64_t sources) const {
  Taps result{std::vector<int32_t>(sources + 1), taps};
  for (const Tap& tap : taps) ++result.starts[tap.source + 1];
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  std::vector<int32_t> next = result.starts;
  for (int32_t output = 0; output < outputs(); ++output) {
    for (int32_t i = starts[output]; i < starts[output + 1]; ++i) {
      result.taps[next[taps[i].source]++] = {output, taps[i].weight};
    }
  }
  return result;
}

void resample(Device& device, Blend blend, const Taps& rows, const Taps& columns, const View& input,
              const View& output) {
  if (output.empty()) return;
  require(!input.empty() && rows.outputs() == output.shape[1] &&
          columns.outputs() == output.shape[2]);
  auto in_two_passes = [&](const Taps& first_rows, const Taps& first_columns, const Taps& last_rows,
                           const Taps& last_columns) {
    Scratch between(
        device, DType::kFloat32,
        {input.shape[0], first_rows.outputs(), first_columns.outputs(), input.shape[3]});
    resample(device, blend, first_rows, first_columns, input, between);
    resample(device, blend, last_rows, last_columns, between, output);
  };
  int64_t down = rows.longest(), across = columns.longest();
  if (down > 1 && across > 1 && down * across > kMostTapsInPlane) {
    in_two_passes(rows, Taps::identity(input.shape[2]), Taps::identity(output.shape[1]), columns);
  } else if (down > kMostTapsInLine) {
    auto [pieces, sums] = chopped(rows);
    in_two_passes(pieces, columns, sums, Taps::identity(output.shape[2]));
  } else if (across > kMostTapsInLine) {
    auto [pieces, sums] = chopped(columns);
    in_two_passes(rows, pieces, Taps::identity(output.shape[1]), sums);
  } else {
    run(device, blend, rows, columns, input, output);
  }
}

}  // namespace tfdml
