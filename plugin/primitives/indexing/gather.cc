#include "primitives/indexing/gather.h"

#include "primitives/cuts.h"
#include "primitives/elementwise/map.h"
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

static void launch_gather(Device& device, const View& source, int64_t first_row, const View& rows,
                          const View& target) {
  int64_t row_bytes = source.shape[3] * size_of(source.dtype);
  DType word = word_for(row_bytes, source, target);
  narrow(source.bytes() / size_of(word));
  GatherParameters parameters{row_bytes / size_of(word), rows.elements() / source.shape[0],
                              source.shape[1],           target.bytes() / size_of(word),
                              source.shape[2],           first_row};
  launch(device, shader({"gather", bits_of(word)}), {reads(source), reads(rows), writes(target)},
         parameters, parameters.threads, 32 * parameters.threads);
}

void gather_batches(Device& device, const View& source, const View& rows, const View& target) {
  require(source.rank() == 4 && source.is_dense() && rows.is_dense() && target.is_dense());
  require(rows.dtype == DType::kInt32);
  if (target.empty()) return;
  if (source.empty()) return fill(device, target);
  require(target.bytes() ==
          rows.elements() * source.shape[1] * source.shape[3] * size_of(source.dtype));
  if (!is_spanning(source.address | rows.address | target.address)) {
    return launch_gather(device, source, 0, rows, target);
  }
  View entries = rows.reshape({source.shape[0], rows.elements() / source.shape[0]});
  View results = View::dense(target.address, source.dtype,
                             {source.shape[0], source.shape[1], entries.shape[1], source.shape[3]});
  View views[] = {source, results};
  if (auto cut = cut_for(device, views); cut && cut->axis < 2) {
    for (int which : {0, 1}) {
      gather_batches(device, cut->half(source, which),
                     cut->axis == 0 ? cut->half(entries, which) : entries,
                     cut->half(results, which));
    }
    return;
  }
  if (source.shape[0] * source.shape[1] > 1) return launch_gather(device, source, 0, rows, target);
  View table = source.select(0, 0).select(0, 0), picked = results.select(0, 0).select(0, 0);
  in_ranges_of_rows(device, {picked, rows.flat()}, [&](int64_t first_entry, int64_t count) {
    in_ranges_of_rows(device, {table}, [&](int64_t first_row, int64_t length) {
      launch_gather(device, source.slice(2, first_row, length), first_row,
                    rows.flat().slice(0, first_entry, count), picked.slice(0, first_entry, count));
    });
  });
}

void in_parts_of_tables(Device& device, const View& rows, std::span<const View> tables,
                        const std::function<void(const View&, std::span<const View>)>& work) {
  in_ranges_of_rows(device, tables, 1, [&](int64_t first, int64_t count) {
    if (count == tables[0].shape[0]) return work(rows, tables);
    Scratch within(device, rows.dtype, rows.shape);
    map(device, "RowWithin", {rows}, within, {{narrow(first), narrow(count)}});
    std::vector<View> parts;
    for (const View& table : tables) parts.push_back(table.slice(0, first, count));
    work(within, parts);
  });
}

void gather(Device& device, const View& source, const View& rows, const View& target) {
  gather_batches(device, source.fold(0, 1).unsqueeze(0), rows, target);
}

}  // namespace tfdml
