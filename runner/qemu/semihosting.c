/* The port for Arm semihosting, by which an emulator or a debugger lends its own files. */
#include <string.h>

#include "../runner.h"

enum { kOpen = 0x01, kWrite = 0x05, kRead = 0x06, kExit = 0x18 };
enum { kForReading = 1, kForWriting = 5, kApplicationExit = 0x20026 };

static uintptr_t input, output;

static uintptr_t ask_host(uintptr_t operation, uintptr_t argument) {
  register uintptr_t r0 __asm__("r0") = operation;
  register uintptr_t r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

static uintptr_t ask_with(uintptr_t operation, uintptr_t first, uintptr_t second, uintptr_t third) {
  const uintptr_t arguments[] = {first, second, third};
  return ask_host(operation, (uintptr_t)arguments);
}

static uintptr_t open_file(const char* path, uintptr_t mode) {
  return ask_with(kOpen, (uintptr_t)path, mode, strlen(path));
}

/* Reading and writing answer with the number of bytes that are left. */
size_t assay_read(uint8_t* bytes, size_t most) {
  const size_t left = ask_with(kRead, input, (uintptr_t)bytes, most);
  return left < most ? most - left : 0;
}

void assay_write(const uint8_t* bytes, size_t count) {
  while (count > 0) {
    const size_t left = ask_with(kWrite, output, (uintptr_t)bytes, count);
    if (left >= count) return;
    bytes += count - left;
    count = left;
  }
}

void assay_exit(void) {
  for (;;) ask_host(kExit, kApplicationExit);
}

int main(void) {
  /* Semihosting's own console is for text. */
  input = open_file("/dev/stdin", kForReading);
  output = open_file("/dev/stdout", kForWriting);
  assay_serve();
  return 0;
}
