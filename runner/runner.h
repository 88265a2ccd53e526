/* The runner calls a CMSIS-NN library on the layers that `assay hunt --runner` sends it. */
#ifndef ASSAY_RUNNER_RUNNER_H
#define ASSAY_RUNNER_RUNNER_H

#include <stddef.h>

#include "protocol.h"

/* A port defines these two. The first waits for at least one byte, and returns how many it has
 * read, or 0 at the end. The second writes all. */
size_t assay_read(uint8_t* bytes, size_t most);
void assay_write(const uint8_t* bytes, size_t count);

/* A port's main() calls this. It returns at the end of the input. */
void assay_serve(void);

/* A fault handler may call this before it resets the board. Without it, a crash on a board that
 * Assay cannot see end is reported as a timeout. */
void assay_report_crash(int32_t number);

/* adapters.c defines this. An absent buffer is NULL. It returns the library's status, or
 * ASSAY_LACKS_FUNCTION. */
int32_t assay_call(const assay_layer* layer, void* const buffers[ASSAY_BUFFERS]);
#define ASSAY_LACKS_FUNCTION INT32_MIN

/* For adapters: exactly so many bytes, guarded at both ends and filled with a pattern. If there is
 * no room it does not return, and the case is skipped. */
void* assay_scratch(int32_t bytes);

#endif
