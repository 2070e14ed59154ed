/* Reads XML elements into the members of structs. */
#include "formats/binding.h"

#include <errno.h>
#include <sodium.h>
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "formats/xml_writer.h"

enum { MAX_NUMBER_LENGTH = 63, SHOWN_VALUE_SIZE = 48 };

static const char SPACES[] = " \t\r\n";

void reading_free(struct reading *reading)
{
    buffer_free(&reading->kept);
    buffer_free(&reading->decoded);
    buffer_free(&reading->converted);
}

void reading_note_mended(struct reading *reading, const struct error *what)
{
    if (reading->mended_count++ == 0)
        reading->first_mended = *what;
}

const struct binding *bindings_find(const struct binding *table, const char *name)
{
    for (; table->name; table++) {
        if (table->name[0] == name[0] && strcmp(table->name, name) == 0)
            return table;
    }
    return NULL;
}

static bool read_children(struct reading *reading, const struct xml_node *node,
                          const struct binding *table, void *target, struct error *error)
{
    for (const struct xml_node *child = node->child; child; child = child->next) {
        const struct binding *binding = bindings_find(table, child->name);
        if (!binding) {
            xml_write_element(&reading->kept, child);
        } else if (binding->read) {
            const struct bound bound = {reading, binding, child, (char *)target + binding->offset,
                                        node};
            if (!binding->read(&bound, error))
                return false;
        }
    }
    return true;
}

/* `kept` is a stack: a prim's share lies on its object's, and an item's on its prim's. */
bool bindings_read(struct reading *reading, const struct xml_node *node,
                   const struct binding *table, void *target, lludp_uuid *kept_id,
                   struct error *error)
{
    struct buffer *kept = &reading->kept;
    const size_t start = kept->size;
    const bool is_read = read_children(reading, node, table, target, error) &&
                         (!kept->failed || error_no_memory(error));
    if (is_read && kept_id && kept->size > start)
        *kept_id =
            reading->keep((lludp_bytes){kept->data + start, kept->size - start}, reading->context);
    kept->size = start;
    return is_read;
}

bool bind_group(const struct bound *bound, struct error *error)
{
    struct buffer *kept = &bound->reading->kept;
    const size_t start = kept->size;
    xml_write_start_tag(kept, bound->node);
    const size_t inside = kept->size;
    if (!read_children(bound->reading, bound->node, bound->binding->children, bound->member, error))
        return false;
    if (kept->size == inside)
        kept->size = start;
    else
        xml_write_end_tag(kept, bound->node);
    return true;
}

bool bind_kept(const struct bound *bound, struct error *error)
{
    (void)error;
    xml_write_element(&bound->reading->kept, bound->node);
    return true;
}

static bool value_is_not(const char *name, const char *text, const char *expected,
                         struct error *error)
{
    char shown[SHOWN_VALUE_SIZE];
    text_copy(shown, sizeof shown, text);
    return error_set_kind(error, ERROR_REFUSED, "%s is \"%s\", which is not %s", name, shown,
                          expected);
}

bool bound_is_not(const struct bound *bound, const char *expected, struct error *error)
{
    return value_is_not(bound->node->name, bound->node->text, expected, error);
}

static bool is_blank(const char *text)
{
    return text[strspn(text, SPACES)] == '\0';
}

/* The length of the text's only word, to which `*text` is moved; 0 if it has none or several. */
static size_t only_word(const char **text)
{
    *text += strspn(*text, SPACES);
    const size_t length = strcspn(*text, SPACES);
    return is_blank(*text + length) ? length : 0;
}

bool bind_id(const struct bound *bound, struct error *error)
{
    const char *text = (bound->node->child ? bound->node->child : bound->node)->text;
    const size_t length = only_word(&text);
    return is_blank(text) || lludp_uuid_parse(text, length, bound->member) ||
           value_is_not(bound->node->name, text, "an id", error);
}

bool text_to_integer(const char *text, int64_t low, int64_t high, int64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return end != text && errno == 0 && is_blank(end) && *value >= low && *value <= high;
}

bool bind_integer(const struct bound *bound, struct error *error)
{
    if (is_blank(bound->node->text))
        return true;
    const size_t size = bound->binding->size;
    const int64_t high = size < sizeof(int64_t) ? ((int64_t)1 << size * 8) - 1 : INT64_MAX;
    int64_t value;
    if (!text_to_integer(bound->node->text, -(high / 2) - 1, high, &value))
        return bound_is_not(bound, "a whole number in its range", error);
    if (size == sizeof(uint8_t))
        *(uint8_t *)bound->member = (uint8_t)value;
    else if (size == sizeof(uint16_t))
        *(uint16_t *)bound->member = (uint16_t)value;
    else if (size == sizeof(uint32_t))
        *(uint32_t *)bound->member = (uint32_t)value;
    else
        *(int64_t *)bound->member = value;
    return true;
}

/* No writer of archives groups digits, so a comma can only be a decimal one. */
static bool text_to_float(const char *text, size_t length, float *value)
{
    char copy[MAX_NUMBER_LENGTH + 1];
    if (length > MAX_NUMBER_LENGTH)
        return false;
    memcpy(copy, text, length);
    copy[length] = '\0';
    char *end = strchr(copy, ',');
    if (end)
        *end = '.';
    *value = strtof(copy, &end);
    return end != copy && is_blank(end);
}

static bool read_float(const char *name, const char *text, float *value, struct error *error)
{
    const size_t length = only_word(&text);
    return is_blank(text) || text_to_float(text, length, value) ||
           value_is_not(name, text, "a number", error);
}

bool bind_float(const struct bound *bound, struct error *error)
{
    return read_float(bound->node->name, bound->node->text, bound->member, error);
}

bool bind_floats(const struct bound *bound, struct error *error)
{
    static const char *const AXES[] = {"X", "Y", "Z", "W"};
    if (!is_blank(bound->node->text))
        return bound_is_not(bound, "a set of X, Y and Z", error);
    for (size_t i = 0; i < sizeof AXES / sizeof AXES[0]; i++) {
        const struct xml_node *axis = xml_child(bound->node, AXES[i]);
        if (axis && i * sizeof(float) < bound->binding->size &&
            !read_float(bound->node->name, axis->text, (float *)bound->member + i, error))
            return false;
    }
    return true;
}

/* With decimal commas, the commas that separate are those that a space follows. */
bool bind_vector_text(const struct bound *bound, struct error *error)
{
    const char *text = bound->node->text;
    if (is_blank(text))
        return true;
    const char *const comma = strstr(text, ", ") ? ", " : ",";
    const char *const endings[] = {comma, comma, ">"};
    text += strspn(text, "< \t\r\n");
    for (size_t i = 0; i < sizeof endings / sizeof endings[0]; i++) {
        const char *end = strstr(text, endings[i]);
        if (!end || !text_to_float(text, (size_t)(end - text), (float *)bound->member + i))
            return bound_is_not(bound, "a vector", error);
        text = end + 1;
    }
    return true;
}

static bool read_bool(const struct bound *bound, bool *value, struct error *error)
{
    static const char *const WORDS[] = {"false", "true", "0", "1"};
    const char *text = bound->node->text;
    const size_t length = only_word(&text);
    for (size_t i = 0; i < sizeof WORDS / sizeof WORDS[0]; i++) {
        if (strlen(WORDS[i]) == length && strncasecmp(text, WORDS[i], length) == 0) {
            *value = i % 2 == 1;
            return true;
        }
    }
    return is_blank(text) || bound_is_not(bound, "true or false", error);
}

bool bind_bool(const struct bound *bound, struct error *error)
{
    return read_bool(bound, bound->member, error);
}

static bool read_flag(const struct bound *bound, bool value_that_sets, struct error *error)
{
    uint32_t *flags = bound->member;
    const uint32_t bits = bound->binding->argument;
    bool value = ((*flags & bits) != 0) == value_that_sets;
    const bool is_read = read_bool(bound, &value, error);
    *flags = value == value_that_sets ? *flags | bits : *flags & ~bits;
    return is_read;
}

bool bind_flag(const struct bound *bound, struct error *error)
{
    return read_flag(bound, true, error);
}

bool bind_inverted_flag(const struct bound *bound, struct error *error)
{
    return read_flag(bound, false, error);
}

lludp_bytes bound_text(const struct bound *bound, size_t max_bytes)
{
    const char *text = bound->node->text;
    size_t length = strlen(text);
    if (length > max_bytes) {
        length = lludp_utf8_prefix(text, max_bytes);
        struct error cut;
        error_set(&cut, "%s was cut to %zu bytes", bound->node->name, max_bytes);
        reading_note_mended(bound->reading, &cut);
    }
    return (lludp_bytes){(const uint8_t *)text, length};
}

bool bind_text(const struct bound *bound, struct error *error)
{
    const lludp_bytes text = bound_text(bound, bound->binding->argument);
    return text_replace(bound->member, (const char *)text.data, text.size) ||
           error_no_memory(error);
}

bool bind_base64(const struct bound *bound, struct error *error)
{
    struct buffer *out = bound->member;
    const size_t length = strlen(bound->node->text);
    buffer_clear(out);
    if (!buffer_extend(out, length))
        return error_no_memory(error);
    return sodium_base642bin(out->data, length, bound->node->text, length, SPACES, &out->size, NULL,
                             sodium_base64_VARIANT_ORIGINAL) == 0 ||
           bound_is_not(bound, "base64", error);
}
