/* The text is what waits, since it is many times smaller than the parsed form. */
#include "archive/import_environments.h"

#include "base/text.h"
#include "region/environment.h"

static bool read_environment(struct db *db, const char *text, struct environment *environment,
                             struct error *error)
{
    *environment = (struct environment){0};
    lludp_llsd *map = environment_parse(text_bytes(text), error);
    const bool is_read = map && environment_default(environment, error) &&
                         environment_change(db, environment, map, DAY_EVERY_TRACK, error);
    lludp_llsd_free(map);
    return is_read;
}

bool import_environments_add(struct import_environments *environments, struct db *db,
                             lludp_uuid place, const char *text, struct error *error)
{
    struct buffer *entries = &environments->entries;
    if (entries->size + strlen(text) > IMPORT_MAX_ENVIRONMENT_BYTES)
        return error_set_kind(error, ERROR_REFUSED, "the archive's environments exceed %d MiB",
                              IMPORT_MAX_ENVIRONMENT_BYTES >> 20);
    struct environment environment;
    const bool is_usable = read_environment(db, text, &environment, error);
    environment_free(&environment);
    if (!is_usable)
        return false;
    buffer_append(entries, &place, sizeof place);
    buffer_append(entries, text, strlen(text) + 1);
    return !entries->failed || error_no_memory(error);
}

bool import_environments_store(const struct import_environments *environments, struct db *db,
                               const struct region_hold *hold, struct error *error)
{
    const struct buffer *entries = &environments->entries;
    bool is_stored = environment_remove_all(db, hold, error);
    for (size_t at = 0; is_stored && at < entries->size;) {
        lludp_uuid place;
        memcpy(&place, entries->data + at, sizeof place);
        const char *text = (const char *)entries->data + at + sizeof place;
        at += sizeof place + strlen(text) + 1;
        struct environment environment;
        is_stored = read_environment(db, text, &environment, error) &&
                    environment_save(db, hold, place, &environment, error);
        environment_free(&environment);
    }
    return is_stored;
}

void import_environments_free(struct import_environments *environments)
{
    buffer_free(&environments->entries);
}
