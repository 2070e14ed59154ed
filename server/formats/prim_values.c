/* Each kind of value has its reader first, and its writer in the second half. */
#include "formats/prim_values.h"

#include <lludp/bytes.h>

#include <stdio.h>
#include <stdlib.h>

#include "formats/writing.h"
#include "formats/xml_writer.h"
#include "world/media.h"

static const char SEPARATORS[] = ", \t\r\n";

struct name {
    const char *text;
    uint32_t value;
};

static const struct name FLAG_NAMES[] = {
    {"None", 0},
    {"Physics", LLUDP_OBJECT_PHYSICAL},
    {"Scripted", LLUDP_OBJECT_SCRIPTED},
    {"Touch", LLUDP_OBJECT_TOUCHABLE},
    {"Money", LLUDP_OBJECT_TAKES_MONEY},
    {"Phantom", LLUDP_OBJECT_PHANTOM},
    {"InventoryEmpty", LLUDP_OBJECT_INVENTORY_EMPTY},
    {"JointWheel", LLUDP_OBJECT_IN_SEARCH},
    {"AllowInventoryDrop", LLUDP_OBJECT_ALLOWS_DROP},
    {"TemporaryOnRez", LLUDP_OBJECT_TEMPORARY},
    {0},
};

static const struct name PROFILE_NAMES[] = {{"Circle", 0},
                                            {"Square", 1},
                                            {"IsometricTriangle", 2},
                                            {"EquilateralTriangle", 3},
                                            {"RightTriangle", 4},
                                            {"HalfCircle", 5},
                                            {0}};

static const struct name HOLE_NAMES[] = {
    {"Same", 0}, {"Circle", 0x10}, {"Square", 0x20}, {"Triangle", 0x30}, {0}};

static const struct name *find_name(const struct name *names, const char *text, size_t length)
{
    while (names->text && (strlen(names->text) != length || memcmp(names->text, text, length) != 0))
        names++;
    return names->text ? names : NULL;
}

bool bind_prim_flags(const struct bound *bound, struct error *error)
{
    (void)error;
    uint32_t flags = 0;
    bool has_others = false;
    int64_t number;
    const char *text = bound->node->text;
    if (text_to_integer(text, INT32_MIN, UINT32_MAX, &number)) {
        for (const struct name *name = FLAG_NAMES; name->text; name++)
            flags |= name->value & (uint32_t)number;
        has_others = flags != (uint32_t)number;
    } else {
        while (*(text += strspn(text, SEPARATORS))) {
            const size_t length = strcspn(text, SEPARATORS);
            const struct name *name = find_name(FLAG_NAMES, text, length);
            flags |= name ? name->value : 0;
            has_others |= !name;
            text += length;
        }
    }
    *(uint32_t *)bound->member |= flags;
    if (has_others)
        xml_write_element(&bound->reading->kept, bound->node);
    return true;
}

bool bind_profile_half(const struct bound *bound, struct error *error)
{
    (void)error;
    const uint32_t bits = bound->binding->argument;
    const char *text = bound->node->text;
    const struct name *name =
        find_name(bits == HOLE_BITS ? HOLE_NAMES : PROFILE_NAMES, text, strlen(text));
    uint8_t *curve = bound->member;
    if (name)
        *curve = (uint8_t)((*curve & ~bits) | name->value);
    return true;
}

bool reading_leave_out(struct reading *reading, const struct error *error)
{
    if (error->kind != ERROR_REFUSED)
        return false;
    struct error left_out;
    error_set(&left_out, "%.200s, and was left out", error->text);
    reading_note_mended(reading, &left_out);
    return true;
}

bool set_or_mend(struct reading *reading, struct prim *prim, enum prim_field field,
                 lludp_bytes value, struct error *error)
{
    return value.size == 0 || prim_set_field(prim, field, value, error) ||
           reading_leave_out(reading, error);
}

bool bind_prim_text(const struct bound *bound, struct error *error)
{
    return set_or_mend(bound->reading, bound->member, (enum prim_field)bound->binding->argument,
                       bound_text(bound, PRIM_MAX_TEXT_BYTES), error);
}

/* Appends the text up to any NUL in it, and a NUL. */
static void append_terminated(struct buffer *out, lludp_bytes text)
{
    buffer_append(out, text.data, text.size ? strnlen((const char *)text.data, text.size) : 0);
    buffer_append(out, "", 1);
}

/* From a U16 count, then for each an id and a name with a U8 length. */
static void convert_animations(lludp_reader *in, struct buffer *out)
{
    for (unsigned left = lludp_read_u16(in); left > 0 && !in->failed; left--) {
        const lludp_uuid id = lludp_read_uuid(in);
        buffer_append(out, id.bytes, sizeof id.bytes);
        append_terminated(out, lludp_read_bytes(in, lludp_read_u8(in)));
    }
}

/* From a U8 count, then for each a face and notation with a U16 length. */
static void convert_material_overrides(lludp_reader *in, struct buffer *out)
{
    for (unsigned left = lludp_read_u8(in); left > 0 && !in->failed; left--) {
        const uint8_t face = lludp_read_u8(in);
        buffer_append(out, &face, 1);
        append_terminated(out, lludp_read_bytes(in, lludp_read_u16(in)));
    }
}

bool bind_prim_bytes(const struct bound *bound, struct error *error)
{
    struct reading *reading = bound->reading;
    const enum prim_field field = (enum prim_field)bound->binding->argument;
    if (!bind_base64(&(struct bound){.node = bound->node, .member = &reading->decoded}, error))
        return false;
    lludp_reader in = lludp_reader_of(buffer_bytes(&reading->decoded));
    struct buffer *out = &reading->converted;
    buffer_clear(out);
    if (in.size > 0 && field == PRIM_ANIMATIONS)
        convert_animations(&in, out);
    else if (in.size > 0 && field == PRIM_MATERIAL_OVERRIDES)
        convert_material_overrides(&in, out);
    else
        buffer_append(out, in.data, in.size);
    if (out->failed)
        return error_no_memory(error);
    if (!in.failed)
        return set_or_mend(reading, bound->member, field, buffer_bytes(out), error);
    struct error left_out;
    error_set(&left_out, "%s is cut short, and was left out", bound->node->name);
    reading_note_mended(reading, &left_out);
    return true;
}

static bool repeats_extra_params(const char *name)
{
    static const char *const PREFIXES[] = {"Sculpt", "Flexi", "Light"};
    for (size_t i = 0; i < sizeof PREFIXES / sizeof PREFIXES[0]; i++) {
        if (strncmp(name, PREFIXES[i], strlen(PREFIXES[i])) == 0)
            return true;
    }
    return false;
}

bool bind_extra_params(const struct bound *bound, struct error *error)
{
    const struct xml_node *repeat = bound->parent->child;
    while (repeat && !repeats_extra_params(repeat->name))
        repeat = repeat->next;
    return bind_prim_bytes(bound, error) && (!repeat || bind_kept(bound, error));
}

void reading_note_creator(struct reading *reading, const struct xml_node *node, lludp_uuid id)
{
    const struct xml_node *data = reading->meet_creator ? xml_child(node, "CreatorData") : NULL;
    if (data && *data->text)
        reading->meet_creator(id, data->text, reading->context);
}

static const char MEDIA_START[] = "<OSMedia type=\"sl\" version=\"0.1\"><OSData>";
static const char MEDIA_END[] = "</OSData></OSMedia>";

bool bind_prim_media(const struct bound *bound, struct error *error)
{
    const char *start = strstr(bound->node->text, "<llsd");
    const char *end = start ? strstr(start, "</OSData>") : NULL;
    lludp_llsd *faces = NULL;
    if (end)
        lludp_llsd_parse(LLUDP_LLSD_AS_XML,
                         (lludp_bytes){(const uint8_t *)start, (size_t)(end - start)}, &faces);
    const bool is_set = media_load(bound->member, faces, error);
    lludp_llsd_free(faces);
    return is_set || reading_leave_out(bound->reading, error);
}

/* Names, as OpenSimulator writes them, unless the kept flags are a number. */
void write_prim_flags(const struct written *written)
{
    const uint32_t flags = *(const uint32_t *)written->member;
    const char *kept = written->kept ? written->kept->text : "";
    int64_t number;
    if (text_to_integer(kept, INT32_MIN, UINT32_MAX, &number)) {
        uint32_t all = (uint32_t)number;
        for (const struct name *name = FLAG_NAMES; name->text; name++)
            all = (all & ~name->value) | (flags & name->value);
        written_as_integer(written, (int32_t)all);
        return;
    }
    struct buffer *names = written_scratch(written);
    for (const struct name *name = FLAG_NAMES; name->text; name++) {
        if (flags & name->value) {
            buffer_append_text(names, " ");
            buffer_append_text(names, name->text);
        }
    }
    while (*(kept += strspn(kept, SEPARATORS))) {
        const size_t length = strcspn(kept, SEPARATORS);
        if (!find_name(FLAG_NAMES, kept, length)) {
            buffer_append_text(names, " ");
            buffer_append(names, kept, length);
        }
        kept += length;
    }
    buffer_append(names, "", 1);
    written_as_text(written, names->size > 1 && !names->failed ? (char *)names->data + 1 : "None");
}

void write_profile_half(const struct written *written)
{
    const uint32_t bits = written->binding->argument;
    const struct name *name = bits == HOLE_BITS ? HOLE_NAMES : PROFILE_NAMES;
    while (name->text && name->value != (*(const uint8_t *)written->member & bits))
        name++;
    if (name->text)
        written_as_text(written, name->text);
}

void write_prim_text(const struct written *written)
{
    const enum prim_field field = (enum prim_field)written->binding->argument;
    const char *text = prim_text(written->member, field);
    /* A prim without media has no such element. */
    if (*text || field != PRIM_MEDIA_URL)
        written_as_text(written, text);
}

static void append_size(struct buffer *out, size_t size, size_t byte_count)
{
    const uint8_t little_endian[] = {(uint8_t)size, (uint8_t)(size >> 8)};
    buffer_append(out, little_endian, byte_count);
}

/* The reverse of the two conversions above: a count, then keys with counted text. */
struct list_form {
    size_t count_bytes, key_bytes, length_bytes;
};

static void convert_back(lludp_bytes list, struct list_form form, struct buffer *out)
{
    size_t count = 0;
    append_size(out, 0, form.count_bytes);
    for (const uint8_t *at = list.data; at < list.data + list.size; count++) {
        const char *text = (const char *)at + form.key_bytes;
        const size_t length =
            lludp_utf8_prefix(text, strnlen(text, (1U << 8 * form.length_bytes) - 1));
        buffer_append(out, at, form.key_bytes);
        append_size(out, length, form.length_bytes);
        buffer_append(out, text, length);
        at += form.key_bytes + strlen(text) + 1;
    }
    if (!out->failed)
        out->data[0] = (uint8_t)count;
}

void write_prim_bytes(const struct written *written)
{
    _Static_assert(PRIM_MAX_ANIMATIONS <= UINT8_MAX, "a list's count fits its first byte");
    const enum prim_field field = (enum prim_field)written->binding->argument;
    lludp_bytes bytes = prim_bytes(written->member, field);
    if (bytes.size == 0)
        return;
    if (field == PRIM_ANIMATIONS || field == PRIM_MATERIAL_OVERRIDES) {
        struct buffer *converted = written_scratch(written);
        convert_back(bytes,
                     field == PRIM_ANIMATIONS ? (struct list_form){2, sizeof(lludp_uuid), 1}
                                              : (struct list_form){1, 1, 2},
                     converted);
        bytes = buffer_bytes(converted);
    }
    written_as_base64(written, bytes);
}

void write_shape(const struct written *written)
{
    const struct xml_node *kept = xml_child(written->kept, "ExtraParams");
    const lludp_bytes now = prim_bytes(written->member, PRIM_EXTRA_PARAMS);
    struct buffer *then = written_scratch(written);
    struct error ignored;
    const bool is_unchanged =
        (!kept || bind_base64(&(struct bound){.node = kept, .member = then}, &ignored)) &&
        then->size == now.size && (now.size == 0 || memcmp(then->data, now.data, now.size) == 0);
    written_as_group(written, is_unchanged ? NULL : repeats_extra_params);
}

void write_creator(const struct written *written)
{
    struct writing *writing = written->writing;
    const char *text = written->kept ? written->kept->text : "";
    if (!*text && writing->describe_creator && !writing->has_failed)
        text = writing->describe_creator(*(const lludp_uuid *)written->member, writing->context,
                                         writing->error);
    if (!text)
        writing->has_failed = true;
    else if (*text)
        written_as_text(written, text);
}

void write_prim_media(const struct written *written)
{
    if (prim_bytes(written->member, PRIM_FACE_MEDIA).size == 0)
        return;
    lludp_llsd *faces = media_of(written->member);
    struct buffer *document = written_scratch(written);
    char *xml = NULL;
    size_t size = 0;
    document->failed |= lludp_llsd_format(LLUDP_LLSD_AS_XML, faces, &xml, &size) != LLUDP_OK;
    buffer_append_text(document, MEDIA_START);
    buffer_append(document, xml, size);
    buffer_append(document, MEDIA_END, sizeof MEDIA_END);
    if (!document->failed)
        written_as_text(written, (const char *)document->data);
    free(xml);
    lludp_llsd_free(faces);
}
