#include "base/weight_store.h"

#include <algorithm>
#include <vector>

namespace assay {
namespace {

// A smaller constant is made again faster than it is found.
constexpr size_t kLeastStoredBytes = 256;

struct Derived {
  std::vector<Bytes> sources;  // Held so that no other constant can take their addresses.
  Bytes result;
};

}  // namespace

Shelf& WeightStore::shelf_of(const Bytes& constant) {
  Entry& entry = entries_[{constant.data(), constant.size()}];
  if (entry.owner.expired()) entry = {constant.owner()};
  return entry.shelf;
}

void WeightStore::forget_unused() {
  std::erase_if(entries_, [](const auto& entry) { return entry.second.owner.expired(); });
  for (auto& [memory, entry] : entries_) entry.shelf.forget_unused();
}

Shelf* shelf_of(WeightStore* store, const Bytes& constant) {
  return store != nullptr && constant ? &store->shelf_of(constant) : nullptr;
}

Bytes derive(WeightStore* store, Recipe recipe, std::span<const Bytes> sources,
             FunctionRef<Bytes()> make) {
  if (store == nullptr || sources.empty()) return make();
  const Bytes& largest = *std::ranges::max_element(sources, {}, &Bytes::size);
  if (largest.size() < kLeastStoredBytes) return make();
  for (const Bytes& source : sources) {
    // Readers make the small ones, such as shapes and scales, anew each time.
    const bool by_content = source.size() < std::max(kLeastStoredBytes, largest.size() / 16);
    recipe.add(by_content, source.size());
    if (by_content) {
      recipe.add(source.span());
    } else {
      recipe.add(reinterpret_cast<uintptr_t>(source.data()));
    }
  }
  const auto derived = store->shelf_of(largest).share(
      recipe, [&] { return Derived{{sources.begin(), sources.end()}, make()}; });
  return {derived, derived->result.span()};
}

}  // namespace assay
