#include "kernels/lstm/gates.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/lstm/gates.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

// Unlike for_each_vector it visits no element twice, so `body` may work in place. A loop of its own
// for the whole vectors would crash GCC 12 on SVE.
template <class Body>
HWY_INLINE void for_each_part(int64_t count, const Body& body) {
  const int64_t lanes = hn::Lanes(IntTag());
  for (int64_t i = 0; i < count; i += lanes) body(i, HWY_MIN(lanes, count - i));
}

HWY_INLINE Ints scale_by(Ints value, Scale scale, Rounding rounding) {
  return multiply_shift(value, hn::Set(IntTag(), scale.multiplier), scale.shift, rounding);
}

HWY_INLINE Ints between(Ints value, int32_t min, int32_t max) {
  return hn::Clamp(value, hn::Set(IntTag(), min), hn::Set(IntTag(), max));
}

HWY_INLINE Ints to_int16(Ints value) { return between(value, INT16_MIN, INT16_MAX); }

// The scales of one gate's two parts.
struct Parts {
  Scale of_input;
  Scale of_hidden;
  Rounding rounding;
  int32_t least_of_hidden;
  int32_t most_of_hidden;
};

void add_parts(Parts parts, const int32_t* input, const int32_t* hidden, int16_t* sums,
               int64_t count) {
  for_each_part(count, [&](int64_t i, int64_t lanes) HWY_ATTR {
    const Ints a = to_int16(scale_by(load_wide(input + i, lanes), parts.of_input, parts.rounding));
    const Ints b = between(scale_by(load_wide(hidden + i, lanes), parts.of_hidden, parts.rounding),
                           parts.least_of_hidden, parts.most_of_hidden);
    store_narrow(hn::Add(a, b), sums + i, lanes);
  });
}

// Few instruction sets multiply 64-bit lanes faster than scalars.
void add_parts(Parts parts, const int64_t* input, const int64_t* hidden, int16_t* sums,
               int64_t count) {
  const auto scaled = [](int64_t sum, Scale scale, int64_t min, int64_t max) {
    return std::clamp(wrap(apply_scale(sum, scale), 32), min, max);
  };
  for (int64_t i = 0; i < count; ++i) {
    const int64_t a = scaled(input[i], parts.of_input, INT16_MIN, INT16_MAX);
    const int64_t b =
        scaled(hidden[i], parts.of_hidden, parts.least_of_hidden, parts.most_of_hidden);
    sums[i] = static_cast<int16_t>(std::clamp<int64_t>(wrap(a + b, 32), INT16_MIN, INT16_MAX));
  }
}

void look_up(const int16_t* table, const int16_t* from, int16_t* to, int64_t count) {
  const int16_t* of_zero = table + 32768;
  HWY_UNROLL(4)
  for (int64_t i = 0; i < count; ++i) to[i] = of_zero[from[i]];
}

template <class T, class Sum>
void advance(const LstmGates& shared, const LstmRow& row) {
  const LstmGates gates = shared;  // Stores cannot change this.
  const int64_t cells = gates.cells;
  const int32_t most = gates.saturates_parts ? INT16_MAX : INT32_MAX;
  for (int gate = 0; gate < LstmGates::kCount; ++gate) {
    add_parts({gates.from_input[gate], gates.from_hidden[gate], gates.rounding, -most - 1, most},
              static_cast<const Sum*>(row.input_sums) + gate * cells,
              static_cast<const Sum*>(row.hidden_sums) + gate * cells, row.gates + gate * cells,
              cells);
  }
  int16_t* admit = row.gates;
  int16_t* forget = admit + cells;
  int16_t* candidate = forget + cells;
  int16_t* show = candidate + cells;
  look_up(gates.logistic, admit, admit, 2 * cells);
  look_up(gates.gate_tanh, candidate, candidate, cells);
  look_up(gates.logistic, show, show, cells);

  int16_t* cell = row.cell;
  for_each_part(cells, [&](int64_t i, int64_t lanes) HWY_ATTR {
    const auto part = [&](const int16_t* a, const int16_t* b, Scale scale) HWY_ATTR {
      const Ints product = hn::Mul(load_wide(a + i, lanes), load_wide(b + i, lanes));
      return to_int16(scale_by(product, scale, gates.cell_rounding));
    };
    const Ints sum = hn::Add(part(forget, cell, gates.kept), part(admit, candidate, gates.added));
    store_narrow(between(sum, -gates.cell_clip, gates.cell_clip), cell + i, lanes);
  });

  int16_t* activated = candidate;
  look_up(gates.cell_tanh, cell, activated, cells);
  T* hidden = static_cast<T*>(row.hidden);
  for_each_part(cells, [&](int64_t i, int64_t lanes) HWY_ATTR {
    const Ints product = hn::Mul(load_wide(show + i, lanes), load_wide(activated + i, lanes));
    const Ints scaled = scale_by(product, gates.shown, gates.rounding);
    store_narrow(hn::Add(scaled, hn::Set(IntTag(), gates.hidden_zero_point)), hidden + i, lanes);
  });
}

GateLoop gate_loop(Element element) {
  return element == Element::kInt8 ? &advance<int8_t, int32_t> : &advance<int16_t, int64_t>;
}

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(gate_loop);

GateLoop choose_gate_loop(Element element) { return HWY_DYNAMIC_DISPATCH(gate_loop)(element); }

}  // namespace assay::kernels
#endif
