// Ops that run along an axis: running totals, ranks and searches.
#include "ops/indices.h"
#include "primitives/scan.h"

namespace tfdml::ops {

void cumulative(Context& context) {
  const View& input = context.input(0);
  int axis = normalize_axis(context.integer(1), input.rank());
  Scanner scanner = context.op() == "Cumsum"    ? Scanner::kSum
                    : context.op() == "Cumprod" ? Scanner::kProduct
                                                : Scanner::kLogSumExp;
  scan(context.device, scanner, input, axis, context.output(0, input.shape),
       {context.attributes.flag("exclusive"), context.attributes.flag("reverse")});
}

}  // namespace tfdml::ops
