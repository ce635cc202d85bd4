/* Frees what `cperf explain` found. */
#include "analysis/explain/report.h"

#include "analysis/explain/detect/words.h"

#include <math.h>
#include <stdlib.h>

static void listing_free(struct listing *listing)
{
    for (int side = OLD; side < SIDES; side++) {
        for (size_t i = 0; i < listing->row_count; i++)
            free(listing->rows[i].sides[side].text);
        free(listing->titles[side]);
    }
    free(listing->rows);
}

static void table_free(struct place_table *table)
{
    for (struct place_row *row = table->rows; row < table->rows + table->count; row++) {
        free(row->function);
        free(row->file);
        free(row->callee);
    }
    free(table->rows);
}

static void explanation_free(struct explanation *explanation)
{
    table_free(&explanation->places);
    table_free(&explanation->library_calls);
    for (size_t i = 0; i < explanation->finding_count; i++) {
        free(explanation->findings[i].function);
        free(explanation->findings[i].file);
        free(explanation->findings[i].text);
    }
    for (size_t i = 0; i < explanation->listing_count; i++)
        listing_free(&explanation->listings[i]);
    for (int side = OLD; side < SIDES; side++) {
        for (size_t i = 0; i < explanation->stack_counts[side]; i++)
            strings_free(&explanation->stacks[side][i].functions);
        free(explanation->stacks[side]);
    }
    free(explanation->findings);
    free(explanation->listings);
    free(explanation->verdict);
    free(explanation->remainder);
    strings_free(&explanation->notes);
}

void report_free(struct report *report)
{
    for (size_t i = 0; i < report->count; i++)
        explanation_free(&report->benchmarks[i]);
    free(report->benchmarks);
    *report = (struct report){0};
}

const char *evidence_name(enum evidence evidence)
{
    static const char *const names[] = {[EVIDENCE_EXACT] = "exact",
                                        [EVIDENCE_MODELLED] = "modelled",
                                        [EVIDENCE_SAMPLED] = "sampled",
                                        [EVIDENCE_STATIC] = "static"};
    return names[evidence];
}

void finding_effect(const struct finding *finding, struct buffer *out)
{
    if (!isnan(finding->speedup)) {
        buffer_printf(out, "%s ns/op", grouped(finding->ns).text);
        if (finding->speedup > 1)
            buffer_printf(out, ", %sx as fast without", grouped(finding->speedup).text);
        return;
    }
    if (!isnan(finding->instructions))
        buffer_printf(out, "%s instructions/op", grouped_change(finding->instructions).text);
    if (!isnan(finding->ns))
        buffer_printf(out, "%s%s ns/op", isnan(finding->instructions) ? "" : ", ",
                      grouped_change(finding->ns).text);
}
