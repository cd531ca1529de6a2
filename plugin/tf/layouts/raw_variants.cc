#include "tf/layouts/raw_variants.h"

#include <optional>

#include "tf/fallback/host_ops.h"
#include "tf/layouts/checks.h"
#include "tf/layouts/layout.h"
#include "tf/layouts/raw_tensor.h"

namespace tfdml::layouts {
namespace {

// A variant that holds its value in place begins with a vtable, which tells that value's type.
const void *list_vtable = nullptr, *optional_vtable = nullptr;

struct ItemVector {
  RawTensor *begin, *end;
};

HostValue host_int32(int64_t value) {
  auto narrow = static_cast<int32_t>(value);
  return new_host_value(DType::kInt32, {}, &narrow);
}

HostValue new_list(DType dtype, HostValue element_shape, size_t length) {
  Attributes attributes;
  attributes.set_dtype("element_dtype", dtype);
  HostValue inputs[] = {std::move(element_shape), host_int32(length)};
  return std::move(run_host_op("TensorListReserve", attributes, inputs, 1)[0]);
}

HostValue new_optional(std::span<const HostValue> values) {
  std::vector<DType> dtypes;
  for (const HostValue& value : values)
    dtypes.push_back(api::TF_TensorType(tensor_of(value).get()));
  Attributes attributes;
  attributes.set_dtypes("Toutput_types", dtypes);
  return std::move(run_host_op("OptionalFromValue", attributes, values, 1)[0]);
}

// A list or an optional.
class Container {
 public:
  explicit Container(const TF_Tensor* tensor)
      : tensor_(tensor),
        variant_(api::TF_NumDims(tensor) == 0 ? api::TF_TensorData(tensor) : nullptr) {}

  bool is_list() const { return variant_ && field<void*>(variant_, 0) == list_vtable; }
  bool is_optional() const { return variant_ && field<void*>(variant_, 0) == optional_vtable; }
  DType list_dtype() const {
    return static_cast<DType>(field<int32_t>(variant_, offsets().dtype_in_list));
  }

  std::span<RawTensor> items() const {
    const Offsets& at = offsets();
    void* owner =
        field<void*>(variant_, is_list() ? at.items_pointer_in_list : at.items_pointer_in_optional);
    if (!owner) return {};
    auto [begin, end] = field<ItemVector>(owner, is_list() ? at.vector_in_list_items : 0);
    return {begin, end};
  }

  // Empty if even the rank is unknown.
  std::optional<Dims> element_shape() const {
    Attributes attributes;
    attributes.set_dtype("shape_type", DType::kInt64);
    HostValue list = to_host_value(tensor_);
    HostValue shape =
        std::move(run_host_op("TensorListElementShape", attributes, {&list, 1}, 1)[0]);
    if (api::TF_NumDims(tensor_of(shape).get()) == 0) return std::nullopt;
    return integers_of(shape);
  }

 private:
  const TF_Tensor* tensor_;
  void* variant_;
};

// What is known of the items' shape from either list. Null if they disagree.
HostValue merged_element_shape(const Container& a, const Container* b) {
  std::optional<Dims> shape = a.element_shape(), other = b ? b->element_shape() : std::nullopt;
  if (!shape) std::swap(shape, other);
  if (!shape) return host_int32(-1);
  if (other && other->size() != shape->size()) return nullptr;
  for (size_t axis = 0; other && axis < shape->size(); ++axis) {
    int64_t &size = (*shape)[axis], other_size = (*other)[axis];
    if (size >= 0 && other_size >= 0 && size != other_size) return nullptr;
    size = std::max(size, other_size);
  }
  return new_host_vector(*shape, DType::kInt64);
}

// Sums, or zeros where there is no second term.
struct Combiner {
  Context& context;
  WriteItem add;

  Tensor item(const TF_Tensor* a, const TF_Tensor* b) const {
    View left = view_of(a), right = b ? view_of(b) : left;
    if (left.dtype != right.dtype || left.shape != right.shape) return nullptr;
    if (left.dtype == DType::kVariant) return variant(a, b);
    if (size_of(left.dtype) == 0) return nullptr;
    Tensor result = new_tensor_like(context, left);
    if (left.empty()) return result;
    b ? add(context.device, left, right, view_of(result.get()))
      : fill(context.device, view_of(result.get()));
    return result;
  }

  Tensor list(const Container& a, const Container* b) const {
    if (b && b->list_dtype() != a.list_dtype()) return nullptr;
    HostValue shape = merged_element_shape(a, b);
    if (!shape) return nullptr;
    Tensor result = tensor_of(new_list(a.list_dtype(), std::move(shape), a.items().size()));
    std::span<RawTensor> items = Container(result.get()).items();
    for (size_t i = 0; i < items.size(); ++i) {
      BorrowedTensor left(a.items()[i]), right((b ? *b : a).items()[i]);
      bool has_left = left.dtype() != DType{}, has_right = right.dtype() != DType{};
      if (!has_left && !has_right) continue;  // An item that was never set counts as zero.
      Tensor made = has_left && has_right
                        ? item(left.get(), b ? right.get() : nullptr)
                        : tensor_of(to_host_value((has_left ? left : right).get()));
      if (!made) return nullptr;
      std::swap(items[i], raw_tensor_of(made.get()));
    }
    return result;
  }

  Tensor optional(const Container& a, const Container* b) const {
    if (a.items().empty()) return tensor_of(run_host_op("OptionalNone", {}, {}, 1)[0]);
    std::vector<HostValue> values;
    for (size_t i = 0; i < a.items().size(); ++i) {
      BorrowedTensor left(a.items()[i]), right((b ? *b : a).items()[i]);
      Tensor made = item(left.get(), b ? right.get() : nullptr);
      if (!made) return nullptr;
      values.push_back(to_host_value(made.get()));
    }
    return tensor_of(new_optional(values));
  }

  Tensor variant(const TF_Tensor* a, const TF_Tensor* b) const {
    Container left(a), right(b ? b : a);
    bool are_lists = left.is_list() && right.is_list();
    if (!are_lists && !(left.is_optional() && right.is_optional())) return nullptr;
    if (left.items().size() != right.items().size()) return nullptr;
    return are_lists ? list(left, b ? &right : nullptr) : optional(left, b ? &right : nullptr);
  }
};

// That a vector has two items, of which the second is `last`.
void expect_two_items(const void* owner, size_t offset, const HostValue& last, const char* object) {
  auto [begin, end] = peek<ItemVector>(owner, offset, object);
  expect(reinterpret_cast<uintptr_t>(end) - reinterpret_cast<uintptr_t>(begin) ==
                 2 * sizeof(RawTensor) &&
             holds_same_tensor(begin + 1, tensor_of(last).get(), object),
         object);
}

}  // namespace

Tensor add_raw_variants(Context& context, const TF_Tensor* a, const TF_Tensor* b, WriteItem add) {
  require_checked_samples();
  return Combiner{context, add}.variant(a, b);
}

Tensor zero_raw_variant(Context& context, const TF_Tensor* like) {
  require_checked_samples();
  return Combiner{context, nullptr}.variant(like, nullptr);
}

void check_variant_layouts() {
  constexpr const char *kList = "a tensor list", *kOptional = "an optional";
  const Offsets& at = offsets();
  HostValue item = new_host_vector({1, 2, 3}, DType::kInt64);

  HostValue setting[] = {new_list(DType::kInt64, host_int32(-1), 2), host_int32(1),
                         another_handle(item)};
  Tensor list = tensor_of(run_host_op("TensorListSetItem", {}, setting, 1)[0]);
  void* variant = api::TF_TensorData(list.get());
  list_vtable = peek<void*>(variant, 0, kList);
  // Were the value on the heap, that word would differ from one list to the next.
  expect(peek<void*>(api::TF_TensorData(tensor_of(setting[0]).get()), 0, kList) == list_vtable,
         kList);
  expect(peek<int32_t>(variant, at.dtype_in_list, kList) == static_cast<int>(DType::kInt64), kList);
  expect_two_items(peek<void*>(variant, at.items_pointer_in_list, kList), at.vector_in_list_items,
                   item, kList);

  HostValue values[] = {host_int32(0), another_handle(item)};
  Tensor full = tensor_of(new_optional(values));
  Tensor none = tensor_of(run_host_op("OptionalNone", {}, {}, 1)[0]);
  variant = api::TF_TensorData(full.get());
  optional_vtable = peek<void*>(variant, 0, kOptional);
  expect(optional_vtable != list_vtable && Container(none.get()).is_optional(), kOptional);
  expect_two_items(peek<void*>(variant, at.items_pointer_in_optional, kOptional), 0, item,
                   kOptional);
  expect(Container(none.get()).items().empty(), kOptional);
}

}  // namespace tfdml::layouts
