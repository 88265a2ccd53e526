// TFLite Micro's operators that keep a part of a stream from run to run.
#include "base/sizes.h"
#include "formats/tflite/builtins.h"
#include "formats/tflite/schema.h"
#include "formats/tflite/scope.h"

namespace assay::formats::tflite {
namespace {

// Each frame of one run takes a few nodes.
constexpr int64_t kMostFrames = 4096;

class Memory {
 public:
  Memory(const LayerLowering& layer, std::string_view role, DType dtype, const Shape& shape,
         int8_t first_bytes = 0)
      : scope_(layer.scope()),
        variable_(scope_.own_variable(layer.output_index(0), role, dtype, shape, first_bytes)),
        before_(scope_.read_variable(variable_)) {}

  /// As the last run left it.
  const Expr& before() const { return before_; }
  void keep(const Expr& value) const { scope_.write_variable(variable_, value); }

 private:
  Scope& scope_;
  int variable_;
  Expr before_;
};

int64_t size_option(const LayerLowering& layer, std::string_view name, int64_t least) {
  const int64_t value = layer.option(name);
  expect(value >= least && value <= INT32_MAX, "its {} must be at least {}, but is {}", name, least,
         value);
  return value;
}

Expr rows_of(const LayerLowering& layer) {
  expect_rank(layer.input(), 1, graph::kMaxRank);
  const Expr input = layer.input().value;
  expect(input.size() > 0, "its input must not be empty");
  return input.reshape({-1, input.dim(-1)});
}

// Each row with the `length` samples that came before it.
Expr with_history(const LayerLowering& layer, const Expr& rows, int64_t length) {
  if (length == 0) return rows;
  const Memory history(layer, "history", rows.dtype(), {rows.dim(0), length});
  const Expr stream = ops::concatenate({history.before(), rows}, 1);
  history.keep(stream.slice(1, rows.dim(1), length));
  return stream;
}

void lower_delay(LayerLowering& layer) {
  const Expr rows = rows_of(layer);
  const Expr stream = with_history(layer, rows, size_option(layer, "delay_length", 0));
  layer.set_output(stream.slice(1, 0, rows.dim(1)).reshape(layer.input().value.shape()));
}

void lower_framer(LayerLowering& layer) {
  const Expr rows = rows_of(layer);
  const int64_t size = size_option(layer, "frame_size", 1),
                step = size_option(layer, "frame_step", 1);
  const bool is_prefilled = layer.option("prefill") != 0;
  expect(rows.dim(1) % step == 0 && (!is_prefilled || size >= step),
         "its step, {}, must divide its rows and fit its frames", step);
  const int64_t frames = rows.dim(1) / step,
                steps_to_fill = is_prefilled ? 1 : divide_up(size, step);
  layer.check_size({rows.dim(0), frames, size});
  std::vector<int64_t> positions(frames * size);
  for (int64_t i = 0; i < frames * size; ++i) positions[i] = i / size * step + i % size;
  Shape shape = layer.input().value.shape();
  shape.back() = frames;
  shape.push_back(size);
  const int64_t history = (is_prefilled ? size : steps_to_fill * step) - step;
  layer.set_output(with_history(layer, rows, history).gather(1, positions).reshape(shape));

  const Memory steps(layer, "steps", DType::kInt32, {});
  const Expr enough = steps.before().like(static_cast<double>(steps_to_fill));
  layer.set_output(greater(steps.before() + 2, enough), 1);
  steps.keep(minimum(steps.before() + static_cast<double>(frames), enough));
}

void lower_stacker(LayerLowering& layer) {
  const Expr frame = layer.input().value.reshape({1, size_option(layer, "num_channels", 1)});
  const int64_t left = size_option(layer, "stacker_left_context", 0);
  const int64_t depth = left + 1 + size_option(layer, "stacker_right_context", 0);
  const int64_t step = size_option(layer, "stacker_step", 1);
  expect(step <= depth, "its step, {}, must not pass its {} frames", step, depth);
  const Memory frames(layer, "frames", frame.dtype(), {depth, frame.size()});
  // One more than the frames that wait, so that 0 marks the first run.
  const Memory count(layer, "count", DType::kInt32, {});
  const auto number = [&](int64_t value) {
    return count.before().like(static_cast<double>(value));
  };
  const Expr is_first = equal(count.before(), number(0));
  const Expr stack = select(is_first, frame.tile({depth, 1}),
                            ops::concatenate({frames.before(), frame}, 0).slice(0, 1, depth));
  const Expr waiting = select(is_first, number(left + 1), count.before());
  const Expr is_full = greater(waiting, number(depth - 1));
  frames.keep(stack);
  count.keep(select(is_full, number(depth - step), waiting) + 1);
  layer.set_output(stack.reshape({-1}));
  layer.set_output(is_full, 1);
}

void lower_overlap_add(LayerLowering& layer) {
  expect_rank(layer.input(), 2, graph::kMaxRank);
  const Expr input = layer.input().value;
  const int64_t frames = input.dim(-2), size = input.dim(-1),
                step = size_option(layer, "frame_step", 1);
  expect(step <= size && input.size() > 0, "its step, {}, must fit its frames", step);
  if (frames > kMostFrames) fail<LimitError>("it has more than {} frames", kMostFrames);
  const Expr rows = input.reshape({-1, frames * size});
  const Memory pending(layer, "sums", input.dtype(), {rows.dim(0), size});
  Expr sums = pending.before();
  std::vector<Expr> finished;
  for (int64_t i = 0; i < frames; ++i) {
    const Expr frame = rows.slice(1, i * size, size);
    sums = is_float(input.dtype()) ? sums + frame
                                   : (sums.cast(DType::kInt32) + frame.cast(DType::kInt32))
                                         .clamp(INT16_MIN, INT16_MAX)
                                         .cast(input.dtype());
    finished.push_back(sums.slice(1, 0, step));
    sums = sums.pad(1, 0, step, 0).slice(1, step, size);
  }
  pending.keep(sums);
  Shape shape = input.shape();
  shape.pop_back();
  shape.back() *= step;
  layer.set_output(ops::concatenate(finished, 1).reshape(shape));
}

// A file without the option has the strides of the models for which the operator was made.
int64_t cycles_of(const LayerLowering& layer, const Shape& shape) {
  if (layer.option("cycles_max") > 0) return size_option(layer, "cycles_max", 1);
  if (shape[1] == 5 || shape[1] == 13 || shape[1] == 25) return 1;
  if (shape[2] == 2 && shape[3] == 96)
    fail<UnsupportedError>("it has no cycles_max, and the oracle's choice depends on other models");
  return 2;
}

void lower_circular_buffer(LayerLowering& layer) {
  expect_rank(layer.input(), 4);
  const Expr input = layer.input().value;
  const Encoding output = layer.output();
  const Shape& shape = output.tensor().shape;
  expect(
      shape.size() == 4 && input.dim(0) == 1 && input.dim(1) == 1 && input.dtype() == DType::kInt8,
      "it must take one step of int8, and give rank 4");
  const Memory slots(layer, "slots", DType::kInt8, shape,
                     static_cast<int8_t>(output.tensor().is_variable ? output.zero_point() : 0));
  const Expr shifted = ops::concatenate({slots.before(), input}, 1).slice(1, 1, shape[1]);
  slots.keep(shifted);
  layer.set_output(shifted);

  const int64_t cycles = cycles_of(layer, shape);
  if (cycles == 1) return;
  const Memory count(layer, "cycles", DType::kInt32, {});
  const Expr next = count.before() + 1;
  const Expr is_due = equal(next, next.like(static_cast<double>(cycles)));
  count.keep(select(is_due, next.like(0), next));
  layer.scope().stop_unless(is_due, layer.output_index(0));
}

}  // namespace

std::vector<Builtin> streaming_builtins() {
  return {{"SignalDelay", lower_delay, "", kAllTypes},
          {"SignalFramer", lower_framer, "", kAllTypes},
          {"SignalStacker", lower_stacker, "", kAllTypes},
          {"SignalOverlapAdd", lower_overlap_add, "", kAllTypes},
          {kCircularBuffer, lower_circular_buffer, "", kAllTypes}};
}

}  // namespace assay::formats::tflite
