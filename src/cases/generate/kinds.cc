#include "cases/generate/kinds.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <memory>

#include "base/text.h"
#include "cases/generate/tflite/draft.h"
#include "cases/generate/tosa/draft.h"
#include "ops/operator.h"
#include "ops/signature.h"

namespace assay::cases {
namespace {

using Types = std::vector<DType>;

// Runs of layers that compilers fuse. After a "=", shapes stay so that the last can join the first.
constexpr std::string_view kTflitePatterns =
    "CONV_2D,CONV_2D RELU,CONV_2D RELU6,PAD CONV_2D,PAD DEPTHWISE_CONV_2D,DEPTHWISE_CONV_2D "
    "CONV_2D,"
    "CONV_2D MAX_POOL_2D,CONV_2D MUL ADD,CONV_2D HARD_SWISH,CONV_2D LEAKY_RELU,CONV_2D QUANTIZE,"
    "= CONV_2D ADD,= CONV_2D CONV_2D ADD,= CONV_2D DEPTHWISE_CONV_2D CONV_2D ADD,= LOGISTIC MUL,"
    "= MEAN FULLY_CONNECTED LOGISTIC MUL,= MAX_POOL_2D CONCATENATION,TRANSPOSE TRANSPOSE,"
    "AVERAGE_POOL_2D RESHAPE FULLY_CONNECTED,FULLY_CONNECTED SOFTMAX,RESIZE_NEAREST_NEIGHBOR "
    "CONV_2D,"
    "STRIDED_SLICE CONV_2D,TRANSPOSE_CONV RELU";
constexpr std::string_view kTosaPatterns =
    "CONV2D RESCALE,CONV2D RESCALE CLAMP,PAD CONV2D RESCALE CLAMP,DEPTHWISE_CONV2D RESCALE CLAMP,"
    "CONV2D RESCALE TABLE,CONV2D RESCALE MAX_POOL2D,CONV2D MUL ADD RESCALE,= CONV2D RESCALE ADD "
    "RESCALE,"
    "= TABLE SIGMOID MUL RESCALE,= MAX_POOL2D CONCAT,TRANSPOSE CONV2D RESCALE TRANSPOSE,"
    "TRANSPOSE TRANSPOSE,RESHAPE RESHAPE,SLICE CONV2D RESCALE,AVG_POOL2D RESCALE,RESIZE RESCALE,"
    "REDUCE_SUM RESCALE,RESCALE RESCALE,CLAMP CLAMP,TRANSPOSE_CONV2D RESCALE CLAMP";

template <class FormatDraft>
struct Row {
  Sampler<FormatDraft> sampler;
  std::vector<Types> types;
};

std::vector<Types> types_of(std::string_view op, std::string_view listed) {
  if (listed.empty()) return ops::signature_of(*ops::op_named(op)).types_of_1_0();
  std::vector<Types> all;
  for (const std::string_view label : split(listed, " ")) {
    Types& types = all.emplace_back();
    for (const std::string_view name : split(label, ":")) types.push_back(*dtype_named(name));
  }
  return all;
}

// A last type that repeats goes without saying.
std::string label_of(Types types) {
  while (types.size() > 1 && types.back() == types[types.size() - 2]) types.pop_back();
  std::vector<std::string_view> names;
  for (const DType dtype : types) names.push_back(name_of(dtype));
  return fmt::to_string(fmt::join(names, ":"));
}

template <class FormatDraft, class... Families>
std::vector<Row<FormatDraft>> rows_from(Families... families) {
  std::vector<Row<FormatDraft>> rows;
  for (const auto family : {families...}) {
    for (const Sampler<FormatDraft>& sampler : family())
      rows.push_back({sampler, types_of(sampler.op, sampler.types)});
  }
  return rows;
}

template <class FormatDraft>
const std::vector<Row<FormatDraft>>& rows() {
  static const auto all = [] {
    if constexpr (std::is_same_v<FormatDraft, tosa::Draft>) {
      return rows_from<FormatDraft>(tosa::window_samplers, tosa::elementwise_samplers,
                                    tosa::layout_samplers);
    } else {
      return rows_from<FormatDraft>(tflite::product_samplers, tflite::reduction_samplers,
                                    tflite::arithmetic_samplers, tflite::activation_samplers,
                                    tflite::layout_samplers, tflite::slicing_samplers,
                                    tflite::recurrent_samplers, tflite::control_flow_samplers);
    }
  }();
  return all;
}

Specimen finish(tflite::Draft& d, bool /*is_invalid*/) { return d.finish(); }
Specimen finish(tosa::Draft& d, bool is_invalid) {
  return is_invalid ? d.finish_invalid() : d.finish();
}

template <class FormatDraft>
std::vector<Kind> kinds_of_layers(Format format, const Bounds& bounds, bool is_invalid) {
  std::vector<Kind> kinds;
  for (const Row<FormatDraft>& row : rows<FormatDraft>()) {
    for (const Types& types : row.types) {
      const auto make = [=, &row, &types](Draws& draws) {
        FormatDraft d(draws, bounds, format);
        d.op = row.sampler.op;
        d.types = types;
        row.sampler.layer(d, row.sampler.start(d));
        return finish(d, is_invalid);
      };
      kinds.push_back({std::string(row.sampler.op), label_of(types), make, row.sampler.weight});
    }
  }
  return kinds;
}

template <class FormatDraft>
class Chain {
 public:
  struct Pattern {
    std::vector<const Row<FormatDraft>*> rows;
    bool keeps_shape = false;
  };
  static constexpr bool kIsTosa = std::is_same_v<FormatDraft, tosa::Draft>;

  explicit Chain(const std::vector<std::string>& operators) {
    const auto is_wanted = [&](std::string_view op) {
      return operators.empty() || std::ranges::count(operators, op) > 0 || op == "RESCALE";
    };
    for (const std::string_view text : split(kIsTosa ? kTosaPatterns : kTflitePatterns, ",")) {
      Pattern pattern{.keeps_shape = text.starts_with('=')};
      const std::vector<std::string_view> names = split(text, "= ");
      if (!std::ranges::all_of(names, is_wanted)) continue;
      for (const std::string_view name : names) pattern.rows.push_back(&row_named(name));
      patterns_.insert(patterns_.end(), 3, pattern);
    }
    for (const std::string& op : operators) row_named(op);
    for (const Row<FormatDraft>& row : rows<FormatDraft>()) {
      if (row.sampler.chains && is_wanted(row.sampler.op)) patterns_.push_back({{&row}});
    }
  }

  void build(FormatDraft& d, DType base, int64_t layers) const {
    Draws& draws = d.draws();
    d.is_graph = true;
    d.types = {base};
    d.history = {images(d)};
    const int64_t count = draws.kept("layers", layers, 1, Aspect::kLayers, false);
    std::vector<const Row<FormatDraft>*> coming;
    for (int64_t layer = 0; layer < count; ++layer) {
      const std::string scope = fmt::format("layer {} ", layer);
      const FormatDraft before = d;
      const size_t drawn = draws.recipe().draws.size();
      for (int attempt = 0;; ++attempt) {
        draws.set_scope(scope);
        draws.set_attempt(attempt);
        try {
          add_layer(d, base, coming, attempt);
          break;
        } catch (const Error&) {
          if (!draws.is_random() || attempt == kAttempts) throw;
          d = before;
          draws.recipe().draws.resize(drawn);
          coming.clear();
        }
      }
    }
    draws.set_scope("");
    expect_fit(d.history.size() > 1, "it has no layer");
  }

 private:
  static constexpr int kAttempts = 30;

  static const Row<FormatDraft>& row_named(std::string_view op) {
    for (const Row<FormatDraft>& row : rows<FormatDraft>()) {
      if (row.sampler.op == op && row.sampler.chains) return row;
    }
    fail<InputError>("{} is generated only as a case of one layer", op);
  }

  // Those that take `from`. A graph leaves its type only for sums, and RESCALE brings it back.
  static const Types* types_from(const Row<FormatDraft>& row, DType from, DType base, bool widens) {
    const auto found = std::ranges::find_if(row.types, [&](const Types& types) {
      if (types[0] != from) return false;
      if (row.sampler.op != "RESCALE")
        return kIsTosa ? types.back() != DType::kFloat16 &&
                             (types.size() < 4 || types[1] != DType::kInt4)
                       : types.size() == 1;
      return types[2] == (widens ? DType::kInt32 : base) &&
             (types[1] == DType::kInt32) == (from != DType::kInt48);
    });
    return found == row.types.end() ? nullptr : &*found;
  }

  void add_layer(FormatDraft& d, DType base, std::vector<const Row<FormatDraft>*>& coming,
                 int attempt) const {
    Draws& draws = d.draws();
    const int x = d.history.back();
    const DType from = d.dtype(x);
    // Each layer records whether it starts a pattern, so that a recipe needs no failed attempts.
    const int64_t last = std::ssize(patterns_);
    const int64_t start = draws.fixed("pattern", last, [&](Random& random) {
      return coming.empty() || attempt > 0 ? random.between(1, last) : 0;
    });
    if (start > 0) {
      const Pattern& pattern = patterns_[start - 1];
      coming = pattern.rows;
      std::erase_if(coming, [&](const Row<FormatDraft>* row) {
        return !types_from(*row, base, base, false) &&
               (is_float(base) || !types_from(*row, DType::kInt32, base, false));
      });
      d.keeps_shape = pattern.keeps_shape;
      d.pattern_start = d.history.size() - 1;
    }
    expect_fit(!coming.empty(), "no layer of the pattern takes this type");
    const Row<FormatDraft>* row = coming.front();
    const bool widens = coming.size() > 1 && coming[1]->sampler.op == "ADD";
    const Types* types = types_from(*row, from, base, widens);
    if (types != nullptr) {
      coming.erase(coming.begin());
    } else {
      expect_fit(kIsTosa, "the layer does not take this type");
      types = types_from(row_named("RESCALE"), from, base, !types_from(*row, base, base, false));
      row = &row_named("RESCALE");
      expect_fit(types != nullptr, "nothing leads to the layer's type");
    }
    if (draws.kept("is there", 1, 0, Aspect::kLayers, false) == 0) return;
    d.op = row->sampler.op;
    d.types = *types;
    const int y = row->sampler.layer(d, x);
    d.check(y);
    d.history.push_back(y);
  }

  std::vector<Pattern> patterns_;
};

template <class FormatDraft>
std::vector<Kind> kinds_of_graphs(Format format, const Bounds& bounds, bool is_invalid,
                                  int64_t layers, const std::vector<std::string>& operators) {
  const auto chain = std::make_shared<const Chain<FormatDraft>>(operators);
  std::vector<Kind> kinds;
  for (const DType base : {DType::kInt8, DType::kInt16, DType::kUint8, DType::kFloat32}) {
    if (base == DType::kUint8 && (holds_tosa(format) || bounds.arithmetic != Arithmetic::kLitert))
      continue;
    const auto make = [=](Draws& draws) {
      FormatDraft d(draws, bounds, format);
      chain->build(d, base, layers);
      return finish(d, is_invalid);
    };
    kinds.push_back({"", std::string(name_of(base)), make});
  }
  return kinds;
}

}  // namespace

std::vector<Kind> layer_kinds(Format format, const Bounds& bounds, bool is_invalid) {
  return holds_tosa(format) ? kinds_of_layers<tosa::Draft>(format, bounds, is_invalid)
                            : kinds_of_layers<tflite::Draft>(format, bounds, is_invalid);
}

std::vector<Kind> graph_kinds(Format format, const Bounds& bounds, bool is_invalid, int64_t layers,
                              const std::vector<std::string>& operators) {
  return holds_tosa(format)
             ? kinds_of_graphs<tosa::Draft>(format, bounds, is_invalid, layers, operators)
             : kinds_of_graphs<tflite::Draft>(format, bounds, is_invalid, layers, operators);
}

}  // namespace assay::cases
