/* The port for a PC: the standard input and output. */
#include <unistd.h>

#include "../runner.h"

size_t assay_read(uint8_t* bytes, size_t most) {
  const long count = read(STDIN_FILENO, bytes, most);
  return count > 0 ? (size_t)count : 0;
}

void assay_write(const uint8_t* bytes, size_t count) {
  for (long done = 0; count > 0; bytes += done, count -= (size_t)done) {
    done = write(STDOUT_FILENO, bytes, count);
    if (done <= 0) return;
  }
}

int main(void) {
  assay_serve();
  return 0;
}
