/* LLSD in notation, the form of a login's `home` and of material overrides:
 *
 *   {'id':i7,'at':[r1.5,r0],'on':true,'none':!,'url':l"http://a/",'data':b64"AQI="}
 *
 * Text is in either kind of quotes with C's escapes, or raw after its length: s(3)"abc". */
#include "base/arithmetic.h"
#include "wire/llsd_forms.h"
#include "wire/llsd_scalar.h"

#include <stdio.h>
#include <stdlib.h>

struct parser {
    lludp_reader reader;
    struct llsd_budget budget;
    struct document text; /* the last quoted text, unescaped */
};

static lludp_status parse_value(struct parser *parser, lludp_llsd **value);

/* 0 at the end. */
static uint8_t peek(const lludp_reader *reader)
{
    return lludp_reader_left(reader) ? reader->data[reader->position] : 0;
}

static void skip_space(lludp_reader *reader)
{
    while (llsd_is_space(peek(reader)))
        reader->position++;
}

static bool accept(lludp_reader *reader, const char *text)
{
    size_t length = strlen(text);
    if (lludp_reader_left(reader) < length ||
        memcmp(reader->data + reader->position, text, length) != 0)
        return false;
    reader->position += length;
    return true;
}

static bool accept_token(lludp_reader *reader, const char *token)
{
    skip_space(reader);
    return accept(reader, token);
}

static uint8_t read_escape(lludp_reader *reader)
{
    static const char letters[] = "abfnrtv";
    static const char controls[] = "\a\b\f\n\r\t\v";
    uint8_t letter = lludp_read_u8(reader);
    if (letter == 'x') {
        int high = hex_value(lludp_read_u8(reader));
        int low = hex_value(lludp_read_u8(reader));
        reader->failed |= high < 0 || low < 0;
        return (uint8_t)(high * 16 + low);
    }
    const char *found = memchr(letters, letter, sizeof letters - 1);
    return found ? (uint8_t)controls[found - letters] : letter;
}

static uint8_t read_quote(lludp_reader *reader)
{
    uint8_t quote = lludp_read_u8(reader);
    reader->failed |= quote != '\'' && quote != '"';
    return quote;
}

static lludp_bytes read_quoted(struct parser *parser)
{
    lludp_reader *reader = &parser->reader;
    uint8_t quote = read_quote(reader);
    parser->text.size = 0;
    for (uint8_t next; (next = lludp_read_u8(reader)) != quote && !reader->failed;)
        document_put(&parser->text, (char)(next == '\\' ? read_escape(reader) : next));
    return document_bytes(&parser->text);
}

/* What follows the opening bracket of (3)"abc". */
static lludp_bytes read_counted(lludp_reader *reader)
{
    size_t size = 0;
    while (peek(reader) >= '0' && peek(reader) <= '9' && size <= reader->size)
        size = size * 10 + (size_t)(lludp_read_u8(reader) - '0');
    reader->failed |= !accept(reader, ")");
    uint8_t quote = read_quote(reader);
    lludp_bytes bytes = lludp_read_bytes(reader, size);
    reader->failed |= lludp_read_u8(reader) != quote;
    return bytes;
}

static lludp_status parse_word(lludp_reader *reader, lludp_llsd_type type, lludp_llsd **value)
{
    lludp_reader ahead = *reader;
    while (peek(&ahead) > ' ' && !strchr(",]}", peek(&ahead)))
        ahead.position++;
    lludp_bytes word = lludp_read_bytes(reader, ahead.position - reader->position);
    return word.size ? llsd_scalar_parse(type, word, value) : LLUDP_MALFORMED;
}

static lludp_status parse_string(struct parser *parser, lludp_llsd **value)
{
    lludp_reader *reader = &parser->reader;
    lludp_bytes text = accept_token(reader, "s(") ? read_counted(reader) : read_quoted(parser);
    return llsd_scalar_parse(LLUDP_LLSD_STRING, text, value);
}

static lludp_status parse_child(struct parser *parser, lludp_llsd *container)
{
    lludp_llsd *key = NULL;
    lludp_llsd *child = NULL;
    lludp_status status = LLUDP_OK;
    if (lludp_llsd_type_of(container) == LLUDP_LLSD_MAP) {
        status = parse_string(parser, &key);
        parser->reader.failed |= !accept_token(&parser->reader, ":");
    }
    if (status == LLUDP_OK)
        status = parse_value(parser, &child);
    return llsd_adopt(container, key, child, status);
}

static lludp_status parse_children(struct parser *parser, lludp_llsd *container, const char *closer)
{
    if (!container)
        return LLUDP_NO_MEMORY;
    for (bool more = true; !accept_token(&parser->reader, closer);) {
        lludp_status status = more ? parse_child(parser, container) : LLUDP_MALFORMED;
        if (status != LLUDP_OK)
            return status;
        more = accept_token(&parser->reader, ",");
    }
    parser->budget.depth--;
    return LLUDP_OK;
}

static lludp_status parse_scalar(struct parser *parser, lludp_llsd **value)
{
    static const struct {
        const char *prefix;
        lludp_llsd_type type;
        bool quoted;
    } prefixes[] = {
        {"i", LLUDP_LLSD_INTEGER, false}, {"r", LLUDP_LLSD_REAL, false},
        {"u", LLUDP_LLSD_UUID, false},    {"l", LLUDP_LLSD_URI, true},
        {"d", LLUDP_LLSD_DATE, true},     {"b64", LLUDP_LLSD_BINARY, true},
    };
    lludp_reader *reader = &parser->reader;
    for (size_t i = 0; i < sizeof prefixes / sizeof prefixes[0]; i++) {
        if (accept(reader, prefixes[i].prefix))
            return prefixes[i].quoted
                       ? llsd_scalar_parse(prefixes[i].type, read_quoted(parser), value)
                       : parse_word(reader, prefixes[i].type, value);
    }
    if (peek(reader) == '\'' || peek(reader) == '"' || peek(reader) == 's')
        return parse_string(parser, value);
    if (accept(reader, "b16"))
        return llsd_parse_base16(read_quoted(parser), value);
    if (accept(reader, "b("))
        *value = lludp_llsd_binary(read_counted(reader));
    else if (accept(reader, "!"))
        *value = lludp_llsd_undefined();
    else
        return parse_word(reader, LLUDP_LLSD_BOOLEAN, value);
    return *value ? LLUDP_OK : LLUDP_NO_MEMORY;
}

static lludp_status parse_value(struct parser *parser, lludp_llsd **value)
{
    bool is_array = accept_token(&parser->reader, "[");
    bool is_map = !is_array && accept(&parser->reader, "{");
    if (!llsd_budget_spend(&parser->budget, is_array || is_map))
        return LLUDP_TOO_LARGE;
    if (!is_array && !is_map)
        return parse_scalar(parser, value);
    *value = is_map ? lludp_llsd_map() : lludp_llsd_array();
    return parse_children(parser, *value, is_map ? "}" : "]");
}

lludp_status llsd_notation_parse(lludp_bytes input, lludp_llsd **value)
{
    struct parser parser = {.reader = llsd_reader_after_header(input)};
    lludp_status status = parse_value(&parser, value);
    free(parser.text.data);
    if (parser.text.status != LLUDP_OK)
        return parser.text.status;
    skip_space(&parser.reader);
    bool read_exactly = !parser.reader.failed && lludp_reader_left(&parser.reader) == 0;
    return status == LLUDP_OK && !read_exactly ? LLUDP_MALFORMED : status;
}

static void write_quoted(struct document *document, char quote, const char *text)
{
    document_put(document, quote);
    for (; *text; text++) {
        if ((uint8_t)*text < ' ') {
            char escape[sizeof "\\xff"];
            snprintf(escape, sizeof escape, "\\x%02x", (uint8_t)*text);
            document_print(document, escape);
            continue;
        }
        if (*text == quote || *text == '\\')
            document_put(document, '\\');
        document_put(document, *text);
    }
    document_put(document, quote);
}

void llsd_notation_write(struct document *document, const lludp_llsd *value)
{
    static const struct {
        const char *before, *after;
    } marks[] = {
        [LLUDP_LLSD_UNDEFINED] = {"!", ""},    [LLUDP_LLSD_BOOLEAN] = {"", ""},
        [LLUDP_LLSD_INTEGER] = {"i", ""},      [LLUDP_LLSD_REAL] = {"r", ""},
        [LLUDP_LLSD_UUID] = {"u", ""},         [LLUDP_LLSD_STRING] = {"", ""},
        [LLUDP_LLSD_DATE] = {"d\"", "\""},     [LLUDP_LLSD_URI] = {"l", ""},
        [LLUDP_LLSD_BINARY] = {"b64\"", "\""}, [LLUDP_LLSD_ARRAY] = {"[", "]"},
        [LLUDP_LLSD_MAP] = {"{", "}"},
    };
    lludp_llsd_type type = lludp_llsd_type_of(value);
    document_print(document, marks[type].before);
    if (type == LLUDP_LLSD_STRING || type == LLUDP_LLSD_URI)
        write_quoted(document, type == LLUDP_LLSD_URI ? '"' : '\'', lludp_llsd_as_string(value));
    else
        llsd_scalar_print(document, value);
    for (size_t i = 0; i < lludp_llsd_count(value); i++) {
        if (i > 0)
            document_put(document, ',');
        if (type == LLUDP_LLSD_MAP) {
            write_quoted(document, '\'', lludp_llsd_key_at(value, i));
            document_put(document, ':');
        }
        llsd_notation_write(document, lludp_llsd_at(value, i));
    }
    document_print(document, marks[type].after);
}
