/* Parcels and their cells. */
#include "world/land.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "world/checks.h"

enum { NO_PARCEL = 0, MAX_LANDING_DISTANCE_M = 100000, PARCEL_TEXT_COUNT = 6 };

struct parcel_texts {
    char **each[PARCEL_TEXT_COUNT];
};

static struct parcel_texts texts_of(struct parcel *parcel)
{
    return (struct parcel_texts){{&parcel->name, &parcel->description, &parcel->music_url,
                                  &parcel->media_url, &parcel->media_type,
                                  &parcel->media_description}};
}

struct parcel *parcel_create(struct error *error)
{
    struct parcel *parcel = malloc(sizeof *parcel);
    if (!parcel) {
        error_no_memory(error);
        return NULL;
    }
    *parcel = (struct parcel){
        .id = random_uuid(),
        .flags = PARCEL_ALLOW_FLY | PARCEL_ALLOW_OTHER_SCRIPTS | PARCEL_ALLOW_LANDMARK |
                 PARCEL_CREATE_OBJECTS | PARCEL_USE_BAN_LIST | PARCEL_ALLOW_GROUP_SCRIPTS |
                 PARCEL_CREATE_GROUP_OBJECTS | PARCEL_ALLOW_ALL_OBJECT_ENTRY |
                 PARCEL_ALLOW_GROUP_OBJECT_ENTRY,
        .claimed_unix_s = clock_unix_s(),
        .landing_type = PARCEL_LANDING_ANYWHERE,
        .see_avatars = true,
        .any_avatar_sounds = true,
        .group_avatar_sounds = true,
    };
    const struct parcel_texts texts = texts_of(parcel);
    for (size_t i = 0; i < PARCEL_TEXT_COUNT; i++) {
        const char *text = texts.each[i] == &parcel->media_type ? "none/none" : "";
        if (!text_replace(texts.each[i], text, strlen(text))) {
            parcel_destroy(parcel);
            error_no_memory(error);
            return NULL;
        }
    }
    return parcel;
}

struct parcel *parcel_copy(const struct parcel *parcel, struct error *error)
{
    struct parcel *copy = malloc(sizeof *copy);
    if (!copy) {
        error_no_memory(error);
        return NULL;
    }
    *copy = *parcel;
    copy->access = NULL;
    copy->access_count = 0;
    bool is_whole = true;
    const struct parcel_texts texts = texts_of(copy);
    for (size_t i = 0; i < PARCEL_TEXT_COUNT; i++) {
        const char *text = *texts.each[i];
        *texts.each[i] = NULL;
        is_whole = is_whole && text_replace(texts.each[i], text, strlen(text));
    }
    if (is_whole)
        return copy;
    parcel_destroy(copy);
    error_no_memory(error);
    return NULL;
}

void parcel_destroy(struct parcel *parcel)
{
    if (!parcel)
        return;
    const struct parcel_texts texts = texts_of(parcel);
    for (size_t i = 0; i < PARCEL_TEXT_COUNT; i++)
        free(*texts.each[i]);
    free(parcel->access);
    free(parcel);
}

struct parcel_access *parcel_add_access(struct parcel *parcel, struct error *error)
{
    if (parcel->access_count == PARCEL_MAX_ACCESS_ENTRIES) {
        error_set_kind(error, ERROR_REFUSED, "its access lists have more than %d entries",
                       PARCEL_MAX_ACCESS_ENTRIES);
        return NULL;
    }
    struct parcel_access *access =
        array_extend(parcel->access, parcel->access_count, sizeof *access);
    if (!access) {
        error_no_memory(error);
        return NULL;
    }
    parcel->access = access;
    return &access[parcel->access_count++];
}

static bool parcel_check(struct parcel *parcel, struct error *error)
{
    const struct parcel_texts texts = texts_of(parcel);
    for (size_t i = 0; i < PARCEL_TEXT_COUNT; i++) {
        if (!text_is_within(*texts.each[i], PARCEL_MAX_TEXT_BYTES))
            return error_set_kind(error, ERROR_REFUSED, "some text is malformed or too long");
    }
    const float reach_m = MAX_LANDING_DISTANCE_M;
    if (!vector_is_within(parcel->landing_position, -reach_m, reach_m) ||
        !vector_is_within(parcel->landing_look_at, -reach_m, reach_m))
        return error_set_kind(error, ERROR_REFUSED, "its landing point is out of range");
    if (!number_is_within(parcel->pass_hours, 0, FLT_MAX))
        return error_set_kind(error, ERROR_REFUSED, "its pass hours are out of range");
    if (parcel->local_id < 0 || parcel->local_id > LAND_MAX_PARCELS ||
        !(parcel->dwell >= 0 && parcel->dwell <= FLT_MAX))
        return error_set_kind(error, ERROR_REFUSED, "its local id or its traffic is out of range");
    return true;
}

static size_t cell_count(const struct land *land)
{
    return (size_t)land->cells_per_side * land->cells_per_side;
}

bool land_init(struct land *land, uint32_t size_m, struct error *error)
{
    *land = (struct land){.cells_per_side = size_m / LAND_CELL_M};
    land->cells = calloc(cell_count(land), sizeof *land->cells);
    return land->cells || error_no_memory(error);
}

void land_free(struct land *land)
{
    for (size_t i = 0; i < land->parcel_count; i++)
        parcel_destroy(land->parcels[i]);
    free(land->parcels);
    free(land->cells);
    *land = (struct land){0};
}

static int32_t next_local_id(const struct land *land)
{
    bool is_taken[LAND_MAX_PARCELS + 1] = {false};
    for (size_t i = 0; i < land->parcel_count; i++)
        is_taken[land->parcels[i]->local_id] = true;
    int32_t local_id = land->last_local_id;
    do {
        local_id = local_id % LAND_MAX_PARCELS + 1;
    } while (is_taken[local_id]);
    return local_id;
}

bool land_list_parcel(struct land *land, struct parcel *parcel, struct error *error)
{
    if (land->parcel_count == LAND_MAX_PARCELS)
        return error_set_kind(error, ERROR_REFUSED, "a region holds at most %d parcels",
                              LAND_MAX_PARCELS);
    struct parcel **parcels =
        array_extend(land->parcels, land->parcel_count, sizeof(struct parcel *));
    if (!parcels)
        return error_no_memory(error);
    land->parcels = parcels;
    if (parcel->local_id == 0)
        parcel->local_id = next_local_id(land);
    land->last_local_id = parcel->local_id;
    parcels[land->parcel_count++] = parcel;
    parcel->mark = (uint16_t)land->parcel_count;
    return true;
}

void land_measure_parcel(struct land *land, struct parcel *parcel)
{
    const uint32_t side = land->cells_per_side;
    uint32_t count = 0, west = side, south = side, east = 0, north = 0;
    for (uint32_t y = 0; y < side; y++) {
        for (uint32_t x = 0; x < side; x++) {
            if (land->cells[(size_t)y * side + x] != parcel->mark)
                continue;
            count++;
            west = x < west ? x : west;
            east = x < east ? east : x + 1;
            south = y < south ? y : south;
            north = y + 1;
        }
    }
    parcel->area_m2 = count * LAND_CELL_M * LAND_CELL_M;
    parcel->low = (lludp_vec3){(float)(west * LAND_CELL_M), (float)(south * LAND_CELL_M), 0};
    parcel->high = (lludp_vec3){(float)(east * LAND_CELL_M), (float)(north * LAND_CELL_M), 0};
}

/* With no bitmap, it claims every free cell. */
static bool admit(struct land *land, struct parcel *parcel, const uint8_t *bitmap,
                  uint32_t bitmap_side, struct error *error)
{
    const int32_t last_local_id = land->last_local_id;
    if (!land_list_parcel(land, parcel, error))
        return false;
    const uint32_t side = bitmap_side < land->cells_per_side ? bitmap_side : land->cells_per_side;
    for (uint32_t y = 0; y < side; y++) {
        for (uint32_t x = 0; x < side; x++) {
            const size_t bit = (size_t)y * bitmap_side + x;
            uint16_t *cell = &land->cells[(size_t)y * land->cells_per_side + x];
            if ((!bitmap || (bitmap[bit / 8] >> bit % 8 & 1)) && *cell == NO_PARCEL)
                *cell = parcel->mark;
        }
    }
    land_measure_parcel(land, parcel);
    if (parcel->area_m2 > 0)
        return true;
    land->parcel_count--;
    land->last_local_id = last_local_id;
    return error_set_kind(error, ERROR_REFUSED,
                          "it has no land in the region that an earlier parcel does not have");
}

static bool is_covered(const struct land *land)
{
    for (size_t i = 0; i < cell_count(land); i++) {
        if (land->cells[i] == NO_PARCEL)
            return false;
    }
    return true;
}

bool land_add_parcel(struct land *land, struct parcel *parcel, lludp_bytes bitmap,
                     struct error *error)
{
    const uint32_t side = (uint32_t)sqrt((double)bitmap.size * 8);
    if (side == 0 || (size_t)side * side != bitmap.size * 8)
        return error_set_kind(error, ERROR_REFUSED, "its bitmap of %zu bytes is not a square",
                              bitmap.size);
    return parcel_check(parcel, error) && admit(land, parcel, bitmap.data, side, error);
}

bool land_cover(struct land *land, const char *name, lludp_uuid owner_id, struct error *error)
{
    if (is_covered(land))
        return true;
    struct parcel *parcel = parcel_create(error);
    if (!parcel)
        return false;
    parcel->owner_id = owner_id;
    if ((text_replace(&parcel->name, name, strlen(name)) || error_no_memory(error)) &&
        parcel_check(parcel, error) && admit(land, parcel, NULL, land->cells_per_side, error))
        return true;
    parcel_destroy(parcel);
    return false;
}

struct parcel *land_find_parcel(const struct land *land, int32_t local_id)
{
    for (size_t i = 0; i < land->parcel_count; i++) {
        if (land->parcels[i]->local_id == local_id)
            return land->parcels[i];
    }
    return NULL;
}

struct parcel *land_parcel_at(const struct land *land, float x, float y)
{
    const float last = (float)(land->cells_per_side - 1);
    const size_t column = (size_t)number_clamp(x / LAND_CELL_M, 0, last);
    const size_t row = (size_t)number_clamp(y / LAND_CELL_M, 0, last);
    return land_parcel_of_cell(land, row * land->cells_per_side + column);
}

size_t land_bitmap_size(const struct land *land)
{
    return cell_count(land) / 8;
}

void land_parcel_bitmap(const struct land *land, const struct parcel *parcel, uint8_t *bitmap)
{
    memset(bitmap, 0, land_bitmap_size(land));
    for (size_t i = 0; i < cell_count(land); i++) {
        if (land->cells[i] == parcel->mark)
            bitmap[i / 8] |= (uint8_t)(1U << i % 8);
    }
}
