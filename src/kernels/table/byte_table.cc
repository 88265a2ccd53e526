#include "kernels/table/byte_table.h"

#include "kernels/range_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/table/byte_table.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

using ByteTag = hn::ScalableTag<int8_t>;
using Bytes = hn::Vec<ByteTag>;

// A byte shuffle reads 16 entries, by the low four bits of `x`. The sign bit picks between two
// shuffles for free, since it zeroes one. The bits in between pick among kEntries by bisection.
template <int kEntries>
HWY_INLINE Bytes look_up(const int8_t* entries, Bytes x) {
  const ByteTag d;
  if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL) {
    // Here one shuffle reads half of the table.
    const auto index = hn::IndicesFromVec(d, hn::And(x, hn::Set(d, 0x7F)));
    const auto half = [&](const int8_t* first) HWY_ATTR {
      return hn::TwoTablesLookupLanes(d, hn::LoadU(d, first), hn::LoadU(d, first + 64), index);
    };
    return hn::IfNegativeThenElse(x, half(entries), half(entries + 128));
  } else if constexpr (kEntries == 16) {
    const Bytes index = hn::And(x, hn::Set(d, static_cast<int8_t>(0x8F)));
    const Bytes flipped = hn::Xor(index, hn::SignBit(d));
    return hn::Or(hn::TableLookupBytesOr0(hn::LoadDup128(d, entries), flipped),
                  hn::TableLookupBytesOr0(hn::LoadDup128(d, entries + 128), index));
  } else {
    constexpr int kHalf = kEntries / 2;
    return hn::IfThenElse(hn::TestBit(x, hn::Set(d, kHalf)), look_up<kHalf>(entries + kHalf, x),
                          look_up<kHalf>(entries, x));
  }
}

void look_up_all(const ByteTable& table, const Arguments& arguments, int64_t begin, int64_t end) {
  const ByteTag d;
  const int8_t* x = static_cast<const int8_t*>(arguments.inputs[0]) + begin;
  int8_t* y = static_cast<int8_t*>(arguments.outputs[0]) + begin;
  alignas(16) const ByteTable aligned = table;
  for_each_vector(d, end - begin, [&](int64_t i, int64_t lanes) HWY_ATTR {
    store(look_up<128>(aligned.data(), load(d, x + i, lanes)), d, y + i, lanes);
  });
}

RangeLoop<ByteTable> table_loop() { return &look_up_all; }

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(table_loop);

std::unique_ptr<Kernel> make_byte_table(const ByteTable& table, int64_t count) {
  return make_range_kernel("byte_table", table, HWY_DYNAMIC_DISPATCH(table_loop)(), count, 1);
}

}  // namespace assay::kernels
#endif
