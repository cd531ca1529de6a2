#include "primitives/reductions/softmax.h"

#include "primitives/cuts.h"
#include "primitives/elementwise/map.h"
#include "primitives/launch.h"
#include "primitives/reductions/reduce.h"
#include "primitives/reductions/teams.h"

namespace tfdml {

Normalizer::Normalizer(Device& device, const View& rows)
    : peak(device, rows.dtype, {rows.shape[0], 1}),
      total(device, accumulator_of(rows.dtype), peak.shape) {
  reduce_axis(device, Reducer::kMax, rows, 1, peak);
  sum_exponentials(device, rows, peak, total);
}

void softmax(Device& device, const View& rows, bool logarithmic, const View& output) {
  if (output.empty()) return;
  if (rows.shape[0] > 1 && (is_too_long(device, rows) || is_too_long(device, output))) {
    return in_ranges_of_rows(device, {rows, output}, [&](int64_t first, int64_t count) {
      softmax(device, rows.slice(0, first, count), logarithmic, output.slice(0, first, count));
    });
  }
  int64_t lanes = reads_as_quads(rows, 1) && reads_as_quads(output, 1) ? 4 : 1;
  Teams teams = plan_teams(device, rows.shape[0], rows.shape[1] / lanes, 1, {.whole_lines = true});
  if (teams.chunks.value > 1 || rows.dtype == DType::kFloat64) {
    // One group would take too long over such a row. In float64, passes cost little beside exp.
    Normalizer normalizer(device, rows);
    return map(device, logarithmic ? "LogSoftmax" : "Softmax",
               {rows, normalizer.peak, normalizer.total}, output);
  }
  launch(device, shader({"softmax", name_of(rows.dtype), lanes == 4 ? "4" : "1"}),
         {reads(rows), writes(output)}, SoftmaxParameters{teams, logarithmic}, threads_of(teams),
         4 * lanes * work_of(teams));
}

}  // namespace tfdml
