#include "formats/tensors/tensor_json.h"

#include "base/fail.h"
#include "base/text.h"
#include "formats/flat/relaxed_json.h"
#include "graph/elements.h"
#include "graph/tensor_type.h"

namespace assay::formats {
namespace {

Shape shape_of(flexbuffers::Reference data) {
  Shape shape;
  for (; data.IsVector(); data = data.AsVector()[0]) {
    shape.push_back(static_cast<int64_t>(data.AsVector().size()));
  }
  return shape;
}

void append(const flexbuffers::Reference& number, DType dtype, std::vector<std::byte>& elements) {
  const size_t start = elements.size();
  elements.resize(start + size_of(dtype));
  if (is_float(dtype) && number.IsNumeric()) {
    return graph::store_real(dtype, &elements[start], 0, number.AsDouble());
  }
  const std::optional<int64_t> value = whole_number(number);
  if (is_float(dtype) || !value || *value < graph::lowest_integer(dtype) ||
      *value > graph::highest_integer(dtype)) {
    fail<FileError>("{} is not a value of type {}", quote(number.ToString()), name_of(dtype));
  }
  graph::store_integer(dtype, &elements[start], 0, *value);
}

void flatten(const flexbuffers::Reference& data, std::span<const int64_t> shape, DType dtype,
             std::vector<std::byte>& elements) {
  if (shape.empty()) return append(data, dtype, elements);
  const flexbuffers::Vector list = data.AsVector();
  if (!data.IsVector() || std::cmp_not_equal(list.size(), shape[0])) {
    fail<FileError>("the data is ragged: a list has {} entries where the first has {}", list.size(),
                    shape[0]);
  }
  for (size_t i = 0; i < list.size(); ++i) flatten(list[i], shape.subspan(1), dtype, elements);
}

}  // namespace

Tensor read_tensor_json(std::string_view text) {
  // The parser knows NaN and Infinity only in lower case.
  const RelaxedJson json(lower_case(text));
  const flexbuffers::Reference type = json.root()["type"], data = json.root()["data"];
  if (!type.IsString() || data.IsNull()) {
    fail<FileError>("a tensor in JSON must have the keys \"type\" and \"data\"");
  }
  const std::optional<DType> dtype = dtype_named(type.ToString());
  if (!dtype) fail<FileError>("the tensor has the unknown type {}", quote(type.ToString()));
  const Shape shape = shape_of(data);
  std::vector<std::byte> elements;
  flatten(data, shape, *dtype, elements);
  return Tensor(TensorView{*dtype, shape, elements.data()});
}

}  // namespace assay::formats
