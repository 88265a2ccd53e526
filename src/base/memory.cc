#include "base/memory.h"

#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace assay {

int64_t available_memory() {
  int64_t available = 0;
  std::ifstream table("/proc/meminfo");
  for (std::string word; table >> word;) {
    int64_t kilobytes = 0;
    if ((word == "MemAvailable:" || word == "SwapFree:") && table >> kilobytes)
      available += kilobytes << 10;
  }
  if (available == 0) available = INT64_MAX;
  // The file says "max" where there is no limit.
  if (int64_t limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit)
    available = std::min(available, limit);
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
    available = std::min(available, static_cast<int64_t>(limit.rlim_cur));
  return available;
}

}  // namespace assay
