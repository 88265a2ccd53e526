// Prints how many exact integer multiply-adds one core does in a second with AVX2, when all
// operands are in registers: a vpmaddwd and a vpaddd for each 16.
#include <immintrin.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

namespace {

constexpr int kSums = 12;
constexpr int kRounds = 20000;

[[gnu::target("avx2")]] void multiply_and_add() {
  __m256i factor = _mm256_set1_epi16(3);
  __m256i sums[kSums] = {};
  for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
    for (__m256i& sum : sums) {
      sum = _mm256_add_epi32(sum, _mm256_madd_epi16(factor, factor));
      asm volatile(""
                   : "+x"(factor), "+x"(sum));  // Keeps the compiler from sharing or dropping work.
    }
  }
}

}  // namespace

int main() {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int trial = 0; trial < 10000; ++trial) {
    const Clock::time_point start = Clock::now();
    multiply_and_add();
    best = std::min<std::chrono::duration<double>>(best, Clock::now() - start);
  }
  std::printf("%.0f\n", 16.0 * kSums * kRounds / best.count());
}
