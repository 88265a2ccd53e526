#include <algorithm>
#include <bit>
#include <cmath>
#include <initializer_list>

#include "kernels/elementwise/tile_loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/elementwise/tile_operations.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "kernels/rounding-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

// The vectors of an operation at one place in the tile.
struct Place {
  std::array<const int32_t*, 3> operands;
  int64_t index;

  HWY_INLINE Ints a() const { return hn::LoadU(IntTag(), operands[0] + index); }
  HWY_INLINE Ints b() const { return hn::LoadU(IntTag(), operands[1] + index); }
  HWY_INLINE Ints c() const { return hn::LoadU(IntTag(), operands[2] + index); }
  HWY_INLINE Floats x() const { return hn::BitCast(FloatTag(), a()); }
  HWY_INLINE Floats y() const { return hn::BitCast(FloatTag(), b()); }
  HWY_INLINE Ints shift() const { return hn::And(b(), hn::Set(IntTag(), 31)); }
};

// The operands move on once for kVectors, which matters when `function` is one instruction.
template <int kVectors = 4, class Function>
HWY_INLINE void map(const TileOperation& operation, const Function& function) {
  const IntTag d;
  const int64_t lanes = hn::Lanes(d);
  const int64_t block = HWY_MIN(kVectors * lanes, Program::kMaxLanes);
  const auto [a, b, c] = operation.operands;
  int32_t* result = operation.result;
  const int64_t count = operation.count;
  for (int64_t start = 0; start < count; start += block) {
    Place place{{a.at(start), b.at(start), c.at(start)}, 0};
    for (; place.index < block; place.index += lanes) {
      hn::StoreU(hn::BitCast(d, function(place)), d, result + start + place.index);
    }
  }
}

// For what is too rare to deserve vectors.
void map_scalars(const TileOperation& operation, int32_t (*function)(int32_t, int32_t, int32_t)) {
  const auto& [a, b, c] = operation.operands;
  for (int64_t i = 0; i < operation.count; ++i) {
    operation.result[i] = function(*a.at(i), *b.at(i), *c.at(i));
  }
}

int32_t divide(int32_t a, int32_t b, int32_t) {
  return b == 0 ? 0 : static_cast<int32_t>(int64_t{a} / b);
}

template <Rounding kRounding>
int32_t scale_each(int32_t a, int32_t b, int32_t c) {
  return static_cast<int32_t>(apply_scale(a, {b, std::clamp(c, 1, 62)}, kRounding));
}

int32_t logarithm(int32_t a, int32_t, int32_t) {
  return std::bit_cast<int32_t>(std::log(std::bit_cast<float>(a)));
}

// Two roundings in float32 would not be correctly rounded.
int32_t reciprocal_square_root(int32_t a, int32_t, int32_t) {
  return std::bit_cast<int32_t>(static_cast<float>(1 / std::sqrt(double{std::bit_cast<float>(a)})));
}

template <class Mask>
HWY_INLINE Ints boolean(Mask mask) {
  return hn::IfThenElseZero(hn::RebindMask(IntTag(), mask), hn::Set(IntTag(), 1));
}

HWY_INLINE Ints shift_right_logical(Ints a, Ints shift) {
  const hn::RebindToUnsigned<IntTag> d;
  return hn::BitCast(IntTag(), hn::Shr(hn::BitCast(d, a), hn::BitCast(d, shift)));
}

HWY_INLINE Ints interpolate(Ints a, const int32_t* table) {
  const IntTag d;
  const Ints index = hn::And(hn::ShiftRight<7>(hn::Add(a, hn::Set(d, 32768))), hn::Set(d, 511));
  const Ints pair = hn::GatherIndex(d, table, index);
  const Ints base = hn::ShiftRight<16>(hn::ShiftLeft<16>(pair));
  const Ints slope = hn::Sub(hn::ShiftRight<16>(pair), base);
  return hn::MulAdd(slope, hn::And(a, hn::Set(d, 127)), hn::ShiftLeft<7>(base));
}

// Where Highway emulates a rounding, a zero result loses its sign.
HWY_INLINE Floats signed_like(Floats x, Floats rounded) { return hn::CopySign(rounded, x); }

template <class Narrow>
HWY_INLINE Floats round_to(Floats x) {
  return widen(hn::DemoteTo(hn::Rebind<Narrow, FloatTag>(), x));
}

// e^x = e^r 2^n, where r is at most half of ln 2. `scale` gets the first factor and n.
template <class Scale>
HWY_INLINE Floats exponential_by(Floats x, const Scale& scale) {
  const FloatTag d;
  const auto c = [&](float value) HWY_ATTR { return hn::Set(d, value); };
  const Floats rounder = c(0x1.8p23F);  // Added to it, a number is an integer in the low bits.
  const Floats shifted = hn::MulAdd(x, c(1.44269504F), rounder), n = hn::Sub(shifted, rounder);
  // ln 2 in two parts, so that the first product is exact.
  const Floats r = hn::MulAdd(n, c(2.12194440e-4F), hn::MulAdd(n, c(-0.693359375F), x));
  // A minimax fit of (e^r - 1 - r) / r^2, in pairs of terms that need not wait for each other.
  const Floats square = hn::Mul(r, r);
  const Floats high =
      hn::MulAdd(square, c(0.0013814517F), hn::MulAdd(r, c(0.008368756F), c(0.041668393F)));
  const Floats fit = hn::MulAdd(square, high, hn::MulAdd(r, c(0.1666652F), c(0.49999994F)));
  return scale(hn::Add(hn::MulAdd(square, fit, r), c(1.0F)),
               hn::Sub(hn::BitCast(IntTag(), shifted), hn::BitCast(IntTag(), rounder)));
}

HWY_INLINE Floats times_power_of_two(Floats x, Ints n) {
  return hn::BitCast(FloatTag(), hn::Add(hn::BitCast(IntTag(), x), hn::ShiftLeft<23>(n)));
}

// Also for results that overflow, are subnormal or are NaN.
HWY_INLINE Floats any_exponential(Floats x) {
  const FloatTag d;
  const auto in_two_halves = [&](Floats factor, Ints n) HWY_ATTR {
    const Ints half = hn::ShiftRight<1>(n);
    return hn::Mul(times_power_of_two(factor, half),
                   times_power_of_two(hn::Set(d, 1.0F), hn::Sub(n, half)));
  };
  return hn::IfThenElse(hn::IsNaN(x), x,
                        exponential_by(hn::Min(x, hn::Set(d, 100.0F)), in_two_halves));
}

HWY_INLINE Floats exponential(Floats x) {
  const FloatTag d;
  // Underflow is slow, and masked attention scores would be full of it.
  const auto vanishes = hn::Lt(x, hn::Set(d, -104.0F));
  x = hn::IfThenZeroElse(vanishes, x);
  const auto at_once = [](Floats factor, Ints n) HWY_ATTR { return times_power_of_two(factor, n); };
  const bool are_normal = hn::AllTrue(d, hn::Le(hn::Abs(x), hn::Set(d, 86.0F)));
  return hn::IfThenZeroElse(
      vanishes, HWY_LIKELY(are_normal) ? exponential_by(x, at_once) : any_exponential(x));
}

HWY_INLINE Floats sigmoid(Floats x) {
  const Floats one = hn::Set(FloatTag(), 1.0F);
  return hn::Div(one, hn::Add(one, exponential(hn::Neg(x))));
}

// Highway's functions are defined only on part of the line.
HWY_INLINE Floats hyperbolic_tangent(Floats x) {
  return hn::IfThenElse(hn::IsNaN(x), x, hn::Tanh(FloatTag(), x));
}

template <bool kIsSine>
HWY_INLINE Floats sinusoid(Floats x) {
  const FloatTag d;
  const auto is_inside = hn::Le(hn::Abs(x), hn::Set(d, 39000.0F));
  const Floats inside = hn::IfThenElseZero(is_inside, x);
  const Floats near = kIsSine ? hn::Sin(d, inside) : hn::Cos(d, inside);
  if (HWY_LIKELY(hn::AllTrue(d, is_inside))) return near;
  HWY_ALIGN float far[hn::MaxLanes(d)];
  hn::Store(x, d, far);
  for (size_t i = 0; i < hn::Lanes(d); ++i) far[i] = kIsSine ? std::sin(far[i]) : std::cos(far[i]);
  return hn::IfThenElse(is_inside, near, hn::Load(d, far));
}

HWY_INLINE Floats polynomial(Floats x, std::initializer_list<float> highest_first) {
  Floats sum = hn::Zero(FloatTag());
  for (const float coefficient : highest_first)
    sum = hn::MulAdd(sum, x, hn::Set(FloatTag(), coefficient));
  return sum;
}

// Least-squares fits of erf(x) / x - 1 below 1, and of log(erfc(x)) from there to 4, where erf
// rounds to 1.
HWY_INLINE Floats error_function(Floats x) {
  const FloatTag d;
  const Floats one = hn::Set(d, 1.0F);
  const Floats ratio =
      polynomial(hn::Mul(x, x), {7.9334146e-05F, -0.000803482544F, 0.00519121625F, -0.026855398F,
                                 0.112836257F, -0.376126289F, 0.128379166F});
  const Floats beyond_one = hn::Sub(hn::Min(hn::Abs(x), hn::Set(d, 4.0F)), one);
  const Floats log_rest =
      polynomial(beyond_one, {-2.14866195e-05F, 0.000288589974F, -0.00201035501F, 0.0100451931F,
                              -0.0415630341F, -0.843107164F, -2.63896751F, -1.84960556F});
  const Floats outer = hn::CopySignToAbs(hn::Sub(one, hn::Exp(d, log_rest)), x);
  return hn::IfThenElse(hn::Ge(hn::Abs(x), one), outer, hn::MulAdd(x, ratio, x));
}

void compute(const TileOperation& op) {
  using enum Opcode;
  using P = const Place&;
  const int32_t immediate = op.immediate;
  const bool ignore_nan = immediate != 0;
  switch (op.opcode) {
    case kConstant:
    case kTable:
    case kInput:
    case kBroadcast:
    case kOutput:
    case kLookUp:
      return;

    case kAdd:
      return map(op, [](P p) HWY_ATTR { return hn::Add(p.a(), p.b()); });
    case kSubtract:
      return map(op, [](P p) HWY_ATTR { return hn::Sub(p.a(), p.b()); });
    case kMultiply:
      return map(op, [](P p) HWY_ATTR { return hn::Mul(p.a(), p.b()); });
    case kMultiplyAdd:
      return map(op, [](P p) HWY_ATTR { return hn::MulAdd(p.a(), p.b(), p.c()); });
    case kDivide:
      return map_scalars(op, divide);
    case kMinimum:
      return map(op, [](P p) HWY_ATTR { return hn::Min(p.a(), p.b()); });
    case kMaximum:
      return map(op, [](P p) HWY_ATTR { return hn::Max(p.a(), p.b()); });
    case kAbsolute:
      return map(op, [](P p) HWY_ATTR { return hn::Abs(p.a()); });
    case kAnd:
      return map(op, [](P p) HWY_ATTR { return hn::And(p.a(), p.b()); });
    case kOr:
      return map(op, [](P p) HWY_ATTR { return hn::Or(p.a(), p.b()); });
    case kXor:
      return map(op, [](P p) HWY_ATTR { return hn::Xor(p.a(), p.b()); });
    case kShiftLeft:
      return map(op, [](P p) HWY_ATTR { return hn::Shl(p.a(), p.shift()); });
    case kShiftRight:
      return map(op, [](P p) HWY_ATTR { return hn::Shr(p.a(), p.shift()); });
    case kCountLeadingZeros:
      return map<1>(op, [](P p) HWY_ATTR { return hn::LeadingZeroCount(p.a()); });
    case kShiftRightLogical:
      return map(op, [](P p) HWY_ATTR { return shift_right_logical(p.a(), p.shift()); });
    case kShiftRightRounded:
      return map<1>(op, [](P p) HWY_ATTR { return hn::RoundingShr(p.a(), p.shift()); });
    case kClamp:
      return map(op, [](P p) HWY_ATTR { return hn::Clamp(p.a(), p.b(), p.c()); });
    case kEqual:
      return map(op, [](P p) HWY_ATTR { return boolean(hn::Eq(p.a(), p.b())); });
    case kGreater:
      return map(op, [](P p) HWY_ATTR { return boolean(hn::Gt(p.a(), p.b())); });
    case kGreaterEqual:
      return map(op, [](P p) HWY_ATTR { return boolean(hn::Ge(p.a(), p.b())); });
    case kSelect:
      return map(op, [](P p) HWY_ATTR {
        return hn::IfThenElse(hn::Eq(p.a(), hn::Zero(IntTag())), p.c(), p.b());
      });
    case kScale:
      return map<1>(op, [=](P p) HWY_ATTR {
        return hn::Add(multiply_shift(p.a(), p.b(), immediate, Rounding::kSingle), p.c());
      });
    case kScaleDoubleRound:
      return map<1>(op, [=](P p) HWY_ATTR {
        return hn::Add(multiply_shift(p.a(), p.b(), immediate, Rounding::kDouble), p.c());
      });
    case kScaleEach:
      return map_scalars(op, static_cast<Rounding>(immediate) == Rounding::kDouble
                                 ? scale_each<Rounding::kDouble>
                                 : scale_each<Rounding::kSingle>);
    case kInterpolate:
      return map<1>(
          op, [table = op.operands[1].data](P p) HWY_ATTR { return interpolate(p.a(), table); });

    case kFloatAdd:
      return map(op, [](P p) HWY_ATTR { return hn::Add(p.x(), p.y()); });
    case kFloatSubtract:
      return map(op, [](P p) HWY_ATTR { return hn::Sub(p.x(), p.y()); });
    case kFloatMultiply:
      return map(op, [](P p) HWY_ATTR { return hn::Mul(p.x(), p.y()); });
    case kFloatDivide:
      return map<1>(op, [](P p) HWY_ATTR { return hn::Div(p.x(), p.y()); });
    case kFloatMinimum:
      return map<1>(op, [=](P p) HWY_ATTR { return minimum(p.x(), p.y(), ignore_nan); });
    case kFloatMaximum:
      return map<1>(op, [=](P p) HWY_ATTR { return maximum(p.x(), p.y(), ignore_nan); });
    case kFloatEqual:
      return map(op, [](P p) HWY_ATTR { return boolean(hn::Eq(p.x(), p.y())); });
    case kFloatGreater:
      return map(op, [](P p) HWY_ATTR { return boolean(hn::Gt(p.x(), p.y())); });
    case kFloatGreaterEqual:
      return map(op, [](P p) HWY_ATTR { return boolean(hn::Ge(p.x(), p.y())); });
    case kFloor:
      return map<1>(op, [](P p) HWY_ATTR { return signed_like(p.x(), hn::Floor(p.x())); });
    case kCeiling:
      return map<1>(op, [](P p) HWY_ATTR { return signed_like(p.x(), hn::Ceil(p.x())); });
    case kRoundTiesAway:
      return map<1>(op, [](P p) HWY_ATTR { return hn::Trunc(nudge_away(p.x())); });
    case kRoundTiesEven:
      return map<1>(op, [](P p) HWY_ATTR { return signed_like(p.x(), hn::Round(p.x())); });
    case kSquareRoot:
      return map<1>(op, [](P p) HWY_ATTR { return hn::Sqrt(p.x()); });
    case kReciprocalSquareRoot:
      return map_scalars(op, reciprocal_square_root);
    case kIntToFloat:
      return map(op, [](P p) HWY_ATTR { return hn::ConvertTo(FloatTag(), p.a()); });
    case kFloatToInt:
      return map<1>(op, [](P p) HWY_ATTR {
        return hn::NearestInt(hn::IfThenZeroElse(hn::IsNaN(p.x()), p.x()));
      });
    case kRoundToFloat16:
      return map<1>(op, [](P p) HWY_ATTR { return round_to<hwy::float16_t>(p.x()); });
    case kRoundToBfloat16:
      return map<1>(op, [](P p) HWY_ATTR { return round_to<hwy::bfloat16_t>(p.x()); });

    case kExp:
      return map<1>(op, [](P p) HWY_ATTR { return exponential(p.x()); });
    case kSigmoid:
      return map<1>(op, [](P p) HWY_ATTR { return sigmoid(p.x()); });
    case kTanh:
      return map<1>(op, [](P p) HWY_ATTR { return hyperbolic_tangent(p.x()); });
    case kErf:
      return map<1>(op, [](P p) HWY_ATTR { return error_function(p.x()); });
    case kLog:
      return map_scalars(op, logarithm);
    case kSin:
      return map<1>(op, [](P p) HWY_ATTR { return sinusoid<true>(p.x()); });
    case kCos:
      return map<1>(op, [](P p) HWY_ATTR { return sinusoid<false>(p.x()); });
  }
}

ComputeTile compute_tile() { return &compute; }

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(compute_tile);

ComputeTile choose_compute_tile() { return HWY_DYNAMIC_DISPATCH(compute_tile)(); }

}  // namespace assay::kernels
#endif
