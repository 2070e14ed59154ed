/* Loading, changing and storing environments. A day cycle is stored as binary LLSD. */
#include "region/environment.h"

#include <stdlib.h>

#include "base/text.h"
#include "content/content.h"
#include "grid/asset_formats.h"
#include "grid/assets.h"

enum { DAY_NAME_SIZE = 64 };

void environment_free(struct environment *environment)
{
    lludp_llsd_free(environment->day);
    environment->day = NULL;
}

void environment_describe(struct environment *environment, bool gives_day, lludp_llsd *map)
{
    lludp_llsd *altitudes = lludp_llsd_set(map, "track_altitudes", lludp_llsd_array());
    for (size_t i = 0; i < ENVIRONMENT_ALTITUDE_COUNT; i++)
        lludp_llsd_append(altitudes, lludp_llsd_real((double)environment->altitudes_m[i]));
    if (!gives_day)
        return;
    lludp_llsd_set(map, "day_length", lludp_llsd_integer(environment->day_length_s));
    lludp_llsd_set(map, "day_offset", lludp_llsd_integer(environment->day_offset_s));
    lludp_llsd_set(map, "flags", lludp_llsd_integer((int32_t)environment->flags));
    lludp_llsd_set(map, "day_cycle", environment->day);
    environment->day = NULL;
}

lludp_llsd *environment_parse(lludp_bytes text, struct error *error)
{
    lludp_llsd *value = NULL;
    if (text.size > ENVIRONMENT_MAX_BYTES)
        error_set_kind(error, ERROR_REFUSED, "the environment is larger than %d MiB",
                       ENVIRONMENT_MAX_BYTES >> 20);
    else if (!(value = asset_parse_llsd(text)))
        error_set_kind(error, ERROR_REFUSED, "the environment is not well-formed LLSD");
    return value;
}

static const struct environment DEFAULT_TIMING = {.day_length_s = ENVIRONMENT_MIN_DAY_S,
                                                  .altitudes_m = {1000, 2000, 3000}};

bool environment_default(struct environment *environment, struct error *error)
{
    *environment = DEFAULT_TIMING;
    environment->day = environment_parse(content_find(CONTENT_DEFAULT_DAY)->bytes, error);
    return environment->day != NULL;
}

static bool read_row(struct db_rows *rows, lludp_uuid place, struct environment *environment)
{
    environment->is_own = lludp_uuid_equal(db_column_uuid(rows, 0), place);
    environment->day_length_s = (int32_t)db_column_integer(rows, 1);
    environment->day_offset_s = (int32_t)db_column_integer(rows, 2);
    environment->flags = (uint32_t)db_column_integer(rows, 3);
    for (int i = 0; i < ENVIRONMENT_ALTITUDE_COUNT; i++)
        environment->altitudes_m[i] = (float)db_column_real(rows, 4 + i);
    return lludp_llsd_parse(LLUDP_LLSD_AS_BINARY, db_column_blob(rows, 7), &environment->day) ==
           LLUDP_OK;
}

bool environment_load(struct db *db, lludp_uuid region_id, lludp_uuid place,
                      struct environment *environment, struct error *error)
{
    *environment = (struct environment){0};
    struct db_rows *rows = db_query(
        db,
        "SELECT place_id, day_length_s, day_offset_s, flags, altitude_1_m, altitude_2_m,"
        " altitude_3_m, day_cycle FROM environments"
        " WHERE region_id = $1 AND place_id IN ($2, $3) ORDER BY place_id DESC LIMIT 1",
        DB_ARGUMENTS(db_uuid(region_id), db_uuid(place), db_uuid((lludp_uuid){{0}})), error);
    const bool is_stored = db_next(rows), is_read = is_stored && read_row(rows, place, environment);
    if (!db_finish(rows, error))
        return false;
    if (!is_stored)
        return environment_default(environment, error);
    return is_read || error_set(error, "a stored day cycle is damaged; reset the environment");
}

static bool change_seconds(const lludp_llsd *value, const char *what, int32_t low_s, int32_t high_s,
                           int32_t *seconds, struct error *error)
{
    if (!value)
        return true;
    const double wanted_s = lludp_llsd_as_real(value);
    if (!(wanted_s >= low_s && wanted_s <= high_s))
        return error_set_kind(error, ERROR_REFUSED, "the day's %s must be from %d to %d seconds",
                              what, low_s, high_s);
    *seconds = (int32_t)wanted_s;
    return true;
}

static bool change_altitudes(const lludp_llsd *altitudes, float *altitudes_m, struct error *error)
{
    if (!altitudes)
        return true;
    double below_m = 0;
    for (size_t i = 0; i < ENVIRONMENT_ALTITUDE_COUNT; i++) {
        const double altitude_m = lludp_llsd_as_real(lludp_llsd_at(altitudes, i));
        if (lludp_llsd_count(altitudes) != ENVIRONMENT_ALTITUDE_COUNT ||
            !(altitude_m >= below_m && altitude_m <= ENVIRONMENT_MAX_ALTITUDE_M))
            return error_set_kind(error, ERROR_REFUSED,
                                  "the skies need %d altitudes, rising from 0 to at most %d m",
                                  ENVIRONMENT_ALTITUDE_COUNT, ENVIRONMENT_MAX_ALTITUDE_M);
        altitudes_m[i] = (float)altitude_m;
        below_m = altitude_m;
    }
    return true;
}

static lludp_llsd *load_setting(struct db *db, lludp_uuid id, struct error *error)
{
    struct asset asset;
    lludp_llsd *setting = NULL;
    const bool is_loaded = assets_load_part(db, id, 0, ENVIRONMENT_MAX_BYTES, &asset, error);
    if (is_loaded && asset.type == ASSET_SETTINGS)
        setting = environment_parse((lludp_bytes){asset.data, asset.size}, error);
    else if (is_loaded || error->kind == ERROR_NOT_FOUND)
        error_set_kind(error, ERROR_REFUSED, "there is no sky, water or day cycle with that id");
    free(asset.data);
    return setting;
}

/* A change to one track leaves the cycle its name and its restrictions. */
static bool change_day(struct environment *environment, const lludp_llsd *change,
                       const lludp_llsd *setting, int track, struct error *error)
{
    lludp_llsd *day = day_cycle_compose(environment->day, setting, track, error);
    if (!day)
        return false;
    const bool is_whole = track == DAY_EVERY_TRACK;
    const lludp_llsd *name = lludp_llsd_get(is_whole ? setting : environment->day, "name");
    if (is_whole && lludp_llsd_get(change, "day_name"))
        name = lludp_llsd_get(change, "day_name");
    char text[DAY_NAME_SIZE];
    text_copy(text, sizeof text, lludp_llsd_as_string(name));
    lludp_llsd_set(day, "name", lludp_llsd_string(text));

    environment->flags = (is_whole ? 0 : environment->flags) |
                         (uint32_t)lludp_llsd_as_integer(lludp_llsd_get(change, "flags")) |
                         (uint32_t)lludp_llsd_as_integer(lludp_llsd_get(setting, "flags"));
    lludp_llsd_set(day, "flags", lludp_llsd_integer((int32_t)environment->flags));
    environment_free(environment);
    environment->day = day;
    return true;
}

bool environment_change(struct db *db, struct environment *environment, const lludp_llsd *change,
                        int track, struct error *error)
{
    if (lludp_llsd_type_of(change) != LLUDP_LLSD_MAP)
        return error_set_kind(error, ERROR_REFUSED, "an environment must be a map");
    if (!change_seconds(lludp_llsd_get(change, "day_length"), "length", ENVIRONMENT_MIN_DAY_S,
                        ENVIRONMENT_MAX_DAY_S, &environment->day_length_s, error) ||
        !change_seconds(lludp_llsd_get(change, "day_offset"), "offset", 0, ENVIRONMENT_MAX_OFFSET_S,
                        &environment->day_offset_s, error) ||
        !change_altitudes(lludp_llsd_get(change, "track_altitudes"), environment->altitudes_m,
                          error))
        return false;
    environment->is_own = true;

    const lludp_llsd *cycle = lludp_llsd_get(change, "day_cycle");
    const lludp_llsd *asset_id = lludp_llsd_get(change, "day_asset");
    if (cycle || !asset_id)
        return !cycle || change_day(environment, change, cycle, track, error);
    lludp_llsd *setting = load_setting(db, lludp_llsd_as_uuid(asset_id), error);
    const bool is_changed = setting && change_day(environment, change, setting, track, error);
    lludp_llsd_free(setting);
    return is_changed;
}

bool environment_save(struct db *db, const struct region_hold *hold, lludp_uuid place,
                      const struct environment *environment, struct error *error)
{
    char *day;
    size_t size;
    if (lludp_llsd_format(LLUDP_LLSD_AS_BINARY, environment->day, &day, &size) != LLUDP_OK)
        return error_no_memory(error);
    const float *altitudes_m = environment->altitudes_m;
    const bool is_saved =
        environment_remove(db, hold, place, error) &&
        db_run(db,
               "INSERT INTO environments (region_id, place_id, day_length_s, day_offset_s, flags,"
               " altitude_1_m, altitude_2_m, altitude_3_m, day_cycle)"
               " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
               DB_ARGUMENTS(db_uuid(hold->region_id), db_uuid(place),
                            db_integer(environment->day_length_s),
                            db_integer(environment->day_offset_s), db_integer(environment->flags),
                            db_real(altitudes_m[0]), db_real(altitudes_m[1]),
                            db_real(altitudes_m[2]), db_blob(day, size)),
               error);
    free(day);
    return is_saved;
}

bool environment_remove(struct db *db, const struct region_hold *hold, lludp_uuid place,
                        struct error *error)
{
    return regions_check_hold(db, hold, error) &&
           db_run(db, "DELETE FROM environments WHERE region_id = $1 AND place_id = $2",
                  DB_ARGUMENTS(db_uuid(hold->region_id), db_uuid(place)), error);
}

bool environment_copy(struct db *db, const struct region_hold *hold, lludp_uuid from, lludp_uuid to,
                      bool *is_copied, struct error *error)
{
    const bool succeeded =
        regions_check_hold(db, hold, error) &&
        db_run(db,
               "INSERT INTO environments (region_id, place_id, day_length_s, day_offset_s, flags,"
               " altitude_1_m, altitude_2_m, altitude_3_m, day_cycle)"
               " SELECT region_id, $3, day_length_s, day_offset_s, flags, altitude_1_m,"
               " altitude_2_m, altitude_3_m, day_cycle FROM environments"
               " WHERE region_id = $1 AND place_id = $2",
               DB_ARGUMENTS(db_uuid(hold->region_id), db_uuid(from), db_uuid(to)), error);
    *is_copied = succeeded && db_changed_rows(db) > 0;
    return succeeded;
}

bool environment_remove_all(struct db *db, const struct region_hold *hold, struct error *error)
{
    return regions_check_hold(db, hold, error) &&
           db_run(db, "DELETE FROM environments WHERE region_id = $1",
                  DB_ARGUMENTS(db_uuid(hold->region_id)), error);
}
