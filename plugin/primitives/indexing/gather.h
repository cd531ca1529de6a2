// Reading rows by index. Indices first become "rows": int32 row numbers, with -1 for none.
#pragma once

#include <functional>

#include "primitives/indexing/indexing_parameters.h"
#include "primitives/scratch.h"
#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

// What makes indices invalid. Without a fault nothing does.
struct IndexRules {
  Fault fault = kNoFault;
  bool drops_negative = false;
  IndexOrder order = IndexOrder::kAny;
};

// The rows that int32 or int64 indices of [count, depth] name in an array of `sizes`, row-major.
Scratch locate(Device& device, const View& indices, const Dims& sizes,
               const IndexRules& rules = {});

// target[b, o, i, :] = source[b, o, rows[b, i], :], or zeros for no row. All three are dense, and
// only `source` need have that rank.
void gather_batches(Device& device, const View& source, const View& rows, const View& target);
// target[i, ...] = source[rows[i], ...].
void gather(Device& device, const View& source, const View& rows, const View& target);

// Calls `work` on short enough parts of dense tables, with the rows as each part counts them.
void in_parts_of_tables(Device& device, const View& rows, std::span<const View> tables,
                        const std::function<void(const View&, std::span<const View>)>& work);

// The widest unsigned type in which rows of this many bytes can move between two dense views.
DType word_for(int64_t row_bytes, const View& a, const View& b);

}  // namespace tfdml
