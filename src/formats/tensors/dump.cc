#include "formats/tensors/dump.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/tensors/csv.h"
#include "formats/tensors/tensor_file.h"
#include "graph/elements.h"
#include "graph/fit.h"
#include "graph/tensor_type.h"

namespace assay::formats {
namespace {

using Reader = Tensor (*)(const std::string& path, const TensorInfo& wanted, const Limits& limits);

Tensor read_array(const std::string& path, const TensorInfo& wanted, const Limits& limits) {
  const bool may_be_packed = is_float(wanted.dtype) && bits_of(wanted.dtype) < 8;
  return may_be_packed ? read_tensor(path, wanted, limits) : read_tensor(path, limits);
}

Tensor read_raw(const std::string& path, const TensorInfo& wanted, const Limits& limits) {
  const Bytes file = read_file(path, limits.file_bytes);
  const std::vector<DType> candidates =
      is_float(wanted.dtype)
          ? std::vector{wanted.dtype, DType::kFloat32, DType::kFloat64}
          : std::vector{wanted.dtype, DType::kInt16, DType::kInt32, DType::kInt64};
  for (const DType dtype : candidates) {
    if (size_of(dtype) >= size_of(wanted.dtype) &&
        graph::byte_count(dtype, wanted.shape) == file.size()) {
      return Tensor({dtype, wanted.shape, file.data()});
    }
  }
  fail<FileError>("{}: it has {} bytes, but tensor {}, {} {}, has {}", path, file.size(),
                  quote(wanted.name), name_of(wanted.dtype), graph::to_string(wanted.shape),
                  graph::byte_count(wanted.dtype, wanted.shape));
}

Tensor read_text(const std::string& path, const TensorInfo& wanted, const Limits& limits) {
  try {
    return read_csv(path, wanted, limits.file_bytes);
  } catch (const FileError& error) {
    if (wanted.dtype != DType::kInt8) throw;
    // A test bench often prints bytes.
    try {
      return read_csv(path, {.dtype = DType::kUint8, .shape = wanted.shape}, limits.file_bytes);
    } catch (const FileError&) {
      throw FileError(error.what());
    }
  }
}

Reader reader_for(const std::string& path) {
  constexpr std::pair<std::string_view, Reader> kReaders[] = {{".npy", read_array},
                                                              {".bin", read_raw},
                                                              {".raw", read_raw},
                                                              {".csv", read_text},
                                                              {".txt", read_text}};
  for (const auto& [extension, reader] : kReaders) {
    if (lower_case(path).ends_with(extension)) return reader;
  }
  return nullptr;
}

// The sizes of a shape's leading parts, which merging axes or adding some of 1 never adds to.
std::set<int64_t> leading_sizes(const Shape& shape) {
  std::set<int64_t> sizes = {1};
  int64_t size = 1;
  for (const int64_t dimension : shape) sizes.insert(size *= dimension);
  return sizes;
}

bool merges_axes_of(const Shape& shape, const Shape& wanted) {
  return graph::element_count(shape) == graph::element_count(wanted) &&
         std::ranges::includes(leading_sizes(wanted), leading_sizes(shape));
}

}  // namespace

bool is_dump_path(const std::string& path) { return reader_for(path) != nullptr; }

Tensor read_dump(const std::string& path, const TensorInfo& wanted, const Limits& limits) {
  const Tensor saved = reader_for(path)(path, wanted, limits);
  TensorView view = saved;
  if (merges_axes_of(saved.shape(), wanted.shape)) view.shape = wanted.shape;
  if (graph::as_signed(view.dtype) == graph::as_signed(wanted.dtype)) view.dtype = wanted.dtype;
  return in_context(fmt::format("{}: for tensor {}", path, quote(wanted.name)),
                    [&] { return graph::fit(view, wanted); });
}

}  // namespace assay::formats
