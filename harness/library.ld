/* Gathers the harness's code in one range, by which profiles and counts leave it out. The
   heap hooks follow it: they are part of the measured work. */
SECTIONS
{
    .text.cperf : {
        HIDDEN(harness_start = .);
        EXCLUDE_FILE(*heap_hooks*.o) *(.text .text.*)
        HIDDEN(harness_end = .);
        *heap_hooks*.o(.text .text.*)
        HIDDEN(hooks_end = .);
    }
}
