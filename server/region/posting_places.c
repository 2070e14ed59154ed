#include "region/posting_places.h"

#include <math.h>

#include "region/parcel_rows.h"
#include "region/storage_form.h"

enum {
    MAX_ACROSS_M = REGIONS_MAX_GRID_POSITION * REGIONS_CELL_M + REGIONS_MAX_SIZE_M,
    MAX_HEIGHT_M = 100 * 1000,
};

static bool refuse_place(struct error *error)
{
    return error_set_kind(error, ERROR_REFUSED, "its place is in no region");
}

static bool read_region(struct db_rows *rows, lludp_vec3d global, struct posting *posting,
                        enum rating_choice *rating, struct error *error)
{
    struct settings settings;
    if (!stored_settings_decode(db_column_blob(rows, 3), &settings, error))
        return false;
    *rating = settings.maturity == MATURITY_GENERAL    ? RATING_GENERAL
              : settings.maturity == MATURITY_MODERATE ? RATING_MODERATE
                                                       : RATING_ADULT;
    posting->region_id = db_column_uuid(rows, 0);
    posting->position = (lludp_vec3){
        (float)(global.x - (double)db_column_integer(rows, 1) * REGIONS_CELL_M),
        (float)(global.y - (double)db_column_integer(rows, 2) * REGIONS_CELL_M), (float)global.z};
    return true;
}

bool posting_places_find(struct db *db, lludp_vec3d global, struct posting *posting,
                         enum rating_choice *rating, struct error *error)
{
    if (!(global.x >= 0 && global.x < MAX_ACROSS_M && global.y >= 0 && global.y < MAX_ACROSS_M &&
          fabs(global.z) <= MAX_HEIGHT_M))
        return refuse_place(error);
    struct db_rows *rows =
        db_query(db,
                 "SELECT r.id, r.grid_x, r.grid_y, w.settings FROM regions r"
                 " JOIN worlds w ON w.region_id = r.id"
                 " WHERE r.grid_x * $3 <= $1 AND $1 < r.grid_x * $3 + r.size_m"
                 " AND r.grid_y * $3 <= $2 AND $2 < r.grid_y * $3 + r.size_m",
                 DB_ARGUMENTS(db_integer((int64_t)global.x), db_integer((int64_t)global.y),
                              db_integer(REGIONS_CELL_M)),
                 error);
    const bool is_found = db_next(rows);
    const bool is_read = is_found && read_region(rows, global, posting, rating, error);
    return db_finish(rows, error) && (is_found ? is_read : refuse_place(error)) &&
           parcel_rows_find_id(db, posting->region_id, 0, posting->position, &posting->parcel_id,
                               error);
}
