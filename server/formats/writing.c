/* Writes the members of structs as XML elements. */
#include "formats/writing.h"

#include <float.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/xml_writer.h"

enum { NUMBER_TEXT_SIZE = 32 };

bool writing_finish(struct writing *writing)
{
    const bool lacks_memory = writing->out->failed || writing->scratch.failed;
    buffer_free(&writing->scratch);
    return !writing->has_failed && (!lacks_memory || error_no_memory(writing->error));
}

struct buffer *written_scratch(const struct written *written)
{
    struct writing *writing = written->writing;
    writing->out->failed |= writing->scratch.failed;
    buffer_clear(&writing->scratch);
    return &writing->scratch;
}

void written_as_text(const struct written *written, const char *text)
{
    xml_write_text(written->writing->out, written->binding->name, text);
}

void written_as_integer(const struct written *written, int64_t value)
{
    char text[NUMBER_TEXT_SIZE];
    snprintf(text, sizeof text, "%" PRId64, value);
    written_as_text(written, text);
}

void written_as_base64(const struct written *written, lludp_bytes bytes)
{
    struct buffer *out = written->writing->out;
    const size_t size = sodium_base64_encoded_len(bytes.size, sodium_base64_VARIANT_ORIGINAL);
    xml_open(out, written->binding->name);
    char *text = (char *)buffer_extend(out, size);
    if (text) {
        sodium_bin2base64(text, size, bytes.data, bytes.size, sodium_base64_VARIANT_ORIGINAL);
        out->size--; /* its NUL */
    }
    xml_close(out, written->binding->name);
}

void write_id(const struct written *written)
{
    struct buffer *out = written->writing->out;
    const lludp_uuid id = *(const lludp_uuid *)written->member;
    if (written->writing->is_about_land) {
        written_as_text(written, lludp_uuid_format(id).text);
        return;
    }
    xml_open(out, written->binding->name);
    xml_write_text(out, "UUID", lludp_uuid_format(id).text);
    xml_close(out, written->binding->name);
}

void write_unsigned(const struct written *written)
{
    written_as_integer(written, *(const uint32_t *)written->member);
}

void write_optional_text(const struct written *written)
{
    const char *text = *(const char *const *)written->member;
    if (text)
        written_as_text(written, text);
}

void write_digit(const struct written *written)
{
    written_as_integer(written, *(const bool *)written->member);
}

/* OpenSimulator reads even masks as signed 32-bit numbers. */
static void write_integer(const struct written *written)
{
    const void *member = written->member;
    const size_t size = written->binding->size;
    if (written->binding->is_signed_byte)
        written_as_integer(written, *(const int8_t *)member);
    else if (size == sizeof(uint8_t))
        written_as_integer(written, *(const uint8_t *)member);
    else if (size == sizeof(uint16_t))
        written_as_integer(written, *(const uint16_t *)member);
    else if (size == sizeof(int32_t))
        written_as_integer(written, *(const int32_t *)member);
    else
        written_as_integer(written, *(const int64_t *)member);
}

/* With no more digits than tell it from any other float. */
static const char *number_text(float number, char text[NUMBER_TEXT_SIZE])
{
    for (int digits = FLT_DIG + 1; digits <= FLT_DECIMAL_DIG; digits++) {
        snprintf(text, NUMBER_TEXT_SIZE, "%.*G", digits, (double)number);
        if (strtof(text, NULL) == number)
            break;
    }
    return text;
}

static void write_number(struct buffer *out, const char *name, float number)
{
    char text[NUMBER_TEXT_SIZE];
    xml_write_text(out, name, number_text(number, text));
}

void write_float(const struct written *written)
{
    write_number(written->writing->out, written->binding->name, *(const float *)written->member);
}

static void write_floats(const struct written *written)
{
    static const char *const AXES[] = {"X", "Y", "Z", "W"};
    struct buffer *out = written->writing->out;
    xml_open(out, written->binding->name);
    for (size_t i = 0; i < sizeof AXES / sizeof AXES[0]; i++) {
        if (i * sizeof(float) < written->binding->size)
            write_number(out, AXES[i], ((const float *)written->member)[i]);
    }
    xml_close(out, written->binding->name);
}

static void write_vector_text(const struct written *written)
{
    const lludp_vec3 *vector = written->member;
    char x[NUMBER_TEXT_SIZE], y[NUMBER_TEXT_SIZE], z[NUMBER_TEXT_SIZE], text[4 * NUMBER_TEXT_SIZE];
    snprintf(text, sizeof text, "<%s, %s, %s>", number_text(vector->x, x),
             number_text(vector->y, y), number_text(vector->z, z));
    written_as_text(written, text);
}

static void written_as_truth(const struct written *written, bool value)
{
    static const char *const WORDS[2][2] = {{"false", "true"}, {"False", "True"}};
    written_as_text(written, WORDS[written->writing->is_about_land][value]);
}

static void write_bool(const struct written *written)
{
    written_as_truth(written, *(const bool *)written->member);
}

static void write_flag(const struct written *written)
{
    written_as_truth(written, *(const uint32_t *)written->member & written->binding->argument);
}

static void write_inverted_flag(const struct written *written)
{
    written_as_truth(written, !(*(const uint32_t *)written->member & written->binding->argument));
}

static void write_as_kept(const struct written *written)
{
    if (written->kept)
        xml_write_element(written->writing->out, written->kept);
}

static void write_text(const struct written *written)
{
    written_as_text(written, *(char *const *)written->member);
}

static void write_kept(struct buffer *out, const struct binding *table, const struct xml_node *kept,
                       bool (*is_stale)(const char *name))
{
    for (const struct xml_node *node = kept ? kept->child : NULL; node; node = node->next) {
        if (!bindings_find(table, node->name) && !(is_stale && is_stale(node->name)))
            xml_write_element(out, node);
    }
}

static void write_rows(struct writing *writing, const struct binding *table, const void *source,
                       const struct xml_node *kept);

/* The kept elements come first, since to OpenSimulator the later of two that disagree wins. An
 * empty group is left out. */
void written_as_group(const struct written *written, bool (*is_stale)(const char *name))
{
    struct buffer *out = written->writing->out;
    const size_t start = out->size;
    xml_open(out, written->binding->name);
    const size_t inside = out->size;
    write_kept(out, written->binding->children, written->kept, is_stale);
    write_rows(written->writing, written->binding->children, written->member, written->kept);
    if (out->size == inside)
        out->size = start;
    else
        xml_close(out, written->binding->name);
}

static void write_group(const struct written *written)
{
    written_as_group(written, NULL);
}

static binding_writer *writer_of(const struct binding *binding)
{
    static const struct {
        binding_reader *read;
        binding_writer *write;
    } PAIRS[] = {
        {bind_group, write_group},
        {bind_id, write_id},
        {bind_integer, write_integer},
        {bind_float, write_float},
        {bind_floats, write_floats},
        {bind_flag, write_flag},
        {bind_text, write_text},
        {bind_bool, write_bool},
        {bind_inverted_flag, write_inverted_flag},
        {bind_vector_text, write_vector_text},
        {bind_kept, write_as_kept},
    };
    for (size_t i = 0; !binding->write && i < sizeof PAIRS / sizeof PAIRS[0]; i++) {
        if (PAIRS[i].read == binding->read)
            return PAIRS[i].write;
    }
    return binding->write;
}

static void write_rows(struct writing *writing, const struct binding *table, const void *source,
                       const struct xml_node *kept)
{
    for (; table->name; table++) {
        binding_writer *write = writer_of(table);
        if (write)
            write(&(struct written){writing, table, (const char *)source + table->offset,
                                    xml_child(kept, table->name)});
    }
}

static bool parse_kept(const struct writing *writing, lludp_uuid kept_id, struct xml_tree *tree)
{
    static const char WRAPPER[] = "Kept";
    struct buffer xml = {0};
    xml_open(&xml, WRAPPER);
    bool is_parsed = writing->kept->load(kept_id, &xml, writing->kept->context, writing->error);
    xml_close(&xml, WRAPPER);
    is_parsed = is_parsed && (!xml.failed || error_no_memory(writing->error)) &&
                xml_tree_parse(tree, &xml, WRAPPER, writing->error);
    buffer_free(&xml);
    return is_parsed;
}

void bindings_write(struct writing *writing, const struct binding *table, const void *source,
                    lludp_uuid kept_id)
{
    struct xml_tree kept = {0};
    /* Prims can share their kept XML, so a small object can stand for a great deal. */
    if (!writing->has_failed && writing->out->size > XML_MAX_BYTES)
        writing->has_failed = !error_set_kind(writing->error, ERROR_REFUSED,
                                              "it is larger than %d MiB", XML_MAX_BYTES >> 20);
    if (!writing->has_failed && writing->kept && !lludp_uuid_is_null(kept_id))
        writing->has_failed = !parse_kept(writing, kept_id, &kept);
    if (!writing->has_failed) {
        write_rows(writing, table, source, kept.root);
        write_kept(writing->out, table, kept.root, NULL);
    }
    xml_tree_free(&kept);
}
