/* Makes JSON of texts, figures and notes. */
#include "report/format/json.h"

#include "benchfmt/utf8.h"

#include <math.h>

json_t *json_text(const char *text)
{
    char *valid = utf8_repair(text);
    json_t *string = json_string(valid);
    free(valid);
    return string;
}

void json_put_document(struct buffer *out, json_t *document)
{
    char *text = json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    buffer_printf(out, "%s\n", text);
    free(text);
    json_decref(document);
}

json_t *json_texts(const struct strings *texts)
{
    json_t *array = json_array();
    for (size_t i = 0; i < texts->count; i++)
        json_array_append_new(array, json_text(texts->items[i]));
    return array;
}

json_t *json_figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

void json_set(json_t *object, const char *key, json_t *value)
{
    char *valid = utf8_repair(key);
    json_object_set_new(object, valid, value);
    free(valid);
}

json_t *json_with_notes(json_t *object, const struct notes *notes)
{
    json_t *plain = json_array(), *warnings = json_array();
    for (size_t i = 0; i < notes->count; i++)
        json_array_append_new(notes->items[i].warning ? warnings : plain,
                              json_text(notes->items[i].text));
    json_object_set_new(object, "notes", plain);
    json_object_set_new(object, "warnings", warnings);
    return object;
}
