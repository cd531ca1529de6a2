#include "primitives/indexing/gather.h"

#include "primitives/launch.h"
#include "primitives/movement/copy.h"

namespace tfdml {

Scratch locate(Device& device, const View& indices, const Dims& sizes, const IndexRules& rules) {
  int64_t count = indices.size(0), depth = std::ssize(sizes);
  require(indices.dtype == DType::kInt32 || indices.dtype == DType::kInt64);
  require(indices.shape == Dims{count, depth} && depth <= kMostIndexDepth);
  narrow(product(sizes));
  narrow(count * indices.strides[0]);
  Scratch rows(device, DType::kInt32, {count});
  if (indices.empty()) {
    fill(device, rows);
    return rows;
  }
  require(depth == 1 || indices.strides[1] == 1);
  LocateParameters parameters{
      {}, count, depth, narrow(indices.strides[0]), rules.drops_negative, rules.order};
  for (int axis = 0; axis < depth; ++axis)
    parameters.sizes[axis / 4][axis % 4] = narrow(sizes[axis]);
  launch(device, shader({"locate", name_of(indices.dtype)}), {reads(indices), writes(rows)},
         parameters, count, 16 * indices.elements(), rules.fault);
  return rows;
}

DType word_for(int64_t row_bytes, const View& a, const View& b) {
  constexpr DType kWords[] = {DType::kUint8, DType::kUint16, DType::kUint32, DType::kUint64};
  return kWords[std::countr_zero<uint64_t>(row_bytes | a.address | b.address | 8)];
}

void gather_batches(Device& device, const View& source, const View& rows, const View& target) {
  require(source.rank() == 4 && source.is_dense() && rows.is_dense() && target.is_dense());
  require(rows.dtype == DType::kInt32);
  if (target.empty()) return;
  if (source.empty()) return fill(device, target);
  int64_t row_bytes = source.shape[3] * size_of(source.dtype);
  require(target.bytes() == rows.elements() * source.shape[1] * row_bytes);
  DType word = word_for(row_bytes, source, target);
  narrow(source.bytes() / size_of(word));
  GatherParameters parameters{row_bytes / size_of(word), rows.elements() / source.shape[0],
                              source.shape[1], target.bytes() / size_of(word), source.shape[2]};
  launch(device, shader({"gather", bits_of(word)}), {reads(source), reads(rows), writes(target)},
         parameters, parameters.threads, 32 * parameters.threads);
}

void gather(Device& device, const View& source, const View& rows, const View& target) {
  gather_batches(device, source.fold(0, 1).unsqueeze(0), rows, target);
}

}  // namespace tfdml
