/* Starts QEMU's boards mps2-an386 (Cortex-M4) and mps3-an547 (Cortex-M55). */
#include "../runner.h"

extern uint32_t assay_bss_start[], assay_bss_end[], assay_stack_top[];
int main(void);
void assay_exit(void);

#define COPROCESSOR_ACCESS (*(volatile uint32_t*)0xE000ED88)
#define FAULT_STATUS (*(volatile uint32_t*)0xE000ED28)

void assay_reset(void) {
  COPROCESSOR_ACCESS |= 0xFu << 20; /* Floating point and Helium. */
  __asm__ volatile("dsb\n isb" ::: "memory");
  for (volatile uint32_t* word = assay_bss_start; word < assay_bss_end; ++word) *word = 0;
  main();
  assay_exit();
}

static void on_fault(void) {
  assay_report_crash((int32_t)FAULT_STATUS);
  assay_exit();
}

__attribute__((section(".vectors"), used)) static const struct {
  uint32_t* stack;
  void (*handlers[7])(void);
} vectors = {assay_stack_top,
             {assay_reset, on_fault, on_fault, on_fault, on_fault, on_fault, on_fault}};
