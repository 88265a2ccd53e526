// The last step of an SSD detector: decodes boxes and suppresses those that overlap better ones.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "ops/families.h"
#include "ops/families/boxes.h"

namespace assay::ops {
namespace {

enum DetectionInput { kEncodings, kClassScores, kAnchors, kLevels };
enum DetectionOutput { kDetections, kClasses, kBestScores, kCount };

struct Detection {
  float score;
  int32_t label;
  int32_t anchor;
  Box box;
};

// Ties go to the lower class, and then to the earlier anchor.
bool ranks_before(const Detection& a, const Detection& b) {
  if (a.score != b.score) return a.score > b.score;
  return a.label != b.label ? a.label < b.label : a.anchor < b.anchor;
}

// A NaN wins only if it comes first, as in std::max_element. Compilers make a vector of the running
// maxima.
template <class T>
T greatest(const Operand& numbers, int64_t begin, int64_t end) {
  const T* x = numbers.as<const T>().data();
  constexpr int64_t kLanes = 16 / sizeof(T);
  if (end - begin < kLanes) return *std::max_element(x + begin, x + end);
  std::array<T, kLanes> best, next;
  best.fill(x[begin]);
  for (; begin < end; begin += kLanes) {
    std::memcpy(next.data(), x + std::min(begin, end - kLanes), sizeof(next));
    for (int64_t k = 0; k < kLanes; ++k) best[k] = best[k] < next[k] ? next[k] : best[k];
  }
  T result = best[0];
  for (const T lane : best) result = result < lane ? lane : result;
  return result;
}

int64_t count_of(const Site& site, const graph::Key<int64_t>& key) {
  return site.attributes().get(key);
}

// Room for the detections that are kept and a candidate from each anchor, then for ranking classes.
int64_t detection_capacity(const Site& site) {
  return count_of(site, attr::kMaxDetections) + site.input(kAnchors).dim(0);
}

size_t detection_scratch(const Site& site) {
  return detection_capacity(site) * sizeof(Detection) +
         count_of(site, attr::kNumClasses) * sizeof(int32_t);
}

class Detector {
 public:
  explicit Detector(const Call& call)
      : call_(call),
        anchors_(call.input(kAnchors).dim(0)),
        classes_(count_of(call, attr::kNumClasses)),
        most_(count_of(call, attr::kMaxDetections)),
        threshold_(real(attr::kNmsScoreThreshold)),
        scales_{real(attr::kYScale), real(attr::kXScale), real(attr::kHScale), real(attr::kWScale)},
        detections_(reinterpret_cast<Detection*>(call.scratch())),
        labels_(reinterpret_cast<int32_t*>(detections_ + detection_capacity(call))) {}

  // Suppresses within each class, and keeps the best of all. Returns their number.
  int64_t detect_by_class() const {
    int64_t kept = 0;
    for (int32_t label = 0; label < classes_; ++label) {
      kept += suppress(detections_ + kept, label, count_of(call_, attr::kDetectionsPerClass),
                       [&](int64_t anchor) { return score(anchor, label); });
      std::sort(detections_, detections_ + kept, ranks_before);
      kept = std::min(kept, most_);
    }
    for (int64_t i = 0; i < kept; ++i) write(i, detections_[i], detections_[i].label);
    return kept;
  }

  // Suppresses once, by each anchor's best score, and lists the best classes of what remains.
  int64_t detect_across_classes() const {
    const int64_t kept =
        suppress(detections_, 0, most_, [&](int64_t anchor) { return best_score(anchor); });
    const int64_t stride = count_of(call_, attr::kMaxClassesPerDetection);
    const int64_t listed = std::min(stride, classes_);
    for (int64_t i = 0; i < kept; ++i) {
      rank_classes(detections_[i].anchor, listed);
      for (int64_t k = 0; k < listed; ++k) write(i * stride + k, detections_[i], labels_[k]);
    }
    return kept;
  }

 private:
  float real(const graph::Key<double>& key) const {
    return static_cast<float>(call_.attributes().get(key));
  }

  float level(int64_t quantized) const {
    return static_cast<float>(call_.input(kLevels).real(quantized + 128));
  }

  // A background class, if there is one, comes first and is passed over.
  float score(int64_t anchor, int64_t label) const {
    const Operand& scores = call_.input(kClassScores);
    const int64_t at = (anchor + 1) * scores.dim(2) - classes_ + label;
    if (scores.storage() == DType::kInt8) return level(scores.as<const int8_t>()[at]);
    return static_cast<float>(scores.real(at));
  }

  float best_score(int64_t anchor) const {
    const Operand& scores = call_.input(kClassScores);
    const int64_t end = (anchor + 1) * scores.dim(2), begin = end - classes_;
    if (scores.storage() == DType::kInt8) return level(greatest<int8_t>(scores, begin, end));
    if (scores.storage() == DType::kFloat32) return greatest<float>(scores, begin, end);
    return static_cast<float>(greatest<double>(scores, begin, end));
  }

  // LiteRT leaves the order of equal scores to std::partial_sort, so this does too.
  void rank_classes(int64_t anchor, int64_t count) const {
    std::iota(labels_, labels_ + classes_, 0);
    std::partial_sort(labels_, labels_ + count, labels_ + classes_,
                      [&](int32_t a, int32_t b) { return score(anchor, a) > score(anchor, b); });
  }

  Box decode(int64_t anchor) const {
    const Operand& encodings = call_.input(kEncodings);
    const auto code = [&](int k) {
      return encodings.real(anchor * encodings.dim(2) + k) / scales_[k];
    };
    const auto prior = [&](int k) { return call_.input(kAnchors).real(anchor * 4 + k); };
    const auto centre = [&](int k) {
      return static_cast<float>(code(k) * prior(k + 2) + prior(k));
    };
    const auto half = [&](int k) {
      return static_cast<float>(0.5 * std::exp(code(k + 2)) * prior(k + 2));
    };
    return {centre(0) - half(0), centre(1) - half(1), centre(0) + half(0), centre(1) + half(1)};
  }

  // Leaves at `kept` up to `most` detections, best first, and returns their number.
  template <class Score>
  int64_t suppress(Detection* kept, int32_t label, int64_t most, const Score& score_of) const {
    int64_t candidates = 0;
    for (int32_t anchor = 0; anchor < anchors_; ++anchor) {
      const float value = score_of(anchor);
      if (value >= threshold_) kept[candidates++] = {value, label, anchor};
    }
    // Few candidates are ever looked at, so they wait in a heap. It runs backwards, so that each
    // one taken from it lands at the next place from the front.
    const auto ranks_after = [](const Detection& a, const Detection& b) {
      return ranks_before(b, a);
    };
    const std::reverse_iterator heap(kept + candidates);
    std::make_heap(heap, heap + candidates, ranks_after);
    const float overlap = real(attr::kNmsIouThreshold);
    int64_t count = 0;
    for (int64_t i = 0; i < candidates && count < most; ++i) {
      std::pop_heap(heap, heap + (candidates - i), ranks_after);
      kept[i].box = decode(kept[i].anchor);
      const auto covers = [&](const Detection& better) {
        return intersection_over_union(better.box, kept[i].box) > overlap;
      };
      if (std::none_of(kept, kept + count, covers)) kept[count++] = kept[i];
    }
    return count;
  }

  void write(int64_t row, const Detection& detection, int32_t label) const {
    const auto [top, left, bottom, right] = detection.box;
    int64_t offset = 4 * row;
    for (const double edge : {top, left, bottom, right})
      call_.output(kDetections).set(offset++, edge);
    call_.output(kClasses).set(row, static_cast<double>(label));
    call_.output(kBestScores).set(row, double{score(detection.anchor, label)});
  }

  const Call& call_;
  int64_t anchors_;
  int64_t classes_;
  int64_t most_;
  float threshold_;
  std::array<float, 4> scales_;
  Detection* detections_;
  int32_t* labels_;
};

void check_detection(Check& check) {
  check.expect_shape(kAnchors, {kUnknownDimension, 4});
  if (check.input(kClassScores).dtype() == DType::kInt8) check.expect_shape(kLevels, {256});
  for (const DetectionInput input : {kEncodings, kClassScores}) {
    check.expect_shape(input, {1, check.input(kAnchors).dim(0), kUnknownDimension});
  }
  check.error_if(check.input(kEncodings).dim(2) < 4, "a box needs 4 numbers, but has {}",
                 check.input(kEncodings).dim(2));
  for (const auto& key : {attr::kMaxDetections, attr::kMaxClassesPerDetection,
                          attr::kDetectionsPerClass, attr::kNumClasses}) {
    const int64_t count = count_of(check, key);
    check.error_if(count < 1 || count > INT32_MAX, "{} must be a positive int32, but is {}",
                   key.name, count);
  }
  const int64_t classes = count_of(check, attr::kNumClasses),
                scores = check.input(kClassScores).dim(2);
  check.error_if(scores != classes && scores != classes + 1,
                 "an anchor must have scores for {} classes and at most a background, but has {}",
                 classes, scores);
  const int64_t rows =
      count_of(check, attr::kMaxDetections) * count_of(check, attr::kMaxClassesPerDetection);
  check.infer({1, rows, 4}, kDetections);
  check.infer({1, rows}, kClasses);
  check.infer({1, rows}, kBestScores);
  check.infer({1}, kCount);
}

void run_detection(const Call& call) {
  for (const Operand& output : call.outputs()) {
    for (int64_t i = 0; i < output.size(); ++i) output.set(i, 0.0);
  }
  const Detector detector(call);
  const bool by_class = call.attributes().get(attr::kUseRegularNms);
  const int64_t count = by_class ? detector.detect_by_class() : detector.detect_across_classes();
  call.output(kCount).set(0, static_cast<double>(count));
}

}  // namespace

std::vector<Operator> detection_operators() {
  return {
      // TFLite_Detection_PostProcess, with the same attributes. Rows without a detection hold 0.
      // An int8 score stands for one of the `levels`, which must not descend.
      {Op::kDetectionPostprocess,
       "encodings: T, scores: Score, anchors: T, levels?: Level "
       "-> boxes: T, classes: T, best_scores: T, count: T",
       {{"float32 float32 none"}, {"float32 int8 float32"}},
       check_detection,
       run_detection,
       {.needs = kExtra,
        .attributes = {attr::kMaxDetections, attr::kMaxClassesPerDetection,
                       attr::kDetectionsPerClass, attr::kNumClasses, attr::kUseRegularNms,
                       attr::kNmsScoreThreshold, attr::kNmsIouThreshold, attr::kYScale,
                       attr::kXScale, attr::kHScale, attr::kWScale},
        .range = any_value,
        .scratch_bytes = detection_scratch}},
  };
}

}  // namespace assay::ops
