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

static void claim_cell(struct land *land, struct parcel *parcel, uint32_t x, uint32_t y)
{
    const float west = (float)(x * LAND_CELL_M), south = (float)(y * LAND_CELL_M);
    land->cells[(size_t)y * land->cells_per_side + x] = parcel->mark;
    parcel->area_m2 += LAND_CELL_M * LAND_CELL_M;
    parcel->low = (lludp_vec3){fminf(parcel->low.x, west), fminf(parcel->low.y, south), 0};
    parcel->high = (lludp_vec3){fmaxf(parcel->high.x, west + LAND_CELL_M),
                                fmaxf(parcel->high.y, south + LAND_CELL_M), 0};
}

/* With no bitmap, it claims every free cell. */
static bool admit(struct land *land, struct parcel *parcel, const uint8_t *bitmap,
                  uint32_t bitmap_side, struct error *error)
{
    if (land->parcel_count == LAND_MAX_PARCELS)
        return error_set_kind(error, ERROR_REFUSED, "a region holds at most %d parcels",
                              LAND_MAX_PARCELS);
    struct parcel **parcels =
        array_extend(land->parcels, land->parcel_count, sizeof(struct parcel *));
    if (!parcels)
        return error_no_memory(error);
    land->parcels = parcels;

    parcel->mark = (uint16_t)(land->parcel_count + 1);
    parcel->area_m2 = 0;
    parcel->low = (lludp_vec3){FLT_MAX, FLT_MAX, 0};
    parcel->high = (lludp_vec3){0, 0, 0};
    const uint32_t side = bitmap_side < land->cells_per_side ? bitmap_side : land->cells_per_side;
    for (uint32_t y = 0; y < side; y++) {
        for (uint32_t x = 0; x < side; x++) {
            const size_t bit = (size_t)y * bitmap_side + x;
            if ((!bitmap || (bitmap[bit / 8] >> bit % 8 & 1)) &&
                land->cells[(size_t)y * land->cells_per_side + x] == NO_PARCEL)
                claim_cell(land, parcel, x, y);
        }
    }
    if (parcel->area_m2 == 0)
        return error_set_kind(error, ERROR_REFUSED,
                              "it has no land in the region that an earlier parcel does not have");
    parcel->local_id = ++land->last_local_id;
    parcels[land->parcel_count++] = parcel;
    return true;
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

static int compare_local_id(const void *key, const void *element)
{
    const int32_t wanted = *(const int32_t *)key;
    const int32_t found = (*(struct parcel *const *)element)->local_id;
    return (wanted > found) - (wanted < found);
}

struct parcel *land_find_parcel(const struct land *land, int32_t local_id)
{
    if (land->parcel_count == 0)
        return NULL;
    struct parcel **found = bsearch(&local_id, land->parcels, land->parcel_count,
                                    sizeof(struct parcel *), compare_local_id);
    return found ? *found : NULL;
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
