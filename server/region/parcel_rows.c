/* The record is the truth of a parcel; the listing's columns are written with it and only read by
 * those who do not run its region. */
#include "region/parcel_rows.h"

#include "base/array.h"
#include "base/text.h"
#include "grid/search.h"
#include "region/storage_form.h"
#include "world/checks.h"
#include "world/land_use.h"

void parcel_listing_fill(struct parcel_listing *listing, const struct world *world,
                         const struct parcel *parcel)
{
    *listing = (struct parcel_listing){
        .id = parcel->id,
        .owner_id = parcel->owner_id,
        .group_id = parcel->group_id,
        .buyer_id = parcel->buyer_id,
        .snapshot_id = parcel->snapshot_id,
        .is_group_owned = parcel->is_group_owned,
        .category = parcel->category,
        .flags = parcel->flags,
        .area_m2 = parcel->area_m2,
        .sale_price = parcel->sale_price,
        .dwell = parcel->dwell,
        .dwell_unix_s = parcel->dwell_unix_s,
        .position = land_use_showplace(world, parcel),
    };
    text_copy(listing->name, sizeof listing->name, parcel->name);
    text_copy(listing->description, sizeof listing->description, parcel->description);
}

bool parcel_snapshot_take(struct parcel_snapshot *snapshot, const struct world *world,
                          int32_t local_id)
{
    const struct parcel *parcel = land_find_parcel(&world->land, local_id);
    *snapshot = (struct parcel_snapshot){.local_id = local_id, .is_gone = !parcel};
    return !parcel || parcel_snapshot_take_of(snapshot, world, parcel);
}

bool parcel_snapshot_take_of(struct parcel_snapshot *snapshot, const struct world *world,
                             const struct parcel *parcel)
{
    *snapshot = (struct parcel_snapshot){.local_id = parcel->local_id};
    parcel_listing_fill(&snapshot->listing, world, parcel);
    stored_parcel_encode(&snapshot->record, parcel);
    if (buffer_extend(&snapshot->bitmap, land_bitmap_size(&world->land)))
        land_parcel_bitmap(&world->land, parcel, snapshot->bitmap.data);
    return !snapshot->record.failed && !snapshot->bitmap.failed;
}

void parcel_snapshot_free(struct parcel_snapshot *snapshot)
{
    buffer_free(&snapshot->record);
    buffer_free(&snapshot->bitmap);
}

static bool insert(struct db *db, lludp_uuid region_id, const struct parcel_snapshot *snapshot,
                   struct error *error)
{
    const struct parcel_listing *listing = &snapshot->listing;
    struct search_key key;
    search_key_make(&key, listing->name, listing->description);
    return db_run(
        db,
        "INSERT INTO parcels (region_id, local_id, owner_id, record, bitmap, id, name, description,"
        " flags, category, area_m2, sale_price, buyer_id, dwell, dwell_at, group_id,"
        " is_group_owned, snapshot_id, x, y, z, dwell_rank, search_key) VALUES ($1, $2, $3, $4, $5,"
        " $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23)",
        DB_ARGUMENTS(
            db_uuid(region_id), db_integer(snapshot->local_id), db_uuid(listing->owner_id),
            db_blob(snapshot->record.data, snapshot->record.size),
            db_blob(snapshot->bitmap.data, snapshot->bitmap.size), db_uuid(listing->id),
            db_text(listing->name), db_text(listing->description), db_integer(listing->flags),
            db_integer(listing->category), db_integer(listing->area_m2),
            db_integer(listing->sale_price), db_uuid(listing->buyer_id), db_real(listing->dwell),
            db_integer(listing->dwell_unix_s), db_uuid(listing->group_id),
            db_integer(listing->is_group_owned), db_uuid(listing->snapshot_id),
            db_real(listing->position.x), db_real(listing->position.y),
            db_real(listing->position.z),
            db_real(land_use_dwell_rank(listing->dwell, listing->dwell_unix_s)), db_text(key.text)),
        error);
}

bool parcel_snapshot_write(struct db *db, lludp_uuid region_id,
                           const struct parcel_snapshot *snapshot, struct error *error)
{
    const struct db_arguments key =
        DB_ARGUMENTS(db_uuid(region_id), db_integer(snapshot->local_id));
    if (snapshot->is_gone &&
        !db_run(db,
                "DELETE FROM environments WHERE region_id = $1 AND place_id IN"
                " (SELECT id FROM parcels WHERE region_id = $1 AND local_id = $2)",
                key, error))
        return false;
    return db_run(db, "DELETE FROM parcels WHERE region_id = $1 AND local_id = $2", key, error) &&
           (snapshot->is_gone || insert(db, region_id, snapshot, error));
}

static bool no_such_parcel(struct error *error)
{
    return error_set_kind(error, ERROR_NOT_FOUND, "there is no such parcel");
}

#define SELECT_DETAILS                                                                             \
    "SELECT p.id, p.owner_id, p.group_id, p.buyer_id, p.snapshot_id, p.is_group_owned,"            \
    " p.category, p.flags, p.area_m2, p.sale_price, p.dwell, p.dwell_at, p.x, p.y, p.z, p.name,"   \
    " p.description, r.name, r.grid_x, r.grid_y, w.maturity FROM parcels p"                        \
    " JOIN regions r ON r.id = p.region_id JOIN worlds w ON w.region_id = p.region_id"

static void read_details(struct db_rows *rows, struct place_details *details)
{
    struct parcel_listing *parcel = &details->parcel;
    *parcel = (struct parcel_listing){
        .id = db_column_uuid(rows, 0),
        .owner_id = db_column_uuid(rows, 1),
        .group_id = db_column_uuid(rows, 2),
        .buyer_id = db_column_uuid(rows, 3),
        .snapshot_id = db_column_uuid(rows, 4),
        .is_group_owned = db_column_integer(rows, 5) != 0,
        .category = (int8_t)db_column_integer(rows, 6),
        .flags = (uint32_t)db_column_integer(rows, 7),
        .area_m2 = (uint32_t)db_column_integer(rows, 8),
        .sale_price = (int32_t)db_column_integer(rows, 9),
        .dwell = db_column_real(rows, 10),
        .dwell_unix_s = db_column_integer(rows, 11),
        .position = {(float)db_column_real(rows, 12), (float)db_column_real(rows, 13),
                     (float)db_column_real(rows, 14)},
    };
    text_copy(parcel->name, sizeof parcel->name, db_column_text(rows, 15));
    text_copy(parcel->description, sizeof parcel->description, db_column_text(rows, 16));
    text_copy(details->region_name, sizeof details->region_name, db_column_text(rows, 17));
    details->region_x_m = (uint32_t)db_column_integer(rows, 18) * REGIONS_CELL_M;
    details->region_y_m = (uint32_t)db_column_integer(rows, 19) * REGIONS_CELL_M;
    const int64_t maturity = db_column_integer(rows, 20);
    details->maturity =
        maturity >= 0 && maturity < MATURITY_ADULT ? (uint8_t)maturity : MATURITY_ADULT;
}

bool parcel_rows_load_details(struct db *db, lludp_uuid parcel_id, struct place_details *details,
                              struct error *error)
{
    struct db_rows *rows =
        db_query(db, SELECT_DETAILS " WHERE p.id = $1 ORDER BY r.ordinal LIMIT 1",
                 DB_ARGUMENTS(db_uuid(parcel_id)), error);
    const bool is_found = db_next(rows);
    if (is_found)
        read_details(rows, details);
    return db_finish(rows, error) && (is_found || no_such_parcel(error));
}

bool parcel_rows_list_owned(struct db *db, lludp_uuid owner_id, struct holdings *holdings,
                            struct error *error)
{
    struct db_rows *rows =
        db_query(db,
                 SELECT_DETAILS " WHERE p.owner_id = $1"
                                " ORDER BY p.area_m2 DESC, r.ordinal, p.local_id LIMIT $2",
                 DB_ARGUMENTS(db_uuid(owner_id), db_integer(HOLDINGS_MAX_PARCELS)), error);
    bool has_room = true;
    while (has_room && db_next(rows)) {
        struct place_details *parcels =
            array_extend(holdings->parcels, holdings->count, sizeof *parcels);
        has_room = parcels != NULL;
        if (has_room) {
            holdings->parcels = parcels;
            read_details(rows, &parcels[holdings->count++]);
        }
    }
    return db_finish(rows, error) && (has_room || error_no_memory(error));
}

/* The columns are the parcel's id and bitmap, and the region's size and corner. */
static bool holds_place(struct db_rows *rows, bool is_global, double x_m, double y_m)
{
    const lludp_bytes bitmap = db_column_blob(rows, 1);
    const int64_t size_m = db_column_integer(rows, 2);
    if (is_global) {
        x_m -= (double)db_column_integer(rows, 3) * REGIONS_CELL_M;
        y_m -= (double)db_column_integer(rows, 4) * REGIONS_CELL_M;
    }
    if (!(x_m >= 0 && x_m < (double)size_m && y_m >= 0 && y_m < (double)size_m))
        return false;
    const size_t cell =
        (size_t)y_m / LAND_CELL_M * ((size_t)size_m / LAND_CELL_M) + (size_t)x_m / LAND_CELL_M;
    return cell / 8 < bitmap.size && bitmap.data[cell / 8] >> cell % 8 & 1;
}

#define PARCELS_AND_REGIONS                                                                        \
    "SELECT p.id, p.bitmap, r.size_m, r.grid_x, r.grid_y FROM regions r"                           \
    " JOIN parcels p ON p.region_id = r.id WHERE "

bool parcel_rows_find_id(struct db *db, lludp_uuid region_id, uint64_t handle, lludp_vec3 position,
                         lludp_uuid *parcel_id, struct error *error)
{
    if (!vector_is_within((lludp_vec3){position.x, position.y, 0}, 0, REGIONS_MAX_SIZE_M))
        return no_such_parcel(error);
    const bool is_global = lludp_uuid_is_null(region_id);
    const double x_m = (is_global ? (double)(handle >> 32) : 0) + position.x;
    const double y_m = (is_global ? (double)(handle & UINT32_MAX) : 0) + position.y;
    struct db_rows *rows =
        is_global ? db_query(db,
                             PARCELS_AND_REGIONS
                             "r.grid_x * $3 <= $1 AND $1 < r.grid_x * $3 + r.size_m AND"
                             " r.grid_y * $3 <= $2 AND $2 < r.grid_y * $3 + r.size_m",
                             DB_ARGUMENTS(db_integer((int64_t)x_m), db_integer((int64_t)y_m),
                                          db_integer(REGIONS_CELL_M)),
                             error)
                  : db_query(db, PARCELS_AND_REGIONS "r.id = $1", DB_ARGUMENTS(db_uuid(region_id)),
                             error);
    bool is_found = false;
    while (!is_found && db_next(rows)) {
        is_found = holds_place(rows, is_global, x_m, y_m);
        *parcel_id = db_column_uuid(rows, 0);
    }
    return db_finish(rows, error) && (is_found || no_such_parcel(error));
}
