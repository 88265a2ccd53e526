#include "cases/generate/generator.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/interrupt.h"
#include "base/sizes.h"
#include "base/text.h"
#include "cases/generate/cmsis_layer.h"
#include "cases/generate/original.h"

namespace assay::cases {
namespace {

constexpr int64_t kMostLayers = 256, kMostSteps = 1000;

void check_request(const CaseRequest& request) {
  const auto expect_within = [](std::string_view what, int64_t value, int64_t lowest,
                                int64_t highest) {
    if (value < lowest || value > highest)
      fail<InputError>("{} must be {} to {}, but is {}", what, lowest, highest, value);
  };
  expect_within("layers", request.layers, 1, kMostLayers);
  expect_within("steps", request.bounds.steps, 0, kMostSteps);
  expect_within("the bytes of a case", request.bounds.most_bytes, 1, int64_t{1} << 30);
  if (request.is_invalid && (request.format != Format::kTosa || request.like))
    fail<InputError>("invalid cases are generated only in the format tosa, and not like a model");
  if (holds_tosa(request.format) && request.is_for_runner)
    fail<InputError>("the runner calls CMSIS-NN, and takes no TOSA cases");
  if (request.format != Format::kCmsis && !request.is_for_runner) return;
  if (request.layers > 1)
    fail<InputError>("CMSIS-NN computes one layer at a time, so layers must be 1");
  if (request.bounds.arithmetic == Arithmetic::kLitert)
    fail<InputError>("CMSIS-NN has an arithmetic of TFLite Micro, and not litert");
  if (request.bounds.steps > 0 && !request.is_for_runner)
    fail<InputError>("CMSIS-NN's vectors hold one run, and take no steps");
}

bool has_type(const Kind& kind, const std::string& type, bool anywhere) {
  const std::vector<std::string_view> parts = split(kind.type, ":");
  return kind.type == type || parts[0] == type || (anywhere && std::ranges::count(parts, type) > 0);
}

std::vector<Kind> of_types(const std::vector<Kind>& kinds, const std::vector<std::string>& types) {
  std::vector<bool> is_chosen(kinds.size(), types.empty());
  for (const std::string& name : types) {
    const std::string type = lower_case(name);
    // A type that no input has is that of the weights or the output.
    const bool anywhere = type == "int4" || std::ranges::none_of(kinds, [&](const Kind& kind) {
                            return has_type(kind, type, false);
                          });
    std::set<std::string> known;
    bool is_known = false;
    for (size_t i = 0; i < kinds.size(); ++i) {
      known.emplace(split(kinds[i].type, ":")[0]);
      if (has_type(kinds[i], type, anywhere)) is_chosen[i] = is_known = true;
    }
    if (!is_known)
      fail<InputError>("no such layer has the type {}; there are {}", quote(name),
                       fmt::join(known, ", "));
  }
  std::vector<Kind> chosen;
  for (size_t i = 0; i < kinds.size(); ++i) {
    if (is_chosen[i]) chosen.push_back(kinds[i]);
  }
  return chosen;
}

// As the kinds spell them.
std::vector<std::string> spelled(const std::vector<std::string>& operators,
                                 const std::vector<Kind>& kinds) {
  std::set<std::string> known;
  for (const Kind& kind : kinds) {
    for (const std::string_view op : split(kind.op, "+")) known.emplace(op);
  }
  std::vector<std::string> names;
  for (const std::string& op : operators) {
    const auto found = std::ranges::find(known, lower_case(op),
                                         [](const std::string& name) { return lower_case(name); });
    if (found == known.end())
      fail<InputError>("there are no cases of the operator {}, but of {}", quote(op),
                       fmt::join(known, ", "));
    names.push_back(*found);
  }
  return names;
}

bool is_constant(const Specimen& specimen) {
  if (specimen.outputs.empty()) return false;
  const std::span<const std::byte> bytes = specimen.outputs[0].bytes();
  const size_t size = size_of(specimen.outputs[0].dtype());
  return bytes.size() > 2 * size &&
         std::equal(bytes.begin() + static_cast<int64_t>(size), bytes.end(), bytes.begin());
}

}  // namespace

std::string operators_of(const Specimen& specimen) {
  std::vector<std::string_view> names;
  if (const auto* graph = std::get_if<graph::Graph>(&specimen.model)) {
    for (const graph::Node& node : graph->main().nodes) names.push_back(name_of(node.op));
  } else {
    for (const auto& op : std::get<formats::tflite::Model>(specimen.model).subgraphs[0].operators)
      names.push_back(op.name);
  }
  return fmt::to_string(fmt::join(names, "+"));
}

std::vector<Kind> Generator::chosen_kinds() const {
  const CaseRequest& request = request_;
  std::vector<Kind> kinds =
      request.like ? kinds_like(request.like, request.layers, request.bounds, request.format)
                   : layer_kinds(request.format, request.bounds, request.is_invalid);
  const std::vector<std::string> operators = spelled(request.operators, kinds);
  if (request.layers > 1 && !request.like) {
    kinds =
        graph_kinds(request.format, request.bounds, request.is_invalid, request.layers, operators);
  } else if (!operators.empty()) {
    std::erase_if(kinds, [&](const Kind& kind) {
      return std::ranges::none_of(split(kind.op, "+"), [&](std::string_view op) {
        return std::ranges::count(operators, op) > 0;
      });
    });
  }
  return of_types(kinds, request.types);
}

Generator::Generator(const CaseRequest& request) : request_(request) {
  check_request(request);
  std::string obstacle = "the model has no layer with a result";
  for (Kind& kind : chosen_kinds()) {
    try {
      // Its simplest case shows whether a kind has any. A graph has no simplest one.
      const CaseRecipe simplest;
      Draws draws(simplest);
      if (kind.op.empty() || request.is_invalid) {
        draw(kind, 0, 50);
      } else {
        make(kind, draws);
      }
      kinds_.push_back(std::move(kind));
    } catch (const Error& error) {
      obstacle = fmt::format("{} {}: {}", kind.op.empty() ? "a graph of" : kind.op, kind.type,
                             error.what());
      if (request.like) left_out_.push_back(obstacle);
    }
  }
  if (kinds_.empty()) fail<InputError>("no case fits the request. As for {}", obstacle);

  // In a round each operator has a turn before any has its second, and the types take turns too.
  std::vector<Turn> firsts;
  for (size_t i = 0; i < kinds_.size(); ++i) {
    if (i == 0 || request.like || kinds_[i].op != kinds_[i - 1].op) firsts.emplace_back();
    firsts.back().kinds.push_back(i);
    firsts.back().count =
        std::max<int64_t>(kinds_[i].weight, divide_up(std::ssize(firsts.back().kinds), 6));
  }
  for (int64_t number = 0; !firsts.empty(); ++number) {
    for (const Turn& turn : firsts) round_.push_back({turn.kinds, number, turn.count});
    std::erase_if(firsts, [&](const Turn& turn) { return turn.count <= number + 1; });
  }
}

const Kind& Generator::kind_at(int64_t index) const {
  const Turn& turn = round_[index % std::ssize(round_)];
  const uint64_t number = index / std::ssize(round_) * turn.count + turn.number + request_.seed;
  return kinds_[turn.kinds[number % turn.kinds.size()]];
}

Specimen Generator::make(const Kind& kind, Draws& draws) const {
  Specimen specimen = kind.make(draws);
  if (request_.is_for_runner || request_.format == Format::kCmsis)
    expect_cmsis_layer(specimen, !request_.is_for_runner);
  if (specimen.op.empty()) specimen.op = kind.op.empty() ? operators_of(specimen) : kind.op;
  specimen.type = kind.type;
  specimen.layers = 1 + std::ranges::count(specimen.op, '+');
  specimen.recipe = std::move(draws.recipe());
  return specimen;
}

Specimen Generator::draw(const Kind& kind, uint64_t seed, int attempts) const {
  for (int attempt = 0;; ++attempt) {
    poll_interrupt();
    // Later attempts are smaller.
    Draws draws(mix(seed, attempt),
                std::max<int64_t>(request_.bounds.most_bytes / 2 >> std::min(attempt / 4, 30), 1));
    try {
      Specimen specimen = make(kind, draws);
      // Tensors all at one extreme are worth their constant output.
      const bool is_extreme = draws.wants_extremes();
      if (attempt > 2 || is_extreme || !is_constant(specimen)) return specimen;
    } catch (const Error&) {
      if (attempt >= attempts) throw;
    }
  }
}

Specimen Generator::at(int64_t index) const {
  const Kind& kind = kind_at(index);
  Specimen specimen = [&] {
    try {
      return draw(kind, mix(request_.seed, static_cast<uint64_t>(index)), 100);
    } catch (const Error&) {
      if (kind.op.empty() || request_.is_invalid) return draw(kind, 0, 50);
      const CaseRecipe simplest;
      Draws draws(simplest);
      return make(kind, draws);
    }
  }();
  specimen.seed = request_.seed;
  specimen.index = index;
  return specimen;
}

Specimen Generator::remake(const Specimen& first, const CaseRecipe& recipe) const {
  Draws draws(recipe);
  Specimen specimen = make(kind_at(first.index), draws);
  specimen.seed = first.seed;
  specimen.index = first.index;
  return specimen;
}

}  // namespace assay::cases
