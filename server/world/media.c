/* Whatever is stored has passed through normalise_faces(), so it has every key and no other. */
#include "world/media.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

#include "base/text.h"
#include "world/checks.h"
#include "world/faces.h"
#include "world/whitelist.h"

#define VERSION_PREFIX "x-mv:"

enum { FOR_OWNER = 1, FOR_GROUP = 2, FOR_ANYONE = 4, FOR_ALL = FOR_OWNER | FOR_GROUP | FOR_ANYONE };
enum { FACE_HAS_MEDIA = 1, MINI_CONTROLS = 1, VERSION_SIZE = 64 };

static const char *const SWITCHES[] = {"alt_image_enable", "auto_loop", "auto_play",
                                       "auto_scale",       "auto_zoom", "first_click_interact",
                                       "whitelist_enable"};

static const struct number {
    const char *key;
    int32_t usual, highest;
} NUMBERS[] = {
    {"controls", 0, MINI_CONTROLS},
    {"width_pixels", 0, MEDIA_MAX_SIDE_PIXELS},
    {"height_pixels", 0, MEDIA_MAX_SIDE_PIXELS},
    {"perms_interact", FOR_ALL, FOR_ALL},
    {"perms_control", FOR_ALL, FOR_ALL},
};

static const char *text_at(const lludp_llsd *map, const char *key)
{
    return lludp_llsd_as_string(lludp_llsd_get(map, key));
}

static bool set_url(lludp_llsd *entry, const char *key, const char *url, struct error *error)
{
    if (!text_is_within(url, MEDIA_MAX_URL_BYTES))
        return error_set_kind(error, ERROR_REFUSED, "a URL is malformed or longer than %d bytes",
                              MEDIA_MAX_URL_BYTES);
    lludp_llsd_set(entry, key, lludp_llsd_string(url));
    return true;
}

static bool set_whitelist(lludp_llsd *entry, const lludp_llsd *given, struct error *error)
{
    lludp_llsd *patterns = lludp_llsd_set(entry, "whitelist", lludp_llsd_array());
    size_t room = MEDIA_MAX_WHITELIST_BYTES;
    for (size_t i = 0; i < lludp_llsd_count(given); i++) {
        const char *pattern = lludp_llsd_as_string(lludp_llsd_at(given, i));
        if (i == MEDIA_MAX_PATTERNS || !text_is_within(pattern, room))
            return error_set_kind(error, ERROR_REFUSED,
                                  "a whitelist holds at most %d patterns, of %d bytes in all",
                                  MEDIA_MAX_PATTERNS, MEDIA_MAX_WHITELIST_BYTES);
        room -= strlen(pattern);
        lludp_llsd_append(patterns, lludp_llsd_string(pattern));
    }
    return true;
}

/* `url` is NULL to keep the given one. */
static bool fill_entry(lludp_llsd *entry, const lludp_llsd *given, const char *url,
                       struct error *error)
{
    for (size_t i = 0; i < sizeof SWITCHES / sizeof SWITCHES[0]; i++) {
        const bool is_on = lludp_llsd_as_boolean(lludp_llsd_get(given, SWITCHES[i]));
        lludp_llsd_set(entry, SWITCHES[i], lludp_llsd_boolean(is_on));
    }
    for (size_t i = 0; i < sizeof NUMBERS / sizeof NUMBERS[0]; i++) {
        const lludp_llsd *value = lludp_llsd_get(given, NUMBERS[i].key);
        const int32_t number = value ? lludp_llsd_as_integer(value) : NUMBERS[i].usual;
        lludp_llsd_set(entry, NUMBERS[i].key,
                       lludp_llsd_integer(number < 0 ? 0 : MIN(number, NUMBERS[i].highest)));
    }
    return set_url(entry, "home_url", text_at(given, "home_url"), error) &&
           set_url(entry, "current_url", url ? url : text_at(given, "current_url"), error) &&
           set_whitelist(entry, lludp_llsd_get(given, "whitelist"), error);
}

/* Every face as given, but that `face` is at `url` unless that is NULL. */
struct wanted {
    const lludp_llsd *faces;
    size_t face;
    const char *url;
};

static bool has_media(const lludp_llsd *faces, size_t face)
{
    return lludp_llsd_type_of(lludp_llsd_at(faces, face)) == LLUDP_LLSD_MAP;
}

/* The caller frees `*stored`. */
static bool normalise_faces(struct wanted wanted, char **stored, size_t *size, struct error *error)
{
    const size_t count = lludp_llsd_count(wanted.faces);
    if (lludp_llsd_type_of(wanted.faces) != LLUDP_LLSD_ARRAY || count > LLUDP_FACES_MAX)
        return error_set_kind(error, ERROR_REFUSED, "media must be an array of at most %d faces",
                              LLUDP_FACES_MAX);
    lludp_llsd *faces = lludp_llsd_array();
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < count; i++) {
        if (has_media(wanted.faces, i))
            is_sound = fill_entry(lludp_llsd_append(faces, lludp_llsd_map()),
                                  lludp_llsd_at(wanted.faces, i),
                                  i == wanted.face ? wanted.url : NULL, error);
        else
            lludp_llsd_append(faces, lludp_llsd_undefined());
    }
    is_sound =
        is_sound && (lludp_llsd_format(LLUDP_LLSD_AS_BINARY, faces, stored, size) == LLUDP_OK ||
                     error_no_memory(error));
    lludp_llsd_free(faces);
    return is_sound;
}

lludp_llsd *media_of(const struct prim *prim)
{
    const lludp_bytes stored = prim_bytes(prim, PRIM_FACE_MEDIA);
    if (stored.size == 0)
        return lludp_llsd_array();
    lludp_llsd *faces = NULL;
    lludp_llsd_parse(LLUDP_LLSD_AS_BINARY, stored, &faces);
    return faces;
}

bool media_load(struct prim *prim, const lludp_llsd *faces, struct error *error)
{
    char *stored = NULL;
    size_t size = 0;
    const bool is_set =
        normalise_faces((struct wanted){.faces = faces}, &stored, &size, error) &&
        prim_set_field(prim, PRIM_FACE_MEDIA, (lludp_bytes){(uint8_t *)stored, size}, error);
    free(stored);
    return is_set;
}

/* Viewers take the number as signed, and ignore one that has not risen. */
static lludp_bytes next_version(const struct prim *prim, lludp_uuid agent_id,
                                char version[VERSION_SIZE])
{
    const char *last = prim_text(prim, PRIM_MEDIA_URL);
    const size_t start = strlen(VERSION_PREFIX);
    const unsigned long number =
        strncmp(last, VERSION_PREFIX, start) == 0 ? strtoul(last + start, NULL, 10) : 0;
    snprintf(version, VERSION_SIZE, VERSION_PREFIX "%010lu/%s", number < INT32_MAX ? number + 1 : 1,
             lludp_uuid_format(agent_id).text);
    return text_bytes(version);
}

static bool apply(struct prim *prim, struct wanted wanted, lludp_uuid agent_id, struct error *error)
{
    char *stored = NULL;
    size_t size = 0;
    if (!normalise_faces(wanted, &stored, &size, error))
        return false;
    lludp_texture_entry entry;
    faces_read(prim, &entry);
    for (size_t i = 0; i < LLUDP_FACES_MAX; i++)
        entry.faces[i].media = (uint8_t)((entry.faces[i].media & ~FACE_HAS_MEDIA) |
                                         (has_media(wanted.faces, i) ? FACE_HAS_MEDIA : 0));
    uint8_t packed[LLUDP_TEXTURE_ENTRY_MAX];
    char version[VERSION_SIZE];
    const struct field_value values[] = {
        {PRIM_FACE_MEDIA, {(uint8_t *)stored, size}},
        {PRIM_TEXTURE_ENTRY, faces_pack(&entry, packed)},
        {PRIM_MEDIA_URL, next_version(prim, agent_id, version)},
    };
    const bool is_set = prim_set_fields(prim, values, sizeof values / sizeof values[0], error);
    free(stored);
    return is_set;
}

bool media_replace(struct prim *prim, const lludp_llsd *faces, lludp_uuid agent_id,
                   struct error *error)
{
    return apply(prim, (struct wanted){.faces = faces}, agent_id, error);
}

static bool is_web_page(const char *url)
{
    return strncasecmp(url, "http://", strlen("http://")) == 0 ||
           strncasecmp(url, "https://", strlen("https://")) == 0;
}

/* Every viewer nearby follows, so a visitor cannot send them to a file or an application. */
static bool may_navigate(const lludp_llsd *entry, const char *url, int32_t kinds,
                         struct error *error)
{
    if (lludp_llsd_type_of(entry) != LLUDP_LLSD_MAP)
        return error_set_kind(error, ERROR_REFUSED, "that face has no media");
    const int32_t allowed = lludp_llsd_as_integer(lludp_llsd_get(entry, "perms_interact"));
    if (!(allowed & kinds))
        return error_set_kind(error, ERROR_REFUSED, "you may not use this media");
    if (!is_web_page(url) && strcmp(url, text_at(entry, "home_url")) != 0)
        return error_set_kind(error, ERROR_REFUSED, "that is neither a web page nor its home");
    return !lludp_llsd_as_boolean(lludp_llsd_get(entry, "whitelist_enable")) ||
           whitelist_allows(lludp_llsd_get(entry, "whitelist"), url) ||
           error_set_kind(error, ERROR_REFUSED, "that page is not on its whitelist");
}

bool media_navigate(struct prim *prim, int face, const char *url, const struct actor *actor,
                    struct error *error)
{
    lludp_llsd *faces = media_of(prim);
    if (!faces)
        return error_no_memory(error);
    const int32_t kinds = FOR_ANYONE |
                          (lludp_uuid_equal(prim->object->owner_id, actor->id) ? FOR_OWNER : 0) |
                          (actor_membership(actor, prim->object->group_id) ? FOR_GROUP : 0);
    const bool is_done = may_navigate(lludp_llsd_at(faces, (size_t)face), url, kinds, error) &&
                         apply(prim, (struct wanted){faces, (size_t)face, url}, actor->id, error);
    lludp_llsd_free(faces);
    return is_done;
}
