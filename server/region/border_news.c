/* A notice is {from, news}: the sender's id, and an array of binary values. */
#include "region/border_news.h"

#include <lludp/bytes.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/ids.h"
#include "region/state.h"

enum { NEWS_MAX_BYTES = 80, NEWS_PER_NOTICE = 512 };

_Static_assert(NEWS_MAX_BYTES < NOTICE_MAX_BYTES / NEWS_PER_NOTICE / 3 * 2, "a bundle fits");

struct border_bundle {
    lludp_uuid region_id;
    lludp_llsd *news; /* NULL while it is empty */
};

static lludp_llsd *pack(const struct border_news *news)
{
    uint8_t buffer[NEWS_MAX_BYTES];
    lludp_writer writer = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_uuid(&writer, news->session_id);
    lludp_write_u8(&writer, (uint8_t)news->kind);
    lludp_write_u32(&writer, news->bytes_per_s);
    if (news->kind == BORDER_VIEWING) {
        lludp_write_vec3(&writer, news->viewpoint.camera);
        lludp_write_vec3(&writer, news->viewpoint.direction);
        lludp_write_vec3(&writer, news->viewpoint.avatar);
        lludp_write_f32(&writer, news->viewpoint.draw_distance_m);
        lludp_write_u32(&writer, news->lasts_ms);
        lludp_write_u32(&writer, news->rights.standing_digest);
        lludp_write_u8(&writer, news->rights.god_level);
    }
    return lludp_llsd_binary(lludp_written(&writer));
}

static bool unpack(lludp_bytes bytes, struct border_news *news)
{
    lludp_reader reader = lludp_reader_of(bytes);
    *news = (struct border_news){.session_id = lludp_read_uuid(&reader)};
    news->kind = lludp_read_u8(&reader);
    news->bytes_per_s = lludp_read_u32(&reader);
    if (news->kind == BORDER_VIEWING) {
        news->viewpoint.camera = lludp_read_vec3(&reader);
        news->viewpoint.direction = lludp_read_vec3(&reader);
        news->viewpoint.avatar = lludp_read_vec3(&reader);
        news->viewpoint.draw_distance_m = lludp_read_f32(&reader);
        news->lasts_ms = lludp_read_u32(&reader);
        news->rights.standing_digest = lludp_read_u32(&reader);
        news->rights.god_level = lludp_read_u8(&reader);
    }
    return !reader.failed && news->kind < BORDER_NEWS_KIND_COUNT;
}

static void send_bundle(const struct region *region, struct border_bundle *bundle)
{
    if (!bundle->news)
        return;
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "from", lludp_llsd_uuid(region->identity.id));
    lludp_llsd_set(body, "news", bundle->news);
    post_send(grid_post(region->grid), bundle->region_id,
              &(struct notice){.kind = NOTICE_BORDER_NEWS, .body = body});
    lludp_llsd_free(body);
    bundle->news = NULL;
}

static struct border_bundle *bundle_for(struct border_outbox *outbox, lludp_uuid region_id)
{
    for (size_t i = 0; i < outbox->count; i++) {
        if (lludp_uuid_equal(outbox->bundles[i].region_id, region_id))
            return &outbox->bundles[i];
    }
    struct border_bundle *bundles = array_extend(outbox->bundles, outbox->count, sizeof *bundles);
    if (!bundles)
        return NULL;
    outbox->bundles = bundles;
    bundles[outbox->count] = (struct border_bundle){.region_id = region_id};
    return &bundles[outbox->count++];
}

void border_outbox_add(struct border_outbox *outbox, lludp_uuid region_id,
                       const struct border_news *news)
{
    struct border_bundle *bundle = bundle_for(outbox, region_id);
    if (!bundle)
        return;
    if (!bundle->news)
        bundle->news = lludp_llsd_array();
    lludp_llsd_append(bundle->news, pack(news));
    if (lludp_llsd_count(bundle->news) == NEWS_PER_NOTICE)
        send_bundle(outbox->region, bundle);
}

void border_outbox_send(struct border_outbox *outbox)
{
    for (size_t i = 0; i < outbox->count; i++)
        send_bundle(outbox->region, &outbox->bundles[i]);
    free(outbox->bundles);
    *outbox = (struct border_outbox){.region = outbox->region};
}

struct border_inbox border_inbox_read(const struct notice *notice)
{
    const lludp_llsd *list = lludp_llsd_get(notice->body, "news");
    struct border_inbox inbox = {
        .sender_id = lludp_llsd_as_uuid(lludp_llsd_get(notice->body, "from")),
        .news = calloc(lludp_llsd_count(list) + 1, sizeof *inbox.news),
    };
    if (!inbox.news)
        return inbox;
    for (size_t i = 0; i < lludp_llsd_count(list); i++)
        inbox.count +=
            unpack(lludp_llsd_as_binary(lludp_llsd_at(list, i)), &inbox.news[inbox.count]);
    qsort(inbox.news, inbox.count, sizeof *inbox.news, ids_compare);
    return inbox;
}

struct border_news *border_inbox_find(const struct border_inbox *inbox, lludp_uuid session_id)
{
    return inbox->count
               ? bsearch(&session_id, inbox->news, inbox->count, sizeof *inbox->news, ids_compare)
               : NULL;
}
