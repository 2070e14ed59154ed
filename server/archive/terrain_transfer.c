/* A region's terrain, from and to a file. */
#include "archive/terrain_transfer.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "archive/whole_file.h"
#include "formats/terrain_file.h"
#include "region/storage.h"

enum { CHUNK_BYTES = 1 << 20 };

static void summarise(const struct terrain *terrain, struct terrain_summary *summary)
{
    summary->size_m = terrain->size_m;
    summary->lowest_m = summary->highest_m = terrain->heights[0];
    for (size_t i = 0; i < (size_t)terrain->size_m * terrain->size_m; i++) {
        summary->lowest_m = fminf(summary->lowest_m, terrain->heights[i]);
        summary->highest_m = fmaxf(summary->highest_m, terrain->heights[i]);
    }
}

static bool read_stream(FILE *stream, struct buffer *content, struct error *error)
{
    while (!feof(stream)) {
        uint8_t *room = buffer_extend(content, CHUNK_BYTES);
        if (!room)
            return error_no_memory(error);
        content->size -= CHUNK_BYTES - fread(room, 1, CHUNK_BYTES, stream);
        if (ferror(stream))
            return error_set(error, "%s", strerror(errno));
        if (content->size > TERRAIN_FILE_MAX_BYTES)
            return error_set_kind(error, ERROR_REFUSED,
                                  "it is larger than the terrain of a region of %d m, the largest",
                                  TERRAIN_FILE_MAX_SIDE_M);
    }
    return true;
}

bool terrain_read_path(const char *path, struct terrain *terrain, struct terrain_summary *summary,
                       struct error *error)
{
    *terrain = (struct terrain){0};
    enum terrain_format format;
    if (!terrain_format_of(path, &format, error))
        return false;
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return error_set(error, "%s", strerror(errno));
    struct buffer content = {0};
    const bool is_read =
        read_stream(stream, &content, error) &&
        terrain_file_read(format, buffer_bytes(&content), terrain, &summary->clamped_count, error);
    fclose(stream);
    buffer_free(&content);
    if (is_read)
        summarise(terrain, summary);
    return is_read;
}

bool terrain_import(struct db *db, const struct region_record *region,
                    const struct region_hold *hold, const struct terrain *terrain,
                    struct error *error)
{
    if (terrain->size_m < region->size_m)
        return error_set_kind(error, ERROR_REFUSED,
                              "it is %u m square, and the region %s is %u m; scale it to fit",
                              terrain->size_m, region->name, region->size_m);
    struct region_record grown = *region;
    grown.size_m = terrain->size_m;
    struct world *world = storage_load(db, &grown, hold, error);
    if (!world)
        return false;
    terrain_free(&world->terrain);
    bool is_stored = terrain_init(&world->terrain, terrain->size_m, 0, error);
    if (is_stored) {
        memcpy(world->terrain.heights, terrain->heights,
               sizeof(float) * terrain->size_m * terrain->size_m);
        is_stored = storage_replace(db, hold, world, error);
    }
    world_destroy(world);
    return is_stored;
}

bool terrain_export(struct db *db, const char *region_name, const char *path,
                    struct terrain_summary *summary, struct error *error)
{
    enum terrain_format format;
    struct region_record region;
    struct world *world = terrain_format_of(path, &format, error)
                              ? storage_read(db, region_name, &region, error)
                              : NULL;
    if (!world)
        return false;
    struct buffer file = {0};
    summarise(&world->terrain, summary);
    const bool is_written =
        terrain_file_write(format, &world->terrain, world->settings.water_height_m, &file,
                           &summary->clamped_count, error) &&
        whole_file_write(path, buffer_bytes(&file), error);
    buffer_free(&file);
    world_destroy(world);
    return is_written;
}
