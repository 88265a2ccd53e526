/* Memory that mps2-an386 and mps3-an547 both have. QEMU loads each part where it belongs. */
MEMORY {
  CODE (rx) : ORIGIN = 0x00000000, LENGTH = 512K
  DATA (rw) : ORIGIN = 0x20000000, LENGTH = 512K
  LARGE (rw) : ORIGIN = 0x21000000, LENGTH = 4M
}

ENTRY(assay_reset)
assay_stack_top = ORIGIN(DATA) + LENGTH(DATA);

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > CODE
  .ARM.exidx : { *(.ARM.exidx*) } > CODE
  .data : { *(.data*) } > DATA
  .bss (NOLOAD) : ALIGN(4) {
    assay_bss_start = .;
    *(.bss*) *(COMMON)
    . = ALIGN(4);
    assay_bss_end = .;
  } > LARGE
}
