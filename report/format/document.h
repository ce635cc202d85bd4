/* A report says once what it has, as headings, paragraphs, tables and notes. A format writes it. */
#pragma once

#include "base/notes.h"
#include "report/format/table.h"

/* A sentence and the list under it. Any part may be NULL or empty. All texts are plain. */
struct paragraph {
    const char *strong; /* the first words, emphasized */
    const char *text;
    struct strings items;
    struct strings terms; /* none, or a short word to stand before each item */
};

/* Start as `{format, .out = out}`. */
struct document {
    const struct report_format *format;
    struct buffer *out;
    struct buffer *aside; /* for standard error; only a format that `is_data` needs it */
    bool begun;           /* something came before, so the next block is set apart */
    size_t lines;         /* for the format's own use */
};

/* To add one, define it in a file of its own and list it in report/format/formats.c. */
struct report_format {
    const char *name;
    bool stands_alone; /* its readers do not see standard error, so it has the notes and verdict */
    bool is_data;      /* it has only tables, whose figures are neither scaled nor left out */
    void (*heading)(struct document *document, const char *text);
    void (*paragraph)(struct document *document, const struct paragraph *paragraph);
    void (*table)(struct document *document, struct report_table *table);
};

void document_heading(struct document *document, const char *text);
void document_paragraph(struct document *document, const struct paragraph *paragraph);
/* Nothing if it is empty. The title may be NULL, and plain text leaves it out. */
void document_list(struct document *document, const char *title, const struct strings *items);
/* Frees the table. */
void document_table(struct document *document, struct report_table *table);

/* Each lists its kind of note, if the format stands alone. Warnings belong before the figures. */
void document_warnings(struct document *document, const struct notes *notes);
void document_notes(struct document *document, const struct notes *notes);

/* For formats: starts a block, after a blank line unless it is the first, and returns `out`. */
struct buffer *document_block(struct document *document);
