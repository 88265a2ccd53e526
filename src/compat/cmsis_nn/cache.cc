#include "compat/cmsis_nn/cache.h"

#include <algorithm>
#include <cstring>
#include <string_view>

#include "api/model_state.h"

namespace assay::cmsis_nn {
namespace {

constexpr size_t kMostBytes = size_t{128} << 20;
// Layers whose constants differ only where they are not hashed are all compared in full.
constexpr size_t kMostAlike = 8;
// After so many new layers in a row, most take the place of the one before.
constexpr size_t kPatience = 1024, kKeptOneIn = 16;

size_t hash_of(Constant bytes) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

// Hashing all weights would take longer than comparing them, which must be done anyway.
size_t hash_of(const Layer& layer) {
  constexpr size_t kSample = 32;
  size_t hash = hash_of(layer.numbers);
  for (const Constant constant : layer.constants) {
    hash = hash * 31 + hash_of(constant.first(std::min(constant.size(), kSample)));
  }
  return hash;
}

bool are_equal(Constant a, Constant b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0);
}

// More than a prepared layer takes: packing widens weights, and the arena holds 32-bit tensors.
size_t estimate_bytes(const graph::Graph& graph) {
  constexpr size_t kOverhead = size_t{64} << 10;
  size_t bytes = kOverhead;
  for (const graph::Value& value : graph.values) {
    bytes += value.is_constant() ? 10 * value.data.size() : value.type.bytes() / 2;
  }
  return bytes;
}

}  // namespace

bool Cache::Entry::serves(const Layer& layer) const {
  return lower == layer.lower && are_equal(numbers, layer.numbers) &&
         std::ranges::equal(constants, layer.constants, are_equal);
}

Prepared& Cache::get(const Layer& layer) {
  const size_t hash = hash_of(layer);
  const auto [first, last] = by_hash_.equal_range(hash);
  const auto found =
      std::find_if(first, last, [&](const auto& each) { return each.second->serves(layer); });
  if (found != last) {
    if (found->second != entries_.begin()) misses_ = 0;
    entries_.splice(entries_.begin(), entries_, found->second);
  } else {
    add(layer, hash);
  }
  return entries_.front().prepared;
}

void Cache::add(const Layer& layer, size_t hash) {
  graph::Graph graph = layer.lower(layer.numbers, layer.constants);
  const size_t bytes = estimate_bytes(graph);
  // A caller that never repeats a layer, such as a test, then keeps using memory that is warm.
  ++misses_;
  if (misses_ > kPatience && !entries_.empty() && misses_ % kKeptOneIn != 0)
    erase(entries_.begin());
  if (by_hash_.count(hash) == kMostAlike) {
    erase(std::prev(
        std::ranges::find(entries_.rbegin(), entries_.rend(), hash, &Entry::hash).base()));
  }
  while (!entries_.empty() && bytes_ + bytes > kMostBytes) erase(std::prev(entries_.end()));

  const Model model = api::model_of("the layer", std::move(graph), options());
  Entries fresh;
  fresh.push_back({hash,
                   layer.lower,
                   {layer.numbers.begin(), layer.numbers.end()},
                   {},
                   {model, model.session()},
                   bytes});
  for (const Constant constant : layer.constants) {
    fresh.front().constants.emplace_back(constant.begin(), constant.end());
  }
  by_hash_.emplace(hash, fresh.begin());
  entries_.splice(entries_.begin(), fresh);  // Last, so that running out of memory changes nothing.
  bytes_ += bytes;
}

void Cache::erase(Entries::iterator entry) {
  const auto [first, last] = by_hash_.equal_range(entry->hash);
  by_hash_.erase(std::find_if(first, last, [&](const auto& each) { return each.second == entry; }));
  bytes_ -= entry->bytes;
  entries_.erase(entry);
}

}  // namespace assay::cmsis_nn
