/* Parsing and formatting LLSD: the choice of form, and the limits. */
#include "wire/llsd_forms.h"
#include "wire/llsd_value.h"

static const struct {
    lludp_status (*parse)(lludp_bytes input, lludp_llsd **value);
    void (*write)(struct document *document, const lludp_llsd *value);
} forms[] = {
    [LLUDP_LLSD_AS_XML] = {llsd_xml_parse, llsd_xml_write},
    [LLUDP_LLSD_AS_BINARY] = {llsd_binary_parse, llsd_binary_write},
    [LLUDP_LLSD_AS_NOTATION] = {llsd_notation_parse, llsd_notation_write},
};

static bool is_form(lludp_llsd_form form)
{
    return (size_t)form < sizeof forms / sizeof forms[0];
}

bool llsd_budget_spend(struct llsd_budget *budget, bool is_container)
{
    budget->depth += is_container;
    budget->values++;
    return budget->depth <= LLUDP_LLSD_MAX_DEPTH && budget->values <= LLUDP_LLSD_MAX_VALUES;
}

lludp_status llsd_adopt(lludp_llsd *container, lludp_llsd *key, lludp_llsd *child,
                        lludp_status status)
{
    if (status != LLUDP_OK)
        lludp_llsd_free(child);
    else if (key ? !lludp_llsd_set(container, lludp_llsd_as_string(key), child)
                 : !lludp_llsd_append(container, child))
        status = LLUDP_NO_MEMORY;
    lludp_llsd_free(key);
    return status;
}

lludp_reader llsd_reader_after_header(lludp_bytes input)
{
    lludp_reader reader = lludp_reader_of(input);
    if (input.size < 2 || memcmp(input.data, "<?", 2) != 0)
        return reader;
    const uint8_t *end = memmem(input.data, input.size, "?>", 2);
    if (end) {
        reader.position = (size_t)(end - input.data) + 2;
        if (lludp_reader_left(&reader) && input.data[reader.position] == '\n')
            reader.position++;
    }
    return reader;
}

lludp_status llsd_check(const lludp_llsd *value, unsigned depth)
{
    if (!llsd_is_complete(value))
        return LLUDP_NO_MEMORY;
    lludp_llsd_type type = lludp_llsd_type_of(value);
    if ((type == LLUDP_LLSD_ARRAY || type == LLUDP_LLSD_MAP) && depth >= LLUDP_LLSD_MAX_DEPTH)
        return LLUDP_TOO_LARGE;
    lludp_status status = LLUDP_OK;
    for (size_t i = 0; status == LLUDP_OK && i < lludp_llsd_count(value); i++)
        status = llsd_check(lludp_llsd_at(value, i), depth + 1);
    return status;
}

lludp_status lludp_llsd_parse(lludp_llsd_form form, lludp_bytes input, lludp_llsd **value)
{
    *value = NULL;
    if (!is_form(form))
        return LLUDP_INVALID;
    if (input.size > LLUDP_LLSD_MAX_BYTES)
        return LLUDP_TOO_LARGE;
    lludp_status status = forms[form].parse(input, value);
    if (status != LLUDP_OK) {
        lludp_llsd_free(*value);
        *value = NULL;
    }
    return status;
}

lludp_status lludp_llsd_format(lludp_llsd_form form, const lludp_llsd *value, char **output,
                               size_t *size)
{
    struct document document = {.status = is_form(form) ? llsd_check(value, 0) : LLUDP_INVALID};
    if (document.status == LLUDP_OK)
        forms[form].write(&document, value);
    return document_finish(&document, output, size);
}
