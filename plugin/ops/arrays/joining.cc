// Ops that cut a tensor into blocks, or join blocks into one.
#include "ops/kernel.h"

namespace tfdml::ops {
namespace {

void concatenate(Context& context, int first, int axis_input) {
  int end = first + context.input_count() - 1;
  Dims shape = context.shape(first);
  int axis = normalize_axis(context.integer(axis_input), context.rank(first));
  int64_t total = 0;
  for (int i = first; i < end; ++i) {
    require(context.rank(i) == context.rank(first));
    total += shape[axis] = context.shape(i)[axis];
    require(context.shape(i) == shape);
  }
  shape[axis] = total;
  View output = context.output(0, shape);
  int64_t start = 0;
  for (int i = first; i < end; start += context.shape(i++)[axis]) {
    copy(context.device, context.input(i), output.slice(axis, start, context.shape(i)[axis]));
  }
}

void cut(Context& context, int source, int axis, const Dims& sizes) {
  int64_t start = 0;
  for (int i = 0; i < context.output_count(); start += sizes[i++]) {
    context.output_view(i, source, context.input(source).slice(axis, start, sizes[i]));
  }
}

}  // namespace

void concat_axis_first(Context& context) { concatenate(context, 1, 0); }
void concat_axis_last(Context& context) { concatenate(context, 0, context.input_count() - 1); }

void pack(Context& context) {
  int count = context.input_count();
  Dims shape = context.shape(0);
  for (int i = 0; i < count; ++i) require(context.shape(i) == shape);
  int axis = normalize_axis(context.attributes.integer("axis"), context.rank(0) + 1);
  shape.insert(shape.begin() + axis, count);
  if (count == 1) return context.output_view(0, 0, context.input(0), shape);
  View output = context.output(0, shape);
  for (int i = 0; i < count; ++i) copy(context.device, context.input(i), output.select(axis, i));
}

void unpack(Context& context) {
  const View& input = context.input(0);
  int axis = normalize_axis(context.attributes.integer("axis"), input.rank());
  require(input.shape[axis] == context.output_count());
  for (int i = 0; i < context.output_count(); ++i) context.output_view(i, 0, input.select(axis, i));
}

void slice(Context& context) {
  View view = context.input(0);
  Dims begins = context.vector(1), sizes = context.vector(2);
  require(std::ssize(begins) == view.rank() && sizes.size() == begins.size());
  for (int axis = 0; axis < view.rank(); ++axis) {
    int64_t begin = begins[axis], room = view.shape[axis] - begin;
    require(begin >= 0 && room >= 0 && sizes[axis] >= -1 && sizes[axis] <= room);
    view = view.slice(axis, begin, sizes[axis] == -1 ? room : sizes[axis]);
  }
  context.output_view(0, 0, view);
}

void split(Context& context) {
  int axis = normalize_axis(context.integer(0), context.rank(1)), count = context.output_count();
  int64_t size = context.shape(1)[axis];
  require(size % count == 0);
  cut(context, 1, axis, Dims(count, size / count));
}

void split_sizes(Context& context) {
  int axis = normalize_axis(context.integer(2), context.rank(0));
  Dims sizes = context.vector(1);
  int64_t left = context.shape(0)[axis], open = std::ranges::count(sizes, -1);
  for (int64_t size : sizes) {
    require(size >= -1 && size <= left);
    left -= std::max<int64_t>(size, 0);
  }
  require(std::ssize(sizes) == context.output_count() && (open == 1 || (open == 0 && left == 0)));
  std::ranges::replace(sizes, -1, left);
  cut(context, 0, axis, sizes);
}

}  // namespace tfdml::ops
