#include "wire/document.h"

#include <lludp/llsd.h>

#include <stdlib.h>

enum { FIRST_CAPACITY = 256 };

static const char replacement_character[] = "\xEF\xBF\xBD";

void document_fail(struct document *document, lludp_status status)
{
    if (document->status == LLUDP_OK)
        document->status = status;
}

/* Leaves room for the final NUL too. */
static bool make_room(struct document *document, size_t size)
{
    if (size > LLUDP_LLSD_MAX_BYTES - document->size)
        document_fail(document, LLUDP_TOO_LARGE);
    if (document->status != LLUDP_OK)
        return false;
    if (document->size + size < document->capacity)
        return true;
    size_t capacity = document->capacity * 2 + size + FIRST_CAPACITY;
    char *data = realloc(document->data, capacity);
    if (!data) {
        document_fail(document, LLUDP_NO_MEMORY);
        return false;
    }
    document->data = data;
    document->capacity = capacity;
    return true;
}

void document_write(struct document *document, const void *data, size_t size)
{
    if (size > 0 && make_room(document, size)) {
        memcpy(document->data + document->size, data, size);
        document->size += size;
    }
}

void document_print(struct document *document, const char *text)
{
    document_write(document, text, strlen(text));
}

void document_put(struct document *document, char character)
{
    document_write(document, &character, 1);
}

/* What stands for the character at `text`, which is valid UTF-8, or NULL if it needs nothing. */
static const char *xml_escape(const char *text, size_t *length)
{
    *length = 1;
    switch (*text) {
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '&':
        return "&amp;";
    case '\r': /* a parser would turn it into a line feed */
        return "&#13;";
    case '\t':
    case '\n':
        return NULL;
    case '\xEF': /* U+FFFE and U+FFFF are not XML characters */
        *length = 3;
        return text[1] == '\xBF' && (uint8_t)text[2] >= 0xBE ? replacement_character : NULL;
    default:
        return (uint8_t)*text < ' ' ? replacement_character : NULL;
    }
}

static void write_valid_xml(struct document *document, const char *text, size_t size)
{
    size_t written = 0;
    for (size_t i = 0, length = 0; i < size; i += length) {
        const char *escape = xml_escape(text + i, &length);
        if (escape) {
            document_write(document, text + written, i - written);
            document_print(document, escape);
            written = i + length;
        }
    }
    document_write(document, text + written, size - written);
}

void document_print_xml(struct document *document, const char *text)
{
    for (const char *end = text + strlen(text); text < end;) {
        size_t valid = lludp_utf8_prefix(text, (size_t)(end - text));
        write_valid_xml(document, text, valid);
        text += valid;
        if (text < end) {
            document_print(document, replacement_character);
            text++;
        }
    }
}

lludp_bytes document_bytes(const struct document *document)
{
    return (lludp_bytes){(const uint8_t *)document->data, document->size};
}

lludp_status document_finish(struct document *document, char **output, size_t *size)
{
    if (make_room(document, 0)) {
        document->data[document->size] = '\0';
        *output = document->data;
        *size = document->size;
    } else {
        free(document->data);
        *output = NULL;
        *size = 0;
    }
    return document->status;
}
