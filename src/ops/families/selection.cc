// Operators that choose or combine rows by their values, and complex numbers as one element.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/families.h"
#include "ops/families/boxes.h"
#include "ops/families/numbers.h"

namespace assay::ops {
namespace {

void check_top_k(Check& check) {
  check.expect_rank(0, 2);
  const int64_t count = check.list(attr::kOutputSize, 1)[0], length = check.input(0).dim(1);
  check.error_if(count < 0 || count > length || length > INT32_MAX,
                 "a row of {} has no {} largest values", length, count);
  check.infer({check.input(0).dim(0), count});
}

void run_top_k(const Call& call) {
  const Operand& input = call.input(0);
  const int64_t length = input.dim(1), count = call.output().dim(1);
  auto* order = reinterpret_cast<int32_t*>(call.scratch());
  with_number_type(input, [&]<class Number>(Number) {
    for (int64_t row = 0; row < input.dim(0); ++row) {
      const auto rank_of = [&](int32_t position) {
        const auto value = input.get<Number>(row * length + position);
        return std::tuple(!std::isnan(value), std::isnan(value) ? Number{} : value, -position);
      };
      std::iota(order, order + length, 0);
      std::partial_sort(order, order + count, order + length,
                        [&](int32_t a, int32_t b) { return rank_of(a) > rank_of(b); });
      for (int64_t i = 0; i < count; ++i) call.output().set(row * count + i, int64_t{order[i]});
    }
  });
}

void check_scatter_add(Check& check) {
  check.expect_rank(0, 2);
  const Shape& places = check.attributes().get(attr::kOutputSize);
  check.expect_shape(1, {check.input(0).dim(0), std::ssize(places)});
  check.error_if(std::ranges::any_of(places, [](int64_t size) { return size < 0; }),
                 "output_size must not be negative");
  check.infer({graph::element_count(places), check.input(0).dim(1)});
}

void run_scatter_add(const Call& call) {
  const Operand &rows = call.input(0), &output = call.output();
  const Shape& places = call.attributes().get(attr::kOutputSize);
  const int64_t width = rows.dim(1), depth = std::ssize(places);
  with_number_type(rows, [&]<class Number>(Number) {
    for (int64_t i = 0; i < output.size(); ++i) output.set(i, Number{});
    for (int64_t row = 0; row < rows.dim(0); ++row) {
      int64_t place = 0;
      for (int64_t axis = 0; axis < depth; ++axis) {
        const int64_t index = call.input(1).integer(row * depth + axis);
        call.require(index >= 0 && index < places[axis], "an index must be 0 to {}, but is {}",
                     places[axis] - 1, index);
        place = place * places[axis] + index;
      }
      for (int64_t i = 0; i < width; ++i) {
        output.set(place * width + i, call.add(output.get<Number>(place * width + i),
                                               rows.get<Number>(row * width + i), 64));
      }
    }
  });
}

enum SuppressionInput { kBoxes, kScores, kOverlap, kThreshold, kSigma };

struct Candidate {
  int32_t box;
  float score;
  /// The boxes that were chosen before this one have lowered its score already.
  int64_t first_unseen;
};

void check_suppression(Check& check) {
  check.expect_shape(kBoxes, {kUnknownDimension, 4});
  check.expect_shape(kScores, {check.input(kBoxes).dim(0)});
  for (const SuppressionInput input : {kOverlap, kThreshold, kSigma})
    check.expect_shape(input, {1});
  const int64_t most = check.attributes().get(attr::kMaxDetections);
  check.error_if(most < 0 || std::max(most, check.input(kScores).size()) > INT32_MAX,
                 "max_detections and the boxes must be 0 to 2^31 - 1, but the first is {}", most);
  check.infer({most}, 0);
  check.infer({most}, 1);
  check.infer({}, 2);
}

// Any two opposite corners make a box.
Box box_at(const Operand& boxes, int64_t index) {
  const auto edge = [&](int64_t k) { return static_cast<float>(boxes.real(4 * index + k)); };
  return {std::min(edge(0), edge(2)), std::min(edge(1), edge(3)), std::max(edge(0), edge(2)),
          std::max(edge(1), edge(3))};
}

// The oracle leaves the order of equal scores to its heap, so this one is written out.
class Candidates {
 public:
  explicit Candidates(std::byte* memory) : heap_(reinterpret_cast<Candidate*>(memory)) {}

  int64_t size() const { return size_; }

  void push(const Candidate& candidate) { raise(size_++, candidate); }

  Candidate pop() {
    const Candidate top = heap_[0], last = heap_[--size_];
    int64_t hole = 0;
    for (int64_t child = 1; child < size_; child = 2 * hole + 1) {
      if (child + 1 < size_ && !(heap_[child + 1].score < heap_[child].score)) ++child;
      heap_[hole] = heap_[child];
      hole = child;
    }
    if (size_ > 0) raise(hole, last);
    return top;
  }

 private:
  void raise(int64_t hole, const Candidate& candidate) {
    for (; hole > 0 && heap_[(hole - 1) / 2].score < candidate.score; hole = (hole - 1) / 2)
      heap_[hole] = heap_[(hole - 1) / 2];
    heap_[hole] = candidate;
  }

  Candidate* heap_;
  int64_t size_ = 0;
};

void run_suppression(const Call& call) {
  const auto number = [&](SuppressionInput input) {
    return static_cast<float>(call.input(input).real(0));
  };
  const float overlap = number(kOverlap), threshold = number(kThreshold), sigma = number(kSigma);
  const Operand &boxes = call.input(kBoxes), &chosen = call.output(0), &scores = call.output(1);
  Candidates candidates(call.scratch());
  for (int32_t box = 0; box < call.input(kScores).size(); ++box) {
    const auto score = static_cast<float>(call.input(kScores).real(box));
    if (score > threshold) candidates.push({box, score, 0});
  }
  int64_t count = 0;
  for (const int64_t most = std::min(candidates.size(), chosen.size());
       count < most && candidates.size() > 0;) {
    poll_interrupt();
    Candidate next = candidates.pop();
    const float before = next.score;
    bool is_covered = false;
    for (int64_t i = count - 1; i >= next.first_unseen && !is_covered && next.score > threshold;
         --i) {
      const float shared =
          intersection_over_union(box_at(boxes, next.box), box_at(boxes, chosen.integer(i)));
      is_covered = shared >= overlap;
      if (sigma > 0) next.score *= std::exp(static_cast<float>(-0.5 / sigma) * shared * shared);
    }
    next.first_unseen = count;
    if (is_covered) continue;
    if (next.score == before) {
      chosen.set(count, int64_t{next.box});
      scores.set(count++, double{next.score});
    }
    if (next.score > threshold) candidates.push(next);
  }
  call.output(2).set(0, count);
  for (; count < chosen.size(); ++count) {
    chosen.set(count, int64_t{0});
    scores.set(count, 0.0);
  }
}

void check_complex(Check& check) {
  check.expect_shape(1, check.input(0).shape());
  check.infer(check.input(0).shape());
}

void run_complex(const Call& call) {
  for (int64_t i = 0; i < 2 * call.output().size(); ++i)
    graph::store(call.output().data(), i, static_cast<float>(call.input(i % 2).real(i / 2)));
}

void check_complex_parts(Check& check) {
  check.infer(check.input(0).shape(), 0);
  check.infer(check.input(0).shape(), 1);
}

void run_complex_parts(const Call& call) {
  for (int64_t i = 0; i < 2 * call.input(0).size(); ++i)
    call.output(i % 2).set(i / 2, double{graph::load<float>(call.input(0).data(), i)});
}

}  // namespace

std::vector<Operator> selection_operators() {
  return {
      // The positions of the largest values of each row. Of equal ones the first is larger.
      {Op::kTopK,
       "rows: T -> positions: int32",
       {{"int8|int16|int32|int64|float32"}},
       check_top_k,
       run_top_k,
       {.needs = kExtra,
        .attributes = {attr::kOutputSize},
        .range = any_value,
        .scratch_bytes = [](const Site& site) { return sizeof(int32_t) * site.input(0).dim(1); }}},
      // Adds each row at its coordinates among `output_size`. An integer keeps its low bits.
      {Op::kScatterAdd,
       "rows: T, coordinates: int32 -> sums: T",
       {{"int8|int16|int32|int64|float32"}},
       check_scatter_add,
       run_scatter_add,
       {.needs = kExtra, .attributes = {attr::kOutputSize}}},
      // With a positive sigma, an overlap below the threshold lowers a box's score.
      {Op::kNonMaxSuppression,
       "boxes: T, scores: T, iou_threshold: T, score_threshold: T, sigma: T "
       "-> chosen: int32, chosen_scores: T, count: int32",
       {{"float32"}},
       check_suppression,
       run_suppression,
       {.needs = kExtra,
        .attributes = {attr::kMaxDetections},
        .range = any_value,
        .scratch_bytes =
            [](const Site& site) { return sizeof(Candidate) * site.input(kScores).size(); }}},
      // An int64 holds the bits of the two float32 parts.
      {Op::kComplex,
       "real: T, imaginary: T -> output: int64",
       {{"float32"}},
       check_complex,
       run_complex,
       {.needs = kExtra, .range = any_value}},
      {Op::kComplexParts,
       "input: int64 -> real: T, imaginary: T",
       {{"float32"}},
       check_complex_parts,
       run_complex_parts,
       {.needs = kExtra, .range = any_value}},
  };
}

}  // namespace assay::ops
