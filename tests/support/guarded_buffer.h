#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <new>
#include <vector>

#include "base/sizes.h"

namespace assay::testing {

/// An array that ends at an unmapped page, so that a kernel that overruns it faults.
template <class T>
class GuardedBuffer {
 public:
  /// Filled with a pattern, so that an element that is never written shows.
  explicit GuardedBuffer(size_t size) : size_(size) {
    const size_t page = sysconf(_SC_PAGESIZE);
    const size_t usable = round_up(size * sizeof(T), page);
    mapped_ = usable + page;
    start_ = static_cast<std::byte*>(
        mmap(nullptr, mapped_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (start_ == MAP_FAILED || mprotect(start_ + usable, page, PROT_NONE) != 0) {
      throw std::bad_alloc();
    }
    std::memset(start_, 0xA5, usable);
    data_ = reinterpret_cast<T*>(start_ + usable) - size;
  }

  explicit GuardedBuffer(const std::vector<T>& values) : GuardedBuffer(values.size()) {
    std::copy(values.begin(), values.end(), data_);
  }

  GuardedBuffer(const GuardedBuffer&) = delete;
  GuardedBuffer& operator=(const GuardedBuffer&) = delete;
  ~GuardedBuffer() { munmap(start_, mapped_); }

  T* data() const { return data_; }
  size_t size() const { return size_; }
  std::vector<T> to_vector() const { return {data_, data_ + size_}; }

 private:
  size_t size_;
  size_t mapped_;
  std::byte* start_;
  T* data_;
};

}  // namespace assay::testing
