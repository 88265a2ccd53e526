// Prints how many exact integer multiply-adds one core does in a second, when all operands are in
// registers. The argument is Assay's name of the instruction set: AVX2 or AVX3_DL.
#include <immintrin.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string_view>

namespace {

constexpr int kSums = 12;
constexpr int kRounds = 20000;

// The empty assembly keeps the compiler from sharing or dropping work.
[[gnu::target("avx2")]] void add_16_products() {
  __m256i factor = _mm256_set1_epi16(3);
  __m256i sums[kSums] = {};
  for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
    for (__m256i& sum : sums) {
      sum = _mm256_add_epi32(sum, _mm256_madd_epi16(factor, factor));
      asm volatile("" : "+x"(factor), "+x"(sum));
    }
  }
}

[[gnu::target("avx512f,avx512vnni")]] void add_64_products() {
  const __m512i factor = _mm512_set1_epi8(3);
  __m512i sums[kSums] = {};
  for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
    for (__m512i& sum : sums) {
      sum = _mm512_dpbusd_epi32(sum, factor, factor);
      asm volatile("" : "+v"(sum));
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  using Clock = std::chrono::steady_clock;
  const bool has_vnni = argc > 1 && std::string_view(argv[1]) == "AVX3_DL";
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int trial = 0; trial < 10000; ++trial) {
    const Clock::time_point start = Clock::now();
    (has_vnni ? add_64_products : add_16_products)();
    best = std::min<std::chrono::duration<double>>(best, Clock::now() - start);
  }
  std::printf("%.0f\n", (has_vnni ? 64.0 : 16.0) * kSums * kRounds / best.count());
}
