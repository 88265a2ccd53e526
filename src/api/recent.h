#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace assay::api {

/// The few values whose keys were last asked for.
template <class Key, class Value, size_t kCapacity>
class Recent {
 public:
  /// The value for `key`, from `make()` if it has none. It stays in place until the next call.
  template <class Make>
  Value& get(const Key& key, const Make& make) {
    auto found = std::find_if(entries_.begin(), entries_.end(),
                              [&](const auto& entry) { return entry.first == key; });
    if (found == entries_.end()) {
      Value value = make();
      if (entries_.size() == kCapacity) entries_.pop_back();
      found = entries_.emplace(entries_.end(), key, std::move(value));
    }
    std::rotate(entries_.begin(), found, found + 1);
    return entries_.front().second;
  }

 private:
  std::vector<std::pair<Key, Value>> entries_;
};

}  // namespace assay::api
