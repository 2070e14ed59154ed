/* A stack of open elements over expat. Each element that closes gives a value or a key to its
 * parent. Entities can only be declared in a document type declaration, and those are refused. */
#include "wire/xml_reader.h"

#include "wire/llsd_forms.h"
#include "wire/llsd_scalar.h"

#include <expat.h>
#include <stdlib.h>

/* XML-RPC spends three elements on each level of containers, and a few around them. */
enum { MAX_OPEN_ELEMENTS = 3 * LLUDP_LLSD_MAX_DEPTH + 8 };

struct frame {
    const struct xml_element *element;
    lludp_llsd *value;
    lludp_llsd *key;
    bool base16;
};

struct reader {
    XML_Parser parser;
    const struct xml_element *elements;
    lludp_status status;
    struct llsd_budget budget;
    struct document text; /* since the last tag */
    size_t top;
    struct frame frames[MAX_OPEN_ELEMENTS];
};

static const struct xml_element whole_document = {.offers = XML_PLACE_ROOT,
                                                  .role = XML_ROLE_WRAPPER};

static void stop_unless_ok(struct reader *reader, lludp_status status)
{
    if (status != LLUDP_OK && reader->status == LLUDP_OK) {
        reader->status = status;
        XML_StopParser(reader->parser, XML_FALSE);
    }
}

static bool is_container(const struct xml_element *element)
{
    return element->type == LLUDP_LLSD_ARRAY || element->type == LLUDP_LLSD_MAP;
}

static bool has_text(const struct reader *reader)
{
    return llsd_trim(document_bytes(&reader->text)).size > 0;
}

static void clear_frame(struct frame *frame)
{
    lludp_llsd_free(frame->value);
    lludp_llsd_free(frame->key);
}

static lludp_status read_encoding(struct frame *frame, const XML_Char **attributes)
{
    for (; *attributes; attributes += 2) {
        if (strcmp(attributes[0], "encoding") != 0)
            continue;
        frame->base16 = strcmp(attributes[1], "base16") == 0;
        if (!frame->base16 && strcmp(attributes[1], "base64") != 0)
            return LLUDP_MALFORMED;
    }
    return LLUDP_OK;
}

static lludp_status open_element(struct reader *reader, const char *name,
                                 const XML_Char **attributes)
{
    unsigned offered = reader->frames[reader->top].element->offers;
    const struct xml_element *element = reader->elements;
    while (element->name && !(element->places & offered && strcmp(element->name, name) == 0))
        element++;
    if (!element->name || has_text(reader))
        return LLUDP_MALFORMED;
    if (reader->top + 1 == MAX_OPEN_ELEMENTS)
        return LLUDP_TOO_LARGE;

    struct frame *frame = &reader->frames[++reader->top];
    *frame = (struct frame){.element = element};
    if (!is_container(element))
        return element->type == LLUDP_LLSD_BINARY ? read_encoding(frame, attributes) : LLUDP_OK;
    if (!llsd_budget_spend(&reader->budget, true))
        return LLUDP_TOO_LARGE;
    frame->value = element->type == LLUDP_LLSD_MAP ? lludp_llsd_map() : lludp_llsd_array();
    return frame->value ? LLUDP_OK : LLUDP_NO_MEMORY;
}

/* Makes the value or key of an element that has no children. */
static lludp_status read_leaf(struct reader *reader, struct frame *frame)
{
    const struct xml_element *element = frame->element;
    lludp_bytes text = document_bytes(&reader->text);
    if (element->role == XML_ROLE_KEY)
        return llsd_scalar_parse(LLUDP_LLSD_STRING, text, &frame->key);
    if (!llsd_budget_spend(&reader->budget, false))
        return LLUDP_TOO_LARGE;
    if (frame->base16)
        return llsd_parse_base16(text, &frame->value);
    bool is_text = element->role == XML_ROLE_WRAPPER_OR_TEXT;
    return llsd_scalar_parse(is_text ? LLUDP_LLSD_STRING : element->type, text, &frame->value);
}

static lludp_llsd *take(lludp_llsd **holder)
{
    lludp_llsd *value = *holder;
    *holder = NULL;
    return value;
}

static lludp_status give_value(struct frame *parent, struct frame *child)
{
    if (parent->element->type == LLUDP_LLSD_ARRAY)
        return lludp_llsd_append(parent->value, take(&child->value)) ? LLUDP_OK : LLUDP_NO_MEMORY;
    if (parent->element->type != LLUDP_LLSD_MAP) {
        if (parent->value)
            return LLUDP_MALFORMED;
        parent->value = take(&child->value);
        return LLUDP_OK;
    }
    if (!parent->key && !child->element->key)
        return LLUDP_MALFORMED;
    const char *key = parent->key ? lludp_llsd_as_string(parent->key) : child->element->key;
    bool stored = lludp_llsd_set(parent->value, key, take(&child->value));
    lludp_llsd_free(take(&parent->key));
    return stored ? LLUDP_OK : LLUDP_NO_MEMORY;
}

static lludp_status close_element(struct reader *reader, struct frame *frame, struct frame *parent)
{
    if (is_container(frame->element)) {
        reader->budget.depth--;
        if (frame->key)
            return LLUDP_MALFORMED;
    }
    if (!frame->value) {
        lludp_status status = read_leaf(reader, frame);
        if (status != LLUDP_OK)
            return status;
    } else if (has_text(reader)) {
        return LLUDP_MALFORMED;
    }
    if (frame->key) {
        if (parent->key)
            return LLUDP_MALFORMED;
        parent->key = take(&frame->key);
    }
    return frame->value ? give_value(parent, frame) : LLUDP_OK;
}

static void on_start(void *context, const XML_Char *name, const XML_Char **attributes)
{
    struct reader *reader = context;
    if (reader->status == LLUDP_OK)
        stop_unless_ok(reader, open_element(reader, name, attributes));
    reader->text.size = 0;
}

static void on_end(void *context, const XML_Char *name)
{
    (void)name;
    struct reader *reader = context;
    if (reader->status != LLUDP_OK)
        return;
    struct frame *frame = &reader->frames[reader->top--];
    stop_unless_ok(reader, close_element(reader, frame, &reader->frames[reader->top]));
    clear_frame(frame);
    reader->text.size = 0;
}

static void on_text(void *context, const XML_Char *text, int length)
{
    struct reader *reader = context;
    document_write(&reader->text, text, (size_t)length);
    stop_unless_ok(reader, reader->text.status);
}

static void on_doctype(void *context, const XML_Char *name, const XML_Char *system_id,
                       const XML_Char *public_id, int has_internal_subset)
{
    (void)name;
    (void)system_id;
    (void)public_id;
    (void)has_internal_subset;
    stop_unless_ok(context, LLUDP_MALFORMED);
}

lludp_status xml_read(const struct xml_element *elements, lludp_bytes input, lludp_llsd **value)
{
    *value = NULL;
    if (input.size > LLUDP_LLSD_MAX_BYTES)
        return LLUDP_TOO_LARGE;
    struct reader reader = {.parser = XML_ParserCreate(NULL), .elements = elements};
    if (!reader.parser)
        return LLUDP_NO_MEMORY;
    reader.frames[0].element = &whole_document;
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, on_start, on_end);
    XML_SetCharacterDataHandler(reader.parser, on_text);
    XML_SetStartDoctypeDeclHandler(reader.parser, on_doctype);

    /* In one piece: expat rescans an unfinished token for each piece that it is fed. */
    bool parsed = XML_Parse(reader.parser, (const char *)input.data, (int)input.size, XML_TRUE) ==
                  XML_STATUS_OK;
    if (!parsed && reader.status == LLUDP_OK) {
        bool no_memory = XML_GetErrorCode(reader.parser) == XML_ERROR_NO_MEMORY;
        reader.status = no_memory ? LLUDP_NO_MEMORY : LLUDP_MALFORMED;
    }
    if (reader.status == LLUDP_OK)
        *value = take(&reader.frames[0].value);
    for (size_t i = 0; i <= reader.top; i++)
        clear_frame(&reader.frames[i]);
    free(reader.text.data);
    XML_ParserFree(reader.parser);
    return reader.status;
}
