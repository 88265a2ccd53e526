#include "ops/operand.h"

#include <cstring>

namespace assay::ops {

using graph::kBlockSize;

size_t storage_bytes(const graph::TensorType& type, Precision precision) {
  if (precision == Precision::kDeclared || !is_float(type.dtype)) return type.bytes();
  return (type.size() + (type.block_scaled ? type.size() / kBlockSize : 0)) * sizeof(double);
}

Operand::Operand(const graph::TensorType& type, const void* data, Precision precision)
    : type_(&type),
      data_(static_cast<std::byte*>(const_cast<void*>(data))),
      size_(type.size()),
      storage_(precision == Precision::kFloat64 && is_float() ? DType::kFloat64 : type.dtype) {
  if (type.block_scaled && data != nullptr) scales_ = data_ + size_ * size_of(storage_);
}

DType Operand::scale_storage() const {
  return storage_ == DType::kFloat64 ? DType::kFloat64 : DType::kFloat8E8M0;
}

double Operand::scale(int64_t offset) const {
  return graph::load_real(scale_storage(), scales_, offset / kBlockSize);
}

void Operand::set_scale(int64_t offset, double value) const {
  graph::store_real(scale_storage(), scales_, offset / kBlockSize, value);
}

Operand Operand::scaled_by(const Operand& scales) const {
  Operand scaled = *this;
  scaled.scales_ = scales.data_;
  return scaled;
}

void Operand::copy(int64_t offset, const Operand& source, int64_t source_offset,
                   int64_t count) const {
  poll_interrupt_at(offset);
  if (count == 0) return;
  const size_t size = size_of(storage_);
  std::memmove(data_ + offset * size, source.data_ + source_offset * size, count * size);
  if (!has_scales()) return;
  for (int64_t i = 0; i < count; i += kBlockSize) {
    set_scale(offset + i, source.scale(source_offset + i));
  }
}

void Operand::assign(const Operand& source) const {
  if (storage_ == source.storage_) return copy(0, source, 0, size_);
  for (int64_t i = 0; i < size_; ++i) {
    set(i, graph::load_real(source.storage_, source.data_, i));
    if (has_scales()) set_scale(i, source.scale(i));
  }
}

}  // namespace assay::ops
