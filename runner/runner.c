#include "runner.h"

#include <setjmp.h>
#include <string.h>

/* All of a case's buffers lie in the arena. Assay sends no case of more than half its size. */
#ifndef ASSAY_ARENA_BYTES
#define ASSAY_ARENA_BYTES (1024 * 1024)
#endif

enum { kGuardBytes = 64, kAlignment = 16, kMostBlocks = ASSAY_BUFFERS + 12, kChunk = 4096 };
enum { kFiller = 0x6B, kGuard = 0x9D };
enum { kEndOfFrame = -1, kEndOfInput = -2 };

/* Frames. */

static uint8_t received[kChunk], unsent[kChunk];
static size_t received_count, received_at, unsent_count;
static uint32_t checksum;
static int ending; /* kEndOfFrame or kEndOfInput, once the current frame has reached it. */

static int next_on_line(void) {
  if (received_at == received_count) {
    received_at = 0;
    received_count = assay_read(received, sizeof received);
    if (received_count == 0) return kEndOfInput;
  }
  const uint8_t byte = received[received_at++];
  return byte == ASSAY_END ? kEndOfFrame : byte;
}

/* Returns how many bytes the frame still had. */
static size_t receive(void* destination, size_t count) {
  uint8_t* bytes = destination;
  uint32_t sum = checksum;
  size_t done = 0;
  while (done < count && !ending) {
    /* Most bytes are plain, and have been read already. */
    size_t at = received_at;
    for (uint8_t plain; done < count && at < received_count &&
                        (plain = received[at]) != ASSAY_END && plain != ASSAY_ESCAPE;
         ++at) {
      sum = assay_checksum(sum, bytes[done++] = plain);
    }
    received_at = at;
    if (done == count) break;
    int byte = next_on_line();
    if (byte == ASSAY_ESCAPE && (byte = next_on_line()) >= 0) byte ^= 0xFF;
    if (byte < 0) {
      ending = byte;
    } else {
      sum = assay_checksum(sum, bytes[done++] = (uint8_t)byte);
    }
  }
  checksum = sum;
  return done;
}

static void skip_rest_of_frame(void) {
  uint8_t ignored[64];
  while (!ending) receive(ignored, sizeof ignored);
}

static void flush(void) {
  assay_write(unsent, unsent_count);
  unsent_count = 0;
}

static void put(uint8_t byte) {
  if (unsent_count == sizeof unsent) flush();
  unsent[unsent_count++] = byte;
}

static void send(const void* source, size_t count) {
  uint32_t sum = checksum;
  for (const uint8_t* byte = source; count > 0; ++byte, --count) {
    const int is_special = *byte == ASSAY_END || *byte == ASSAY_ESCAPE;
    if (is_special) put(ASSAY_ESCAPE);
    put(is_special ? *byte ^ 0xFF : *byte);
    sum = assay_checksum(sum, *byte);
  }
  checksum = sum;
}

/* The arena. */

typedef struct {
  uint8_t* start;
  uint32_t bytes;
  uint32_t checksum; /* Of a buffer that the library may only read. */
} block;

static uint8_t arena[ASSAY_ARENA_BYTES];
static block blocks[kMostBlocks];
static size_t block_count, used;
static jmp_buf out_of_room;

static uint32_t checksum_of(const block* buffer) {
  /* By words, the last of which may reach into the guard. */
  uint32_t sum = 0;
  for (uint32_t at = 0, word = 0; at < buffer->bytes; at += sizeof word) {
    memcpy(&word, buffer->start + at, sizeof word);
    sum = (sum << 5 | sum >> 27) * 5 + word;
  }
  return sum;
}

static uint8_t* allocate(uint32_t bytes) {
  const size_t padding = -((uintptr_t)arena + used) % kAlignment;
  const size_t taken = used + padding + 2 * kGuardBytes;
  if (block_count == kMostBlocks || taken > sizeof arena || bytes > sizeof arena - taken) {
    longjmp(out_of_room, 1);
  }
  uint8_t* start = arena + used + padding + kGuardBytes;
  memset(start - kGuardBytes, kGuard, kGuardBytes);
  memset(start, kFiller, bytes);
  memset(start + bytes, kGuard, kGuardBytes);
  used = taken + bytes;
  blocks[block_count].start = start;
  blocks[block_count++].bytes = bytes;
  return start;
}

void* assay_scratch(int32_t bytes) { return allocate(bytes > 0 ? (uint32_t)bytes : 0); }

static int is_intact(const uint8_t* guard) {
  for (size_t i = 0; i < kGuardBytes; ++i) {
    if (guard[i] != kGuard) return 0;
  }
  return 1;
}

/* Requests. */

static assay_layer layer;

static void reply(int32_t verdict, int32_t number) {
  const assay_reply head = {ASSAY_TAG, layer.serial, verdict, number};
  put(ASSAY_END);
  checksum = ASSAY_CHECKSUM_START;
  send(&head, sizeof head);
  if (verdict <= ASSAY_CHANGED) {
    for (int i = ASSAY_STATE; i < ASSAY_BUFFERS; ++i) send(blocks[i].start, blocks[i].bytes);
  }
  const uint32_t sum = checksum;
  send(&sum, sizeof sum);
  put(ASSAY_END);
  flush();
}

void assay_report_crash(int32_t number) { reply(ASSAY_CRASHED, number); }

/* A long overrun also reaches the buffers after it, so the ends are looked at first. */
static void report(int32_t status) {
  for (int32_t verdict = ASSAY_WROTE_PAST, pass = 0; pass < 3; ++pass) {
    for (size_t i = 0; i < block_count; ++i) {
      const block* buffer = &blocks[i];
      const int is_spoiled = verdict == ASSAY_WROTE_PAST ? !is_intact(buffer->start + buffer->bytes)
                             : verdict == ASSAY_WROTE_BEFORE
                                 ? !is_intact(buffer->start - kGuardBytes)
                                 : i < ASSAY_STATE && checksum_of(buffer) != buffer->checksum;
      if (!is_spoiled) continue;
      reply(verdict, (int32_t)i);
      return;
    }
    verdict = pass == 0 ? ASSAY_WROTE_BEFORE : ASSAY_CHANGED;
  }
  reply(ASSAY_RAN, status);
}

static void answer(void) {
  void* buffers[ASSAY_BUFFERS];
  block_count = used = 0;
  for (int i = 0; i < ASSAY_BUFFERS; ++i) {
    uint8_t* start = allocate(layer.bytes[i]);
    buffers[i] = layer.bytes[i] > 0 ? start : NULL;
    if (i != ASSAY_OUTPUT) receive(start, layer.bytes[i]);
    if (i < ASSAY_STATE) blocks[i].checksum = checksum_of(&blocks[i]);
  }
  const uint32_t wanted = checksum;
  uint32_t stated = 0;
  const int is_whole = receive(&stated, sizeof stated) == sizeof stated && stated == wanted;
  skip_rest_of_frame();
  if (!is_whole) {
    reply(ASSAY_DAMAGED, 0);
  } else if (layer.function == ASSAY_HELLO) {
    reply(ASSAY_RAN, ASSAY_ARENA_BYTES);
  } else {
    const int32_t status = assay_call(&layer, buffers);
    if (status == ASSAY_LACKS_FUNCTION) {
      reply(ASSAY_NO_ADAPTER, 0);
    } else {
      report(status);
    }
  }
}

void assay_serve(void) {
  while (ending != kEndOfInput) {
    ending = 0;
    checksum = ASSAY_CHECKSUM_START;
    const size_t count = receive(&layer, sizeof layer);
    if (count == 0) continue; /* Between two frames. */
    if (count < sizeof layer || layer.tag != ASSAY_TAG) {
      skip_rest_of_frame();
      reply(ASSAY_DAMAGED, 0);
    } else if (setjmp(out_of_room) == 0) {
      answer();
    } else {
      skip_rest_of_frame();
      reply(ASSAY_NO_ROOM, 0);
    }
  }
}
