#include "region/atlas.h"

#include <math.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/text.h"
#include "region/storage_form.h"

#define SELECT_ENTRY                                                                               \
    "SELECT r.id, r.name, r.grid_x, r.grid_y, r.size_m, w.settings,"                               \
    " (SELECT COUNT(*) FROM visits v WHERE v.region_id = r.id), r.udp_port"                        \
    " FROM regions r LEFT JOIN worlds w ON w.region_id = r.id"

#define NEAREST_FIRST " ORDER BY ABS(r.grid_x - $1) + ABS(r.grid_y - $2)"

/* A region that has never run has none stored, and a damaged one must not spoil the map. */
static struct settings read_settings(lludp_bytes stored)
{
    struct settings settings = settings_defaults();
    struct error ignored;
    const bool is_sound = stored.size > 0 && stored_settings_decode(stored, &settings, &ignored) &&
                          settings_check(&settings, &ignored);
    return is_sound ? settings : settings_defaults();
}

static bool add_entry(struct db_rows *rows, struct atlas_entries *entries, struct error *error)
{
    const struct settings settings = read_settings(db_column_blob(rows, 5));
    struct atlas_entry *longer = array_extend(entries->at, entries->count, sizeof *longer);
    if (!longer)
        return error_no_memory(error);
    entries->at = longer;
    struct atlas_entry *entry = &longer[entries->count++];
    *entry = (struct atlas_entry){
        .id = db_column_uuid(rows, 0),
        .grid_x = (uint32_t)db_column_integer(rows, 2),
        .grid_y = (uint32_t)db_column_integer(rows, 3),
        .size_m = (uint32_t)db_column_integer(rows, 4),
        .flags = settings.flags,
        .sim_access = settings_sim_access(&settings),
        .water_height_m = settings.water_height_m,
        .agent_count = (size_t)db_column_integer(rows, 6),
        .is_down = db_column_integer(rows, 7) == 0,
    };
    text_copy(entry->name, sizeof entry->name, db_column_text(rows, 1));
    return true;
}

static bool read_entries(struct db_rows *rows, struct atlas_entries *entries, struct error *error)
{
    bool is_sound = true;
    while (is_sound && db_next(rows))
        is_sound = add_entry(rows, entries, error);
    return db_finish(rows, error) && is_sound;
}

bool atlas_list_within(struct db *db, struct cell_range range, struct atlas_entries *entries,
                       struct error *error)
{
    struct db_rows *rows =
        db_query(db,
                 SELECT_ENTRY " WHERE r.grid_x + r.size_m / $5 > $1 AND r.grid_x <= $3"
                              " AND r.grid_y + r.size_m / $5 > $2 AND r.grid_y <= $4"
                              " ORDER BY r.grid_y, r.grid_x LIMIT $6",
                 DB_ARGUMENTS(db_integer(range.west), db_integer(range.south),
                              db_integer(range.east), db_integer(range.north),
                              db_integer(REGIONS_CELL_M), db_integer(ATLAS_MAX_REGIONS)),
                 error);
    return read_entries(rows, entries, error);
}

/* REPLACE finds text as it is, where LIKE would take some of it for wildcards. */
bool atlas_list_named(struct db *db, const char *text, struct atlas_entries *entries,
                      struct error *error)
{
    char key[2 * REGIONS_NAME_SIZE]; /* lower case can be longer */
    if (!text_fold(key, sizeof key, text))
        return true;
    struct db_rows *rows =
        db_query(db,
                 SELECT_ENTRY " WHERE REPLACE(r.name_key, $1, '') <> r.name_key ORDER BY"
                              " CASE WHEN SUBSTR(r.name_key, 1, LENGTH($1)) = $1 THEN 0 ELSE 1 END,"
                              " r.name_key LIMIT $2",
                 DB_ARGUMENTS(db_text(key), db_integer(ATLAS_MAX_NAMED)), error);
    return read_entries(rows, entries, error);
}

bool atlas_list_by_id(struct db *db, lludp_uuid id, struct atlas_entries *entries,
                      struct error *error)
{
    return read_entries(
        db_query(db, SELECT_ENTRY " WHERE r.id = $1", DB_ARGUMENTS(db_uuid(id)), error), entries,
        error);
}

bool atlas_find_extent(struct db *db, struct cell_range *range, struct error *error)
{
    *range = (struct cell_range){0};
    struct db_rows *rows =
        db_query(db,
                 "SELECT MIN(grid_x), MIN(grid_y), MAX(grid_x + size_m / $1 - 1),"
                 " MAX(grid_y + size_m / $1 - 1) FROM regions",
                 DB_ARGUMENTS(db_integer(REGIONS_CELL_M)), error);
    if (db_next(rows))
        *range = (struct cell_range){
            (uint32_t)db_column_integer(rows, 0), (uint32_t)db_column_integer(rows, 1),
            (uint32_t)db_column_integer(rows, 2), (uint32_t)db_column_integer(rows, 3)};
    return db_finish(rows, error);
}

/* Every query of markers begins with these columns; those of a fixed place go on to DETAIL_2. */
enum { GRID_X, GRID_Y, SIZE, MATURITY, ID, NAME, X, Y, DETAIL_1, DETAIL_2 };
enum { TELEHUB_SETTINGS = NAME + 1 };
#define SELECT_MARKER "SELECT r.grid_x, r.grid_y, r.size_m, w.maturity"
#define IN_WORLDS " FROM regions r JOIN worlds w ON w.region_id = r.id"

static uint32_t on_grid(struct db_rows *rows, int corner_column, double at_m)
{
    const double last_m = (double)db_column_integer(rows, SIZE) - 1;
    return (uint32_t)db_column_integer(rows, corner_column) * REGIONS_CELL_M +
           (uint32_t)fmin(fmax(at_m, 0), last_m);
}

typedef lludp_uuid id_reader(struct db_rows *rows, int column);

/* Viewers read an event's number from the last eight hexadecimal digits. */
static lludp_uuid id_of_event(struct db_rows *rows, int column)
{
    const uint32_t number = (uint32_t)db_column_integer(rows, column);
    lludp_uuid id = {{0}};
    for (size_t i = 0; i < sizeof number; i++)
        id.bytes[sizeof id.bytes - 1 - i] = (uint8_t)(number >> 8 * i);
    return id;
}

/* NULL without memory. */
static struct marker *add_marker(struct db_rows *rows, id_reader *read_id, double x_m, double y_m,
                                 struct markers *markers, struct error *error)
{
    struct marker *longer = array_extend(markers->at, markers->count, sizeof *longer);
    if (!longer) {
        error_no_memory(error);
        return NULL;
    }
    markers->at = longer;
    struct marker *marker = &longer[markers->count++];
    *marker = (struct marker){.id = read_id(rows, ID),
                              .x_m = on_grid(rows, GRID_X, x_m),
                              .y_m = on_grid(rows, GRID_Y, y_m)};
    text_copy(marker->name, sizeof marker->name, db_column_text(rows, NAME));
    return marker;
}

/* Those in regions whose rating lies between the two. */
static bool read_markers(struct db_rows *rows, id_reader *read_id, unsigned min_maturity,
                         unsigned max_maturity, struct markers *markers, struct error *error)
{
    bool is_sound = true;
    while (is_sound && markers->count < ATLAS_MAX_MARKERS && db_next(rows)) {
        const int64_t maturity = db_column_integer(rows, MATURITY);
        if (maturity < min_maturity || maturity > max_maturity)
            continue;
        struct marker *marker = add_marker(rows, read_id, db_column_real(rows, X),
                                           db_column_real(rows, Y), markers, error);
        is_sound = marker != NULL;
        for (int i = 0; marker && i < 2; i++)
            marker->details[i] = (int32_t)db_column_integer(rows, DETAIL_1 + i);
    }
    return db_finish(rows, error) && is_sound;
}

/* Land that is promised to one buyer shows only to them. */
static bool list_land(struct db *db, const struct marker_query *query, struct markers *markers,
                      struct error *error)
{
    const uint32_t hiding_flags =
        query->max_maturity == MATURITY_GENERAL ? PARCEL_MATURE_PUBLISH : 0;
    struct db_rows *rows =
        db_query(db,
                 SELECT_MARKER ", p.id, p.name, p.x, p.y, p.area_m2, p.sale_price" IN_WORLDS
                               " JOIN parcels p ON p.region_id = r.id"
                               " WHERE (p.flags & $3) <> 0 AND p.buyer_id IN ($4, $5)"
                               " AND (p.flags & $6) = 0" NEAREST_FIRST,
                 DB_ARGUMENTS(db_integer(query->near_x), db_integer(query->near_y),
                              db_integer(PARCEL_FOR_SALE), db_uuid((lludp_uuid){{0}}),
                              db_uuid(query->asker_id), db_integer(hiding_flags)),
                 error);
    const bool is_adult = query->kind == MARKER_ADULT_LAND_FOR_SALE;
    const unsigned highest = is_adult ? MATURITY_ADULT : MATURITY_MODERATE;
    return read_markers(rows, db_column_uuid, is_adult ? MATURITY_ADULT : MATURITY_GENERAL,
                        highest < query->max_maturity ? highest : query->max_maturity, markers,
                        error);
}

static bool list_classifieds(struct db *db, const struct marker_query *query,
                             struct markers *markers, struct error *error)
{
    struct db_rows *rows =
        db_query(db,
                 SELECT_MARKER ", c.id, c.name, c.x, c.y, 0, 0" IN_WORLDS
                               " JOIN classifieds c ON c.region_id = r.id"
                               " WHERE c.expires_at > $3 AND c.rating <= $4" NEAREST_FIRST,
                 DB_ARGUMENTS(db_integer(query->near_x), db_integer(query->near_y),
                              db_integer(clock_unix_s()), db_integer(query->max_maturity)),
                 error);
    return read_markers(rows, db_column_uuid, MATURITY_GENERAL, query->max_maturity, markers,
                        error);
}

/* Those that are under way, or begin within a day. */
static bool list_events(struct db *db, const struct marker_query *query, struct markers *markers,
                        struct error *error)
{
    const unsigned rating = query->kind == MARKER_ADULT_EVENT      ? MATURITY_ADULT
                            : query->kind == MARKER_MODERATE_EVENT ? MATURITY_MODERATE
                                                                   : MATURITY_GENERAL;
    if (rating > query->max_maturity)
        return true;
    const int64_t now_s = clock_unix_s();
    struct db_rows *rows = db_query(
        db,
        SELECT_MARKER
        ", e.id, e.name, e.x, e.y, e.starts_at, CAST(e.z AS INTEGER)" IN_WORLDS
        " JOIN events e ON e.region_id = r.id"
        " WHERE CASE WHEN w.maturity > e.rating THEN w.maturity ELSE e.rating END = $3"
        " AND e.ends_at > $4 AND e.starts_at < $5" NEAREST_FIRST,
        DB_ARGUMENTS(db_integer(query->near_x), db_integer(query->near_y), db_integer(rating),
                     db_integer(now_s), db_integer(now_s + ATLAS_EVENTS_AHEAD_S)),
        error);
    return read_markers(rows, id_of_event, MATURITY_GENERAL, query->max_maturity, markers, error);
}

/* `region` is a row of list_telehubs(). The hub's object may be gone. */
static bool add_telehub(struct db *db, struct db_rows *region, lludp_uuid object_id,
                        struct markers *markers, struct error *error)
{
    struct object *object = object_create(error);
    if (!object)
        return false;
    struct db_rows *rows =
        db_query(db, "SELECT record FROM objects WHERE id = $1 AND region_id = $2",
                 DB_ARGUMENTS(db_uuid(object_id), db_uuid(db_column_uuid(region, ID))), error);
    const bool is_sound =
        !db_next(rows) || (stored_object_decode(db_column_blob(rows, 0), object, error) &&
                           object_check(object, error) &&
                           add_marker(region, db_column_uuid, object_root(object)->position.x,
                                      object_root(object)->position.y, markers, error));
    object_destroy(object);
    return db_finish(rows, error) && is_sound;
}

static bool list_telehubs(struct db *db, const struct marker_query *query, struct markers *markers,
                          struct error *error)
{
    struct db_rows *rows =
        db_query(db, SELECT_MARKER ", r.id, r.name, w.settings" IN_WORLDS NEAREST_FIRST,
                 DB_ARGUMENTS(db_integer(query->near_x), db_integer(query->near_y)), error);
    bool is_sound = true;
    while (is_sound && markers->count < ATLAS_MAX_MARKERS && db_next(rows)) {
        const struct settings settings = read_settings(db_column_blob(rows, TELEHUB_SETTINGS));
        is_sound = lludp_uuid_is_null(settings.telehub.object_id) ||
                   add_telehub(db, rows, settings.telehub.object_id, markers, error);
    }
    return db_finish(rows, error) && is_sound;
}

typedef bool lister(struct db *db, const struct marker_query *query, struct markers *markers,
                    struct error *error);

static lister *const LISTERS[] = {
    [MARKER_TELEHUB] = list_telehubs,         [MARKER_GENERAL_EVENT] = list_events,
    [MARKER_MODERATE_EVENT] = list_events,    [MARKER_LAND_FOR_SALE] = list_land,
    [MARKER_CLASSIFIED] = list_classifieds,   [MARKER_ADULT_EVENT] = list_events,
    [MARKER_ADULT_LAND_FOR_SALE] = list_land,
};

bool atlas_list_markers(struct db *db, const struct marker_query *query, struct markers *markers,
                        struct error *error)
{
    lister *list = query->kind < sizeof LISTERS / sizeof *LISTERS ? LISTERS[query->kind] : NULL;
    return !list || list(db, query, markers, error);
}
