/* The formats that are lines of text or LLSD. Clients may end any of them with a NUL. */
#include "grid/asset_formats.h"

#include <stdlib.h>

#include <lludp/bytes.h>
#include <lludp/llsd.h>

enum { LINE_SIZE = 128 };

/* A copy without indentation, of as much as any check looks at. */
struct line {
    char text[LINE_SIZE];
};

static lludp_bytes without_final_nul(lludp_bytes content)
{
    content.size -= content.size > 0 && content.data[content.size - 1] == '\0';
    return content;
}

/* Past the end, the line is empty and the reader fails. */
static struct line read_line(lludp_reader *reader)
{
    struct line line = {{0}};
    size_t length = 0;
    for (char c = (char)lludp_read_u8(reader); !reader->failed && c != '\n';) {
        bool is_skipped = c == '\r' || (length == 0 && (c == ' ' || c == '\t'));
        if (!is_skipped && length < LINE_SIZE - 1)
            line.text[length++] = c;
        c = (char)(lludp_reader_left(reader) ? lludp_read_u8(reader) : '\n');
    }
    return line;
}

/* The number that follows `prefix`, or -1. */
static long number_after(struct line line, const char *prefix)
{
    if (strncmp(line.text, prefix, strlen(prefix)) != 0)
        return -1;
    const char *digits = line.text + strlen(prefix);
    char *end;
    long number = strtol(digits, &end, 10);
    return end > digits && number >= 0 ? number : -1;
}

/* Reads on to the first line that is `prefix` and a number. */
static long seek_number(lludp_reader *reader, const char *prefix)
{
    long number = -1;
    while (number < 0 && !reader->failed)
        number = number_after(read_line(reader), prefix);
    return number;
}

static bool read_final_id(struct line line, lludp_uuid *id)
{
    const char *space = strrchr(line.text, ' ');
    const char *text = space ? space + 1 : line.text;
    return lludp_uuid_parse(text, strlen(text), id);
}

static bool ends_with_id(struct line line)
{
    lludp_uuid id;
    return read_final_id(line, &id);
}

enum { LAST_BODY_PART = 3, LAST_WEARABLE = 16, MAX_PARAMETERS = 1000, TEXTURE_SLOTS = 45 };

static const char *wearable_fault(lludp_bytes content, long first_type, long last_type)
{
    lludp_reader reader = lludp_reader_of(content);
    if (number_after(read_line(&reader), "LLWearable version") < 0)
        return "it must begin with \"LLWearable version\"";
    read_line(&reader); /* its name */
    read_line(&reader); /* its description */
    long type = seek_number(&reader, "type");
    if (type < first_type || type > last_type)
        return "it is another kind of wearable";
    long count = seek_number(&reader, "parameters");
    bool is_sane = count >= 0 && count <= MAX_PARAMETERS;
    while (is_sane && count-- > 0) {
        const struct line line = read_line(&reader);
        const char *weight = strchr(line.text, ' ');
        is_sane = number_after(line, "") >= 0 && weight && isfinite(strtof(weight, NULL));
    }
    if (!is_sane)
        return "its list of parameters is damaged";
    count = seek_number(&reader, "textures");
    is_sane = count >= 0 && count <= TEXTURE_SLOTS;
    while (is_sane && count-- > 0) {
        const struct line line = read_line(&reader);
        long slot = number_after(line, "");
        is_sane = slot >= 0 && slot < TEXTURE_SLOTS && ends_with_id(line);
    }
    return is_sane ? NULL : "its list of textures is damaged";
}

const char *body_part_fault(lludp_bytes content)
{
    return wearable_fault(content, 0, LAST_BODY_PART);
}

const char *clothing_fault(lludp_bytes content)
{
    return wearable_fault(content, LAST_BODY_PART + 1, LAST_WEARABLE);
}

const char *notecard_fault(lludp_bytes content)
{
    lludp_reader reader = lludp_reader_of(content);
    long version = number_after(read_line(&reader), "Linden text version");
    if (version != 1 && version != 2)
        return "it must begin with \"Linden text version 2\"";
    if (seek_number(&reader, "LLEmbeddedItems version") != 1)
        return "it has no list of embedded items";
    long length = seek_number(&reader, "Text length");
    return length >= 0 && (size_t)length <= lludp_reader_left(&reader) ? NULL : "it is cut short";
}

const char *script_fault(lludp_bytes content)
{
    content = without_final_nul(content);
    bool is_text = lludp_utf8_prefix((const char *)content.data, content.size) == content.size;
    return is_text ? NULL : "it must be text in UTF-8";
}

/* A field to a line: version, key, modifiers, trigger, replacement, then the steps. */
const char *gesture_fault(lludp_bytes content)
{
    enum { VERSION = 2, ANIMATION = 0, SOUND = 1, WAIT = 3 };
    lludp_reader reader = lludp_reader_of(content);
    if (number_after(read_line(&reader), "") != VERSION)
        return "it must be of version 2";
    bool is_sane = number_after(read_line(&reader), "") >= 0;
    is_sane &= number_after(read_line(&reader), "") >= 0;
    read_line(&reader);
    read_line(&reader);
    long steps = number_after(read_line(&reader), "");
    for (is_sane &= steps >= 0; is_sane && steps > 0; steps--) {
        long kind = number_after(read_line(&reader), "");
        read_line(&reader); /* a name, the words or the seconds */
        bool has_asset = kind == ANIMATION || kind == SOUND;
        is_sane = kind >= 0 && kind <= WAIT && (!has_asset || ends_with_id(read_line(&reader))) &&
                  number_after(read_line(&reader), "") >= 0;
    }
    return is_sane ? NULL : "its list of steps is damaged";
}

static bool read_position(struct line line, lludp_vec3 *position)
{
    static const char PREFIX[] = "local_pos ";
    if (strncmp(line.text, PREFIX, strlen(PREFIX)) != 0)
        return false;
    float *const coordinates[] = {&position->x, &position->y, &position->z};
    char *next = line.text + strlen(PREFIX);
    for (size_t i = 0; i < sizeof coordinates / sizeof coordinates[0]; i++) {
        const char *start = next;
        *coordinates[i] = strtof(start, &next);
        if (next == start)
            return false;
    }
    return true;
}

const char *landmark_read(lludp_bytes content, lludp_uuid *region_id, lludp_vec3 *position)
{
    lludp_reader reader = lludp_reader_of(content);
    if (number_after(read_line(&reader), "Landmark version") != 2)
        return "it must begin with \"Landmark version 2\"";
    const bool has_region = read_final_id(read_line(&reader), region_id);
    return has_region && read_position(read_line(&reader), position) ? NULL : "it names no place";
}

const char *landmark_fault(lludp_bytes content)
{
    lludp_uuid region_id;
    lludp_vec3 position;
    return landmark_read(content, &region_id, &position);
}

lludp_llsd *asset_parse_llsd(lludp_bytes content)
{
    static const char XML_HEADER[] = "<? LLSD/XML ?>\n";
    const size_t skipped = sizeof XML_HEADER - 1;
    if (content.size > skipped && memcmp(content.data, XML_HEADER, skipped) == 0)
        content = (lludp_bytes){content.data + skipped, content.size - skipped};
    static const lludp_llsd_form FORMS[] = {LLUDP_LLSD_AS_BINARY, LLUDP_LLSD_AS_NOTATION,
                                            LLUDP_LLSD_AS_XML};
    lludp_llsd *value;
    for (size_t i = 0; i < sizeof FORMS / sizeof FORMS[0]; i++) {
        if (lludp_llsd_parse(FORMS[i], without_final_nul(content), &value) == LLUDP_OK)
            return value;
    }
    return NULL;
}

static const char *text_at(const lludp_llsd *map, const char *key)
{
    return lludp_llsd_as_string(lludp_llsd_get(map, key));
}

const char *settings_fault(lludp_bytes content)
{
    lludp_llsd *settings = asset_parse_llsd(content);
    const char *type = text_at(settings, "type");
    bool is_valid = strcmp(type, "sky") == 0 || strcmp(type, "water") == 0 ||
                    (strcmp(type, "daycycle") == 0 &&
                     lludp_llsd_count(lludp_llsd_get(settings, "frames")) > 0 &&
                     lludp_llsd_count(lludp_llsd_get(settings, "tracks")) > 0);
    lludp_llsd_free(settings);
    return is_valid ? NULL : "it must be LLSD that describes a sky, water or a day cycle";
}

const char *material_fault(lludp_bytes content)
{
    lludp_llsd *material = asset_parse_llsd(content);
    const char *json = text_at(material, "data");
    bool is_valid = strcmp(text_at(material, "type"), "GLTF 2.0") == 0 &&
                    *text_at(material, "version") && json[strspn(json, " \t\r\n")] == '{';
    lludp_llsd_free(material);
    return is_valid ? NULL : "it must be LLSD that holds a glTF 2.0 document";
}
