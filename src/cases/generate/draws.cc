#include "cases/generate/draws.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "graph/tensor_type.h"

namespace assay::cases {
namespace {

constexpr int64_t kLongest = int64_t{1} << 17;

int64_t small_size(Random& random) {
  const int64_t size = 1 + with_odds(random, {30, 15, 14, 12, 7, 4, 5, 5, 3, 5});
  return size < 10 ? size : random.between(10, 17);
}

// Kernels work in blocks, and have code of their own for what is left over.
int64_t size_near_a_block(Random& random) {
  const int64_t block = int64_t{1} << random.between(1, 7);
  const int64_t blocks = random.between(1, block < 64 ? 5 : 2);
  return std::max<int64_t>(block * blocks + random.pick({-2, -1, -1, 0, 0, 0, 1, 1, 2, 3}), 1);
}

// Where sums outgrow their accumulators.
int64_t deep_size(Random& random) {
  const int64_t bound = random.pick({512, 512, 1024});
  return bound + (random.one_in(2) ? random.between(-2, 12) : random.between(0, 300));
}

// Where indices and offsets outgrow 16 bits.
int64_t long_size(Random& random) {
  switch (with_odds(random, {1, 3, 5, 1})) {
    case 0:
      return random.pick({2048, 4096}) + random.between(-1, 9);
    case 1:
      return random.between(8190, 17000);
    case 2:
      return 32768 + random.between(-1, 200);
    default:
      return 65536 + random.between(-1, 20);
  }
}

}  // namespace

int64_t with_odds(Random& random, std::initializer_list<int> odds) {
  int64_t ticket = random.between(1, std::accumulate(odds.begin(), odds.end(), 0)), index = 0;
  while ((ticket -= odds.begin()[index]) > 0) ++index;
  return index;
}

uint64_t mix(uint64_t seed, std::string_view name) {
  for (const char letter : name) seed = (seed ^ static_cast<uint8_t>(letter)) * 0x100000001B3;
  return Random(seed).bits();
}

uint64_t mix(uint64_t seed, uint64_t number) { return Random(Random(seed).bits() + number).bits(); }

std::string Draw::text(int64_t of) const {
  if (!is_choice()) return fmt::format("{} {}", name, of);
  return name.substr(0, labels).append(split(std::string_view(name).substr(labels), "|").at(of));
}

Draws::Draws(uint64_t seed, int64_t most_elements) : recipe_{seed}, most_elements_(most_elements) {
  recipe_.draws.reserve(32);
}

Draws::Draws(const CaseRecipe& given) : given_(&given), recipe_{given.seed, given.variant} {}

Random Draws::stream(std::string_view name) const {
  return Random(mix(mix(recipe_.seed, prefix_), name));
}

Random Draws::data(std::string_view name) const {
  return Random(mix(stream(name).bits(), recipe_.variant));
}

std::optional<int64_t> Draws::given(const std::string& name) const {
  if (is_random()) return std::nullopt;
  const auto found = std::ranges::find(given_->draws, name, &Draw::name);
  return found == given_->draws.end() ? std::nullopt : std::optional(found->value);
}

int64_t Draws::record(Draw draw, int64_t lowest, int64_t highest,
                      FunctionRef<int64_t(Random&)> at_random) {
  draw.name.insert(0, prefix_);
  // What is asked for twice is one decision.
  const auto earlier = std::ranges::find(recipe_.draws, draw.name, &Draw::name);
  if (earlier != recipe_.draws.end()) return std::clamp(earlier->value, lowest, highest);
  draw.simplest = std::clamp<int64_t>(0, lowest, highest);
  Random random(mix(recipe_.seed + attempt_, draw.name));
  const int64_t value = is_random() ? at_random(random) : given(draw.name).value_or(draw.simplest);
  draw.value = std::clamp(value, lowest, highest);
  return recipe_.draws.emplace_back(std::move(draw)).value;
}

int64_t Draws::number(std::string_view name, int64_t lowest, int64_t highest, Aspect aspect,
                      FunctionRef<int64_t(Random&)> at_random) {
  return record({.name = std::string(name), .aspect = aspect}, lowest, highest, at_random);
}

int64_t Draws::between(std::string_view name, int64_t lowest, int64_t highest) {
  return seldom(name, lowest, highest, 1);
}

int64_t Draws::seldom(std::string_view name, int64_t lowest, int64_t highest, int one_in) {
  return number(name, lowest, highest, Aspect::kAttribute, [&](Random& random) {
    return random.one_in(one_in) ? random.between(lowest, highest) : 0;
  });
}

int64_t Draws::skewed(std::string_view name, int64_t most, std::initializer_list<int> odds) {
  return number(name, 1, most, Aspect::kAttribute,
                [&](Random& random) { return 1 + with_odds(random, odds); });
}

int Draws::choose(std::string_view labels, Aspect aspect, FunctionRef<int64_t(Random&)> at_random) {
  const Draw draw{.name = std::string(labels), .aspect = aspect, .labels = prefix_.size()};
  return static_cast<int>(record(draw, 0, std::ranges::count(labels, '|'), at_random));
}

int Draws::choose(std::string_view labels, std::initializer_list<int> odds, Aspect aspect) {
  return choose(labels, aspect, [&](Random& random) {
    return odds.size() > 0 ? with_odds(random, odds)
                           : random.between(0, std::ranges::count(labels, '|'));
  });
}

Shape Draws::random_sizes(const std::vector<std::string>& names, int64_t others,
                          int long_rows_in_100) {
  Random random(mix(stream(names[0]).bits(), attempt_));
  Shape sizes(names.size());
  for (int64_t& size : sizes) size = small_size(random);
  const int64_t special = random.between(0, std::ssize(sizes) - 1);
  const int64_t magnitude =
      is_stretched_ ? 0 : with_odds(random, {64 - long_rows_in_100, 28, 8, long_rows_in_100});
  constexpr int64_t (*kSizes[])(Random&) = {small_size, size_near_a_block, deep_size, long_size};
  constexpr int64_t kRooms[] = {1024, 2048, 6000, 100'000};
  const int64_t most = std::max<int64_t>(most_elements_ / others, 1);
  sizes[special] = kSizes[magnitude](random);
  if (sizes[special] > most) sizes[special] = random.between(1, most);
  is_stretched_ = is_stretched_ || sizes[special] > 500;

  // A long row is often alone. Else there are as many as fit, since offsets grow with both.
  int64_t room = std::clamp<int64_t>(kRooms[magnitude] / others, std::min<int64_t>(4, most), most);
  if (magnitude == 3 && (long_rows_in_100 <= 2 ? !random.one_in(4) : random.one_in(3))) room = 0;
  if (magnitude == 3 && special > 0)
    sizes[special - 1] = std::max<int64_t>(room / sizes[special], 1);
  while (graph::element_count(sizes) > std::max(room, sizes[special])) {
    const int64_t axis = random.between(0, std::ssize(sizes) - 1);
    if (axis != special && (magnitude < 3 || axis != special - 1))
      sizes[axis] = (sizes[axis] + 1) / 2;
  }
  if (sizes.size() == 1 && magnitude < 2)
    sizes[0] = std::min(sizes[0], std::max<int64_t>(4 * room, 4));
  return sizes;
}

Shape Draws::sizes(const std::vector<std::string>& names, int long_rows_in_100) {
  Shape sizes = is_random() && !names.empty() ? random_sizes(names, 1, long_rows_in_100)
                                              : Shape(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    sizes[i] = number(names[i], 1, kLongest, Aspect::kSize, [&](Random&) { return sizes[i]; });
  }
  return sizes;
}

int64_t Draws::size(const std::string& name, int64_t others) {
  return number(name, 1, kLongest, Aspect::kSize,
                [&](Random&) { return random_sizes({name}, others, 2)[0]; });
}

int64_t Draws::batch(std::string_view name) {
  return number(name, 1, 4, Aspect::kSize,
                [](Random& random) { return 1 + with_odds(random, {14, 4, 2, 1}); });
}

int64_t Draws::kept(std::string_view name, int64_t original, int64_t simplest, Aspect aspect,
                    bool is_told) {
  Draw draw{prefix_ + std::string(name), original, simplest, aspect, std::string::npos, is_told};
  draw.value = std::clamp(given(draw.name).value_or(original), std::min(original, simplest),
                          std::max(original, simplest));
  return recipe_.draws.emplace_back(std::move(draw)).value;
}

bool Draws::kept_flag(std::string_view labels) {
  const int64_t value = kept(labels, 1, 0, Aspect::kAttribute);
  recipe_.draws.back().labels = prefix_.size();
  return value == 1;
}

int64_t Draws::fixed(std::string_view name, int64_t highest,
                     FunctionRef<int64_t(Random&)> at_random) {
  const int64_t value = number(name, 0, highest, Aspect::kLayers, at_random);
  return recipe_.draws.back().simplest = value;
}

}  // namespace assay::cases
