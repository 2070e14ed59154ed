/* LLSD in binary, the form of mesh headers and materials. Each value starts with a marker:
 *
 *   !  undefined       i  32-bit integer     s, l, b  length, then string, URI or binary
 *   0, 1  booleans     r, d  real, date      [ count values ]
 *   u  16-byte UUID                          { count (k length key value)... }
 *
 * Numbers are big-endian, except that Linden Lab's writer leaves dates little-endian. */
#include "wire/llsd_forms.h"
#include "wire/llsd_scalar.h"

struct parser {
    lludp_reader reader;
    struct llsd_budget budget;
};

static lludp_status parse_value(struct parser *parser, lludp_llsd **value);

static lludp_bytes read_counted(lludp_reader *reader)
{
    return lludp_read_bytes(reader, lludp_read_u32_big_endian(reader));
}

static double read_real(lludp_reader *reader)
{
    uint64_t bits = __builtin_bswap64(lludp_read_u64(reader));
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static lludp_status parse_child(struct parser *parser, lludp_llsd *container)
{
    lludp_llsd *key = NULL;
    lludp_llsd *child = NULL;
    lludp_status status = LLUDP_OK;
    if (lludp_llsd_type_of(container) == LLUDP_LLSD_MAP) {
        if (lludp_read_u8(&parser->reader) != 'k')
            return LLUDP_MALFORMED;
        status = llsd_scalar_parse(LLUDP_LLSD_STRING, read_counted(&parser->reader), &key);
    }
    if (status == LLUDP_OK)
        status = parse_value(parser, &child);
    return llsd_adopt(container, key, child, status);
}

/* The count is never trusted for allocating: a false one runs out of input. */
static lludp_status parse_children(struct parser *parser, lludp_llsd *container, uint8_t closer)
{
    if (!container)
        return LLUDP_NO_MEMORY;
    for (uint32_t left = lludp_read_u32_big_endian(&parser->reader); left > 0; left--) {
        lludp_status status = parse_child(parser, container);
        if (status != LLUDP_OK)
            return status;
    }
    parser->budget.depth--;
    return lludp_read_u8(&parser->reader) == closer ? LLUDP_OK : LLUDP_MALFORMED;
}

static lludp_status parse_value(struct parser *parser, lludp_llsd **value)
{
    lludp_reader *reader = &parser->reader;
    uint8_t marker = lludp_read_u8(reader);
    if (!llsd_budget_spend(&parser->budget, marker == '[' || marker == '{'))
        return LLUDP_TOO_LARGE;
    switch (marker) {
    case '[':
        *value = lludp_llsd_array();
        return parse_children(parser, *value, ']');
    case '{':
        *value = lludp_llsd_map();
        return parse_children(parser, *value, '}');
    case 's':
        return llsd_scalar_parse(LLUDP_LLSD_STRING, read_counted(reader), value);
    case 'l':
        return llsd_scalar_parse(LLUDP_LLSD_URI, read_counted(reader), value);
    case '!':
        *value = lludp_llsd_undefined();
        break;
    case '0':
    case '1':
        *value = lludp_llsd_boolean(marker == '1');
        break;
    case 'i':
        *value = lludp_llsd_integer((int32_t)lludp_read_u32_big_endian(reader));
        break;
    case 'r':
        *value = lludp_llsd_real(read_real(reader));
        break;
    case 'd':
        *value = lludp_llsd_date(lludp_read_f64(reader));
        break;
    case 'u':
        *value = lludp_llsd_uuid(lludp_read_uuid(reader));
        break;
    case 'b':
        *value = lludp_llsd_binary(read_counted(reader));
        break;
    default:
        return LLUDP_MALFORMED;
    }
    return *value ? LLUDP_OK : LLUDP_NO_MEMORY;
}

lludp_status llsd_binary_parse(lludp_bytes input, lludp_llsd **value)
{
    struct parser parser = {.reader = llsd_reader_after_header(input)};
    lludp_status status = parse_value(&parser, value);
    bool read_exactly = !parser.reader.failed && lludp_reader_left(&parser.reader) == 0;
    return status == LLUDP_OK && !read_exactly ? LLUDP_MALFORMED : status;
}

lludp_status lludp_llsd_parse_binary_prefix(lludp_bytes input, lludp_llsd **value, size_t *size)
{
    struct parser parser = {.reader = llsd_reader_after_header(input)};
    *value = NULL;
    lludp_status status = parse_value(&parser, value);
    if (status == LLUDP_OK && parser.reader.failed)
        status = LLUDP_MALFORMED;
    if (status != LLUDP_OK) {
        lludp_llsd_free(*value);
        *value = NULL;
    }
    *size = parser.reader.position;
    return status;
}

static void write_number(struct document *document, char marker, uint64_t bits, size_t size)
{
    document_put(document, marker);
    while (size-- > 0)
        document_put(document, (char)(bits >> (8 * size)));
}

static void write_counted(struct document *document, char marker, const void *data, size_t size)
{
    write_number(document, marker, size, sizeof(uint32_t));
    document_write(document, data, size);
}

static void write_container(struct document *document, const lludp_llsd *container, bool is_map)
{
    write_number(document, is_map ? '{' : '[', lludp_llsd_count(container), sizeof(uint32_t));
    for (size_t i = 0; i < lludp_llsd_count(container); i++) {
        const char *key = lludp_llsd_key_at(container, i);
        if (is_map)
            write_counted(document, 'k', key, strlen(key));
        llsd_binary_write(document, lludp_llsd_at(container, i));
    }
    document_put(document, is_map ? '}' : ']');
}

static uint64_t real_bits(const lludp_llsd *value)
{
    double real = lludp_llsd_as_real(value);
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

void llsd_binary_write(struct document *document, const lludp_llsd *value)
{
    lludp_llsd_type type = lludp_llsd_type_of(value);
    const char *text = lludp_llsd_as_string(value);
    lludp_bytes binary = lludp_llsd_as_binary(value);
    switch (type) {
    case LLUDP_LLSD_UNDEFINED:
        document_put(document, '!');
        break;
    case LLUDP_LLSD_BOOLEAN:
        document_put(document, lludp_llsd_as_boolean(value) ? '1' : '0');
        break;
    case LLUDP_LLSD_INTEGER:
        write_number(document, 'i', (uint32_t)lludp_llsd_as_integer(value), sizeof(uint32_t));
        break;
    case LLUDP_LLSD_REAL:
        write_number(document, 'r', real_bits(value), sizeof(double));
        break;
    case LLUDP_LLSD_DATE:
        write_number(document, 'd', __builtin_bswap64(real_bits(value)), sizeof(double));
        break;
    case LLUDP_LLSD_UUID:
        document_put(document, 'u');
        document_write(document, lludp_llsd_as_uuid(value).bytes, sizeof(lludp_uuid));
        break;
    case LLUDP_LLSD_STRING:
    case LLUDP_LLSD_URI:
        write_counted(document, type == LLUDP_LLSD_URI ? 'l' : 's', text, strlen(text));
        break;
    case LLUDP_LLSD_BINARY:
        write_counted(document, 'b', binary.data, binary.size);
        break;
    case LLUDP_LLSD_ARRAY:
    case LLUDP_LLSD_MAP:
        write_container(document, value, type == LLUDP_LLSD_MAP);
    }
}
