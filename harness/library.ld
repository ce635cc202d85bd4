/* Gathers the harness's code in one range, by which profiles and counts leave it out. */
SECTIONS
{
    .text.cperf : {
        HIDDEN(harness_start = .);
        EXCLUDE_FILE(*heap_hooks*.o) *(.text .text.*)
        HIDDEN(harness_end = .);
    }
}
