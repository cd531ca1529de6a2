// Ops that cut images into blocks or patches, mirror their edges or roll them round.
#include "ops/kernel.h"
#include "ops/layers/image_layout.h"

namespace tfdml::ops {
namespace {

// What lies before and after a tensor along each axis.
struct Margins {
  Dims before, after;

  // Reads an input of [count, 2], for the axes from `first` on.
  Margins(Context& context, int input, int first, int64_t count)
      : before(context.rank(0)), after(before) {
    require(context.shape(input) == Dims{count, 2} && first + count <= context.rank(0));
    Dims amounts = context.integers(input);
    for (int64_t amount : amounts) require(amount >= 0 && amount <= INT32_MAX);
    for (int i = 0; i < count; ++i) {
      before[first + i] = amounts[2 * i];
      after[first + i] = amounts[2 * i + 1];
    }
  }

  // `sign` is 1 to add them, and -1 to take them off.
  Dims applied(Dims shape, int sign) const {
    for (size_t i = 0; i < shape.size(); ++i) shape[i] += sign * (before[i] + after[i]);
    product(shape);
    return shape;
  }

  View inside(View view, int axis) const {
    return view.slice(axis, before[axis], view.shape[axis] - before[axis] - after[axis]);
  }
  View inside(View view) const {
    for (int axis = 0; axis < view.rank(); ++axis) view = inside(view, axis);
    return view;
  }
};

// A tensor with zeros around it, which is a copy only if there are any.
class Padded : public View {
 public:
  Padded(Device& device, const View& inner, const Dims& before, const Dims& outer) : View(inner) {
    if (outer == inner.shape) return;
    View::operator=(storage_.emplace(device, dtype, outer));
    tfdml::pad(device, inner, *this, before);
  }

 private:
  std::optional<Scratch> storage_;
};

// The sizes of the blocks, which the older ops have as an attribute.
Dims block_shape(Context& context) {
  bool square = context.attributes.has("block_size");
  require(!square || context.rank(0) == 4);
  Dims blocks = square ? Dims(2, context.attributes.integer("block_size")) : context.vector(1);
  require(product(blocks) > 0 && !blocks.empty() && std::ssize(blocks) < context.rank(0));
  return blocks;
}

// [batch, sides × blocks..., rest...] as [blocks..., batch, sides..., rest...].
View by_place_in_block(View space, const Dims& blocks) {
  int count = static_cast<int>(blocks.size());
  Dims order;
  for (int i = 0; i < count; ++i) {
    space = space.split(2 * i + 1, space.shape[2 * i + 1] / blocks[i]);
    order.push_back(2 * i + 2);
  }
  for (int axis = 0; axis < space.rank(); ++axis) {
    if (axis == 0 || axis % 2 == 1 || axis > 2 * count) order.push_back(axis);
  }
  return space.permute(order);
}

// Views an image and its stacked form alike: [batch, y, y in block, x, x in block, channels].
std::pair<View, View> matched_blocks(const View& space, const View& stacked, int64_t size,
                                     bool first) {
  View wide = first ? space.permute({0, 2, 3, 1}) : space;
  View deep = first ? stacked.permute({0, 2, 3, 1}) : stacked;
  return {wide.split(2, deep.shape[2]).split(1, deep.shape[1]),
          deep.split(3, size).split(4, size).permute({0, 1, 3, 2, 4, 5})};
}

// Calls `visit(margin, mirrored)` for both margins of an axis, with the part that each reflects.
template <class Visit>
void for_each_mirror(Context& context, const Margins& margins, const View& whole, int axis,
                     Visit visit) {
  int64_t skipped = context.attributes.text("mode") == "REFLECT";
  int64_t before = margins.before[axis], after = margins.after[axis],
          end = whole.shape[axis] - after;
  visit(whole.slice(axis, 0, before), whole.slice(axis, 2 * before + skipped - 1, before, -1));
  visit(whole.slice(axis, end, after), whole.slice(axis, end - 1 - skipped, after, -1));
}

void require_reflectable(Context& context, const Margins& margins, const Dims& inner) {
  int64_t skipped = context.attributes.text("mode") == "REFLECT";
  require(inner.size() <= 5);
  for (size_t i = 0; i < inner.size(); ++i) {
    require(std::max(margins.before[i], margins.after[i]) <= inner[i] - skipped);
  }
}

void copy_rolled(Device& device, const View& from, const View& to, const Dims& shifts, int axis) {
  if (to.empty()) return;
  if (axis == to.rank()) return copy(device, from, to);
  int64_t shift = shifts[axis], rest = to.shape[axis] - shift;
  copy_rolled(device, from.slice(axis, 0, rest), to.slice(axis, shift, rest), shifts, axis + 1);
  copy_rolled(device, from.slice(axis, rest, shift), to.slice(axis, 0, shift), shifts, axis + 1);
}

}  // namespace

void space_to_batch(Context& context) {
  const View& input = context.input(0);
  Dims blocks = block_shape(context);
  Margins margins(context, context.input_count() - 1, 1, std::ssize(blocks));
  Dims padded_shape = margins.applied(input.shape, 1), shape = padded_shape;
  shape[0] = product(Dims{shape[0], product(blocks)});
  for (size_t i = 0; i < blocks.size(); ++i) {
    require(shape[i + 1] % blocks[i] == 0);
    shape[i + 1] /= blocks[i];
  }
  View output = context.output(0, shape);
  if (output.empty()) return;
  Padded padded(context.device, input, margins.before, padded_shape);
  View source = by_place_in_block(padded, blocks);
  copy(context.device, source, output.reshape(source.shape));
}

void batch_to_space(Context& context) {
  const View& input = context.input(0);
  Dims blocks = block_shape(context), shape = input.shape;
  Margins crops(context, context.input_count() - 1, 1, std::ssize(blocks));
  require(shape[0] % product(blocks) == 0);
  shape[0] /= product(blocks);
  for (size_t i = 0; i < blocks.size(); ++i) shape[i + 1] = product(Dims{shape[i + 1], blocks[i]});
  View output = context.output(0, crops.applied(shape, -1));
  if (output.empty()) return;
  std::optional<Scratch> uncropped;
  if (shape != output.shape) uncropped.emplace(context.device, input.dtype, shape);
  View target = by_place_in_block(uncropped ? *uncropped : output, blocks);
  copy(context.device, input.reshape(target.shape), target);
  if (uncropped) copy(context.device, crops.inside(*uncropped), output);
}

void move_blocks_of_depth(Context& context) {
  const View& input = context.input(0);
  bool first = is_channels_first(context), stacking = context.op() == "SpaceToDepth";
  int64_t size = context.attributes.integer("block_size");
  require(input.rank() == 4 && size > 1 && size <= INT32_MAX);
  Dims shape = input.shape;
  for (int axis = 1; axis < 4; ++axis) {
    bool is_depth = axis == (first ? 1 : 3);
    int64_t factor = is_depth ? size * size : size;
    require(is_depth == stacking || shape[axis] % factor == 0);
    shape[axis] = is_depth == stacking ? product(Dims{shape[axis], factor}) : shape[axis] / factor;
  }
  View output = context.output(0, shape);
  if (output.empty()) return;
  auto [wide, deep] =
      matched_blocks(stacking ? input : output, stacking ? output : input, size, first);
  copy(context.device, stacking ? wide : deep, stacking ? deep : wide);
}

void extract_patches(Context& context) {
  ImageLayout layout(context, context.op() == "ExtractImagePatches" ? 4 : 5);
  View image = layout.image(context.input(0));
  Window window;
  window.size = layout.spatial(context.attributes.integers("ksizes"));
  window.stride = layout.spatial(context.attributes.integers("strides"));
  if (context.attributes.has("rates")) {
    window.dilation = layout.spatial(context.attributes.integers("rates"));
  }
  int64_t channels = image.shape[4], depth = product(Dims{product(window.size), channels});
  View output = layout.image(context.output(0, layout.place(window, image, depth)));
  if (output.empty()) return;

  bool centred = context.rank(0) == 5 && context.attributes.text("padding") == "SAME";
  Dims before(5), reach = image.shape;
  for (int i = 0; i < 3; ++i) {
    before[i + 1] = window.padding[i];
    int64_t last =
        (output.shape[i + 1] - 1) * window.stride[i] + (window.size[i] - 1) * window.dilation[i];
    // Volume patches that leave gaps are centred on the CPU, unlike those of images.
    if (int64_t spare = image.shape[i + 1] - last - 1; centred && spare > 0) {
      image = image.slice(i + 1, spare / 2, last + 1);
    }
    reach[i + 1] = std::max(last + 1, before[i + 1] + image.shape[i + 1]);
  }
  Padded padded(context.device, image, before, reach);
  View patches = padded;
  for (int i = 0; i < 3; ++i) {
    patches.shape[i + 1] = output.shape[i + 1];
    patches.strides[i + 1] *= window.stride[i];
    patches.shape.insert(patches.shape.end() - 1, window.size[i]);
    patches.strides.insert(patches.strides.end() - 1, padded.strides[i + 1] * window.dilation[i]);
  }
  copy(context.device, patches, output.reshape(patches.shape));
}

void mirror_pad(Context& context) {
  const View& input = context.input(0);
  Margins margins(context, 1, 0, input.rank());
  require_reflectable(context, margins, input.shape);
  View output = context.output(0, margins.applied(input.shape, 1));
  copy(context.device, input, margins.inside(output));
  // The last axis first, so that the later copies are of whole rows.
  for (int axis = input.rank() - 1; axis >= 0; --axis) {
    View done = output;
    for (int earlier = 0; earlier < axis; ++earlier) done = margins.inside(done, earlier);
    for_each_mirror(context, margins, done, axis, [&](const View& margin, const View& mirrored) {
      copy(context.device, mirrored, margin);
    });
  }
}

void mirror_pad_gradient(Context& context) {
  const View& gradient = context.input(0);
  Margins margins(context, 1, 0, gradient.rank());
  Dims shape = margins.applied(gradient.shape, -1);
  require(product(shape) > 0);
  require_reflectable(context, margins, shape);
  Scratch sums = converted(context.device, gradient, accumulator_of(gradient.dtype));
  View left = sums;
  for (int axis = 0; axis < gradient.rank(); left = margins.inside(left, axis++)) {
    for_each_mirror(context, margins, left, axis, [&](const View& margin, const View& mirrored) {
      map(context.device, "AddV2", {mirrored, margin}, mirrored);
    });
  }
  tfdml::cast(context.device, left, context.output(0, shape));
}

void roll(Context& context) {
  const View& input = context.input(0);
  require(input.rank() >= 1 && context.rank(1) <= 1 && context.shape(1) == context.shape(2));
  Dims amounts = context.integers(1), axes = context.integers(2), shifts(input.rank());
  for (size_t i = 0; i < axes.size(); ++i) {
    int axis = normalize_axis(axes[i], input.rank());
    int64_t size = std::max<int64_t>(input.shape[axis], 1);
    shifts[axis] = (shifts[axis] + amounts[i] % size + size) % size;
  }
  copy_rolled(context.device, input, context.output(0, input.shape), shifts, 0);
}

}  // namespace tfdml::ops
