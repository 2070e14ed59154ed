/* The estate method `terrain`: baking, reverting, and RAW files in both directions by Xfer. Files
 * are read and written on a pool. */
#include <lludp/transfers.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/terrain_file.h"
#include "region/audit.h"
#include "region/stewardship.h"
#include "region/terraforming.h"
#include "viewer/alerts.h"
#include "viewer/lookup.h"
#include "viewer/subjects.h"

static const char OFFERED_NAME[] = "terrain.raw";

enum { FILE_NAME_SIZE = 256 };

struct conversion {
    struct lookup lookup;
    struct region *region;
    struct terrain terrain;
    float water_height_m;
    struct buffer file;
    char viewer_name[FILE_NAME_SIZE];
    bool is_converted;
    struct error error;
};

static void release(struct lookup *lookup)
{
    struct conversion *conversion = (struct conversion *)lookup;
    terrain_free(&conversion->terrain);
    buffer_free(&conversion->file);
}

static struct conversion *create(struct region *region, db_work *convert,
                                 void (*reply)(lludp_client *client, const struct lookup *lookup))
{
    struct conversion *conversion = malloc(sizeof *conversion);
    if (conversion)
        *conversion = (struct conversion){
            .lookup = {.read = convert, .reply = reply, .replies_anyway = true, .release = release},
            .region = region};
    return conversion;
}

static bool write_file(struct db *db, void *context, struct error *error)
{
    (void)db;
    (void)error;
    struct conversion *job = context;
    job->is_converted = terrain_file_write(TERRAIN_RAW, &job->terrain, job->water_height_m,
                                           &job->file, NULL, &job->error);
    return true;
}

static void offer_file(lludp_client *client, const struct lookup *lookup)
{
    struct conversion *job = (struct conversion *)lookup;
    if (!job->is_converted) {
        alert_refusal(client, "download the terrain", &job->error);
        return;
    }
    const lludp_content content = {{job->file.data, job->file.size}, free, job->file.data};
    job->file = (struct buffer){0};
    if (lludp_client_offer_file(client, OFFERED_NAME, content) != LLUDP_OK) {
        alert_send(client, "Cannot download the terrain: too many files are under way.");
        return;
    }
    const lludp_initiate_download message = {lludp_client_agent_id(client), OFFERED_NAME,
                                             job->viewer_name};
    lludp_send_initiate_download(client, &message);
    audit_note(job->region, agent_of(client), "downloaded the terrain");
}

static bool download(struct region *region, lludp_client *client, const char *name,
                     struct error *error)
{
    const struct terrain *terrain = &region->world->terrain;
    struct conversion *job = create(region, write_file, offer_file);
    if (!job || !terrain_init(&job->terrain, terrain->size_m, 0, error)) {
        free(job);
        return error_no_memory(error);
    }
    memcpy(job->terrain.heights, terrain->heights,
           sizeof(float) * terrain->size_m * terrain->size_m);
    job->water_height_m = region->world->settings.water_height_m;
    snprintf(job->viewer_name, sizeof job->viewer_name, "%s", name);
    lookup_start(client, &job->lookup);
    return true;
}

static bool read_file(struct db *db, void *context, struct error *error)
{
    (void)db;
    (void)error;
    struct conversion *job = context;
    job->is_converted =
        terrain_file_read(TERRAIN_RAW, (lludp_bytes){job->file.data, job->file.size}, &job->terrain,
                          NULL, &job->error);
    return true;
}

static void take_terrain(lludp_client *client, const struct lookup *lookup)
{
    struct conversion *job = (struct conversion *)lookup;
    if (job->is_converted &&
        terraforming_replace(job->region, agent_of(client), &job->terrain, &job->error))
        alert_send(client, "The terrain has been uploaded.");
    else
        alert_refusal(client, "use the terrain file", &job->error);
}

static size_t raw_size(const struct region *region)
{
    return (size_t)region->world->size_m * region->world->size_m * TERRAIN_RAW_SAMPLE_BYTES;
}

static void on_uploaded(lludp_client *client, lludp_status status, uint8_t *data, size_t size,
                        void *region)
{
    struct conversion *job = status == LLUDP_OK ? create(region, read_file, take_terrain) : NULL;
    if (job) {
        job->file = (struct buffer){.data = data, .size = size};
        lookup_start(client, &job->lookup);
        return;
    }
    free(data);
    if (client && status == LLUDP_TOO_LARGE)
        alert_send(client, "Cannot use the terrain file: one for this region has %zu bytes.",
                   raw_size(region));
    else if (client)
        alert_send(client, "Cannot use the terrain file: it did not arrive whole.");
}

static bool upload(struct region *region, lludp_client *client, const char *name,
                   struct error *error)
{
    if (raw_size(region) > LLUDP_INCOMING_BYTES_MAX)
        return error_set_kind(error, ERROR_REFUSED,
                              "this region is too large for that; its operator can run skerry "
                              "terrain import");
    const lludp_file_request request = {
        .name = name, .max_bytes = raw_size(region), .finish = on_uploaded, .context = region};
    return lludp_client_request_file(client, &request) == LLUDP_OK ||
           error_set_kind(error, ERROR_REFUSED, "too many files are under way");
}

static bool obey(struct region *region, lludp_client *client, const lludp_method_call *call,
                 struct error *error)
{
    const char *verb = call->parameter_count > 0 ? call->parameters[0] : "";
    const char *name = call->parameter_count > 1 ? call->parameters[1] : "";
    if (!terraforming_may_replace(agent_of(client), error) ||
        !stewardship_may_act(agent_of(client), error))
        return false;
    if (strcmp(verb, "bake") == 0)
        return terraforming_bake(region, agent_of(client), error);
    if (strcmp(verb, "revert") == 0)
        return terraforming_revert(region, agent_of(client), error);
    if (strcmp(verb, "download filename") == 0 && name[0])
        return download(region, client, name, error);
    if (strcmp(verb, "upload filename") == 0 && name[0])
        return upload(region, client, name, error);
    return error_set_kind(error, ERROR_REFUSED,
                          "the server can bake, revert, download and upload it, and nothing else");
}

void terrain_method_call(lludp_client *client, const lludp_method_call *call, void *context)
{
    struct error error;
    if (!obey(((struct frontend *)context)->region, client, call, &error))
        alert_refusal(client, "manage the terrain", &error);
}
