/* The regions table. */
#include "grid/regions.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/random.h"
#include "base/text.h"
#include "grid/directory.h"

#define SELECT_REGION "SELECT id, name, estate_id, grid_x, grid_y, size_m, ordinal FROM regions"

/* Lower case can take more bytes than upper. */
enum { KEY_SIZE = 2 * REGIONS_NAME_SIZE };

static void read_record(struct db_rows *rows, struct region_record *record)
{
    *record = (struct region_record){
        .id = db_column_uuid(rows, 0),
        .estate_id = (uint32_t)db_column_integer(rows, 2),
        .grid_x = (uint32_t)db_column_integer(rows, 3),
        .grid_y = (uint32_t)db_column_integer(rows, 4),
        .size_m = (uint32_t)db_column_integer(rows, 5),
        .ordinal = (uint32_t)db_column_integer(rows, 6),
    };
    text_copy(record->name, sizeof record->name, db_column_text(rows, 1));
}

/* Reads the first row of SELECT_REGION and finishes. */
static bool read_first(struct db_rows *rows, struct region_record *record, struct error *error)
{
    const bool found = db_next(rows);
    if (found)
        read_record(rows, record);
    return db_finish(rows, error) &&
           (found || error_set_kind(error, ERROR_NOT_FOUND, "there is no such region"));
}

bool regions_find_default(struct db *db, struct region_record *record, struct error *error)
{
    struct db_rows *rows =
        db_query(db, SELECT_REGION " ORDER BY ordinal LIMIT 1", DB_NO_ARGUMENTS, error);
    return read_first(rows, record, error);
}

bool regions_find_by_name(struct db *db, const char *name, struct region_record *record,
                          struct error *error)
{
    char key[KEY_SIZE];
    if (!text_fold(key, sizeof key, name))
        return error_set_kind(error, ERROR_NOT_FOUND, "there is no such region");
    struct db_rows *rows =
        db_query(db, SELECT_REGION " WHERE name_key = $1", DB_ARGUMENTS(db_text(key)), error);
    return read_first(rows, record, error);
}

bool regions_list(struct db *db, struct region_record **records, size_t *count, struct error *error)
{
    *records = NULL;
    *count = 0;
    bool has_memory = true;
    struct db_rows *rows = db_query(db, SELECT_REGION " ORDER BY ordinal", DB_NO_ARGUMENTS, error);
    while (has_memory && db_next(rows)) {
        struct region_record *longer = array_extend(*records, *count, sizeof *longer);
        has_memory = longer != NULL;
        if (longer) {
            *records = longer;
            read_record(rows, &longer[(*count)++]);
        }
    }
    if (db_finish(rows, error) && (has_memory || error_no_memory(error)))
        return true;
    free(*records);
    *records = NULL;
    *count = 0;
    return false;
}

static bool check_name(const char *name, struct error *error)
{
    const char *last_space = strrchr(name, ' ');
    /* The login's start location separates the name from the position with &. */
    if (!name[0] || name[0] == ' ' || (last_space && !last_space[1]) || strchr(name, '&') ||
        !text_is_printable(name))
        return error_set_kind(error, ERROR_REFUSED,
                              "\"%s\" cannot name a region; use one line of text with no & and no "
                              "space at either end",
                              name);
    return true;
}

static bool check_shape(const struct region_record *record, struct error *error)
{
    if (!check_name(record->name, error))
        return false;
    if (record->size_m == 0 || record->size_m % REGIONS_CELL_M ||
        record->size_m > REGIONS_MAX_SIZE_M)
        return error_set_kind(error, ERROR_REFUSED,
                              "a region cannot be %u m wide; use a multiple of %d up to %d",
                              record->size_m, REGIONS_CELL_M, REGIONS_MAX_SIZE_M);
    const uint32_t max_position = REGIONS_MAX_GRID_POSITION + 1 - record->size_m / REGIONS_CELL_M;
    if (record->grid_x > max_position || record->grid_y > max_position)
        return error_set_kind(error, ERROR_REFUSED, "%u,%u is off the grid; use numbers up to %u",
                              record->grid_x, record->grid_y, max_position);
    return true;
}

static bool check_name_is_free(struct db *db, lludp_uuid id, const char *name, struct error *error)
{
    struct region_record other;
    if (!regions_find_by_name(db, name, &other, error))
        return error->kind == ERROR_NOT_FOUND;
    return lludp_uuid_equal(other.id, id) ||
           error_set_kind(error, ERROR_REFUSED,
                          "there is already a region called %s; choose another name", other.name);
}

static bool check_id_is_free(struct db *db, lludp_uuid id, struct error *error)
{
    struct region_record other = {0};
    if (!read_first(db_query(db, SELECT_REGION " WHERE id = $1", DB_ARGUMENTS(db_uuid(id)), error),
                    &other, error))
        return error->kind == ERROR_NOT_FOUND;
    return error_set_kind(error, ERROR_REFUSED, "the region %s has the id %s already; give another",
                          other.name, lludp_uuid_format(id).text);
}

static bool check_place_is_free(struct db *db, const struct region_record *record,
                                struct error *error)
{
    struct db_rows *rows =
        db_query(db,
                 SELECT_REGION " WHERE grid_x - $3 < $1 AND grid_x + size_m / $4 > $1"
                               " AND grid_y - $3 < $2 AND grid_y + size_m / $4 > $2 AND id <> $5",
                 DB_ARGUMENTS(db_integer(record->grid_x), db_integer(record->grid_y),
                              db_integer(record->size_m / REGIONS_CELL_M),
                              db_integer(REGIONS_CELL_M), db_uuid(record->id)),
                 error);
    struct region_record other = {0};
    if (!read_first(rows, &other, error))
        return error->kind == ERROR_NOT_FOUND;
    return error_set_kind(error, ERROR_REFUSED,
                          "%s would overlap %s at %u,%u; choose another place", record->name,
                          other.name, other.grid_x, other.grid_y);
}

static bool create_region(struct db *db, void *context, struct error *error)
{
    struct region_record *record = context;
    int64_t ordinal;
    if (!check_id_is_free(db, record->id, error) ||
        !check_name_is_free(db, record->id, record->name, error) ||
        !check_place_is_free(db, record, error) ||
        !db_query_integer(db, "SELECT max(ordinal) + 1 FROM regions", DB_NO_ARGUMENTS, &ordinal,
                          error))
        return false;
    record->ordinal = (uint32_t)ordinal;
    char key[KEY_SIZE];
    text_fold(key, sizeof key, record->name);
    return db_run(db,
                  "INSERT INTO regions (id, name, name_key, estate_id, grid_x, grid_y, size_m,"
                  " ordinal) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
                  DB_ARGUMENTS(db_uuid(record->id), db_text(record->name), db_text(key),
                               db_integer(record->estate_id), db_integer(record->grid_x),
                               db_integer(record->grid_y), db_integer(record->size_m),
                               db_integer(ordinal)),
                  error) &&
           directory_announce(db, record, error);
}

bool regions_create(struct db *db, struct region_record *record, struct error *error)
{
    if (lludp_uuid_is_null(record->id))
        record->id = random_uuid();
    return check_shape(record, error) && db_transaction(db, create_region, record, error);
}

bool regions_rename(struct db *db, lludp_uuid id, const char *name, struct error *error)
{
    char key[KEY_SIZE];
    text_fold(key, sizeof key, name);
    return check_name(name, error) && check_name_is_free(db, id, name, error) &&
           db_run(db, "UPDATE regions SET name = $2, name_key = $3 WHERE id = $1",
                  DB_ARGUMENTS(db_uuid(id), db_text(name), db_text(key)), error);
}

bool regions_resize(struct db *db, lludp_uuid id, uint32_t size_m, struct error *error)
{
    struct region_record record = {0};
    if (!read_first(db_query(db, SELECT_REGION " WHERE id = $1", DB_ARGUMENTS(db_uuid(id)), error),
                    &record, error))
        return false;
    record.size_m = size_m;
    if (!check_shape(&record, error) || !check_place_is_free(db, &record, error))
        return error_prefix(error, "cannot make the region %u m wide", size_m);
    return db_run(db, "UPDATE regions SET size_m = $2 WHERE id = $1",
                  DB_ARGUMENTS(db_uuid(id), db_integer(size_m)), error);
}
